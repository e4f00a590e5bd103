package reservoir

import "slices"

// Withdraw takes rows that were offered out of a cell, with arguments as for Offer. It appends
// those that were in the sample to a list. The rest are still exactly the rows below the threshold.
//
// A cell that is left with no rows starts anew, so the caller must forget the rows that it had evicted.
func (s *Sample) Withdraw(cell CellID, rows []int32, priorities []Priority, measures [][]float64, held []int32) []int32 {
	c, n := &s.cells[cell], int64(len(rows))
	c.Rows, s.rows = c.Rows-n, s.rows-n
	for m, values := range measures {
		for _, i := range rows {
			if v := values[i]; -1e100 <= v && v <= 1e100 {
				c.Squares[m] = max(0, c.Squares[m]-v*v)
			}
		}
	}
	withdrawn := s.withdrawn[cell]
	for _, i := range rows {
		if c.Holds(priorities[i]) {
			withdrawn.push(priorities[i])
			c.Kept, s.kept, held = c.Kept-1, s.kept-1, append(held, i)
		}
	}
	s.settled, s.drawnAt = min(s.settled, s.kept), min(s.drawnAt, s.rows)
	switch {
	case c.Rows == 0:
		*c, s.heaps[cell] = Cell{Stratum: c.Stratum, Threshold: Unlimited}, nil
		delete(s.withdrawn, cell)
	case 2*len(withdrawn) > len(s.heaps[cell]):
		s.heaps[cell] = s.heaps[cell].without(withdrawn)
		delete(s.withdrawn, cell)
	case len(withdrawn) > 0:
		s.withdrawn[cell] = withdrawn
	}
	return held
}

// highest returns the highest priority that a cell has kept. It must have one.
func (s *Sample) highest(cell CellID) Priority {
	heap := &s.heaps[cell]
	if int64(len(*heap)) > s.cells[cell].Kept {
		withdrawn := s.withdrawn[cell]
		for len(withdrawn) > 0 && withdrawn[0] == (*heap)[0] {
			withdrawn.pop()
			heap.pop()
		}
		s.withdrawn[cell] = withdrawn
	}
	return (*heap)[0]
}

// without uses up both heaps.
func (h maxHeap) without(withdrawn maxHeap) maxHeap {
	slices.Sort(h)
	slices.Sort(withdrawn)
	kept := h[:0]
	for _, p := range h {
		if len(withdrawn) > 0 && withdrawn[0] == p {
			withdrawn = withdrawn[1:]
		} else {
			kept = append(kept, p)
		}
	}
	slices.Reverse(kept) // falling order is a heap
	return kept
}

// Depleted reports whether rows have left the cell with too few sampled ones to give a variance.
func (c *Cell) Depleted() bool { return c.Kept < min(c.Rows, cellMinimum) }
