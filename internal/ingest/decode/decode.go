// Package decode turns messages into rows of typed columns. What is ambiguous
// or does not fit its column is an error, never a guess.
package decode

import (
	"bytes"
	"context"
	"errors"
	"fmt"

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
	maxSize int
	// binary is nil for a text format. Other messages are written out as JSON and read as that, so
	// that paths, letter case and what fits a column mean the same in all.
	binary binaryFormat
	format format
	marks  []row.Mark
}

// Marks returns those of the last message that gave no error, in the order of its rows, which they count from 0.
// Only a table with a key has any. They hold until the next message.
func (d *Decoder) Marks() []row.Mark { return d.marks }

type binaryFormat interface {
	JSON(ctx context.Context, m *kafka.Message) ([]byte, error)
}

type format interface {
	decode(ctx context.Context, message []byte, columns []row.Column) (rows int, err error)
}

// New returns a decoder for the table's format. Only Avro needs the registry.
func New(table config.Table, registry *Registry) *Decoder {
	d := &Decoder{maxSize: int(table.Messages.MaxSize)}
	switch table.Format {
	case "csv":
		d.format = newCSV(table)
	case "avro":
		d.binary, d.format = newAvroFor(table, registry), newJSON(table)
	default:
		d.format = newJSON(table)
	}
	return d
}

// Message appends a message's rows to the table's declared columns, all but the computed ones, and
// returns how many. After an error the caller truncates the columns. The error says why the
// message is rejected, unless it is an *Outage.
func (d *Decoder) Message(ctx context.Context, m *kafka.Message, columns []row.Column) (rows int, err error) {
	if d.binary == nil || len(m.Value) == 0 || len(m.Value) > d.maxSize {
		return d.Decode(ctx, m.Value, columns)
	}
	text, err := d.binary.JSON(ctx, m)
	if err != nil {
		return 0, err
	}
	return d.format.decode(ctx, text, columns)
}

// Decode is Message for the value of one in a text format.
func (d *Decoder) Decode(ctx context.Context, message []byte, columns []row.Column) (rows int, err error) {
	switch {
	case len(message) == 0:
		return 0, nil
	case len(message) > d.maxSize:
		return 0, fmt.Errorf("it has %d bytes, and max_message_size is %d", len(message), d.maxSize)
	}
	return d.format.decode(ctx, message, columns)
}

// withoutMark takes off the byte order mark with which a producer that sends a file's lines starts.
func withoutMark(text []byte) []byte {
	if len(text) > 0 && text[0] == byteOrderMark[0] {
		return bytes.TrimPrefix(text, byteOrderMark)
	}
	return text
}
