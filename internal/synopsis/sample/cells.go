package sample

import (
	"math/bits"
	"math/rand/v2"

	"github.com/stratad/stratad/internal/synopsis/band"
	"github.com/stratad/stratad/reservoir"
)

// cellIndex finds the cell of a stratum and a band. It is asked for every row, and Go's map took a third of a fold.
type cellIndex struct {
	// slots is open addressing, under half full.
	slots []cellSlot
	count int
	shift int
	// factor is odd and random, so that no stream can be made to collide.
	factor uint64
}

type cellSlot struct {
	stratum reservoir.StratumID
	band    band.ID
	// next is the cell's ID plus one, and 0 in an empty slot.
	next reservoir.CellID
}

func newCellIndex(slots int) cellIndex {
	return cellIndex{slots: make([]cellSlot, slots), shift: 64 - bits.TrailingZeros(uint(slots)), factor: rand.Uint64() | 1}
}

// slot returns the cell's slot, or the empty one that it would take.
func (x *cellIndex) slot(stratum reservoir.StratumID, band band.ID) *cellSlot {
	hash := (uint64(stratum)<<32 | uint64(band)) * x.factor
	for at := int((hash ^ hash>>32) * x.factor >> (x.shift & 63)); ; at++ {
		if s := &x.slots[at&(len(x.slots)-1)]; s.next == 0 || (s.stratum == stratum && s.band == band) {
			return s
		}
	}
}

// add gives a new cell the next ID.
func (x *cellIndex) add(stratum reservoir.StratumID, band band.ID) {
	x.count++
	*x.slot(stratum, band) = cellSlot{stratum, band, reservoir.CellID(x.count)}
	// A small table is kept emptier: each collision is a mispredicted branch.
	if 2*x.count < len(x.slots) && (8*x.count < len(x.slots) || len(x.slots) >= 1<<15) {
		return
	}
	old := *x
	*x = newCellIndex(2 * len(old.slots))
	x.count = old.count
	for _, s := range old.slots {
		if s.next != 0 {
			*x.slot(s.stratum, s.band) = s
		}
	}
}
