package decode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"

	"github.com/google/uuid"
	"github.com/stratad/stratad/internal/ingest/kafka"
)

// A Schema Registry's serializer names the schema by a zero and its number, or by a one and its GUID.
// That frame goes before the value, or into a header.
const (
	byNumber, frameSize   = 0, 5
	byGUID, guidFrameSize = 1, 17
	schemaHeader          = "__value_schema_id"
)

var (
	errUnframed = errors.New("not a Schema Registry's message, which starts with a zero byte and the schema's number, " +
		"or has the header " + schemaHeader)
	errBadHeader = errors.New("its header " + schemaHeader + " holds neither a schema's number nor its GUID")
)

// schemaID has a number or a GUID.
type schemaID struct {
	number int32
	guid   uuid.UUID
}

func (id schemaID) String() string {
	if id.guid != uuid.Nil {
		return id.guid.String()
	}
	return strconv.Itoa(int(id.number))
}

// Framed reports whether a message has what may be a Schema Registry's frame.
func Framed(m *kafka.Message) bool {
	return m.Headers.Last(schemaHeader) != nil || (len(m.Value) > 0 && m.Value[0] <= byGUID)
}

// unframe returns the schema of a key or a value, and all that follows the ID. The header may be nil.
func unframe(header, data []byte) (schemaID, []byte, error) {
	if header == nil {
		return cutID(data, errUnframed)
	}
	id, rest, err := cutID(header, errBadHeader)
	if len(rest) == 0 {
		return id, data, err
	}
	return id, append(rest[:len(rest):len(rest)], data...), err
}

func cutID(frame []byte, malformed error) (schemaID, []byte, error) {
	switch {
	case len(frame) >= guidFrameSize && frame[0] == byGUID:
		return schemaID{guid: uuid.UUID(frame[1:guidFrameSize])}, frame[guidFrameSize:], nil
	case len(frame) < frameSize || frame[0] != byNumber:
		return schemaID{}, nil, malformed
	}
	number := int32(binary.BigEndian.Uint32(frame[1:]))
	if number < 0 {
		return schemaID{}, nil, fmt.Errorf("it names schema %d, and no registry's numbers go so high", uint32(number))
	}
	return schemaID{number: number}, frame[frameSize:], nil
}
