package decode

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Binary writes out as JSON the messages that need a schema, so that paths, letter case and what fits
// a column mean the same in all formats. One goroutine at a time uses it.
type Binary struct {
	registry *Registry
	// format is the only one that is read, or empty for any.
	format string
	// file is the type of all messages, if the configuration gives one.
	file *protoType

	// The last message's.
	id       schemaID
	schema   *schema
	declared *Declared
	// types has those of the latest Protobuf schemas, since producers of several may take turns.
	types map[*schema]*protoTypes

	output
	avro  avroTranscoder
	proto protoTranscoder
}

const maxLiveSchemas = 64

// NewBinary returns one that reads whatever format a message's schema has. file may be nil.
func NewBinary(registry *Registry, file protoreflect.MessageDescriptor) *Binary {
	return newBinary(registry, file, nil)
}

// newBinary is told the paths that columns use, so that it can find a field by another of its names.
func newBinary(registry *Registry, file protoreflect.MessageDescriptor, paths [][]string) *Binary {
	b := &Binary{registry: registry, types: map[*schema]*protoTypes{}}
	b.wanted = map[string]bool{}
	for _, name := range slices.Concat(paths...) {
		b.wanted[strings.ToLower(name)] = true
	}
	b.avro.output, b.proto.output = &b.output, &b.output
	if file != nil {
		b.file = newProtoTypes(&b.output, nil).of(file)
	}
	return b
}

func newBinaryFor(table config.Table, registry *Registry) *Binary {
	paths := [][]string{table.Messages.RowsPath}
	for _, def := range table.Columns {
		paths = append(paths, def.Path)
	}
	b := newBinary(registry, table.Messages.Protobuf.Value.Descriptor(), paths)
	b.format = table.Format
	return b
}

// Format returns that of the last message which was read.
func (b *Binary) Format() string {
	if b.schema == nil {
		return formatProtobuf
	}
	return b.schema.format
}

// Declared returns what the last message's schema says.
func (b *Binary) Declared() *Declared { return b.declared }

// IsTombstone tells a message with no value from one whose fields are all zero, which has no bytes in Protobuf.
func (b *Binary) IsTombstone(m *kafka.Message) bool {
	return m.Value == nil || (len(m.Value) == 0 && b.file == nil && m.Headers.Last(schemaHeader) == nil)
}

// JSON returns a message's value as text that lasts until the next call. The error may be an *Outage.
func (b *Binary) JSON(ctx context.Context, m *kafka.Message) ([]byte, error) {
	return b.read(ctx, m.Headers.Last(schemaHeader), m.Value)
}

func (b *Binary) read(ctx context.Context, header, data []byte) ([]byte, error) {
	if b.file != nil {
		b.declared = &b.file.declared
		return b.readAsFile(data)
	}
	id, value, err := unframe(header, data)
	if err != nil {
		return nil, err
	}
	if b.schema == nil || id != b.id {
		schema, err := b.registry.schema(ctx, id)
		if err != nil {
			return nil, err
		}
		b.id, b.schema = id, schema
	}
	var text []byte
	b.declared = b.schema.declared
	switch format := b.schema.format; {
	case b.format != "" && format != b.format:
		return nil, fmt.Errorf("schema %s is %s, and the table has `format: %s`", id, format, b.format)
	case format == formatAvro:
		text, err = b.avro.transcode(b.schema.avro, value)
	case format == formatProtobuf:
		text, err = b.readProtobuf(value)
	default:
		text = value
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read it as %s of schema %s: %w", b.schema.format, id, err)
	}
	return text, nil
}

// readAsFile passes over a registry's frame, with which no bare message can start.
func (b *Binary) readAsFile(value []byte) (text []byte, err error) {
	if len(value) > 0 && value[0] <= byGUID {
		_, value, err = cutID(value, errNotWireFormat)
		if err == nil {
			_, value, err = cutIndexes(value, nil)
		}
	}
	if err == nil {
		text, err = b.proto.transcode(b.file, value)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read it as protobuf: %w", err)
	}
	return text, nil
}

func (b *Binary) readProtobuf(value []byte) ([]byte, error) {
	var room [4]int
	indexes, value, err := cutIndexes(value, room[:0])
	if err != nil {
		return nil, err
	}
	var message protoreflect.MessageDescriptor
	among := b.schema.proto.Messages()
	for _, i := range indexes {
		if i >= among.Len() || among.Get(i).IsMapEntry() {
			return nil, errBadIndexes
		}
		message = among.Get(i)
		among = message.Messages()
	}
	if b.types[b.schema] == nil {
		if len(b.types) >= maxLiveSchemas {
			clear(b.types)
		}
		b.types[b.schema] = newProtoTypes(&b.output, b.schema.versions)
	}
	of := b.types[b.schema].of(message)
	b.declared = &of.declared
	return b.proto.transcode(of, value)
}

var errBadIndexes = errors.New("its message indexes lead to no message of the schema")

// cutIndexes reads the way to a message's type through those nested in its file: a count and then each
// index, as zigzag numbers. A count of zero stands for the file's first type.
func cutIndexes(value []byte, to []int) (indexes []int, rest []byte, err error) {
	next := func() int {
		bits, size := protowire.ConsumeVarint(value)
		n := protowire.DecodeZigZag(bits)
		if size < 0 || n < 0 || n > maxSchemaBytes {
			err = errBadIndexes
			return 0
		}
		value = value[size:]
		return int(n)
	}
	count := next()
	if count > MaxNesting {
		return nil, nil, errBadIndexes
	}
	for range count {
		to = append(to, next())
	}
	if count == 0 {
		to = append(to, 0)
	}
	return to, value, err
}
