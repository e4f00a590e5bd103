package sample

import (
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/reservoir"
)

// Reading is the first rows of each cell, in priority order. It is a smaller sample of the same table.
type Reading struct {
	Schema row.Schema
	// Cells has the counts and thresholds of the rows that were read. A cell that was passed over keeps the view's.
	Cells    []reservoir.Cell
	Segments []Segment
	Rows     int
}

// Segment is some of a reading's rows.
type Segment struct {
	// Batch ends with _priority and basetable.CellColumn. It has other rows too.
	Batch *row.Batch
	// Stretches lists the rows of Batch that are read, in order.
	Stretches []Stretch
}

// Places lists the rows that are read.
func (s Segment) Places(scratch *row.Scratch) []int32 {
	var count int32
	for _, stretch := range s.Stretches {
		count += stretch.To - stretch.From
	}
	places := row.Borrow[int32](scratch, int(count))[:0]
	for _, stretch := range s.Stretches {
		places = appendRange(places, stretch.From, stretch.To)
	}
	return places
}

// fewestRead is about how many rows a cell gives, however small its share.
const fewestRead = 8

// Read takes about the given share of each cell's kept rows, and none where that is 0.
// Its cost follows the rows that it takes, and not the size of the sample.
func (v *View) Read(shares []float64) *Reading {
	thresholds := make([]reservoir.Priority, len(v.Cells))
	for i, share := range shares {
		cell := &v.Cells[i]
		if share > 0 {
			share = max(share, fewestRead/float64(cell.Kept))
		}
		thresholds[i] = cell.Threshold
		if share < 1 {
			thresholds[i] = reservoir.Priority(share * float64(cell.Threshold))
		}
	}
	segments, counts := v.rowsBelow(thresholds)
	// By chance a cell may have too few below its threshold to give a variance.
	again := false
	for i, count := range counts {
		if shares[i] > 0 && count < min(v.Cells[i].Kept, 2) {
			thresholds[i], again = v.thresholdOf(reservoir.CellID(i), fewestRead), true
		}
	}
	if again {
		segments, counts = v.rowsBelow(thresholds)
	}
	r := &Reading{Schema: v.Definition.rowSchema(), Cells: append([]reservoir.Cell(nil), v.Cells...), Segments: segments}
	for i, count := range counts {
		if shares[i] > 0 {
			r.Cells[i].Kept, r.Cells[i].Threshold = count, thresholds[i]
			r.Rows += int(count)
		}
	}
	return r
}

// rowsBelow returns the rows under each cell's threshold, and their number by cell.
func (v *View) rowsBelow(thresholds []reservoir.Priority) ([]Segment, []int64) {
	segments, counts := make([]Segment, len(v.rows)), make([]int64, len(v.Cells))
	for k := range v.rows {
		stored := &v.rows[k]
		segments[k] = Segment{Batch: stored.Batch, Stretches: make([]Stretch, 0, len(stored.stretches))}
		for _, stretch := range stored.stretches {
			if thresholds[stretch.Cell] == 0 {
				continue
			}
			stretch.To = stored.below(stretch, thresholds[stretch.Cell])
			if stretch.To > stretch.From {
				segments[k].Stretches = append(segments[k].Stretches, stretch)
				counts[stretch.Cell] += int64(stretch.To - stretch.From)
			}
		}
	}
	return segments, counts
}

// thresholdOf returns the threshold that leaves a cell n rows, or all that it has kept.
func (v *View) thresholdOf(cell reservoir.CellID, n int) reservoir.Priority {
	lowest := []reservoir.Priority{v.Cells[cell].Threshold}
	for _, stored := range v.rows {
		most := len(lowest) + n + 1
		for _, stretch := range stored.stretches[stored.firstStretch(cell):] {
			if stretch.Cell != cell || len(lowest) == most {
				break
			}
			end := min(stored.below(stretch, v.Cells[cell].Threshold), stretch.From+int32(most-len(lowest)))
			lowest = append(lowest, prioritiesOf(stored.Batch)[stretch.From:end]...)
		}
	}
	slices.Sort(lowest)
	return lowest[min(n, len(lowest)-1)]
}
