package estimate

import (
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sqlast"
	"github.com/stratad/stratad/reservoir"
)

// quantileOf returns the share that a call asks for, if it is a quantile at one constant share.
func quantileOf(call *sqlast.Expr) (float64, bool) {
	switch {
	case call.Name == "median":
		return 0.5, len(call.Args) == 1
	case !slices.Contains(quantiles, call.Name) || len(call.Args) != 2 || call.Args[1].Kind != sqlast.Number:
		return 0, false
	}
	p, err := strconv.ParseFloat(call.Args[1].Name, 64)
	return p, err == nil && p >= 0 && p <= 1
}

// ranked is a group's values in order. Each stands for as many equal values as its weight.
type ranked []rankedValue

type rankedValue struct {
	value float64
	// upTo is the weight of this value and of those before it.
	upTo float64
	row  int32
}

func (l *leaf) rank(group int) ranked {
	var r ranked
	for _, run := range l.runsOf(group) {
		w := l.view.Cells[run.cell].Weight()
		for at := run.from; at < run.to; at++ {
			if !l.isNull(at) {
				r = append(r, rankedValue{l.y[at], w, l.order[at]})
			}
		}
	}
	slices.SortFunc(r, func(a, b rankedValue) int {
		switch {
		case a.value < b.value:
			return -1
		case a.value > b.value:
			return 1
		case a.value == b.value && math.Abs(a.value) < 1<<40:
			return 0
		}
		return l.column.Compare(int(a.row), int(b.row)) // a NaN, or more digits than a double has
	})
	for i := 1; i < len(r); i++ {
		r[i].upTo += r[i-1].upTo
	}
	return r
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
	if l.ends == nil {
		l.ends = make([][2]float64, len(l.family))
	}
	if l.exact[group] || !l.thick[group] {
		return
	}
	value := out.Float(group)
	below := l.shareSpread(group, weight, func(y float64) bool { return y < value })
	upTo := l.shareSpread(group, weight, func(y float64) bool { return y <= value })
	low, high, ok := l.level.ShareInterval(p, below, upTo)
	l.ends[group] = [2]float64{min(value, r.reaching(low*weight).value), max(value, r.reaching(high*weight).value)}
	l.thick[group] = ok && l.ends[group][0] < l.ends[group][1]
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
		if from != to && part > 0 {
			from = row.WideFloat(from.Float()*(1-part) + to.Float()*part)
		}
		out.AppendInt(from)
	}
}

// shareSpread returns the spread of the estimated share of a group's values that pass a test.
func (l *leaf) shareSpread(group int, weight float64, passes func(float64) bool) *reservoir.Spread {
	var share float64
	for _, run := range l.runsOf(group) {
		w := l.view.Cells[run.cell].Weight() / weight
		for at := run.from; at < run.to; at++ {
			if !l.isNull(at) && passes(l.y[at]) {
				share += w
			}
		}
	}
	var spread reservoir.Spread
	var z []float64
	for _, run := range l.runsOf(group) {
		z = z[:0]
		for at := run.from; at < run.to; at++ {
			switch {
			case l.isNull(at):
			case passes(l.y[at]):
				z = append(z, (1-share)/weight)
			default:
				z = append(z, -share/weight)
			}
		}
		spread.Add(&l.view.Cells[run.cell], z)
	}
	return &spread
}
