package rollup

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis/sketch"
	"github.com/stratad/stratad/qcs"
)

// takeGroups has a distant base do the grouping. What comes back is each group's totals,
// and then each of its distinct values in the columns that have sketches.
func (l *live) takeGroups(ctx context.Context, base basetable.Distant, upTo basetable.Batch, keyed string) error {
	if err := l.takeTotals(ctx, base, keyed); err != nil {
		return err
	}
	for k := range l.sketches {
		if err := l.takeValues(ctx, base, keyed, k); err != nil {
			return err
		}
	}
	return l.measureRows(ctx, base, upTo)
}

// measureRows notes the mean size of the table's first rows.
func (l *live) measureRows(ctx context.Context, base basetable.Distant, upTo basetable.Batch) error {
	return base.Stream(ctx, "FROM "+base.Relation(upTo, nil)+" LIMIT 100", func(b *row.Batch) error {
		l.RowsSeen, l.BytesSeen = l.RowsSeen+int64(b.Len()), l.BytesSeen+int64(b.Size())
		return nil
	})
}

// keyed returns the rows that the condition does not rule out, with their keys and "#lost" for those on which an expression fails.
func (d *Definition) keyed(rows string) string {
	columns, failed := ast.Idents(d.Table.Schema().Prioritised().Names()), ast.Ident(qcs.FailedColumn)
	if where := d.Config.Where; where.Len() == 0 {
		rows = `(SELECT *, false AS "#unjudged" FROM ` + rows + ")"
	} else {
		rows = fmt.Sprintf(`(SELECT %s, %s AS "#unjudged" FROM %s WHERE %s OR %[2]s)`, columns, failed, where.Keyed(rows), ast.Ident(where.Keys()[0].Name))
	}
	return fmt.Sprintf(`(SELECT *, "#unjudged" OR %s AS "#lost" FROM %s)`, failed, d.Config.GroupBy.Keyed(rows))
}

// byKeys returns a query of the keys and more items, for each group of the keys and one more column, in order.
func (d *Definition) byKeys(items []string, from, also string) string {
	var keys strings.Builder
	for _, f := range d.Config.GroupBy.Keys() {
		keys.WriteString(ast.Ident(f.Name) + ", ")
	}
	return fmt.Sprintf("SELECT %[1]s%[2]s FROM %[3]s GROUP BY %[1]s%[4]s ORDER BY %[1]s%[4]s", keys.String(), strings.Join(items, ", "), from, also)
}

func (l *live) takeTotals(ctx context.Context, base basetable.Distant, keyed string) error {
	items := []string{"count(*)"}
	for _, f := range l.def.Config.Totals {
		value := ast.Ident(f.Name)
		if set, computed := l.def.Config.Computed[f.Name]; computed {
			value = set.Expr(0).SQL
		}
		for _, stat := range f.Type.Stats() {
			items = append(items, fmt.Sprintf("%s(%s)", stat, value))
		}
	}
	for range l.sketches {
		items = append(items, "NULL::BLOB")
	}
	for _, d := range l.dimensions {
		if d.bucketed() {
			items = append(items, fmt.Sprintf("min(%[1]s), max(%[1]s)", ast.Ident(d.time.Name)))
		}
	}
	return base.Stream(ctx, l.def.byKeys(append(items, `"#lost"`), keyed, `"#lost"`), func(b *row.Batch) error {
		var groups []int32
		for i, lost := range row.Values[bool](&b.Columns[len(b.Columns)-1]) {
			if lost {
				l.Failed += b.Columns[len(l.dimensions)].Int64(i)
			} else {
				groups = append(groups, int32(i))
			}
		}
		l.absorb(b.Take(groups), false)
		return l.withinLimit()
	})
}

// takeValues fills in sketch k.
func (l *live) takeValues(ctx context.Context, base basetable.Distant, keyed string, k int) error {
	column := ast.Ident(l.def.sketched()[k].Name)
	sql := l.def.byKeys([]string{column, "count(*)"}, keyed+` WHERE NOT "#lost" AND `+column+" IS NOT NULL", column)
	return base.Stream(ctx, sql, func(b *row.Batch) error {
		codes := make([][]int32, len(l.dimensions))
		for i, d := range l.dimensions {
			codes[i] = d.intern(b.Columns[i], nil)
		}
		groups, counts := l.place(codes, b.Len(), false), row.Values[int64](&b.Columns[len(codes)+1])
		l.def.withBuilder(k, func(builder sketch.Builder) {
			items := builder.Items(&b.Columns[len(codes)])
			for from, to := 0, 0; from < len(groups); from = to {
				g := groups[from]
				for to < len(groups) && groups[to] == g {
					to++
				}
				l.sketchBytes += replace(&l.sketches[k], g, sketch.ExtendBy(builder, l.sketches[k].at(g), items[from:to], counts[from:to]))
			}
		})
		return l.withinLimit()
	})
}

func (l *live) withinLimit() error {
	if l.enforceLimit(); l.Over {
		return errOverLimit
	}
	return nil
}

// streamed is a local base table, asked for its groups as a distant one is.
type streamed struct {
	basetable.Reader
	db *engine.DB
}

func (s streamed) Stream(ctx context.Context, sql string, fn func(*row.Batch) error) error {
	return s.db.Stream(ctx, sql, fn)
}
