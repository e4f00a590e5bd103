package rollup

import (
	"context"
	"math"
	"strconv"

	"github.com/stratad/stratad/internal/estimate"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sketch"
	"github.com/stratad/stratad/internal/sqlast"
)

// shareOf returns the share that a call asks for, if it is a quantile at one constant share.
func shareOf(call *sqlast.Expr) (float64, bool) {
	switch {
	case call.Distinct:
		return 0, false
	case call.Name == "median":
		return 0.5, len(call.Args) == 1
	case !call.Is(sqlast.Call, "quantile_cont", "quantile_disc", "approx_quantile") || len(call.Args) != 2 || call.Args[1].Kind != sqlast.Number:
		return 0, false
	}
	share, err := strconv.ParseFloat(call.Args[1].Name, 64)
	return share, err == nil && share >= 0 && share <= 1
}

// sketched is the distinct counts or the quantiles of a column. Only one of a query's
// groups is merged at a time, so that its memory does not grow with their number.
type sketched struct {
	*View
	*source
	confidence   float64
	groups, into []int32
	ofEdges      pages[[]byte]
	runs         runs
}

func (m *sketched) merge(groups, into []int32, _ int) { m.groups, m.into = groups, into }

func (m *sketched) add(values *row.Column, into []int32, n int) {
	m.ofEdges.grow(n)
	m.runs.sort(into, n)
	m.Definition.withBuilder(m.column, func(builder sketch.Builder) { extend(&m.ofEdges, builder, values, &m.runs) })
}

func (m *sketched) read(ctx context.Context, n int) (results []result, err error) {
	m.ofEdges.grow(n)
	m.runs.sort(m.into, n)
	members := make([][]int32, n)
	for group, places := range m.runs.each {
		members[group] = places
	}
	field := m.Definition.sketched()[m.column]
	for _, call := range m.calls {
		results = append(results, result{values: row.Column{Type: resultType(call, field.Type)}})
	}
	m.Definition.withBuilder(m.column, func(builder sketch.Builder) {
		for group := 0; group < n && err == nil; group++ {
			builder.Reset()
			builder.Merge(m.ofEdges.at(int32(group)))
			for _, place := range members[group] {
				builder.Merge(m.sketches[m.column].at(m.groups[place]))
			}
			err = ctx.Err()
			for i := 0; i < len(m.calls) && err == nil; i++ {
				switch merged := builder.(type) {
				case *sketch.HLL:
					err = results[i].addDistinct(merged, m.confidence)
				case *sketch.Quantiles:
					results[i].addQuantile(merged, m.calls[i], field.Type)
				}
			}
		}
	})
	return results, err
}

func continuous(call *sqlast.Expr) bool { return call.Is(sqlast.Call, "median", "quantile_cont") }

func resultType(call *sqlast.Expr, column row.Type) row.Type {
	switch {
	case call.Name == accumulate:
		return row.Blob.Type()
	case countsDistinct(call):
		return row.Int64.Type()
	case continuous(call) && column.Integer():
		return row.Float64.Type()
	}
	return column
}

func (r *result) bound(e sketch.Estimate) {
	in := estimate.Interval{Certainty: estimate.Bounded, Value: e.Value, Low: min(e.Low, e.Value), High: max(e.High, e.Value)}
	if in.Low == in.High {
		in.Certainty = estimate.Exact
	}
	r.bounds = append(r.bounds, in)
}

func (r *result) addDistinct(merged *sketch.HLL, confidence float64) error {
	if r.values.Type.Kind == row.Blob {
		r.values.AppendBytes(merged.Bytes())
		return nil
	}
	e, err := merged.Estimate(confidence)
	row.Append(&r.values, int64(e.Value))
	r.bound(e)
	return err
}

func (r *result) addQuantile(merged *sketch.Quantiles, call *sqlast.Expr, column row.Type) {
	if merged.Empty() {
		r.values.AppendNull()
		r.bound(sketch.Estimate{})
		return
	}
	share, _ := shareOf(call)
	e := merged.Discrete(share, !column.Float())
	if continuous(call) {
		e = merged.Continuous(share, !column.Float())
	}
	if r.values.Type.Float() {
		row.Append(&r.values, e.Value)
		r.bound(e)
		return
	}
	// The middle of the last bin may lie outside the type.
	end := math.Exp2(float64(8*column.Width() - 1))
	if column.Kind == row.Decimal {
		end = math.Pow10(int(column.Precision))
	}
	largest, unit := math.Floor(math.Nextafter(end, 0)), math.Pow10(int(column.Scale))
	digits := min(max(math.Trunc(e.Value), -largest), largest)
	r.values.AppendInt(row.WideFloat(digits))
	r.bound(sketch.Estimate{Value: digits / unit, Low: math.Floor(e.Low) / unit, High: math.Ceil(e.High) / unit})
}
