package decode

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hamba/avro/v2"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// frameSize is what a Schema Registry's serializer puts before the value: a zero, and the schema's number.
const frameSize = 5

// avroFormat writes each message out as JSON and reads that, so that paths, letter case and
// what fits a column mean the same in both. Fields are found by name, whatever the schema's version.
type avroFormat struct {
	*Avro
	json *jsonFormat
}

func newAvro(table config.Table, registry *Registry) *avroFormat {
	d := &avroFormat{Avro: NewAvro(registry), json: newJSON(table)}
	for _, def := range table.Columns {
		for _, name := range slices.Concat(table.Messages.RowsPath, def.Path) {
			d.wanted[strings.ToLower(name)] = true
		}
	}
	return d
}

func (d *avroFormat) decode(ctx context.Context, message []byte, columns []row.Column) (int, error) {
	text, err := d.JSON(ctx, message)
	if err != nil {
		return 0, err
	}
	return d.json.decode(ctx, text, columns)
}

// Avro turns a Schema Registry's Avro messages into JSON. One goroutine at a time uses it.
type Avro struct {
	registry *Registry
	// The last message's.
	id     uint32
	schema avro.Schema
	transcoder
}

// NewAvro returns one that takes schemas from the registry.
func NewAvro(registry *Registry) *Avro {
	return &Avro{registry: registry, transcoder: transcoder{wanted: map[string]bool{}}}
}

// JSON returns the message as text that lasts until the next call. The error may be an *Outage.
func (a *Avro) JSON(ctx context.Context, message []byte) ([]byte, error) {
	if len(message) < frameSize || message[0] != 0 {
		return nil, errors.New("not a Schema Registry's Avro, which starts with a zero byte and the schema's number")
	}
	if id := binary.BigEndian.Uint32(message[1:]); a.schema == nil || id != a.id {
		schema, err := a.registry.schema(ctx, id)
		if err != nil {
			return nil, err
		}
		a.id, a.schema = id, schema
	}
	text, err := a.transcode(a.schema, message[frameSize:])
	if err != nil {
		return nil, fmt.Errorf("cannot read it as Avro of schema %d: %w", a.id, err)
	}
	return text, nil
}
