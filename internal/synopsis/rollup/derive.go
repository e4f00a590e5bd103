package rollup

import (
	"context"
	"fmt"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis"
)

// contents says what each column of View.export holds. Two rollups of one table that say the same hold the same.
func (d *Definition) contents() []string {
	c := d.Config
	var columns, spans []string
	for i := range c.GroupBy.Len() {
		key := c.GroupBy.Expr(i).SQL
		columns = append(columns, "key "+key)
		if _, _, bucketed := c.GroupBy.Buckets(i); bucketed {
			spans = append(spans, "first of "+key, "last of "+key)
		}
	}
	columns = append(columns, "rows where "+c.Where.String())
	for _, f := range c.Totals {
		value := "column " + f.Name
		if set, computed := c.Computed[f.Name]; computed {
			value = "expression " + set.Expr(0).SQL
		}
		for _, stat := range f.Type.Stats() {
			columns = append(columns, fmt.Sprint(stat, " of ", value))
		}
	}
	for _, f := range c.Distinct {
		columns = append(columns, fmt.Sprint("distinct ", c.Precision, " of ", f.Name))
	}
	for _, f := range c.Quantiles {
		columns = append(columns, "quantiles of "+f.Name)
	}
	return append(columns, spans...)
}

// Mergeable reports whether its groups are the base table's rows, no more and no less.
func (v *View) Mergeable() bool { return v.Unusable() == "" && v.Outlived == 0 && !v.disturbed() }

// Derivation implements synopsis.Deriver. A self-built rollup can merge the groups of one that has all its columns.
func (d *Definition) Derivation(views []synopsis.View) func(context.Context) (synopsis.Live, error) {
	var finer *View
	own := d.contents()
	for _, view := range views {
		v, ok := view.(*View)
		if !ok || !v.Mergeable() || (finer != nil && finer.Groups <= v.Groups) {
			continue
		}
		held := v.Definition.contents()
		if !slices.ContainsFunc(own, func(column string) bool { return !slices.Contains(held, column) }) {
			finer = v
		}
	}
	if finer == nil || !d.SelfBuilt() { // a declared one may have an archive
		return nil
	}
	return func(ctx context.Context) (synopsis.Live, error) { return d.derive(ctx, finer) }
}

func (d *Definition) derive(ctx context.Context, finer *View) (*live, error) {
	l, own, held := d.newLive(d.buildLimit()), d.contents(), finer.Definition.contents()
	l.RowsSeen, l.BytesSeen = finer.RowsSeen, finer.BytesSeen
	for groups := range slices.Chunk(finer.present(0, finer.Groups), segmentGroups) {
		all, needed := finer.export(groups), &row.Batch{}
		for _, column := range own {
			needed.Add(column, all.Columns[slices.Index(held, column)])
		}
		if l.absorb(needed, false); l.withinLimit() != nil || ctx.Err() != nil {
			break
		}
	}
	l.limit = d.Config.MemoryLimit
	return l, context.Cause(ctx)
}
