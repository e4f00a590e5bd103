package sample

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/reservoir"
)

var errNeverCounted = errors.New("a row has left that it had not counted")

// Remove implements synopsis.Live.
func (s *live) Remove(ctx context.Context, b *row.Batch) error {
	scratch := row.NewScratch()
	defer scratch.Release()
	_, measures, err := s.place(ctx, b, scratch)
	if err != nil {
		return err
	}
	s.totals.Subtract(b.Columns, &s.byCell)
	priorities := row.Values[reservoir.Priority](b.Column(row.PriorityColumn))
	var leaving []cellLeavers
	for number, rows := range s.byCell.Each {
		cell := reservoir.CellID(number)
		remaining := s.reservoir.Cells()[cell].Rows - int64(len(rows))
		if remaining < 0 {
			return errNeverCounted
		}
		leavers := cellLeavers{cell: cell, all: remaining == 0}
		for _, i := range s.reservoir.Withdraw(cell, rows, priorities, measures, nil) {
			leavers.priorities = append(leavers.priorities, priorities[i])
		}
		if leavers.all || leavers.priorities != nil {
			slices.Sort(leavers.priorities)
			leaving = append(leaving, leavers)
		}
	}
	slices.SortFunc(leaving, func(a, b cellLeavers) int { return cmp.Compare(a.cell, b.cell) })
	s.rows = s.rows.without(leaving, s.reservoir.Cells())
	return nil
}

// cellLeavers is the sampled rows that leave one cell.
type cellLeavers struct {
	cell reservoir.CellID
	// all takes its evicted rows too. Otherwise priorities has the rows', in order.
	all        bool
	priorities []reservoir.Priority
}

// rowsPerGap bounds how finely leavers may cut up a segment before it is rewritten.
const rowsPerGap = 32

// without returns the segments less some rows, leaving s as it was. leaving is by cell.
func (s segments) without(leaving []cellLeavers, cells []reservoir.Cell) segments {
	var out segments
	for _, part := range s {
		cut, changed := part.cut(leaving)
		if !changed {
			out = append(out, part)
			continue
		}
		part.stretches, part.gapped = cut, true
		rows, gaps := 0, 0
		for i, stretch := range cut {
			rows += int(stretch.To - stretch.From)
			if i > 0 && cut[i-1].Cell == stretch.Cell {
				gaps++
			}
		}
		switch {
		case rows == 0:
		case gaps*rowsPerGap > rows || 4*rows < 3*part.Batch.Len():
			out = append(out, segments{part}.rewrite(cells)...)
		default:
			out = append(out, part)
		}
	}
	return out
}

// cut returns the segment's stretches with gaps where the leavers are.
func (s *segment) cut(leaving []cellLeavers) (stretches []Stretch, changed bool) {
	priorities, copied := prioritiesOf(s.Batch), 0
	// replace ends the copy of the stretches before one, and leaves that one out.
	replace := func(at int) {
		stretches, copied, changed = append(stretches, s.stretches[copied:at]...), at+1, true
	}
	for _, leavers := range leaving {
		wanted := leavers.priorities
		for at := s.firstStretch(leavers.cell); at < len(s.stretches) && s.stretches[at].Cell == leavers.cell; at++ {
			if leavers.all {
				replace(at)
				continue
			}
			rest := s.stretches[at]
			for rest.From < rest.To && len(wanted) > 0 && wanted[0] <= priorities[rest.To-1] {
				skipped, found := slices.BinarySearch(priorities[rest.From:rest.To], wanted[0])
				wanted = wanted[1:]
				if !found {
					continue
				}
				if copied <= at {
					replace(at)
				}
				if skipped > 0 {
					stretches = append(stretches, Stretch{rest.Cell, rest.From, rest.From + int32(skipped)})
				}
				rest.From += int32(skipped) + 1
			}
			if copied > at && rest.From < rest.To {
				stretches = append(stretches, rest)
			}
		}
	}
	if !changed {
		return nil, false
	}
	return append(stretches, s.stretches[copied:]...), true
}

// firstStretch returns where a cell's stretches start, or would.
func (s *segment) firstStretch(cell reservoir.CellID) int {
	at, _ := slices.BinarySearchFunc(s.stretches, cell, func(s Stretch, cell reservoir.CellID) int {
		return cmp.Compare(s.Cell, cell)
	})
	return at
}

// Marked reports whether rows that have left have spoilt one stat of a cell's totals. If so, a repair is asked for.
func (v *View) Marked(cell int, column string, stat row.Stat) bool {
	marked := v.totals.Disturbed() && v.totals.Marked(int32(cell), v.Definition.Schema.Index(column), stat)
	if marked {
		v.Miss()
	}
	return marked
}

// Disturbed reports whether a row has left since the sample was built. Only then can a cell be empty or depleted.
func (v *View) Disturbed() bool { return v.totals.Disturbed() }

// emptyCells counts those whose rows have all left.
func emptyCells(cells []reservoir.Cell) (n int) {
	for i := range cells {
		if cells[i].Rows == 0 {
			n++
		}
	}
	return n
}

// cluttered reports whether a build is due to free the cells and strata whose rows have left.
func (s *live) cluttered() bool {
	if !s.totals.Disturbed() {
		return false
	}
	cells := s.reservoir.Cells()
	return 2*emptyCells(cells) > len(cells) || s.wastesStrata(cells)
}

// wastesStrata reports whether a tenth of max_strata has no rows, while new keys get no stratum.
func (s *live) wastesStrata(cells []reservoir.Cell) bool {
	if s.strata.Len() < s.def.Config.MaxStrata {
		return false
	}
	return 10*usedStrata(cells, s.strata.Len()) <= 9*s.strata.Len()
}

// usedStrata counts those with rows, of the overflow stratum and so many others.
func usedStrata(cells []reservoir.Cell, keys int) (n int) {
	used := make([]bool, keys+1)
	for i := range cells {
		if c := &cells[i]; c.Rows > 0 && !used[c.Stratum] {
			used[c.Stratum] = true
			n++
		}
	}
	return n
}
