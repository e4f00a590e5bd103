package sample

import (
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/reservoir"
)

// segments holds a sample's rows in batches that never change, so that views and
// checkpoints share them. An evicted row stays until its segment is rewritten:
// readers know it by a priority that its cell no longer holds.
// Each is sorted by cell, which makes queries quicker but is not relied on.
type segments []state.Part

// Segments stop merging at this size, which bounds the work that one batch can cause.
const (
	segmentRows  = 1 << 17
	segmentBytes = 64 << 20
)

// held returns the rows of a batch that are in the sample. Its last columns are the priority and the cell.
func held(b *row.Batch, cells []reservoir.Cell) []int32 {
	n := len(b.Columns)
	priorities := row.Values[reservoir.Priority](&b.Columns[n-2])
	rows := make([]int32, 0, b.Len())
	for i, cell := range row.Values[reservoir.CellID](&b.Columns[n-1]) {
		if cells[cell].Holds(priorities[i]) {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

func byCell(b *row.Batch, cells int) *row.Batch {
	return b.Take(row.SortBy(row.Sequence(b.Len()), row.Values[int32](&b.Columns[len(b.Columns)-1]), cells))
}

// add returns the segments with more rows, leaving s as it was.
func (s segments) add(admitted *row.Batch, r *reservoir.Sample) segments {
	if admitted.Len() == 0 {
		return s
	}
	s = append(s[:len(s):len(s)], state.NewPart(admitted))
	// Merging like with like keeps the segments few, and copies each row only a few times.
	from, rows, bytes := len(s)-1, admitted.Len(), admitted.Size()
	for ; from > 0; from-- {
		before := s[from-1].Batch
		if before.Len() > 2*rows || before.Len()+rows > segmentRows || before.Size()+bytes > segmentBytes {
			break
		}
		rows, bytes = rows+before.Len(), bytes+before.Size()
	}
	switch {
	case int64(row.Count(s.batches())) > r.Kept()+r.Kept()/4:
		return s.rewrite(r.Cells())
	case from < len(s)-1:
		return append(s[:from], s[from:].rewrite(r.Cells())...)
	}
	return s
}

// rewrite returns the same sample in few segments, without its evicted rows.
func (s segments) rewrite(cells []reservoir.Cell) segments {
	var out segments
	var last *row.Batch
	seal := func() {
		if last != nil {
			out = append(out, state.NewPart(byCell(last, len(cells))))
		}
	}
	for _, part := range s {
		rows := held(part.Batch, cells)
		if last == nil || last.Len()+len(rows) > segmentRows || last.Size() > segmentBytes {
			seal()
			last = row.NewBatch(part.Batch.Schema)
		}
		last.AppendRows(part.Batch, rows)
	}
	seal()
	return out
}

func (s segments) batches() []*row.Batch {
	batches := make([]*row.Batch, len(s))
	for i, part := range s {
		batches[i] = part.Batch
	}
	return batches
}
