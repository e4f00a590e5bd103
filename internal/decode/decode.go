// Package decode turns messages into rows of typed columns. What is ambiguous
// or does not fit its column is an error, never a guess.
package decode

import (
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// Decoder reads one table's messages. One goroutine at a time uses it.
type Decoder interface {
	// Decode appends a message's rows to the table's declared columns, and returns how many.
	// After an error, which says why the message is rejected, the caller truncates the columns.
	Decode(message []byte, columns []row.Column) (rows int, err error)
}

// New returns a decoder for the table's format.
func New(table config.Table) Decoder { return newJSON(table.Columns) }
