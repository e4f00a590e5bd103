package estimate

import (
	"math"
	"slices"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/span"
	"github.com/stratad/stratad/reservoir"
)

// A standard error knows only the sampled rows, and a few rows in a million can hold most of a sum. So the promise
// supposes the worst that the cells allow: rows of the group, at the ends of their cell's range, that the sample
// lacks. They may lie in any of the family's cells, even one that has shown no row of the group.

// hideout is some cells of a family that are sampled at about the same rate.
type hideout struct {
	// rows is the greatest Hiding among them.
	rows float64
	// spans is by aggregate. It has no values where these cells add nothing that is estimated.
	spans []span.Span
}

// spanIn returns the values that an unread row of a cell could give the aggregate. A counted row gives 1.
func (l *leaf) spanIn(cell reservoir.CellID) span.Span {
	if l.verdicts[cell] == none || l.byTotals(cell) {
		return span.Empty
	}
	if spans := l.argumentSpans(l.aggregate); spans != nil {
		return spans[cell]
	}
	return span.Span{Low: 1, High: 1}
}

// hideoutsOf merges a family's cells into a few, so that each of its groups need not visit them all.
func (m *model) hideoutsOf(family int32) []hideout {
	if m.hideouts == nil {
		m.hideouts = make([][]hideout, m.families)
	}
	if m.hideouts[family] != nil {
		return m.hideouts[family]
	}
	hideouts, classes := []hideout{}, []int(nil)
	for _, cell := range m.members[family] {
		rows := m.cells[cell].Hiding()
		if rows == 0 {
			continue
		}
		_, class := math.Frexp(rows * rows) // so they differ by under √2
		at := slices.Index(classes, class)
		if at < 0 {
			at, classes = len(classes), append(classes, class)
			hideouts = append(hideouts, hideout{spans: slices.Repeat([]span.Span{span.Empty}, len(m.leaves))})
		}
		h := &hideouts[at]
		h.rows = max(h.rows, rows)
		for i, l := range m.leaves {
			h.spans[i] = h.spans[i].Union(l.spanIn(cell))
		}
	}
	m.hideouts[family] = hideouts
	return hideouts
}

// over returns the most that one row with a value in the span could lower and raise an estimate.
func (p pull) over(s span.Span) contract.Reach {
	switch {
	case !s.HasValues():
		return contract.Reach{}
	case !s.Finite():
		return contract.Unlimited
	}
	low, high, middle := p.at(s.Low), p.at(s.High), p.at(min(max(p.centre, s.Low), s.High))
	return contract.Reach{Below: -min(0, low, high, middle), Above: max(0, low, high, middle)}
}

// oneRow returns the most that one more row could move the line, given its span for each aggregate.
func (l *line) oneRow(spanOf func(aggregate int) span.Span) (move contract.Reach) {
	for _, t := range l.terms {
		own := t.over(spanOf(t.index))
		move.Below, move.Above = move.Below+own.Below, move.Above+own.Above
	}
	return move
}

// hidden returns how far the line could move with a cell's Hiding of rows that the sample lacks.
// means has, for each of the group's runs, the mean influence of its cell's read rows, which such rows would replace.
func (l *line) hidden(means []float64) (most contract.Reach) {
	for _, h := range l.hideoutsOf(l.family[l.group]) {
		move := l.oneRow(func(aggregate int) span.Span { return h.spans[aggregate] })
		most.Below, most.Above = max(most.Below, h.rows*move.Below), max(most.Above, h.rows*move.Above)
	}
	for i, run := range l.runsOf(l.group) {
		if rows := l.cells[run.cell].Hiding(); rows > 0 {
			move := l.oneRow(func(aggregate int) span.Span { return l.leaves[aggregate].spanIn(run.cell) })
			most.Below = max(most.Below, rows*(move.Below+means[i]))
			most.Above = max(most.Above, rows*(move.Above-means[i]))
		}
	}
	return most
}

// coarse bounds a sum or a count however few its rows are, even none. That is too wide to show,
// but enough to tell that a small group is not among the ten largest.
type coarse struct {
	// estimated has the magnitudes of the estimate's negative and positive parts, and step the most that one
	// row adds to each.
	estimated, step contract.Reach
	// read is the part of each that was read, and so is surely there.
	read contract.Reach
	// rounding is how far the value that is shown may lie from the sum of those parts.
	rounding float64
}

func (m *model) coarseOf(aggregate, group int) *coarse {
	l, c := m.leaves[aggregate], &coarse{}
	if !l.counted && !l.call.Is(ast.Call, "sum") {
		return nil
	}
	for _, h := range m.hideoutsOf(m.family[group]) {
		move := pull{b: 1}.over(h.spans[aggregate])
		c.step.Below, c.step.Above = max(c.step.Below, (h.rows+1)*move.Below), max(c.step.Above, (h.rows+1)*move.Above)
	}
	for _, run := range m.runsOf(group) {
		cell := &m.cells[run.cell]
		if cell.Whole() || l.byTotals(run.cell) {
			continue
		}
		var parts contract.Reach
		for at := run.from; at < run.to; at++ {
			switch {
			case l.isNull(at):
			case l.counted:
				parts.Above++
			default:
				parts.Below, parts.Above = parts.Below-min(l.y[at], 0), parts.Above+max(l.y[at], 0)
			}
		}
		c.read.Below, c.read.Above = c.read.Below+parts.Below, c.read.Above+parts.Above
		c.estimated.Below += cell.Weight() * parts.Below
		c.estimated.Above += cell.Weight() * parts.Above
	}
	// The truth may be just what was read, at the very end of these bounds, so they must not fall short by a hair.
	if size := c.estimated.Below + c.estimated.Above; size > 0 {
		c.rounding = 1e-9 * (size + math.Abs(l.values[group]))
		if typ := l.resultType(); !typ.Float() {
			c.rounding += 0.5 / math.Pow10(int(typ.Scale))
		}
	}
	c.rounding += l.depletion(group)
	return c
}

func (c *coarse) at(level *reservoir.Level) contract.Reach {
	return contract.Reach{
		Below: c.estimated.Above - c.read.Above + c.rounding + level.Beyond(c.estimated.Below, c.step.Below),
		Above: c.estimated.Below - c.read.Below + c.rounding + level.Beyond(c.estimated.Above, c.step.Above),
	}
}

// coarseReach returns the coarse bounds of a formula that only adds and scales sums and counts.
// For any other it returns nil.
func (m *model) coarseReach(f *Formula, group int) func(rung int) contract.Reach {
	switch {
	case f.op == opConstant || (f.op == opAggregate && m.leaves[f.aggregate].exact[group]):
		return func(int) contract.Reach { return contract.Reach{} }
	case f.op == opAggregate:
		c := m.coarseOf(f.aggregate, group)
		if c == nil {
			return nil
		}
		return func(rung int) contract.Reach { return c.at(m.ladder[rung]) }
	}
	scaled := (f.op == opMultiply && f.args[0].op == opConstant) ||
		((f.op == opMultiply || f.op == opDivide) && f.args[1].op == opConstant)
	if !scaled && f.op != opAdd && f.op != opSubtract && f.op != opRound {
		return nil
	}
	x, y := m.coarseReach(f.args[0], group), m.coarseReach(f.args[1], group)
	if x == nil || y == nil {
		return nil
	}
	dx, dy := f.slopes(f.args[0].value(m.leaves, group), f.args[1].value(m.leaves, group))
	return func(rung int) contract.Reach {
		reach := plus(times(x(rung), dx), times(y(rung), dy))
		if f.op == opRound {
			reach = plus(reach, contract.Reach{Below: 2 * f.number, Above: 2 * f.number})
		}
		return reach
	}
}

func plus(a, b contract.Reach) contract.Reach {
	return contract.Reach{Below: a.Below + b.Below, Above: a.Above + b.Above}
}

func times(r contract.Reach, factor float64) contract.Reach {
	switch {
	case factor == 0 || r == contract.Reach{}:
		return contract.Reach{}
	case factor < 0:
		return contract.Reach{Below: -factor * r.Above, Above: -factor * r.Below}
	}
	return contract.Reach{Below: factor * r.Below, Above: factor * r.Above}
}
