package sample

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/reservoir"
)

// A kept row's priority is in a heap too. A cell has its counts, its place in the index, and totals for each column.
const priorityBytes, cellBytes, totalBytes = 8, 120, 40

func (d *Definition) bytes(rows segments, kept int64, cells int) int64 {
	bytes := priorityBytes*kept + int64(cells*(cellBytes+totalBytes*len(d.Schema)))
	for _, s := range rows {
		bytes += int64(s.Batch.Size())
	}
	return bytes
}

// policy returns the configured one, with no more rows than fit the memory limit.
func (d *Definition) policy(drawn draw) reservoir.Policy {
	p := d.Config.Policy
	if drawn.MostRows > 0 {
		p.MaxRows = min(p.MaxRows, drawn.MostRows)
	}
	return p
}

// fitting returns how many rows to keep where so many have taken so many bytes. It leaves room for evicted ones.
func (d *Definition) fitting(rows, bytes int64) int64 {
	return max(int64(0.7*float64(rows)*float64(d.Config.MemoryLimit)/float64(bytes)), 1)
}

// tooLarge ends a draw that has passed the memory limit. So many rows should fit.
type tooLarge struct{ fitting int64 }

func (tooLarge) Error() string { return "the draw passed the memory limit" }

func (d *Definition) cannotFit(cells int) error {
	return fmt.Errorf("two rows for each of its %d cells pass its memory_limit of %s; raise the limit, or choose a coarser QCS",
		cells, humanize.Bytes(uint64(d.Config.MemoryLimit)))
}

// holdLimit lowers the budget until the sample fits its memory limit.
func (s *live) holdLimit() error {
	bytes := func() int64 { return s.def.bytes(s.rows, s.reservoir.Kept(), len(s.bands)) }
	if bytes() <= s.def.Config.MemoryLimit {
		return nil
	}
	s.rows = s.rows.rewrite(s.reservoir.Cells())
	// A sample that only just fits would be rewritten for each batch.
	for 5*bytes() > 4*s.def.Config.MemoryLimit {
		before := s.reservoir.Kept()
		s.draw.MostRows = s.def.fitting(before, bytes())
		s.reservoir.Lower(s.def.policy(s.draw))
		s.rows = s.rows.rewrite(s.reservoir.Cells())
		if s.reservoir.Kept() == before {
			break
		}
	}
	if bytes() > s.def.Config.MemoryLimit {
		return s.def.cannotFit(len(s.bands))
	}
	return nil
}
