// Package eval computes the commonest expressions over column batches in Go.
//
// A statement costs the engine half a millisecond or more before it reads a row, and
// a quick answer needs several. So what this package positively knows, it does itself,
// with the engine's own types and results. At anything else it declines, and the engine
// does the whole job: an unknown function or mix of types, and also an overflow,
// a division by zero, a NaN or an infinity, wherever in the rows that turns up.
// It therefore has no errors of its own. Its tests set it against the engine.
package eval

import (
	"context"
	"slices"
	"strconv"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Evaluator serves one query, in one goroutine.
type Evaluator struct {
	// Scratch, if it is set, holds the vectors and the results.
	Scratch *row.Scratch

	ctx context.Context
	db  *engine.DB
	// folded holds the constants that the engine has worked out, by their SQL.
	folded map[string]*row.Column
}

// New returns an evaluator that falls back on db.
func New(ctx context.Context, db *engine.DB) *Evaluator {
	return &Evaluator{ctx: ctx, db: db, folded: map[string]*row.Column{}}
}

// Rows is a relation: batches whose first columns match the schema.
type Rows struct {
	Schema  row.Schema
	Batches []*row.Batch
}

// Of returns the rows of one batch.
func Of(b *row.Batch) Rows { return Rows{b.Schema, []*row.Batch{b}} }

// Select returns the expressions' values, in order, for the rows that pass the filter, which may be nil.
// It asks the engine where it must.
func (v *Evaluator) Select(from Rows, filter *ast.Expr, items []*ast.Expr) (*row.Batch, error) {
	if b := v.Project(from, filter, items); b != nil {
		return b, nil
	}
	return v.Ask(from, filter, items)
}

// Ask is Select by the engine alone.
func (v *Evaluator) Ask(from Rows, filter *ast.Expr, items []*ast.Expr) (*row.Batch, error) {
	if all := append(slices.Clip(items), filter); anyJoined(all...) {
		wide, plain, err := v.Attach(from.Gather(from.all(), all...), all...)
		if err != nil {
			return nil, err
		}
		from, items, filter = Of(wide), plain[:len(items)], plain[len(items)]
	}
	in := engine.NewInput(from.Schema, from.Batches...)
	defer in.Release()
	return v.db.Query(v.ctx, "SELECT "+ast.List(items)+" FROM "+in.SQL()+" WHERE "+filter.SQL())
}

// chunkRows keeps the vectors of an expression in the processor's nearest cache.
const chunkRows = 1024

// Project is Select with no engine behind it. It returns nil if it declines.
func (v *Evaluator) Project(from Rows, filter *ast.Expr, items []*ast.Expr) *row.Batch {
	if passed, ok := v.Filter(from, filter); ok {
		return v.Values(from, passed, items)
	}
	return nil
}

// Values returns the expressions' values for the given rows of each batch, or nil if it declines.
func (v *Evaluator) Values(from Rows, passed [][]int32, items []*ast.Expr) *row.Batch {
	if anyJoined(items...) {
		wide, plain, err := v.Attach(from.Gather(passed, items...), items...)
		if err != nil {
			return nil
		}
		from, passed, items = Of(wide), Of(wide).all(), plain
	}
	c := &compiler{Evaluator: v, schema: from.Schema}
	nodes, out := make([]*node, len(items)), &row.Batch{}
	for i, e := range items {
		var typ row.Type
		// A bare column is copied, whatever its type.
		if at := from.Schema.Index(e.Name); e.Kind == ast.Column && at >= 0 {
			typ = from.Schema[at].Type
		} else if nodes[i] = c.compile(e); nodes[i] != nil && !nodes[i].untyped {
			typ = nodes[i].typ
		} else {
			return nil
		}
		out.Add("#"+strconv.Itoa(i), row.Column{Type: typ})
	}
	count := 0
	for _, rows := range passed {
		count += len(rows)
	}
	for i, n := range nodes {
		column := &out.Columns[i]
		column.Data = row.Borrow[byte](v.Scratch, count*column.Type.Width())[:0]
		column.Grow(count)
		for k, b := range from.Batches {
			if n == nil {
				column.AppendRows(&b.Columns[from.Schema.Index(items[i].Name)], passed[k])
			} else if !v.fill(column, n, b, passed[k]) {
				return nil
			}
		}
	}
	return out
}

func (v *Evaluator) fill(column *row.Column, n *node, b *row.Batch, rows []int32) bool {
	c := &chunk{batch: b, scratch: v.Scratch}
	for from := 0; from < len(rows) && !c.declined; from += chunkRows {
		c.rows, c.declined = rows[from:min(from+chunkRows, len(rows))], v.ctx.Err() != nil
		n.run(c).appendTo(column, len(c.rows))
	}
	return !c.declined
}
