package estimate

import (
	"slices"

	"github.com/stratad/stratad/reservoir"
)

// remainder is what a stratum has left unsampled, in the cells that could hold a matching row.
type remainder struct {
	rows float64
	// weights adds up what each row would stand for if it were sampled, and values the same times its cell's mean.
	weights, values float64
}

// remainders returns them by stratum, or nil where a stratum's bands are no guide to one another.
func (l *leaf) remainders() []remainder {
	measures := l.view.Measures()
	if measures == nil || (!l.counted && l.around.sampled == nil) ||
		slices.ContainsFunc(l.picking, func(name string) bool { return slices.Contains(measures, name) }) {
		return nil
	}
	strata := make([]remainder, l.view.StratumIDs())
	for i, verdict := range l.verdicts {
		cell := &l.cells[i]
		if verdict == none || cell.Whole() || l.byTotals(reservoir.CellID(i)) ||
			(!l.counted && l.around.sampled[i].Count == 0) {
			continue
		}
		r, rows := &strata[cell.Stratum], float64(cell.Rows-cell.Kept)
		weights := rows * (cell.Weight() - 1)
		if r.rows, r.weights = r.rows+rows, r.weights+weights; !l.counted {
			r.values += weights * l.around.sampled[i].Mean
		}
	}
	return strata
}

// ordinaryRow returns how far the estimate could fall and rise with one more sampled row, like most in one of
// the group's strata.
//
// That matters only where the group's rows lie in bands of large values, and so weigh little. It then
// looks best measured in the very samples that lack its few heavy rows from the other bands.
func (l *line) ordinaryRow() (fall, rise float64) {
	last := reservoir.StratumID(-1)
	for _, run := range l.runsOf(l.group) {
		stratum := l.cells[run.cell].Stratum
		if stratum == last {
			continue
		}
		last = stratum
		var move float64
		for _, t := range l.terms {
			if t.around.strata == nil {
				return 0, 0
			}
			if r := t.around.strata[stratum]; r.rows > 0 {
				move += r.weights / r.rows * t.at(r.values/r.weights)
			}
		}
		fall, rise = max(fall, -move), max(rise, move)
	}
	return fall, rise
}
