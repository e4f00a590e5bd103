package sample

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis/band"
	"github.com/stratad/stratad/reservoir"
)

// maxDifferences keeps a report short: the first few say what is wrong.
const maxDifferences = 10

// Verify implements synopsis.View. It recounts every cell, and checks that the sample
// is exactly the base table's rows whose priority is below their cell's threshold.
func (v *View) Verify(ctx context.Context, base basetable.Reader, upTo basetable.Batch) ([]string, error) {
	cells := v.Definition.cells(v.keys, v.keyCount)
	cells.Bands = v.draw.Bands
	counts, err := base.Count(ctx, upTo, cells, 2*len(v.Cells)+1)
	if err != nil {
		return nil, err
	}
	differences := v.compareCounts(counts)
	rowDifferences, err := v.compareRows(ctx, base, upTo, cells)
	differences = append(differences, rowDifferences...)
	if more := len(differences) - maxDifferences; more > 0 {
		differences = append(differences[:maxDifferences], fmt.Sprintf("and %d more", more))
	}
	return differences, err
}

func (v *View) compareCounts(theirs *row.Batch) (differences []string) {
	ours, unmatched := v.counts(), map[cellKey]int{}
	for i, c := range v.Cells {
		if c.Rows > 0 {
			unmatched[cellKey{c.Stratum, v.bands[i]}] = i
		}
	}
	for t := range theirs.Len() {
		key := cellKey{reservoir.StratumID(theirs.Columns[0].Int64(t)), band.ID(theirs.Columns[1].Int64(t))}
		o, ok := unmatched[key]
		if delete(unmatched, key); !ok {
			differences = append(differences, fmt.Sprintf("stratum %s: the sample has not counted %s of the base table's rows", v.label(key.stratum), theirs.Columns[2].Text(t)))
			continue
		}
		marked := v.markedCounts(o)
		for k, f := range ours.Schema {
			if !marked[k] && !sameValue(&ours.Columns[k], o, &theirs.Columns[k], t) && !sameSum(ours, o, theirs, t, k) {
				differences = append(differences, fmt.Sprintf("stratum %s: %s is %s in the totals and %s in the base table",
					v.label(key.stratum), f.Name, ours.Columns[k].Text(o), theirs.Columns[k].Text(t)))
			}
		}
	}
	for key, o := range unmatched {
		differences = append(differences, fmt.Sprintf("stratum %s: the sample has counted %d rows that the base table lacks", v.label(key.stratum), v.Cells[o].Rows))
	}
	return differences
}

// markedCounts says which of a cell's counts are spoilt by rows that have left. None of those is served.
func (v *View) markedCounts(cell int) []bool {
	const stratumBandAndRows = 3
	marked := slices.Repeat([]bool{false}, stratumBandAndRows)
	for range v.Measures() {
		marked = append(marked, v.totals.Left(int32(cell))) // the squares drift, and only steer the shares
	}
	for k, f := range v.Definition.Schema {
		for _, stat := range f.Type.Stats() {
			marked = append(marked, v.totals.Marked(int32(cell), k, stat))
		}
	}
	return marked
}

func sameValue(a *row.Column, i int, b *row.Column, j int) bool {
	if a.IsNull(i) != b.IsNull(j) {
		return false
	}
	return bytes.Equal(a.Bytes(i), b.Bytes(j)) || (a.Type.Float() && (a.Float(i) == b.Float(j) || (math.IsNaN(a.Float(i)) && math.IsNaN(b.Float(j)))))
}

// sameSum allows for the order in which doubles were added, if column k is a sum of them.
func sameSum(ours *row.Batch, o int, theirs *row.Batch, t, k int) bool {
	name, c := ours.Schema[k].Name, &ours.Columns[k]
	var largest float64
	switch {
	case !c.Type.Float():
		return false
	case name[0] == '#': // a sum of squares
		largest = c.Float(o)
	case name[len(name)-3:] == row.StatSum.String(): // its minimum and maximum come next
		largest = float64(ours.Columns[2].Int64(o)) * max(math.Abs(ours.Columns[k+1].Float(o)), math.Abs(ours.Columns[k+2].Float(o)))
	}
	return math.IsInf(largest, 1) || math.Abs(c.Float(o)-theirs.Columns[k].Float(t)) <= 1e-9*largest
}

func (v *View) compareRows(ctx context.Context, base basetable.Reader, upTo basetable.Batch, cells basetable.Cells) (differences []string, err error) {
	type place struct{ segment, row int32 }
	report := func(b *row.Batch, i int, problem string) {
		cell := v.Cells[b.Column(basetable.CellColumn).Int64(i)]
		differences = append(differences, fmt.Sprintf("stratum %s: the row with _priority %s %s", v.label(cell.Stratum), b.Column(row.PriorityColumn).Text(i), problem))
	}
	unmatched := make(map[reservoir.Priority]place, v.Kept)
	for segment, part := range v.rows {
		priorities := row.Values[reservoir.Priority](part.Batch.Column(row.PriorityColumn))
		for _, i := range part.held(v.Cells) {
			if _, twice := unmatched[priorities[i]]; twice {
				report(part.Batch, int(i), "is in the sample twice")
			}
			unmatched[priorities[i]] = place{int32(segment), i}
		}
	}
	limits := slices.Repeat([]int64{math.MaxInt64}, len(v.Cells))
	compare := func(theirs *row.Batch) error {
		for t, priority := range row.Values[reservoir.Priority](theirs.Column(row.PriorityColumn)) {
			at, ok := unmatched[priority]
			if delete(unmatched, priority); !ok {
				report(theirs, t, "is missing from the sample")
				continue
			}
			for k, f := range theirs.Schema {
				if !sameValue(&v.rows[at.segment].Batch.Columns[k], int(at.row), &theirs.Columns[k], t) {
					report(theirs, t, "has another "+f.Name+" in the sample")
				}
			}
		}
		return nil
	}
	err = base.Draw(ctx, upTo, basetable.Draw{Cells: cells, Quotas: quotas(v.Cells, v.bands, limits), Take: compare})
	for _, at := range unmatched {
		report(v.rows[at.segment].Batch, int(at.row), "is in the sample and not in the base table")
	}
	return differences, err
}

type cellKey struct {
	stratum reservoir.StratumID
	band    band.ID
}
