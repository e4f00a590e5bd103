package estimate

import (
	"math"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/plan"
)

// Given returns the result for groups of which none is missing, and whose aggregates come with bounds of their own.
// rows counts each group's rows. bounds is by aggregate and then by group, and is nil for an exact aggregate.
func Given(groups *row.Batch, rows []float64, bounds [][]Interval) *Result {
	n := len(rows)
	r := &Result{Groups: groups, Rows: rows, Listed: true, Complete: true, grouping: &grouping{family: make([]int32, n)}}
	for i, intervals := range bounds {
		l := &leaf{grouping: r.grouping, values: make([]float64, n), exact: make([]bool, n), thick: make([]bool, n), ends: make([][2]float64, n)}
		column := groups.Column(plan.AggregateColumn(i))
		for group := range n {
			if l.values[group] = math.NaN(); column.Type.Numeric() && !column.IsNull(group) {
				l.values[group] = column.Float(group)
			}
			if l.exact[group] = intervals == nil || intervals[group].Certainty == Exact; !l.exact[group] {
				l.thick[group], l.ends[group] = true, [2]float64{intervals[group].Low, intervals[group].High}
			}
		}
		r.leaves = append(r.leaves, l)
	}
	return r
}
