package estimate

import (
	"fmt"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/reservoir"
)

// leaf is one aggregate's estimates from one reading.
type leaf struct {
	*grouping
	*aggregate

	column *row.Column // in the engine's order
	y      []float64   // sorted, like null
	null   []bool

	// By group: the estimate, NaN for NULL; the estimated count and mean of the values; and what is known of it.
	values, count, mean []float64
	exact, thick        []bool
	// own has the bounds of a quantile or a sketch, which no influence gives.
	own []contract.Estimate

	around *surroundings
	// ranking and z are a quantile's buffers.
	ranking ranked
	z       []float64
	// hiding has the greatest Hiding of each family's cells.
	hiding []float64
}

func (l *leaf) isNull(at int32) bool { return l.null != nil && l.null[at] }

func (l *leaf) estimate(rows *row.Batch) (row.Column, error) {
	l.findExact()
	if l.call.Is(ast.Call, extremes...) {
		return l.extremes()
	}
	if err := l.readValues(rows); err != nil {
		return row.Column{}, err
	}
	groups := len(l.family)
	l.values, l.count, l.mean = make([]float64, groups), make([]float64, groups), make([]float64, groups)
	l.thick = make([]bool, groups)
	out := row.Column{Type: l.resultType()}
	out.Grow(groups)
	for group := range groups {
		sum, err := l.sum(group)
		if err != nil {
			return out, err
		}
		switch name := l.call.Name; {
		case l.counted:
			row.Append(&out, int64(math.Round(l.count[group])))
		case name == "sum" && group >= l.seen && !l.exact[group]:
			appendZero(&out)
		case l.count[group] == 0:
			out.AppendNull()
		case name == "sum" && out.Type.Float():
			row.Append(&out, sum.inexact)
		case name == "sum":
			out.AppendInt(sum.exact.Add(row.WideFloat(math.Round(sum.inexact * math.Pow10(int(out.Type.Scale))))))
		case name == "avg":
			row.Append(&out, l.mean[group])
		case slices.Contains(variances, name):
			l.appendVariance(&out, group)
		default:
			l.appendQuantile(&out, group)
		}
		if l.values[group] = math.NaN(); !out.IsNull(group) {
			l.values[group] = out.Float(group)
			if math.IsInf(l.values[group], 0) && slices.Contains(variances, l.call.Name) {
				return out, fmt.Errorf("%s overflows", l.call)
			}
		}
	}
	return out, nil
}

func appendZero(c *row.Column) {
	if c.Type.Float() {
		row.Append(c, 0.0)
	} else {
		c.AppendInt(row.Int128{})
	}
}

// findExact marks the groups for which every cell that could hold a matching row is kept whole or has its totals used.
func (l *leaf) findExact() {
	open, extreme := make([]bool, l.families), l.call.Is(ast.Call, extremes...)
	for cell, v := range l.verdicts {
		whole := l.cells[cell].Whole() && !extreme
		if v != none && !whole && !l.byTotals(reservoir.CellID(cell)) {
			open[l.familyOf[cell]] = true
		}
	}
	l.exact = make([]bool, len(l.family))
	for group, family := range l.family {
		l.exact[group] = !open[family]
	}
}

func (l *leaf) readValues(rows *row.Batch) error {
	if l.valueAt < 0 {
		return nil
	}
	l.column = &rows.Columns[l.valueAt]
	if l.column.Nulls != nil {
		l.null = make([]bool, len(l.order))
		for at, i := range l.order {
			l.null[at] = l.column.Nulls[i]
		}
	}
	if l.counted {
		return nil
	}
	if t := l.column.Type; !t.Numeric() && (t.Kind != row.Bool || l.call.Name != "sum") {
		return fmt.Errorf("%s is not of numbers", l.call)
	}
	l.y = l.column.FloatsAt(row.Borrow[float64](l.scratch, len(l.order)), l.order)
	return nil
}

func (l *leaf) resultType() row.Type {
	switch name := l.call.Name; {
	case l.counted:
		return row.Int64.Type()
	case name == "sum":
		return l.column.Type.SumType()
	case name == "quantile_disc" || (slices.Contains(quantiles, name) && !l.column.Type.Integer()):
		return l.column.Type
	}
	return row.Float64.Type()
}

// total keeps the exactly known part of a sum of integers or decimals apart, so that it loses no digit.
type total struct {
	exact   row.Int128
	inexact float64
}

// sum adds up a group's values, and sets its count, mean and thickness.
func (l *leaf) sum(group int) (total, error) {
	var t total
	var count, size, weights, squares float64
	integral := l.y != nil && !l.column.Type.Float()
	for _, run := range l.runsOf(group) {
		cell := &l.cells[run.cell]
		sum, rows, telling := l.sumRun(run)
		for at := run.from; integral && l.column.Type.Width() > 8 && at < run.to; at++ {
			size = max(size, math.Abs(l.y[at])) // narrower values cannot overflow
		}
		w := cell.Weight()
		weights, squares = weights+w*telling, squares+w*w*telling
		switch i := int(run.cell); {
		case l.byTotals(run.cell):
			if count += float64(l.counts.Int64(i)); integral {
				t.exact = t.exact.Add(l.totals.Int(i))
			} else if l.y != nil {
				t.inexact += l.totals.Float(i)
			}
		case integral && cell.Whole():
			for _, i := range l.order[run.from:run.to] {
				t.exact = t.exact.Add(l.column.Int(int(i)))
			}
			count += rows
		default:
			count, t.inexact = count+w*rows, t.inexact+w*sum
		}
	}
	l.count[group], l.thick[group] = count, weights > 0 && weights*weights >= reservoir.MinEffectiveSize*squares
	if l.y == nil {
		return t, nil
	}
	unit := math.Pow10(int(l.column.Type.Scale))
	l.mean[group] = (t.exact.Float()/unit + t.inexact) / count
	if integral && size*unit*count > 1e37 {
		return t, fmt.Errorf("%s may overflow", l.call)
	}
	return t, nil
}

// sumRun returns a run's sum, its values that are not NULL, and those of them that tell of the others. A NULL's y is 0.
func (l *leaf) sumRun(run run) (sum, rows, telling float64) {
	n := run.to - run.from
	if l.null != nil {
		n -= int32(count(l.null[run.from:run.to], func(null bool) bool { return null }))
	}
	if l.y == nil {
		return 0, float64(n), float64(n)
	}
	y := l.y[run.from:run.to]
	for _, v := range y {
		sum += v
	}
	if l.sparse {
		return sum, float64(n), float64(count(y, func(v float64) bool { return math.Float64bits(v)<<1 != 0 }))
	}
	return sum, float64(n), float64(n)
}

// count compiles to a loop with no branch, where the test is written at the call.
func count[T bool | float64](values []T, test func(T) bool) (n int) {
	for _, v := range values {
		var one int
		if test(v) {
			one = 1
		}
		n += one
	}
	return n
}

// extremes takes minimums or maximums from the totals.
func (l *leaf) extremes() (row.Column, error) {
	if l.totals == nil || slices.Contains(l.exact[:l.seen], false) {
		return row.Column{}, fmt.Errorf("%s never comes from sampled rows, and the totals do not cover it", l.call)
	}
	best := slices.Repeat([]int32{-1}, len(l.family))
	l.values, l.thick = slices.Repeat([]float64{math.NaN()}, len(best)), make([]bool, len(best)) // a gap's is unbounded
	for group := range best {
		for _, run := range l.runsOf(group) {
			if cell := int(run.cell); l.byTotals(run.cell) && !l.totals.IsNull(cell) &&
				(best[group] < 0 || (l.totals.Compare(cell, int(best[group])) < 0) == (l.call.Name == "min")) {
				best[group], l.values[group] = int32(cell), l.totals.Float(cell)
			}
		}
	}
	return l.totals.Take(best), nil
}
