package estimate

import (
	"math"
	"slices"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis/sample"
)

// surroundings is what the cells show of an aggregate's values, beyond one group's sampled rows.
// A standard error knows only those rows, and is far too small when they lack a rare kind of value.
type surroundings struct {
	sampled []sample.Profile // by cell
	beyond  [][2]beyond      // by cell, and nil unless the value is a column with no bands
	strata  []remainder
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

func (l *leaf) surveyValues(arg *ast.Expr) {
	divides := slices.ContainsFunc(arg.Columns(), func(name string) bool { return slices.Contains(l.dividing, name) })
	// Where the column itself picks the rows, the cell's other rows are no guide to a group's.
	if arg.Kind == ast.Column && l.column.Type.Numeric() && !slices.Contains(l.picking, arg.Name) {
		l.around.sampled = l.view.Profiles(arg.Name)
		if !slices.Contains(l.view.Measures(), arg.Name) {
			l.around.beyond = l.rowsBeyond(arg.Name)
		}
	} else if !l.wholeCells && !divides {
		l.around.sampled = make([]sample.Profile, len(l.cells))
		for _, run := range l.runs {
			var null []bool
			if l.null != nil {
				null = l.null[run.from:run.to]
			}
			l.around.sampled[run.cell].Add(l.y[run.from:run.to], null)
		}
	}
}

// mostGuesswork is how much wider an interval may get for values that its rows do not show.
// Past that it would rest on a guess at those values, and is not given.
const mostGuesswork = 1.5

// allowForUnseen widens an interval for rows that a group may have and its sample lacks. It serves the
// contracts that make no promise, so it goes by what such rows are likely to be, where hidden.go goes by the
// worst that they could be.
func (l *line) allowForUnseen(in *contract.Interval, standardError float64) {
	for _, t := range l.terms {
		t.survey()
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
		}
		if t.around.beyond != nil {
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
		*in = contract.Interval{Certainty: contract.Unbounded, Value: in.Value}
	}
}

// lostRow returns how far the estimate would fall if one of the group's sampled rows had not counted.
// That matters only where nearly all of them do.
func (l *leaf) lostRow(group int, p pull) float64 {
	if !l.counted && !l.sparse && l.call.Name != "sum" {
		return 0
	}
	var rows, weights float64
	for _, run := range l.runsOf(group) {
		if cell := &l.cells[run.cell]; !cell.Whole() && !l.byTotals(run.cell) {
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
	}
	return weights / rows * p.b * l.mean[group]
}

// strayRow returns how far the estimate would move if one of the group's sampled rows were like its cell's others.
// That matters only where the group's rows agree far better than their cells' do.
func (l *leaf) strayRow(group int, p pull) float64 {
	var rows, weights, squares float64
	for _, run := range l.runsOf(group) {
		cell, others := &l.cells[run.cell], &l.around.sampled[run.cell]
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
