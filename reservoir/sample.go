// Package reservoir decides which rows a stratified sample keeps, and turns the
// kept rows into estimates. It does no I/O and has no clock or goroutine.
//
// Every row has a uniformly random priority and belongs to one cell of one stratum.
// Each cell has a threshold, and the sample is exactly the rows whose priority is
// below their cell's threshold. A cell is therefore a simple random sample of
// Kept rows out of an exactly counted Rows.
//
// The caller stores the rows. For each batch it must, in order:
//
//  1. call AddCell for each cell that it has not met before;
//  2. call Offer with the rows of each cell;
//  3. call Settle;
//  4. store the rows that their cell then Holds, and treat the others, old ones too, as gone.
//
// Rows that leave the table go to Withdraw, before the batch's new rows are offered.
//
// A threshold can only fall, because the rows that it refused are gone. When
// NeedsRefill says that this has cost too much, the caller draws the sample
// again from the full table, with Allocate, Restore, Keep and Trim.
package reservoir

import (
	"math"
	"slices"
)

// Priority is a row's place in the queue for its cell: lower goes first.
type Priority uint64

// Unlimited is the threshold of a cell that has dropped nothing. No row may have it as its priority.
const Unlimited Priority = math.MaxUint64

// StratumID numbers strata densely from 0.
type StratumID int32

// CellID numbers cells densely from 0.
type CellID int32

// MaxMeasures is the most measures that can steer a sample.
const MaxMeasures = 3

// Cell is the state of one reservoir.
type Cell struct {
	Stratum   StratumID
	Rows      int64
	Kept      int64
	Threshold Priority
	// Squares holds, for each measure, the sum of its squares over all the rows.
	Squares [MaxMeasures]float64
}

// Holds reports whether the cell's row with this priority is in the sample.
func (c *Cell) Holds(p Priority) bool { return p < c.Threshold }

// Whole reports whether the cell has kept all its rows.
func (c *Cell) Whole() bool { return c.Kept == c.Rows }

// Weight returns how many of the cell's rows each kept row stands for.
func (c *Cell) Weight() float64 { return float64(c.Rows) / float64(max(c.Kept, 1)) }

// Sample is the cells of one sample.
type Sample struct {
	policy Policy
	cells  []Cell
	heaps  []maxHeap // the kept priorities, by cell
	// withdrawn has the priorities that are still in a cell's heap, though their rows have left.
	withdrawn map[CellID]maxHeap

	rows, kept int64
	settled    int64 // kept, after the last eviction
	offered    int64 // rows since the shares were last worked out
	drawnAt    int64 // rows, at the last draw
	starved    bool
}

// New returns an empty sample.
func New(policy Policy) *Sample { return Restore(policy, nil, 0) }

// Restore returns a sample with the cells' counts and thresholds but no rows yet: call
// Keep for each. drawnAt is the table's size when the sample was last drawn.
func Restore(policy Policy, cells []Cell, drawnAt int64) *Sample {
	s := &Sample{policy: policy, cells: slices.Clone(cells), heaps: make([]maxHeap, len(cells)), drawnAt: drawnAt}
	s.withdrawn = map[CellID]maxHeap{}
	for i := range s.cells {
		s.cells[i].Kept = 0
		s.rows += s.cells[i].Rows
	}
	return s
}

// AddCell starts a cell, which admits every row until Settle says otherwise.
func (s *Sample) AddCell(stratum StratumID) CellID {
	s.cells = append(s.cells, Cell{Stratum: stratum, Threshold: Unlimited})
	s.heaps = append(s.heaps, nil)
	return CellID(len(s.cells) - 1)
}

// Offer counts some of a batch's rows as a cell's, and admits those whose priority is low enough.
// priorities and each of the measures are by row. It appends the admitted rows to a list.
func (s *Sample) Offer(cell CellID, rows []int32, priorities []Priority, measures [][]float64, admitted []int32) []int32 {
	c, n := &s.cells[cell], int64(len(rows))
	c.Rows, s.rows, s.offered = c.Rows+n, s.rows+n, s.offered+n
	for m, values := range measures {
		squares := c.Squares[m]
		for _, i := range rows {
			// Past this a sum of squares could overflow; NaN fails the test too.
			if v := values[i]; -1e100 <= v && v <= 1e100 {
				squares += v * v
			}
		}
		c.Squares[m] = squares
	}
	for _, i := range rows {
		if c.Holds(priorities[i]) {
			s.Keep(cell, priorities[i])
			admitted = append(admitted, i)
		}
	}
	return admitted
}

// Keep admits a row that is already counted, if its priority is low enough.
func (s *Sample) Keep(cell CellID, p Priority) {
	if c := &s.cells[cell]; c.Holds(p) {
		s.heaps[cell].push(p)
		c.Kept++
		s.kept++
	}
}

// Settle evicts rows until the sample fits its budget, or is less than 0.5% over it.
//
// Working out the shares takes time in proportion to the cells, so it waits until
// that many rows were offered or the 0.5% were admitted. The cost thus follows the batches.
func (s *Sample) Settle() {
	budget := s.Budget()
	if allowed := max(budget, s.settled); s.offered < int64(len(s.cells)) && s.kept <= allowed+allowed/200 {
		return
	}
	s.offered = 0
	if s.kept > budget {
		s.Trim(s.policy.share(s.cells, func(c *Cell) int64 { return c.Kept }))
	}
	s.starved = s.rows >= s.drawnAt+s.drawnAt/4 && s.anyStratumStarved()
}

// Lower changes to a policy with a smaller budget, and evicts rows to fit it.
func (s *Sample) Lower(policy Policy) {
	s.policy = policy
	s.Trim(policy.share(s.cells, func(c *Cell) int64 { return c.Kept }))
}

// Trim evicts each cell's highest priorities down to its share, and lowers its threshold to match.
func (s *Sample) Trim(shares []int64) {
	for i, share := range shares {
		c, heap := &s.cells[i], &s.heaps[i]
		// The second test evicts a row whose priority ties with an evicted one.
		for c.Kept > share || (c.Kept > 0 && !c.Holds(s.highest(CellID(i)))) {
			c.Threshold = s.highest(CellID(i))
			heap.pop()
			c.Kept--
			s.kept--
		}
		if cap(*heap) > 4*len(*heap)+16 {
			*heap = slices.Clone(*heap)
		}
	}
	s.settled = s.kept
}

func (s *Sample) anyStratumStarved() bool {
	all := func(c *Cell) int64 { return c.Rows }
	if s.policy.leastShares(s.cells, all) != nil {
		return false // every cell has those
	}
	strata := groupCells(s.cells)
	for i, share := range s.policy.shareAmongStrata(s.cells, strata, all) {
		var kept int64
		for _, c := range strata[i] {
			kept += s.cells[c].Kept
		}
		if 5*kept < 4*share {
			return true
		}
	}
	return false
}

// NeedsRefill reports whether the sample is 2% under its budget, or a stratum has
// under 80% of its share and the table has grown by a quarter since the last draw.
func (s *Sample) NeedsRefill() bool { return s.starved || 50*s.kept < 49*s.Budget() }

// Cells returns the cells by ID. The slice is the sample's own: later calls change it.
func (s *Sample) Cells() []Cell { return s.cells }

// Rows returns the number of rows counted.
func (s *Sample) Rows() int64 { return s.rows }

// Kept returns the number of rows in the sample.
func (s *Sample) Kept() int64 { return s.kept }

// Budget returns the number of rows that the sample should have.
func (s *Sample) Budget() int64 { return s.policy.Budget(s.rows) }

// maxHeap is container/heap without its allocation for each push.
type maxHeap []Priority

func (h *maxHeap) push(p Priority) {
	*h = append(*h, p)
	heap, i := *h, len(*h)-1
	for ; i > 0 && heap[(i-1)/2] < p; i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = p
}

func (h *maxHeap) pop() Priority {
	heap, n := *h, len(*h)-1
	top, last, i := heap[0], heap[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && heap[child+1] > heap[child] {
			child++
		}
		if heap[child] <= last {
			break
		}
		heap[i], i = heap[child], child
	}
	heap[i], *h = last, heap[:n]
	return top
}
