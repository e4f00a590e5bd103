package estimate

import (
	"math"

	"github.com/stratad/stratad/reservoir"
)

// Rows that leave the table can leave a cell with no rows at all, or with too few sampled ones to speak for the rest.

// ruleOutEmpty sets the verdict on each cell whose rows have all left.
func (q *Query) ruleOutEmpty(verdicts []verdict) []verdict {
	if !q.view.Disturbed() {
		return verdicts
	}
	for cell := range verdicts {
		if q.view.Cells[cell].Rows == 0 {
			verdicts[cell] = none
		}
	}
	return verdicts
}

// findDepleted lists, by family, the depleted cells that could hold a matching row.
func (q *Query) findDepleted() {
	if !q.view.Disturbed() {
		return
	}
	q.depleted = map[int32][]reservoir.CellID{}
	for cell, v := range q.matches {
		if v != none && q.view.Cells[cell].Depleted() {
			q.depleted[q.familyOf[cell]] = append(q.depleted[q.familyOf[cell]], reservoir.CellID(cell))
			q.view.Miss()
		}
	}
}

// findUnusable marks the cells whose totals cannot stand in for their rows after all.
func (q *Query) findUnusable(a *aggregate) {
	if a.counts == nil || !q.view.Disturbed() {
		return
	}
	a.unusable = make([]bool, len(a.verdicts))
	for cell, v := range a.verdicts {
		// A cell's totals join a group by way of its sampled rows.
		a.unusable[cell] = q.view.Cells[cell].Kept == 0 ||
			(v == all && a.totals != nil && q.view.Marked(cell, a.call.Args[0].Name, statOf[a.call.Name]))
	}
}

// depletion returns the most by which depleted cells can make a group's estimate wrong: all their rows may
// lie at either end of their range. It is infinite for an aggregate that rows have no plain influence on.
func (l *leaf) depletion(group int) (most float64) {
	for _, cell := range l.depleted[l.family[group]] {
		values := l.spanIn(cell)
		switch {
		case !values.HasValues():
			continue
		case l.own != nil || l.count[group] == 0 && l.call.Name != "sum" && !l.counted:
			return math.Inf(1)
		}
		move := l.pullIn(group, 1).over(values)
		most += float64(l.view.Cells[cell].Rows) * (move.Below + move.Above)
	}
	return most
}
