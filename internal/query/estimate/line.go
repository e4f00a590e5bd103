package estimate

import (
	"math"
	"slices"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/reservoir"
)

// line is a formula in one group, taken as a straight line through the estimates. Each row then has
// one influence on it, which allows for how its aggregates move together.
type line struct {
	*model
	group int
	// slopes has the formula's slope in each aggregate that rows have an influence on, and terms lists those.
	slopes []float64
	terms  []term
	// given has the others, such as quantiles, which come with bounds of their own.
	// rounding is what it loses on the way, and in depleted cells.
	given    []scaled
	rounding float64
	// bend is the greatest relative standard error of a divisor or the like: the line is true only while that is small.
	bend          float64
	inexact, thin bool
	// z and means are buffers: each row's influence, and each run's mean of it over its cell.
	z, means []float64
}

// term is one aggregate's part in a line.
type term struct {
	*leaf
	pull
	index int
}

type scaled struct {
	*contract.Estimate
	slope float64
}

// widening returns what given values and rounding add to the bounds at a rung.
func widening(given []scaled, rounding float64, rung int) contract.Reach {
	reach := contract.Reach{Below: rounding, Above: rounding}
	for _, g := range given {
		reach = plus(reach, times(g.At(rung), g.slope))
	}
	return reach
}

func (l *line) estimate(f *Formula) contract.Estimate {
	if f.rising != nil {
		return mapped(l.estimate(f.args[0]), f.rising)
	}
	e := contract.Estimate{Interval: contract.Interval{Value: f.value(l.leaves, l.group)}}
	spread := l.linearise(f)
	if !l.inexact {
		return e
	}
	e.Certainty = contract.Unbounded
	if !l.thin && !math.IsNaN(e.Value) && !math.IsInf(e.Value, 0) {
		l.bound(&e, spread)
	}
	if l.promise {
		return l.orCoarse(e, f, l.group)
	}
	return e
}

// bound gives an estimate its interval, unless the rows are too few. spread is nil if no row has an influence.
func (l *line) bound(e *contract.Estimate, spread *reservoir.Spread) {
	in := contract.Interval{Certainty: contract.Bounded, Value: e.Value, Low: e.Value, High: e.Value}
	sampled := func(int) contract.Reach { return contract.Reach{} }
	switch {
	case spread == nil:
	case !spread.Sound():
		return
	case l.promise:
		// Rows that all agree are no obstacle here, since the cells bound the others.
		sampled = l.promised(spread)
		reach := sampled(0)
		in.Low, in.High = in.Value-reach.Below, in.Value+reach.Above
	default:
		var ok bool
		if in.Low, in.High, ok = l.level.Interval(in.Value, spread); !ok {
			return
		}
		l.allowForUnseen(&in, spread.StandardError())
	}
	given, rounding := slices.Clone(l.given), l.rounding
	added := widening(given, rounding, 0)
	in.Low, in.High = in.Low-added.Below, in.High+added.Above
	if in.Certainty != contract.Bounded || !(in.High-in.Low < math.Inf(1)) {
		return
	}
	e.Interval = in
	e.Reach = func(rung int) contract.Reach { return plus(sampled(rung), widening(given, rounding, rung)) }
}

// promised returns the reach of the rows' influences at each rung, with the rows that the sample lacks allowed for.
func (l *line) promised(spread *reservoir.Spread) func(rung int) contract.Reach {
	hidden, ladder, bend := l.hidden(l.means), l.ladder, l.bend
	return func(rung int) contract.Reach {
		level := ladder[rung]
		straight := 1 - level.Normal()*bend
		if straight <= 0 {
			return contract.Unlimited
		}
		below, above := level.Sides(spread)
		return contract.Reach{
			Below: level.WithHidden(below, hidden.Below) / straight,
			Above: level.WithHidden(above, hidden.Above) / straight,
		}
	}
}

// mapped returns an estimate of a function that never falls, which takes bounds to bounds.
func mapped(e contract.Estimate, rising func(float64) float64) contract.Estimate {
	inner, value := e, rising(e.Value)
	e.Value = value
	if e.Certainty == contract.Bounded {
		e.Low, e.High = rising(e.Low), rising(e.High)
	}
	if e.Certainty == contract.Bounded && math.IsInf(e.High, 0) {
		return contract.Estimate{Interval: contract.Interval{Certainty: contract.Unbounded, Value: value}}
	}
	e.Reach = func(rung int) contract.Reach {
		reach := inner.At(rung)
		low, high := rising(inner.Value-reach.Below), rising(inner.Value+reach.Above)
		return contract.Reach{Below: value - low, Above: high - value}
	}
	return e
}

// linearise returns the spread of the formula's influences, or nil if no aggregate has any.
func (l *line) linearise(f *Formula) *reservoir.Spread {
	l.slopes = append(l.slopes[:0], make([]float64, len(l.leaves))...)
	l.terms, l.given, l.means = l.terms[:0], l.given[:0], l.means[:0]
	l.rounding, l.bend, l.inexact, l.thin = 0, 0, false, false
	l.descend(f, 1)
	if l.thin {
		return nil
	}
	for i, slope := range l.slopes {
		if slope != 0 {
			l.terms = append(l.terms, term{l.leaves[i], l.leaves[i].pullIn(l.group, slope), i})
		}
	}
	if len(l.terms) == 0 {
		l.thin = l.inexact && len(l.given) == 0 && l.rounding == 0
		return nil
	}
	squared := slices.ContainsFunc(l.terms, func(t term) bool { return t.call.Is(ast.Call, variances...) })
	// The promise allows for the largest squares as hidden rows.
	spread := &reservoir.Spread{Wary: squared && !l.promise}
	for _, run := range l.runsOf(l.group) {
		l.z = append(l.z[:0], make([]float64, run.to-run.from)...)
		cell := &l.cells[run.cell]
		for _, t := range l.terms {
			if !cell.Whole() {
				t.influence(run, l.z)
			}
		}
		l.means = append(l.means, spread.Add(cell, l.z))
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
		l.rounding += math.Abs(slope) * f.number
	}
	if risky := f.curved(); risky != nil && risky.op != opConstant && !l.thin {
		l.checkBend(risky)
	}
	if f.test != nil {
		l.descend(f.picked(l.leaves, l.group), slope)
		return
	}
	dx, dy := f.slopes(f.args[0].value(l.leaves, l.group), f.args[1].value(l.leaves, l.group))
	l.descend(f.args[0], slope*dx)
	l.descend(f.args[1], slope*dy)
}

// checkBend gives up on the line where a part that curves it could come near zero.
func (l *line) checkBend(risky *Formula) {
	inner := &line{model: l.model, group: l.group}
	spread := inner.linearise(risky)
	if !inner.inexact {
		return
	}
	l.inexact = true
	size := math.Abs(risky.value(l.leaves, l.group))
	var side float64
	if spread != nil {
		side = 2 * spread.StandardError()
	}
	if spread != nil && l.promise {
		hidden := inner.hidden(inner.means)
		side = l.level.WithHidden(side, max(hidden.Below, hidden.Above))
	}
	added := widening(inner.given, inner.rounding, 0)
	l.thin = inner.thin || !(2*(side+max(added.Below, added.Above)) < size)
	l.bend = max(l.bend, side/2/size)
}

func (l *line) reach(aggregate int, slope float64) {
	leaf := l.leaves[aggregate]
	if leaf.exact[l.group] {
		return
	}
	l.inexact, l.thin = true, l.thin || !leaf.thick[l.group]
	if most := leaf.depletion(l.group); most != 0 {
		l.rounding += math.Abs(slope) * most
		l.thin = l.thin || !(most < math.Inf(1))
	}
	if leaf.own == nil {
		l.slopes[aggregate] += slope
	} else {
		l.given = append(l.given, scaled{&leaf.own[l.group], slope})
	}
}
