package sketch

import (
	"encoding/binary"
	"math"
	"slices"
)

func longPair(sketch []byte) (step, count uint64, size int) {
	if len(sketch) > 2 && sketch[0]|sketch[2] < 0x80 {
		return uint64(sketch[0]), uint64(sketch[1]&0x7f) | uint64(sketch[2])<<7, 3
	}
	step, first := binary.Uvarint(sketch)
	count, size = binary.Uvarint(sketch[first:])
	return step, count, first + size
}

func appendPair(sketch []byte, step Item, count uint64) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(sketch, uint64(step)), count)
}

// splice is Extend for a few items, which it sorts. It copies the pairs between theirs as they are.
func splice(sketch []byte, items []Item) []byte {
	slices.Sort(items)
	for len(items) > 0 && items[0] == 0 {
		items = items[1:]
	}
	if len(items) == 0 {
		return sketch
	}
	out := make([]byte, 0, len(sketch)+2*len(items)+4)
	// The pairs before read have been seen, of which the last had item. Those before copied are in out.
	var item Item
	read, copied := 0, 0
	for len(items) > 0 && read < len(sketch) {
		step, count, size := uint64(sketch[read]), uint64(sketch[read+1]), 2
		if step|count >= 0x80 {
			step, count, size = longPair(sketch[read:])
		}
		next := item + Item(step)
		if items[0] <= next {
			out, copied = append(out, sketch[copied:read]...), read+size
			out, item, items = appendBelow(out, item, items, next)
			for ; len(items) > 0 && items[0] == next; items = items[1:] {
				count++
			}
			out = appendPair(out, next-item, count)
		}
		item, read = next, read+size
	}
	out, _, _ = appendBelow(append(out, sketch[copied:]...), item, items, math.MaxUint32)
	return out
}

// appendBelow adds the sorted items that are below a limit to a sketch that ends with last. It returns the others.
func appendBelow(sketch []byte, last Item, items []Item, limit Item) ([]byte, Item, []Item) {
	for len(items) > 0 && items[0] < limit {
		count := 1
		for count < len(items) && items[count] == items[0] {
			count++
		}
		sketch, last, items = appendPair(sketch, items[0]-last, uint64(count)), items[0], items[count:]
	}
	return sketch, last, items
}
