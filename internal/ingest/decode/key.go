package decode

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
)

const keySchemaHeader = "__key_schema_id"

// Keys writes out messages' keys as JSON. One goroutine at a time uses it.
type Keys struct {
	format string
	// binary is nil if nothing can give a schema.
	binary *Binary
	out    jx.Writer
}

// NewKeys returns one for the keys of some messages. The registry may be nil.
func NewKeys(of config.Messages, registry *Registry) *Keys { return newKeys(of, registry, nil) }

func newKeys(of config.Messages, registry *Registry, paths [][]string) *Keys {
	k, file := &Keys{format: of.KeyFormat}, of.Protobuf.Key.Descriptor()
	switch {
	case file != nil:
		k.binary = newBinary(nil, file, paths)
	case registry != nil && registry.config.URL != "":
		k.binary = newBinary(registry.keys, nil, paths)
	}
	return k
}

var errBinaryKey = errors.New("it is not text; give the table `key_format: integer` for a binary number, " +
	"or set kafka.schema_registry if it names a schema")

// JSON returns a key as text that lasts until the next call, and what its schema declares.
// The error may be an *Outage.
func (k *Keys) JSON(ctx context.Context, m *kafka.Message) ([]byte, *Declared, error) {
	k.out.Reset()
	key, header := m.Key, m.Headers.Last(keySchemaHeader)
	switch {
	case key == nil || (len(key) == 0 && header == nil):
		k.out.Null()
	case k.format == config.KeyInteger && len(key) == 4:
		k.out.Int32(int32(binary.BigEndian.Uint32(key)))
	case k.format == config.KeyInteger && len(key) == 8:
		k.out.Int64(int64(binary.BigEndian.Uint64(key)))
	case k.format == config.KeyInteger:
		return nil, nil, fmt.Errorf("it has %d bytes, and an integer has 4 or 8", len(key))
	case k.format == config.KeyText:
		k.out.ByteStr(key)
	case k.binary != nil && (k.binary.file != nil || header != nil || key[0] <= byGUID):
		text, err := k.binary.read(ctx, header, key)
		return text, k.binary.Declared(), err
	case len(key) > 0 && isJSONKey(JSONText(key)):
		return JSONText(key), nil, nil
	case len(key) == 0 || key[0] <= byGUID:
		return nil, nil, errBinaryKey
	case bytes.HasPrefix(key, []byte("Struct{")) && key[len(key)-1] == '}':
		k.structText(key[len("Struct{") : len(key)-1])
	default:
		k.out.ByteStr(key)
	}
	return k.out.Buf, nil, nil
}

func isJSONKey(text []byte) bool {
	return len(text) > 1 && (text[0] == '{' || text[0] == '"' || text[0] == '[') && jx.Valid(text)
}

var structField = regexp.MustCompile(`(?:^|,)([\pL_][\pL\pN_]*)=`)

// structText reads id=7,region=eu, which is how Kafka Connect's StringConverter writes a key's fields.
func (k *Keys) structText(text []byte) {
	k.out.ObjStart()
	fields := structField.FindAllSubmatchIndex(text, -1)
	for i, f := range fields {
		end := len(text)
		if i+1 < len(fields) {
			end = fields[i+1][0]
		}
		if i > 0 {
			k.out.Comma()
		}
		k.out.RawStr(strconv.Quote(string(text[f[2]:f[3]])) + ":")
		k.out.ByteStr(text[f[1]:end])
	}
	k.out.ObjEnd()
}

// keyReader fills columns from a message's key.
type keyReader struct {
	reader
	keys    *Keys
	wrapper *wrapper
	// own has the columns that are `from: key`, and identity those of the table's key, for a message with no row.
	own, identity keyColumns
	maxSize       int
}

type keyColumns struct {
	root    field
	columns []int
	// whole takes a key that has no fields. It is nil unless only one column could.
	whole *field
}

func newKeyReader(table config.Table, registry *Registry) *keyReader {
	k := &keyReader{reader: reader{defs: table.Columns}, wrapper: newWrapper(new(field))}
	k.maxSize = int(table.Messages.MaxSize)
	k.paths, k.spellsAll = make([][]string, len(k.defs)), table.Messages.Debezium
	for i, def := range table.Columns {
		if def.From == config.FromKey {
			k.paths[i] = def.Path
			k.own.add(def.Path, i, true)
		}
		if slices.Contains(table.Key, def.Name) && (!table.Messages.Debezium || def.From != config.FromMessage) {
			// Debezium's keys have fields. One that has none was set by a transform, from who knows which column.
			k.paths[i] = def.Path
			k.identity.add(def.Path, i, def.From == config.FromKey || !table.Messages.Debezium)
		}
	}
	if k.own.columns != nil || k.identity.columns != nil {
		k.keys = newKeys(table.Messages, registry, k.paths)
	}
	return k
}

func (c *keyColumns) add(path []string, column int, mayBeWhole bool) {
	f := c.root.add(path, column)
	c.columns, c.whole = append(c.columns, column), nil
	if mayBeWhole && len(c.columns) == 1 {
		c.whole = f
	}
}

// fillOwn gives the latest rows the columns that are `from: key`.
func (k *keyReader) fillOwn(ctx context.Context, m *kafka.Message, columns []row.Column, rows int) error {
	if k.own.columns == nil || rows == 0 {
		return nil
	}
	if err := k.fillFrom(ctx, m, columns, &k.own); err != nil {
		return err
	}
	return k.repeat(k.own.columns, rows-1)
}

func (k *keyReader) fillIdentity(ctx context.Context, m *kafka.Message, columns []row.Column) error {
	if k.identity.columns == nil {
		return nil
	}
	return k.fillFrom(ctx, m, columns, &k.identity)
}

// namesOthers reports whether a message's key has fields, and lacks one of the table's key. The error is an *Outage.
func (k *keyReader) namesOthers(ctx context.Context, m *kafka.Message, schema row.Schema) (bool, error) {
	found := row.NewBatch(schema).Columns
	err := k.fillIdentity(ctx, m, found)
	if errors.As(err, new(*Outage)) {
		return false, err
	}
	lacks := func(i int) bool { return found[i].IsNull(0) }
	return err == nil && slices.ContainsFunc(k.identity.columns, lacks) && k.at(k.blanks(0)) == '{', nil
}

func (k *keyReader) fillFrom(ctx context.Context, m *kafka.Message, columns []row.Column, wanted *keyColumns) error {
	if len(m.Key) > k.maxSize {
		return fmt.Errorf("its key has %d bytes, and max_message_size is %d", len(m.Key), k.maxSize)
	}
	text, declared, err := k.keys.JSON(ctx, m)
	if err == nil {
		err = k.fillText(text, declared, columns, wanted)
	}
	if err != nil {
		return fmt.Errorf("its key: %w", err)
	}
	return nil
}

func (k *keyReader) fillText(text []byte, declared *Declared, columns []row.Column, wanted *keyColumns) error {
	k.start(text, columns)
	k.declare(declared)
	return k.read(wanted)
}

func (k *keyReader) read(wanted *keyColumns) error {
	from, to := k.blanks(0), len(k.text)
	if k.at(from) == '{' && k.err == nil {
		k.enter(k.wrapper.root, from, 0)
	}
	if k.err != nil {
		return k.err
	}
	if k.at(from) == '{' && k.wrapper.schema.match != absent && k.wrapper.payload.match != absent {
		k.readSchema(k.wrapper, "")
		from, to = k.wrapper.payload.from, k.wrapper.payload.to
	}
	switch {
	case k.leadsOn(&wanted.root, from):
		if k.enter(&wanted.root, from, 0) == broken {
			return k.err
		}
	case wanted.whole == nil || k.at(from) == 'n':
		wanted.root.eachColumn(k.appendNull)
		return nil
	default:
		return k.appendValue(wanted.columns[0], k.text[from:to])
	}
	return k.fill(&wanted.root, 0)
}
