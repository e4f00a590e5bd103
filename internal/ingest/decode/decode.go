// Package decode turns messages into rows of typed columns. What is ambiguous
// or does not fit its column is an error, never a guess.
//
// There is one reader of nested messages, and it reads JSON. Avro and Protobuf are written out as JSON first
// (Binary), and so is a message's key. The reader has the columns' paths as trees of fields. It passes an
// object once to note where the wanted values lie, and then converts those. With `rows_path: items`, the message
//
//	{"order": 7, "items": [{"sku": "a"}, {"sku": "b"}]}
//
// has two levels: the message, with the columns that are `from: message`, and each item, with the others.
// A level's values are converted once, and repeated for the rows below it.
//
// Where a schema says that a number is a date, or a string a decimal's bytes, that is Declared, and the value
// is spelt plainly before its column takes it. For a table with a key, rows come with Marks that say
// which are deletes, and which values to keep: see change.go and debezium.go.
package decode

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
)

const (
	// MaxNesting is how deep objects and arrays may lie in a message.
	MaxNesting = 64
	// MaxValues is the most rows times columns that one message may give. A short row takes as much room as a full one.
	MaxValues = 4_000_000
)

var (
	errTooDeep = fmt.Errorf("it nests deeper than the limit of %d", MaxNesting)
	errTooMany = fmt.Errorf("its rows times the table's columns pass the limit of %d; send fewer rows in a message", MaxValues)
	errNotUTF8 = errors.New("not UTF-8 text")
)

// ErrNoColumns rejects a JSON row with none of the table's columns. It has been appended, as NULLs.
var ErrNoColumns = errors.New("it has none of the table's columns; check their names and paths")

var byteOrderMark = []byte("\ufeff")

// Decoder reads one table's messages. One goroutine at a time uses it.
type Decoder struct {
	table config.Table
	// binary is nil for a text format. One of json and csv is nil.
	binary *Binary
	json   *jsonFormat
	csv    *csvFormat
	keys   *keyReader
	// identity has the places of the table's key among its columns.
	identity  []int
	marks     []row.Mark
	eventTime int64
	// bare spares Decode an allocation.
	bare kafka.Message
}

// New returns a decoder for the table's format. Only messages that name a schema need the registry.
func New(table config.Table, registry *Registry) *Decoder {
	if table.Messages.Debezium {
		table.Columns = datesInDays(table.Columns)
	}
	d := &Decoder{table: table, keys: newKeyReader(table, registry), identity: table.KeyColumns()}
	if table.Format == "csv" {
		d.csv = newCSV(table)
		return d
	}
	d.json = newJSON(table, &d.marks)
	if isBinary(table) {
		d.binary = newBinaryFor(table, registry)
	}
	return d
}

func isBinary(table config.Table) bool {
	return table.Format == formatAvro || table.Format == formatProtobuf
}

// Marks returns those of the last message that gave no error, in the order of its rows, which they count from 0.
// Only a table with a key has any. They hold until the next message.
func (d *Decoder) Marks() []row.Mark { return d.marks }

// EventTime returns when Debezium made the last message, in microseconds, or 0. Only a table with a key has it.
// It orders a truncate among the messages of other partitions, which Kafka's milliseconds do not.
func (d *Decoder) EventTime() int64 { return d.eventTime }

// Message appends a message's rows to the table's declared columns, all but the computed ones, and
// returns how many. After an error the caller truncates the columns. The error says why the
// message is rejected, unless it is an *Outage or an *Unapplied.
func (d *Decoder) Message(ctx context.Context, m *kafka.Message, columns []row.Column) (rows int, err error) {
	d.marks, d.eventTime = d.marks[:0], 0
	text, err := d.text(ctx, m)
	switch {
	case err != nil:
		return 0, err
	case len(text) == 0 || (d.json != nil && string(text) == "null"):
		return d.tombstone(ctx, m, columns)
	case d.table.Messages.Debezium:
		return d.event(ctx, m, text, columns)
	case d.csv != nil:
		rows, err = d.csv.decode(text, columns)
	default:
		// With no key and no parent's field, an array is only a batch of rows.
		d.json.replaces = d.table.Keyed() && (len(m.Key) > 0 || slices.ContainsFunc(d.table.Columns, isParents))
		rows, err = d.json.decode(text, columns)
	}
	if err != nil {
		return rows, err
	}
	return rows, d.keys.fillOwn(ctx, m, columns, rows)
}

func isParents(c config.Column) bool { return c.From == config.FromMessage }

// Decode is Message for a value alone.
func (d *Decoder) Decode(ctx context.Context, value []byte, columns []row.Column) (rows int, err error) {
	d.bare.Value = value
	return d.Message(ctx, &d.bare, columns)
}

func (d *Decoder) text(ctx context.Context, m *kafka.Message) ([]byte, error) {
	switch limit := int(d.table.Messages.MaxSize); {
	case len(m.Value) > limit:
		return nil, fmt.Errorf("it has %d bytes, and max_message_size is %d", len(m.Value), limit)
	case d.csv != nil:
		return m.Value, nil
	case d.binary == nil || d.binary.IsTombstone(m):
		d.json.declare(nil)
		return m.Value, nil
	}
	text, err := d.binary.JSON(ctx, m)
	d.json.declare(d.binary.Declared())
	return text, err
}

// withoutMark takes off the byte order mark with which a producer that sends a file's lines starts.
func withoutMark(text []byte) []byte {
	if len(text) > 0 && text[0] == byteOrderMark[0] {
		return bytes.TrimPrefix(text, byteOrderMark)
	}
	return text
}
