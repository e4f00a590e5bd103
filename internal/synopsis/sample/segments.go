package sample

import (
	"cmp"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/reservoir"
)

// segment is some of a sample's rows, by cell and then by priority. So the rows of a cell below any
// threshold are the first of its stretch, and they are a random sample of the cell.
//
// It never changes, so that views and checkpoints share it. An evicted row stays until its
// segment is rewritten: readers know it by a priority that its cell no longer holds.
type segment struct {
	state.Part
	// stretches is in the order of the rows. Once it is gapped, it passes over those that have left the table.
	stretches []Stretch
	gapped    bool
}

// Stretch is the places From up to To of a list of rows, all of one cell.
type Stretch struct {
	Cell     reservoir.CellID
	From, To int32
}

// Stretches divides rows by their cells.
func Stretches(cells []reservoir.CellID) (stretches []Stretch) {
	for from, to := 0, 0; from < len(cells); from = to {
		for to < len(cells) && cells[to] == cells[from] {
			to++
		}
		stretches = append(stretches, Stretch{cells[from], int32(from), int32(to)})
	}
	return stretches
}

// The last columns of a segment are the priority and the cell.
func prioritiesOf(b *row.Batch) []reservoir.Priority {
	return row.Values[reservoir.Priority](&b.Columns[len(b.Columns)-2])
}

func cellsOf(b *row.Batch) []reservoir.CellID {
	return row.Values[reservoir.CellID](&b.Columns[len(b.Columns)-1])
}

// segmentOf keeps a part that is in order, and sorts any other into a new one.
func segmentOf(part state.Part) segment {
	cells, priorities := cellsOf(part.Batch), prioritiesOf(part.Batch)
	sorted := true
	for i := 1; sorted && i < len(cells); i++ {
		sorted = cells[i-1] < cells[i] || (cells[i-1] == cells[i] && priorities[i-1] <= priorities[i])
	}
	if sorted {
		return segment{Part: part, stretches: Stretches(cells)}
	}
	cellNumbers := row.Values[int32](&part.Batch.Columns[len(part.Batch.Columns)-1])
	order := row.SortBy(row.Sequence(len(cells)), cellNumbers, int(slices.Max(cells))+1)
	for from, to := 0, 0; from < len(order); from = to {
		for to < len(order) && cells[order[to]] == cells[order[from]] {
			to++
		}
		slices.SortFunc(order[from:to], func(a, b int32) int { return cmp.Compare(priorities[a], priorities[b]) })
	}
	ordered := part.Batch.Take(order)
	return segment{Part: state.NewPart(ordered), stretches: Stretches(cellsOf(ordered))}
}

// below returns the end of a stretch's rows whose priority is under a threshold.
func (s *segment) below(stretch Stretch, threshold reservoir.Priority) int32 {
	priorities := prioritiesOf(s.Batch)[stretch.From:stretch.To]
	if priorities[len(priorities)-1] < threshold {
		return stretch.To
	}
	n, _ := slices.BinarySearch(priorities, threshold)
	return stretch.From + int32(n)
}

// held returns the rows that are in the sample.
func (s *segment) held(cells []reservoir.Cell) []int32 {
	rows := make([]int32, 0, s.Batch.Len())
	for _, stretch := range s.stretches {
		rows = appendRange(rows, stretch.From, s.below(stretch, cells[stretch.Cell].Threshold))
	}
	return rows
}

func appendRange(rows []int32, from, to int32) []int32 {
	for i := from; i < to; i++ {
		rows = append(rows, i)
	}
	return rows
}

// segments holds a sample's rows.
type segments []segment

// Segments stop merging at this size, which bounds the work that one batch can cause.
const (
	segmentRows  = 1 << 17
	segmentBytes = 64 << 20
)

// add returns the segments with more rows, leaving s as it was.
func (s segments) add(admitted *row.Batch, r *reservoir.Sample) segments {
	if admitted.Len() == 0 {
		return s
	}
	s = append(s[:len(s):len(s)], segmentOf(state.NewPart(admitted)))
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
		if last != nil && last.Len() > 0 {
			out = append(out, segmentOf(state.NewPart(last)))
		}
	}
	for _, part := range s {
		rows := part.held(cells)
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
