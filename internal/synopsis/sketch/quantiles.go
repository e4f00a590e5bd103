package sketch

import (
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync"

	"github.com/stratad/stratad/internal/row"
)

// A bin is the values that share a double's sign, exponent and first 6 bits of fraction, so its
// middle is within 1/128 of each of them. Items number the bins in order, with zero in one of its own.
const (
	droppedBits = 52 - 6
	zeroBin     = 1<<(63-droppedBits) + 1
)

// Quantiles builds sketches that count values by bin, as DDSketch does. Ranks are exact, and the error is in the value.
// Integers and decimals are binned by their unscaled digits, so that those up to 127 are exact.
//
// A sketch is pairs of varints: the step from the last item, and the count.
type Quantiles struct {
	counts [2 * zeroBin]int64
	// words has a bit for each item with a count, and blocks one for each word with a bit. They spare a sort.
	words  [2*zeroBin/64 + 1]uint64
	blocks [2*zeroBin/64/64 + 1]uint64
	// used lists those items once merging has ended, and upTo has their running count.
	used []Item
	upTo []int64
	// few and written are room to work in.
	few     []Item
	written []byte
}

var quantilesPool = sync.Pool{New: func() any { return new(Quantiles) }}

// NewQuantiles returns an empty builder. It takes 2 MB, which Release hands on.
func NewQuantiles() *Quantiles { return quantilesPool.Get().(*Quantiles) }

// Release ends the use of the builder.
func (q *Quantiles) Release() {
	q.Reset()
	quantilesPool.Put(q)
}

// Items implements Builder, for a numeric column.
func (q *Quantiles) Items(c *row.Column) []Item {
	unscaled := *c
	unscaled.Type.Scale = 0
	items := make([]Item, c.Len())
	for i, v := range unscaled.Floats() {
		// Signs come in no order, so a branch on them would cost more than all the rest.
		b := canonicalBits(v)
		magnitude, negative := Item(b<<1>>(droppedBits+1))+Item(min(b, 1)), Item(int64(b)>>63)
		items[i] = zeroBin + ((magnitude ^ negative) - negative)
	}
	for i, null := range c.Nulls {
		if null {
			items[i] = 0
		}
	}
	return items
}

// Reset implements Builder.
func (q *Quantiles) Reset() {
	q.settle()
	for _, item := range q.used {
		q.counts[item] = 0
	}
	q.used, q.upTo = q.used[:0], q.upTo[:0]
}

func (q *Quantiles) add(item Item, n int64) {
	q.counts[item] += n
	q.words[item/64] |= 1 << (item % 64)
	q.blocks[item/64/64] |= 1 << (item / 64 % 64)
}

// Add takes in an item so many times, as Merge does a sketch.
func (q *Quantiles) Add(item Item, n int64) {
	if item != 0 && n > 0 {
		q.add(item, n)
	}
}

// settle ends the merging, and returns the number of values.
func (q *Quantiles) settle() (n int64) {
	if len(q.upTo) > 0 {
		return q.upTo[len(q.upTo)-1]
	}
	for block := range q.blocks {
		for set := &q.blocks[block]; *set != 0; *set &= *set - 1 {
			word := 64*block + bits.TrailingZeros64(*set)
			for items := q.words[word]; items != 0; items &= items - 1 {
				item := Item(64*word + bits.TrailingZeros64(items))
				n += q.counts[item]
				q.used, q.upTo = append(q.used, item), append(q.upTo, n)
			}
			q.words[word] = 0
		}
	}
	return n
}

// Merge implements Builder.
func (q *Quantiles) Merge(sketch []byte) {
	var item Item
	for len(sketch) >= 2 {
		step, count, size := uint64(sketch[0]), uint64(sketch[1]), 2
		if step|count >= 0x80 {
			step, count, size = longPair(sketch)
		}
		item += Item(step)
		if q.counts[item] == 0 { // soon false for most, where many sketches are merged
			q.add(item, 0)
		}
		q.counts[item] += int64(count)
		sketch = sketch[size:]
	}
}

// Extend implements Builder.
func (q *Quantiles) Extend(sketch []byte, items []Item) []byte {
	const quickToSort = 8
	if len(items) <= max(quickToSort, len(sketch)/16) {
		q.few = append(q.few[:0], items...)
		return splice(sketch, q.few)
	}
	q.Reset()
	q.Merge(sketch)
	for _, item := range items {
		if item != 0 {
			q.add(item, 1)
		}
	}
	return q.Bytes()
}

// Without is the reverse of Extend. The sketch must have the items.
func (q *Quantiles) Without(sketch []byte, items []Item) []byte {
	q.Reset()
	q.Merge(sketch)
	for _, item := range items {
		if item == 0 {
			continue
		}
		q.add(item, -1)
		if q.counts[item] == 0 {
			q.words[item/64] &^= 1 << (item % 64)
		}
	}
	return q.Bytes()
}

// Bytes implements Builder. They are nil for no values.
func (q *Quantiles) Bytes() []byte {
	if q.Empty() {
		return nil
	}
	out, last := q.written[:0], Item(0)
	for _, item := range q.used {
		out, last = appendPair(out, item-last, uint64(q.counts[item])), item
	}
	q.written = out
	return slices.Clone(out)
}

// Empty reports whether there are no values.
func (q *Quantiles) Empty() bool { return q.settle() == 0 }

// Discrete returns SQL's quantile_disc of one or more values, in unscaled digits
// if they are whole. The true value is certain to lie within the bounds.
func (q *Quantiles) Discrete(share float64, whole bool) Estimate {
	const rounding = 1 - 1e-15 // 100 × 0.07 is just over 7
	return q.ranked(math.Ceil(float64(q.settle())*share*rounding), whole)
}

// Continuous is Discrete for quantile_cont.
func (q *Quantiles) Continuous(share float64, whole bool) Estimate {
	rank, part := math.Modf(share * (float64(q.settle()) - 1))
	a, b := q.ranked(rank+1, whole), q.ranked(rank+2, whole)
	if part == 0 || a == b {
		return a
	}
	between := func(x, y float64) float64 { return x*(1-part) + y*part }
	return Estimate{between(a.Value, b.Value), between(a.Low, b.Low), between(a.High, b.High)}
}

// ranked returns the bin of a value by its rank, from 1.
func (q *Quantiles) ranked(rank float64, whole bool) Estimate {
	item := q.used[sort.Search(len(q.used)-1, func(i int) bool { return float64(q.upTo[i]) >= rank })]
	switch {
	case item == zeroBin:
		return Estimate{}
	case item < zeroBin:
		e := bin(zeroBin-item, whole)
		return Estimate{-e.Value, -e.High, -e.Low}
	}
	return bin(item-zeroBin, whole)
}

func bin(magnitude Item, whole bool) Estimate {
	low, next := math.Float64frombits(uint64(magnitude-1)<<droppedBits), math.Float64frombits(uint64(magnitude)<<droppedBits)
	switch {
	case math.IsInf(low, 0) || math.IsNaN(low):
		return Estimate{low, low, low}
	case whole:
		return Estimate{math.Floor(low/2 + next/2), low, math.Ceil(next) - 1}
	}
	next = min(next, math.MaxFloat64)
	return Estimate{low + (next-low)/2, low, next}
}
