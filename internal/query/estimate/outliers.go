package estimate

import (
	"math"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/reservoir"
)

// beyond is the rows that a cell's totals prove to lie past one end of its sampled values. The zero value has none.
type beyond struct{ count, seen, extreme float64 }

// rowsBeyond returns them by cell, for a column that has no bands.
func (l *leaf) rowsBeyond(column string) [][2]beyond {
	total := func(stat row.Stat) []float64 { return new(l.view.Total(column, stat)).Floats() }
	least, most, sums := total(row.StatMin), total(row.StatMax), total(row.StatSum)
	cells := make([][2]beyond, len(l.cells))
	for i := range cells {
		cell, seen := &l.cells[i], &l.around.sampled[i]
		if cell.Whole() || seen.Count == 0 || l.byTotals(reservoir.CellID(i)) {
			continue
		}
		// An end that has left is taken for a row all the same, which errs on the wide side until the repair.
		_ = l.view.Marked(i, column, row.StatMin) || l.view.Marked(i, column, row.StatMax)
		// What the sample misses of the cell's sum, past three standard errors, tells how many such rows there are.
		w := cell.Weight()
		missed := sums[i] - w*seen.Count*seen.Mean
		chance := 3 * w * math.Sqrt(seen.Squares+seen.Mean*seen.Mean*seen.Count*(1-seen.Count/float64(cell.Kept)))
		for k, end := range [2]beyond{{seen: seen.Min, extreme: least[i]}, {seen: seen.Max, extreme: most[i]}} {
			if excess := end.extreme - end.seen; end.extreme != end.seen {
				end.count = max(1, missed/excess-chance/math.Abs(excess))
				cells[i][k] = end
			}
		}
	}
	return cells
}

// findOutliers adds the rows beyond the sampled values of a group's cells, where they outweigh the standard error.
func (l *leaf) findOutliers(group int, p pull, standardError float64, below, above *outliers) {
	for _, run := range l.runsOf(group) {
		for k := range 2 {
			end := &l.around.beyond[run.cell][k]
			move := p.at(end.extreme) - p.at(end.seen)
			if end.count*math.Abs(move) <= standardError { // a NaN goes on, and leaves no bounds
				continue
			}
			side := above
			if move < 0 {
				side = below
			}
			side.add(end.count, float64(run.to-run.from)/float64(l.cells[run.cell].Kept), math.Abs(move))
		}
	}
}

// outliers gathers unsampled rows that would all move an estimate one way, were they in its group.
type outliers struct{ expected, mean, variance, largest float64 }

// add takes count rows, each in the group by the given chance.
func (o *outliers) add(count, chance, move float64) {
	o.expected, o.mean, o.largest = o.expected+count*chance, o.mean+count*chance*move, max(o.largest, move)
	o.variance += count * chance * (1 - chance) * move * move
}

// reach returns the move that they pass no more often than one side may miss, by the Cornish-Fisher expansion.
func (o *outliers) reach(level *reservoir.Level) float64 {
	if o.expected < level.Tail() {
		return 0
	}
	z := level.Normal()
	return max(o.largest, o.mean+z*math.Sqrt(o.variance)+(z*z-1)/6*o.largest)
}
