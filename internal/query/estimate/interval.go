package estimate

import (
	"math"
	"slices"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/reservoir"
)

// Certainty is what is known of a value.
type Certainty uint8

// The certainties.
const (
	Exact Certainty = iota
	Bounded
	// Unbounded is an estimate from too few rows to say how wrong it may be.
	Unbounded
)

// Interval is a value and, if it is Bounded, its bounds.
type Interval struct {
	Certainty
	Value, Low, High float64
}

// Side returns a bounded interval's longer side.
func (i Interval) Side() float64 { return max(i.Value-i.Low, i.High-i.Value) }

// Meets reports whether the value is as close as a contract asks.
func (i Interval) Meets(c contract.Contract) bool {
	return i.Certainty == Exact || math.IsInf(c.Error, 1) ||
		(i.Certainty == Bounded && (i.Side() <= c.Error*math.Abs(i.Value) || i.Side() < c.Absolute))
}

// Exact reports whether every aggregate in an expression of the groups is exact in every group.
func (r *Result) Exact(e *ast.Expr) bool {
	return e.Find(func(part *ast.Expr) bool {
		i, ok := plan.AggregateOf(part)
		return ok && slices.Contains(r.leaves[i].exact, false)
	}) == nil
}

// Intervals bounds a formula in each group.
//
// The formula is taken as a straight line through the estimates. Each row then has one
// influence on it, which allows for how its aggregates move together.
func (r *Result) Intervals(f *Formula) []Interval {
	intervals := make([]Interval, len(r.family))
	line := &line{Result: r}
	for line.group = range intervals {
		intervals[line.group] = line.interval(f)
	}
	return intervals
}

// line is a formula, linearised in one group.
type line struct {
	*Result
	group int
	// slopes has the formula's slope in each aggregate.
	slopes []float64
	// below and above widen the interval for what has no influence: quantiles, and rounding on the way.
	below, above  float64
	inexact, thin bool
	z             []float64
	terms         []term
}

func (l *line) interval(f *Formula) Interval {
	if f.rising != nil {
		in := l.interval(f.args[0])
		if in.Value = f.rising(in.Value); in.Certainty == Bounded {
			in.Low, in.High = f.rising(in.Low), f.rising(in.High)
		}
		if in.Certainty == Bounded && math.IsInf(in.High, 0) {
			return Interval{Certainty: Unbounded, Value: in.Value}
		}
		return in
	}
	in := Interval{Value: f.value(l.leaves, l.group)}
	spread := l.linearise(f)
	switch {
	case !l.inexact:
		return in
	case l.thin || math.IsNaN(in.Value) || math.IsInf(in.Value, 0):
		return Interval{Certainty: Unbounded, Value: in.Value}
	}
	in.Certainty, in.Low, in.High = Bounded, in.Value, in.Value
	if spread != nil {
		var ok bool
		if in.Low, in.High, ok = l.level.Interval(in.Value, spread); !ok {
			in.Certainty = Unbounded
		} else {
			l.allowForUnseen(&in, spread.StandardError())
		}
	}
	in.Low, in.High = in.Low-l.below, in.High+l.above
	return in
}

// linearise returns the spread of the formula's influences, or nil if no aggregate has any.
func (l *line) linearise(f *Formula) *reservoir.Spread {
	l.slopes = append(l.slopes[:0], make([]float64, len(l.leaves))...)
	l.below, l.above, l.inexact, l.thin = 0, 0, false, false
	if l.descend(f, 1); l.thin || !slices.ContainsFunc(l.slopes, func(slope float64) bool { return slope != 0 }) {
		l.thin = l.thin || (l.inexact && l.below+l.above == 0)
		return nil
	}
	spread := &reservoir.Spread{}
	for i, slope := range l.slopes {
		spread.Wary = spread.Wary || (slope != 0 && l.leaves[i].call.Is(ast.Call, variances...))
	}
	for _, run := range l.runsOf(l.group) {
		l.z = append(l.z[:0], make([]float64, run.to-run.from)...)
		cell := &l.view.Cells[run.cell]
		for i, slope := range l.slopes {
			if slope != 0 && !cell.Whole() {
				l.leaves[i].influence(l.group, run, slope, l.z)
			}
		}
		spread.Add(cell, l.z)
	}
	return spread
}

func (l *line) descend(f *Formula, slope float64) {
	switch f.op {
	case opConstant:
		return
	case opAggregate:
		l.reach(f.aggregate, slope)
		return
	case opRound:
		moved := math.Abs(slope) * f.number
		l.below, l.above = l.below+moved, l.above+moved
	}
	if risky := f.curved(); risky != nil && risky.op != opConstant && !l.thin {
		// The line is a poor guide where the argument could come near zero.
		inner := &line{Result: l.Result, group: l.group}
		side := 0.0
		if spread := inner.linearise(risky); spread != nil {
			side = 2 * spread.StandardError()
		}
		l.thin = inner.inexact && (inner.thin || 2*(side+max(inner.below, inner.above)) >= math.Abs(risky.value(l.leaves, l.group)))
		l.inexact = l.inexact || inner.inexact
	}
	if f.test != nil {
		l.descend(f.picked(l.leaves, l.group), slope)
		return
	}
	dx, dy := f.slopes(f.args[0].value(l.leaves, l.group), f.args[1].value(l.leaves, l.group))
	l.descend(f.args[0], slope*dx)
	l.descend(f.args[1], slope*dy)
}

func (l *line) reach(aggregate int, slope float64) {
	leaf := l.leaves[aggregate]
	if leaf.exact[l.group] {
		return
	}
	l.inexact, l.thin = true, l.thin || !leaf.thick[l.group]
	if leaf.ends == nil {
		l.slopes[aggregate] += slope
		return
	}
	value, ends := leaf.values[l.group], leaf.ends[l.group]
	one, other := slope*(ends[0]-value), slope*(ends[1]-value)
	l.below, l.above = l.below-min(one, other), l.above+max(one, other)
}
