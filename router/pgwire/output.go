package pgwire

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/pg/copyformat"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/router"
)

// everyRow is a count that no result reaches, and that can be added to a position.
const everyRow = math.MaxInt64 / 2

// output is what a statement has yet to give its client.
type output struct {
	// tag names the command. Where there are rows, their count follows it.
	tag string
	// columns is nil unless rows are sent as a query's are. copy is nil unless they are sent as COPY's.
	columns []engine.Output
	copy    *copyformat.Format
	// Up to left rows come from the cursor, which is nil where there are none.
	cursor   *cursor
	left     int64
	backward bool
	// borrowed is true of FETCH, whose cursor outlasts it.
	borrowed bool
}

func done(tag string) *output { return &output{tag: tag} }

func outputOf(result *router.Result) *output {
	if result.Rows == nil {
		return done(result.Command)
	}
	return &output{tag: "SELECT", columns: result.Columns, cursor: &cursor{result: result}, left: everyRow}
}

// next returns the batch that has the next row and its index there, or io.EOF.
func (o *output) next(ctx context.Context) (*row.Batch, int, error) {
	if o.left == 0 {
		return nil, 0, io.EOF
	}
	o.left--
	if o.backward {
		return o.cursor.seek(ctx, o.cursor.position-1)
	}
	return o.cursor.seek(ctx, o.cursor.position+1)
}

// close frees the rows. The output then has no more.
func (o *output) close() {
	if o.cursor != nil && !o.borrowed {
		o.cursor.close()
	}
	o.left = 0
}

// cursor is a place in a result.
type cursor struct {
	// result is nil once the cursor is closed.
	result *router.Result
	// position counts rows from 1. It is 0 before the first, and one more than their number after the last.
	position int64
	afterEnd bool
	// scrolls is true if it may move back, and binary if its rows are sent so in the simple protocol.
	scrolls, binary bool
}

// seek moves to a position and returns its row. If there is none it stops just outside the rows, with io.EOF.
func (c *cursor) seek(ctx context.Context, position int64) (*row.Batch, int, error) {
	if c.result == nil {
		return nil, 0, unknownPortal.Fail("the cursor has been closed")
	}
	if position <= 0 {
		c.position, c.afterEnd = 0, false
		return nil, 0, io.EOF
	}
	rows, i, err := c.result.Row(ctx, position-1)
	switch {
	case err == nil:
		c.position, c.afterEnd = position, false
	case errors.Is(err, io.EOF):
		c.position, c.afterEnd = c.result.Count()+1, true
	default:
		c.close() // rows on the way may be gone
	}
	return rows, i, err
}

func (c *cursor) close() {
	if c.result != nil {
		c.result.Close()
		c.result = nil
	}
}
