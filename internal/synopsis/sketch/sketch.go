// Package sketch summarises values in little space: HLL for how many are distinct, and log-linear bins for quantiles.
//
// A sketch is bytes that never change, so any number of views can share it. It depends only on the
// values, and not on their order or on how they were split: a rebuilt one is equal byte for byte.
package sketch

import "github.com/stratad/stratad/internal/row"

// Item is what a sketch needs to know of a value. Zero stands for NULL, which is passed over.
type Item uint32

// Builder makes one sketch after another. One goroutine at a time uses it.
type Builder interface {
	// Items reduces a column's values.
	Items(c *row.Column) []Item
	// Extend returns a sketch, which may be nil for none, with more items. It leaves the builder in any state.
	Extend(sketch []byte, items []Item) []byte

	Reset()
	// Merge takes in nil, or a sketch that a builder of this kind made.
	Merge(sketch []byte)
	// Bytes returns the sketch of all that was taken in since Reset.
	Bytes() []byte
}

// Estimate is a value and its bounds.
type Estimate struct{ Value, Low, High float64 }

// ExtendBy is Extend for items, none of them NULL, that each stand for so many values.
func ExtendBy(b Builder, sketch []byte, items []Item, counts []int64) []byte {
	q, weighs := b.(*Quantiles)
	if !weighs {
		return b.Extend(sketch, items)
	}
	q.Reset()
	q.Merge(sketch)
	for i, item := range items {
		q.add(item, counts[i])
	}
	return q.Bytes()
}
