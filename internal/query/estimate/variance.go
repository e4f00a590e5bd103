package estimate

import (
	"math"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// divisor is what a variance's sum of squares is divided by.
func (l *leaf) divisor(group int) float64 {
	if l.call.Is(ast.Call, "var_samp", "stddev_samp") {
		return l.count[group] - 1
	}
	return l.count[group]
}

func (l *leaf) rooted() bool { return l.call.Is(ast.Call, "stddev_samp", "stddev_pop") }

func (l *leaf) appendVariance(out *row.Column, group int) {
	// Values are taken less one of them, since large ones that lie close together lose their differences in a sum.
	origin := math.NaN()
	var shift, squares float64
	l.eachValue(group, func(y, weight float64) {
		if math.IsNaN(origin) {
			origin = y
		}
		shift += weight * (y - origin) / l.count[group]
	})
	l.eachValue(group, func(y, weight float64) {
		d := y - origin - shift
		squares += weight * d * d
	})
	l.mean[group] = origin + shift
	switch divisor := l.divisor(group); {
	case divisor <= 0:
		out.AppendNull()
	case l.rooted():
		row.Append(out, math.Sqrt(squares/divisor))
	default:
		row.Append(out, squares/divisor)
	}
}

func (l *leaf) eachValue(group int, visit func(y, weight float64)) {
	for _, run := range l.runsOf(group) {
		weight := l.cells[run.cell].Weight()
		for at := run.from; at < run.to; at++ {
			if !l.isNull(at) {
				visit(l.y[at], weight)
			}
		}
	}
}
