package estimate

import (
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/reservoir"
)

// quantileOf returns the share that a call asks for, if it is a quantile at one constant share.
func quantileOf(call *ast.Expr) (float64, bool) {
	switch {
	case call.Name == "median":
		return 0.5, len(call.Args) == 1
	case !slices.Contains(quantiles, call.Name) || len(call.Args) != 2 || call.Args[1].Kind != ast.Number:
		return 0, false
	}
	p, err := strconv.ParseFloat(call.Args[1].Name, 64)
	return p, err == nil && p >= 0 && p <= 1
}

// reaching returns the first value at which the weights add up to the given one.
func (r ranked) reaching(weight float64) rankedValue {
	const rounding = 1 - 1e-12
	return r[sort.Search(len(r)-1, func(i int) bool { return r[i].upTo >= weight*rounding })]
}

// appendQuantile gives the engine's own result where all weights are 1.
func (l *leaf) appendQuantile(out *row.Column, group int) {
	p, _ := quantileOf(l.call)
	r := l.rank(group)
	weight := r[len(r)-1].upTo
	if l.call.Name == "quantile_disc" {
		out.AppendFrom(l.column, int(r.reaching(p*weight).row))
	} else {
		position, part := math.Modf(p * (weight - 1))
		appendBetween(out, l.column, r.reaching(position+1), r.reaching(position+2), part)
	}
	if l.own == nil {
		l.own = make([]contract.Estimate, len(l.family))
	}
	if !l.exact[group] && l.thick[group] {
		l.thick[group] = l.boundQuantile(group, r, p, out.Float(group))
	}
}

// boundQuantile gives Woodruff's interval: the values at the ends of an interval for the share of rows below
// the estimate.
func (l *leaf) boundQuantile(group int, r ranked, p, value float64) bool {
	weight := r[len(r)-1].upTo
	below := l.shareSpread(group, weight, func(y []float64) int {
		return count(y, func(v float64) bool { return v < value })
	})
	upTo := l.shareSpread(group, weight, func(y []float64) int {
		return count(y, func(v float64) bool { return v <= value })
	})
	rungs, hiding := 1, 0.0
	if l.promise {
		rungs, hiding = contract.Rungs, l.mostHiding(l.family[group])/weight
	}
	reaches := make([]contract.Reach, rungs)
	for rung := range reaches {
		half, ok := l.ladder[rung].ShareSide(p, below, upTo)
		if !ok {
			return false
		}
		low, high := p-l.ladder[rung].WithHidden(half, hiding*(1-p)), p+l.ladder[rung].WithHidden(half, hiding*p)
		reaches[rung].Below = max(0, value-r.reaching(max(low, 0)*weight).value)
		reaches[rung].Above = max(0, r.reaching(min(high, 1)*weight).value-value)
		// The sample's least and greatest values do not bound the table's.
		if l.promise && low <= 0 {
			reaches[rung].Below = math.Inf(1)
		}
		if l.promise && high >= 1 {
			reaches[rung].Above = math.Inf(1)
		}
	}
	in := contract.Interval{Certainty: contract.Bounded, Value: value}
	in.Low, in.High = value-reaches[0].Below, value+reaches[0].Above
	l.own[group] = contract.Estimate{Interval: in, Reach: func(rung int) contract.Reach { return reaches[rung] }}
	// Among tied values an interval can have no width. The promise weighs the wider ones behind it.
	return l.promise || in.Low < in.High
}

func (l *leaf) mostHiding(family int32) float64 {
	if l.hiding == nil {
		l.hiding = make([]float64, l.families)
		for cell, v := range l.verdicts {
			if v != none {
				l.hiding[l.familyOf[cell]] = max(l.hiding[l.familyOf[cell]], l.cells[cell].Hiding())
			}
		}
	}
	return l.hiding[family]
}

func appendBetween(out, column *row.Column, low, high rankedValue, part float64) {
	value := low.value
	if part > 0 && high.value != low.value {
		value = low.value*(1-part) + high.value*part
	}
	switch out.Type.Kind {
	case row.Float64:
		row.Append(out, value)
	case row.Float32:
		row.Append(out, float32(value))
	default:
		// The engine interpolates a decimal's unscaled digits, and drops the fraction.
		from, to := column.Int(int(low.row)), column.Int(int(high.row))
		switch {
		case from == to || part == 0:
		case out.Type.Precision <= 18:
			from = row.WideFloat(from.Float() + to.Add(from.Neg()).Float()*part)
		default:
			from = row.WideFloat(from.Float()*(1-part) + to.Float()*part)
		}
		out.AppendInt(from)
	}
}

// shareSpread returns the spread of the estimated share of a group's values that pass a test.
// passing counts those among some values.
func (l *leaf) shareSpread(group int, weight float64, passing func([]float64) int) *reservoir.Spread {
	runs := l.runsOf(group)
	passed, values := make([]int, len(runs)), make([]int, len(runs))
	var share float64
	for i, run := range runs {
		passed[i], values[i] = passing(l.y[run.from:run.to]), int(run.to-run.from)
		if l.null != nil {
			nulls := count(l.null[run.from:run.to], func(null bool) bool { return null })
			passed[i], values[i] = passed[i]-nulls*passing([]float64{0}), values[i]-nulls // a NULL's y is 0
		}
		share += l.cells[run.cell].Weight() / weight * float64(passed[i])
	}
	var spread reservoir.Spread
	in, out := (1-share)/weight, -share/weight
	for i, run := range runs {
		l.z = slices.Grow(l.z[:0], values[i])[:values[i]]
		for k := range l.z {
			if l.z[k] = out; k < passed[i] {
				l.z[k] = in
			}
		}
		spread.Add(&l.cells[run.cell], l.z)
	}
	return &spread
}
