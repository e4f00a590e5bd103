package estimate

import (
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sample"
	"github.com/stratad/stratad/internal/sqlast"
	"github.com/stratad/stratad/reservoir"
)

// surroundings is what the cells show of an aggregate's values, beyond one group's sampled rows.
// A standard error knows only those rows, and is far too small when they lack a rare kind of value.
type surroundings struct {
	sampled []sample.Profile // by cell
	// least, most and sum are the cells' exact totals. They are nil unless the value is a column with no bands.
	least, most, sum []float64
	strata           []remainder
}

// survey sets around. It waits for the first interval that needs it.
func (l *leaf) survey() {
	if l.around != nil {
		return
	}
	l.around = &surroundings{}
	if !l.counted {
		l.surveyValues(l.call.Args[0])
	}
	l.around.strata = l.remainders()
}

func (l *leaf) surveyValues(arg *sqlast.Expr) {
	// Where the column itself picks the rows, the cell's other rows are no guide to a group's.
	if arg.Kind == sqlast.Column && l.column.Type.Numeric() && !slices.Contains(l.picking, arg.Name) {
		l.around.sampled = l.view.Profiles(arg.Name)
		total := func(stat row.Stat) []float64 { return new(l.view.Total(arg.Name, stat)).Floats() }
		if !slices.Contains(l.view.Measures(), arg.Name) {
			l.around.least, l.around.most, l.around.sum = total(row.StatMin), total(row.StatMax), total(row.StatSum)
		}
	} else if !l.wholeCells && !slices.ContainsFunc(arg.Columns(), func(name string) bool { return slices.Contains(l.dividing, name) }) {
		l.around.sampled = make([]sample.Profile, len(l.view.Cells))
		for _, run := range l.runs {
			var null []bool
			if l.null != nil {
				null = l.null[run.from:run.to]
			}
			l.around.sampled[run.cell].Add(l.y[run.from:run.to], null)
		}
	}
}

// term is one aggregate's part in a line.
type term struct {
	*leaf
	pull
}

// mostGuesswork is how much wider an interval may get for values that its rows do not show.
// Past that it would rest on a guess at those values, and is not given.
const mostGuesswork = 1.5

// allowForUnseen widens an interval for rows that a group may have and its sample lacks.
func (l *line) allowForUnseen(in *Interval, standardError float64) {
	l.terms = l.terms[:0]
	for i, slope := range l.slopes {
		if slope != 0 {
			l.leaves[i].survey()
			l.terms = append(l.terms, term{l.leaves[i], l.leaves[i].pullIn(l.group, slope)})
		}
	}
	var lost, fall, rise, stray float64
	var below, above outliers
	for _, t := range l.terms {
		own := t.lostRow(l.group, t.pull)
		// A row may leave all the aggregates at once, or just one that has a condition of its own.
		if lost += own; t.sparse || t.call.Filter != nil || t.call.Name == "count" {
			fall, rise = max(fall, own), max(rise, -own)
		}
		if t.around.sampled != nil {
			stray = max(stray, t.strayRow(l.group, t.pull))
			t.findOutliers(l.group, t.pull, standardError, &below, &above)
		}
	}
	// A kind of row of which a sample expects this many is still absent from it as often as one side may miss.
	rows := -math.Log(l.level.Tail())
	under, over := max(in.Value-in.Low, rows*max(fall, lost)), max(in.High-in.Value, rows*max(rise, -lost))
	// Where none was seen, Jeffreys's prior expects half a row. Its variance joins the others'.
	down, up := l.ordinaryRow()
	z := l.level.Normal() * math.Sqrt(0.5)
	in.Low = in.Value - max(math.Hypot(under, z*down)+below.reach(l.level), rows*stray)
	in.High = in.Value + max(math.Hypot(over, z*up)+above.reach(l.level), rows*stray)
	if known := in.High-in.Low <= mostGuesswork*(under+over); !known { // nor is a NaN
		*in = Interval{Certainty: Unbounded, Value: in.Value}
	}
}

// lostRow returns how far the estimate would fall if one of the group's sampled rows had not counted.
// That matters only where nearly all of them do.
func (l *leaf) lostRow(group int, p pull) float64 {
	var rows, weights float64
	for _, run := range l.runsOf(group) {
		if cell := &l.view.Cells[run.cell]; !cell.Whole() && !l.byTotals(run.cell) {
			unsampled := (cell.Weight() - 1) * float64(run.to-run.from)
			if rows += unsampled; l.sparse || l.counted || !l.wholeCells || l.verdicts[run.cell] == some {
				weights += unsampled * (cell.Weight() - 1)
			}
		}
	}
	switch {
	case rows == 0:
		return 0
	case l.counted:
		return weights / rows * p.a
	case l.sparse || l.call.Name == "sum":
		return weights / rows * p.b * l.mean[group]
	}
	return 0
}

// strayRow returns how far the estimate would move if one of the group's sampled rows were like its cell's others.
// That matters only where the group's rows agree far better than their cells' do.
func (l *leaf) strayRow(group int, p pull) float64 {
	var rows, weights, squares float64
	for _, run := range l.runsOf(group) {
		cell, others := &l.view.Cells[run.cell], &l.around.sampled[run.cell]
		if cell.Whole() || others.Count == 0 || l.byTotals(run.cell) {
			continue
		}
		unsampled, d := (cell.Weight()-1)*float64(run.to-run.from), others.Mean-l.mean[group]
		rows, weights = rows+unsampled, weights+unsampled*(cell.Weight()-1)
		squares += unsampled * (d*d + others.Squares/others.Count)
	}
	if rows == 0 {
		return 0
	}
	d := math.Sqrt(squares / rows)
	return weights / rows * math.Abs(d*(p.b+p.c*d))
}

// findOutliers adds the rows that the totals prove to lie beyond their cells' sampled values, where they outweigh the standard error.
func (l *leaf) findOutliers(group int, p pull, standardError float64, below, above *outliers) {
	if l.around.sum == nil {
		return
	}
	for _, run := range l.runsOf(group) {
		cell, seen := &l.view.Cells[run.cell], &l.around.sampled[run.cell]
		if cell.Whole() || seen.Count == 0 || l.byTotals(run.cell) {
			continue
		}
		// What the sample misses of the cell's sum, past three standard errors, tells how many such rows there are.
		w, kept := cell.Weight(), float64(cell.Kept)
		missed := l.around.sum[run.cell] - w*seen.Count*seen.Mean
		chance := 3 * w * math.Sqrt(seen.Squares+seen.Mean*seen.Mean*seen.Count*(1-seen.Count/kept))
		for _, end := range [][2]float64{{seen.Min, l.around.least[run.cell]}, {seen.Max, l.around.most[run.cell]}} {
			if end[0] == end[1] {
				continue
			}
			excess, move := end[1]-end[0], p.at(end[1])-p.at(end[0])
			side, count := above, max(1, missed/excess-chance/math.Abs(excess))
			if move < 0 {
				side = below
			}
			if slight := count*math.Abs(move) <= standardError; !slight { // nor is a NaN, which leaves no bounds
				side.add(count, float64(run.to-run.from)/kept, math.Abs(move))
			}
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
