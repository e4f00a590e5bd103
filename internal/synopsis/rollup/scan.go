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
	if isDistant || l.def.Grouping == nil || upTo == 0 {
		return l.takeRows(ctx, func(fn func(*row.Batch) error) error { return base.Scan(ctx, 0, upTo, fn) })
	}
	// The engine is many times faster than a fold, unless a sketch needs nearly each row's value back.
	local := streamed{base, l.def.Grouping}
	if (len(l.sketches) == 0 || l.def.FewValues) && l.index.count == 0 {
		err := l.takeGroups(ctx, local, upTo, l.def.keyedOrFailing(base.Relation(upTo, nil)))
		if !errors.As(err, new(*engine.Error)) {
			return err
		}
		*l = *l.def.newLive(l.limit) // a fold counts the rows on which an expression fails
	}
	sql := "SELECT " + ast.Idents(l.def.neededColumns()) + " FROM " + base.Relation(upTo, []string{row.PriorityColumn})
	if err := l.takeRows(ctx, func(fn func(*row.Batch) error) error { return local.Stream(ctx, sql, fn) }); err != nil {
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
	return slices.DeleteFunc(all, func(name string) bool { return !slices.Contains(needed, name) })
}

// padded returns a batch of the table's columns, with zero or the empty string in those that some rows lack.
func (d *Definition) padded(rows *row.Batch) *row.Batch {
	const widest = 16
	whole, zeros, ends := &row.Batch{}, make([]byte, widest*rows.Len()), make([]uint32, rows.Len())
	for _, f := range d.Table.Schema().Prioritised() {
		switch width := f.Type.Width(); {
		case rows.Schema.Index(f.Name) >= 0:
			whole.Add(f.Name, *rows.Column(f.Name))
		case width == 0:
			whole.Add(f.Name, row.Column{Type: f.Type, Ends: ends})
		default:
			whole.Add(f.Name, row.Column{Type: f.Type, Data: zeros[:width*rows.Len()]})
		}
	}
	return whole
}

// takeRows folds in many rows at a time, since each fold writes anew every sketch that it touches.
func (l *live) takeRows(ctx context.Context, scan func(func(*row.Batch) error) error) error {
	const mostRows, mostBytes = 1 << 18, 16 << 20
	var gathered *row.Batch
	fold := func() error {
		defer gathered.Truncate(0)
		if err := l.Fold(ctx, l.def.padded(gathered)); err != nil || !l.Over {
			return err
		}
		return errOverLimit
	}
	err := scan(func(b *row.Batch) error {
		if gathered == nil {
			gathered = row.NewBatch(b.Schema)
		}
		if gathered.AppendAll(b); len(l.sketches) > 0 && gathered.Len() < mostRows && gathered.Size() < mostBytes {
			return nil
		}
		return fold()
	})
	if err != nil || gathered == nil {
		return err
	}
	return fold()
}
