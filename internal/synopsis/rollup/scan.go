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
	if distant, ok := base.(basetable.Distant); ok && upTo > 0 && !l.Over {
		// If it cannot evaluate the expressions it refuses the first statement, and only its rows will do.
		err := l.takeGroups(ctx, distant, upTo)
		if refused, ok := errors.AsType[*engine.Error](err); !ok || refused.Class() != "Not implemented" {
			return err
		}
	}
	if _, distant := base.(basetable.Distant); distant || l.def.Grouping == nil || upTo == 0 {
		return l.takeRows(ctx, func(fn func(*row.Batch) error) error { return base.Scan(ctx, 0, upTo, fn) })
	}
	// The engine is many times faster than a fold, unless a sketch needs nearly each row's value back.
	local := streamed{base, l.def.Grouping}
	if (len(l.sketches) == 0 || l.def.FewValues) && l.index.count == 0 {
		err := l.takeGroups(ctx, local, upTo)
		if !errors.As(err, new(*engine.Error)) {
			return err
		}
		*l = *l.def.newLive(l.limit) // a fold counts the rows on which an expression fails
	}
	sql := "SELECT " + l.def.neededColumns() + " FROM " + base.Relation(upTo, []string{row.PriorityColumn})
	if err := l.takeRows(ctx, func(fn func(*row.Batch) error) error { return local.Stream(ctx, sql, fn) }); err != nil {
		return err
	}
	l.RowsSeen, l.BytesSeen = 0, 0
	return l.measureRows(ctx, local, upTo)
}

// neededColumns returns a select list of the table's rows that has NULL for each column that a fold does not read.
func (d *Definition) neededColumns() string {
	c := d.Config
	needed := slices.Concat(c.Totals.Names(), d.sketched().Names())
	for _, set := range append(slices.Collect(maps.Values(c.Computed)), c.Where, c.GroupBy) {
		for i := range set.Len() {
			needed = append(needed, set.Expr(i).Expr.Columns()...)
			if set.Expr(i).Expr.Find(func(e *ast.Expr) bool { return e.Kind == ast.Unknown }) != nil {
				needed = append(needed, d.Table.Schema().Names()...)
			}
		}
	}
	var items []string
	for _, f := range d.Table.Schema().Prioritised() {
		item := ast.Ident(f.Name)
		if !slices.Contains(needed, f.Name) {
			item = fmt.Sprintf("NULL::%s AS %s", f.Type, item)
		}
		items = append(items, item)
	}
	return strings.Join(items, ", ")
}

// takeRows folds in many rows at a time, since each fold writes anew every sketch that it touches.
func (l *live) takeRows(ctx context.Context, scan func(func(*row.Batch) error) error) error {
	const mostRows, mostBytes = 1 << 19, 32 << 20
	var gathered *row.Batch
	fold := func() error {
		defer gathered.Truncate(0)
		if err := l.Fold(ctx, gathered); err != nil || !l.Over {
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
