package rollup

import (
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// A key such as floor(distance / 500) cuts a column into bands. Where the rollup totals that column too, it knows
// each band's least and greatest value. Those settle a range that ends between two bands, whatever the key's formula.

// cutBy returns the column that a dimension cuts into buckets or bands. It has no name if there is none.
func (v *View) cutBy(dimension int) row.Field {
	if d := &v.dictionaries[dimension]; d.bucketed() {
		return d.time
	}
	c := v.Definition.Config
	key := c.GroupBy.Expr(dimension).Expr
	columns := key.Columns()
	if key.Kind == ast.Column || len(columns) != 1 {
		return row.Field{}
	}
	_, computed := c.Computed[columns[0]]
	if k := c.Totals.Index(columns[0]); k >= 0 && !computed && c.Totals[k].Type.Keeps(row.StatSum) {
		return c.Totals[k]
	}
	return row.Field{}
}

func (v *View) cuts(column string) bool {
	for i := range v.dictionaries {
		if v.cutBy(i).Name == column {
			return true
		}
	}
	return false
}

// bands has a column's totals and the rows, by a dimension's codes.
type bands struct {
	totals *row.Totals
	rows   []int64
}

func (v *View) measureBands(dimension int) *bands {
	n := v.dictionaries[dimension].values.Len()
	totals, rows := v.totals.Regroup(v.Definition.Config.Totals.Index(v.cutBy(dimension).Name)), counted{View: v}
	every := Query{View: v}
	var codes []int32
	for groups := range every.blocks(0, v.Groups) {
		codes = gather(codes[:0], v.codes[dimension], groups)
		totals.Add(groups, codes, n)
		rows.merge(groups, codes, n)
	}
	return &bands{totals.Totals(n), grown(rows.counts, n)}
}

// stat returns one of the column's for some codes. A band counts as one row, so the count is 0 or 1, or else neither.
func (b *bands) stat(stat row.Stat, codes []int32) row.Column {
	values := b.totals.Column(0, stat, len(b.rows))
	if stat == row.StatCount {
		const neither = 2
		counts := row.Values[int64](&values)
		for code, count := range counts {
			if counts[code] = min(count, 1); count > 0 && count < b.rows[code] {
				counts[code] = neither
			}
		}
	}
	return values.Take(codes)
}
