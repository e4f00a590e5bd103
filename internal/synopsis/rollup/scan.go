package rollup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis/sketch"
)

var errOverLimit = errors.New("the rollup is over its limit")

func (l *live) scan(ctx context.Context, base basetable.Reader, upTo basetable.Batch) error {
	if err := l.takeAll(ctx, base, upTo); !errors.Is(err, errOverLimit) {
		return err
	}
	return nil
}

func (l *live) takeAll(ctx context.Context, base basetable.Reader, upTo basetable.Batch) error {
	distant, isDistant := base.(basetable.Distant)
	if isDistant && upTo > 0 && !l.Over {
		// If it cannot evaluate the expressions it refuses the first statement, and only its rows will do.
		err := l.takeGroups(ctx, distant, upTo, l.def.keyed(base.Relation(upTo, []string{row.PriorityColumn})))
		if refused, ok := errors.AsType[*engine.Error](err); !ok || refused.Class() != "Not implemented" {
			return err
		}
	}
	if isDistant || upTo == 0 {
		return l.takeRows(ctx, func(fn func(*row.Batch) error) error { return base.Scan(ctx, 0, upTo, fn) })
	}
	local := streamed{base, l.def.Base}
	if l.def.FewGroups && l.index.count == 0 {
		err := l.takeGroups(ctx, local, upTo, l.def.keyedOrFailing(base.Relation(upTo, nil)))
		if !errors.As(err, new(*engine.Error)) {
			return err
		}
		*l = *l.def.newLive(l.limit) // a fold counts the rows on which an expression fails
	}
	sql := "SELECT " + ast.Idents(l.def.neededColumns()) + " FROM " + base.Relation(upTo, []string{row.PriorityColumn})
	visit := func(fn func(*row.Batch) error) error { return l.def.Base.Visit(ctx, sql, fn) }
	if err := l.takeRows(ctx, visit); err != nil {
		return err
	}
	l.RowsSeen, l.BytesSeen = 0, 0
	return l.measureRows(ctx, local, upTo)
}

// keyedOrFailing is keyed at half the cost, but fails with the first row on which an expression does.
func (d *Definition) keyedOrFailing(rows string) string {
	items, where := []string{"*", `false AS "#lost"`}, "true"
	for i, f := range d.Config.GroupBy.Keys() {
		items = append(items, d.Config.GroupBy.Expr(i).SQL+" AS "+ast.Ident(f.Name))
	}
	if d.Config.Where.Len() > 0 {
		where = d.Config.Where.Expr(0).SQL
	}
	return fmt.Sprintf("(SELECT %s FROM %s WHERE %s)", strings.Join(items, ", "), rows, where)
}

// neededColumns lists those of the table that a fold reads.
func (d *Definition) neededColumns() []string {
	c, all := d.Config, d.Table.Schema().Prioritised().Names()
	needed := slices.Concat(c.Totals.Names(), d.sketched().Names())
	for _, set := range append(slices.Collect(maps.Values(c.Computed)), c.Where, c.GroupBy) {
		for i := range set.Len() {
			if set.Expr(i).Expr.Find(func(e *ast.Expr) bool { return e.Kind == ast.Unknown }) != nil {
				return all
			}
			needed = append(needed, set.Expr(i).Expr.Columns()...)
		}
	}
	if len(needed) == 0 {
		return []string{row.PriorityColumn} // its rows must still be counted
	}
	return slices.DeleteFunc(all, func(name string) bool { return !slices.Contains(needed, name) })
}

// padding has the columns that a build does not read.
type padding struct {
	zeros []byte
	ends  []uint32
}

// padded returns a batch of a table's columns, with zero or the empty string in those that some rows lack.
func (p *padding) padded(schema row.Schema, rows *row.Batch) *row.Batch {
	const widest = 16
	p.zeros, p.ends = grown(p.zeros, widest*rows.Len()), grown(p.ends, rows.Len())
	whole := &row.Batch{}
	for _, f := range schema {
		switch width := f.Type.Width(); {
		case rows.Schema.Index(f.Name) >= 0:
			whole.Add(f.Name, *rows.Column(f.Name))
		case width == 0:
			whole.Add(f.Name, row.Column{Type: f.Type, Ends: p.ends[:rows.Len()]})
		default:
			whole.Add(f.Name, row.Column{Type: f.Type, Data: p.zeros[:width*rows.Len()]})
		}
	}
	return whole
}

// unsketched is the rows that a build has folded, but for their sketches. To extend one is to write it anew.
type unsketched struct {
	groups []int32
	// items is by sketch, and then by row.
	items [][]sketch.Item
}

const mostUnsketched = 1 << 20

func (l *live) takeRows(ctx context.Context, scan func(func(*row.Batch) error) error) error {
	if len(l.sketches) > 0 {
		l.unsketched = &unsketched{items: make([][]sketch.Item, len(l.sketches))}
	}
	defer func() { l.unsketched, l.runs = nil, row.Runs{} }()
	var padding padding
	err := scan(func(b *row.Batch) error {
		if err := l.Fold(ctx, padding.padded(l.def.Table.Schema().Prioritised(), b)); err != nil {
			return err
		}
		return l.sketchFrom(mostUnsketched)
	})
	if err != nil {
		return err
	}
	return l.sketchFrom(1)
}

// sketchFrom takes in the unsketched rows, if they are so many.
func (l *live) sketchFrom(rows int) error {
	if u := l.unsketched; u != nil && len(u.groups) >= rows {
		l.runs.Reset(u.groups, l.index.count)
		for k, items := range u.items {
			l.def.withBuilder(k, func(builder sketch.Builder) {
				l.sketchBytes += extend(&l.sketches[k], builder, items, &l.runs)
			})
			u.items[k] = items[:0]
		}
		u.groups = u.groups[:0]
	}
	return l.withinLimit()
}
