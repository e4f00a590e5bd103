package rollup

import (
	"math/bits"
	"runtime"

	"github.com/stratad/stratad/internal/row"
)

// index numbers groups by their codes, from 0 in order of first sight. It is row.KeyIndex
// cut down to small integers, which makes it several times faster.
//
// A group's codes are packed into one key. Where that fits in a slot beside the group's number, as it nearly
// always does, a look-up reads nothing but the slot: in a large rollup each other read is a cache miss.
type index struct {
	codes [][]int32 // by dimension, and then by group; only ever appended to
	count int
	// slots is open addressing, under half full. Each has a key above a group's number plus one, which takes numberBits.
	slots      []uint64
	numberBits int
	// widths has the bits that each dimension's codes take in a key, and keyBits their sum.
	widths  []int
	keyBits int
}

const leastNumberBits = 10

func newIndex(dimensions int) *index {
	x := &index{codes: make([][]int32, dimensions), widths: make([]int, dimensions)}
	x.resize(leastNumberBits)
	return x
}

// whole reports whether a slot holds all of a key, and not only a hash of it.
func (x *index) whole() bool { return x.keyBits+x.numberBits <= 64 }

const mixing = 0x9e3779b97f4a7c15

// pack writes the keys of as many rows as there are keys, from one on.
func (x *index) pack(codes [][]int32, from int, keys []uint64) {
	clear(keys)
	for d, of := range codes {
		of, width := of[from:][:len(keys)], x.widths[d]&63
		if x.whole() {
			for i, code := range of {
				keys[i] = keys[i]<<width | uint64(code)
			}
			continue
		}
		for i, code := range of {
			keys[i] = (keys[i] ^ keys[i]>>32 + uint64(code) + 1) * mixing
		}
	}
}

func (x *index) home(key uint64) int {
	if x.keyBits < x.numberBits {
		return int(2 * key) // no collision, and the next slot is free for an outlived group of the same key
	}
	h := key * mixing
	return int((h ^ h>>32) * mixing >> ((64 - x.numberBits) & 63))
}

// probe returns the group from first to last that has the key and the codes at i, or row.NoKey and the slot for it.
func (x *index) probe(key uint64, codes [][]int32, i int, first, last int32) (group int32, slot int) {
	mask, shifted := uint64(len(x.slots)-1), key<<(x.numberBits&63)
	for slot = x.home(key); x.slots[slot] != 0; slot = (slot + 1) & int(mask) {
		number := x.slots[slot] ^ shifted
		if group = int32(number) - 1; number <= mask && first <= group && group <= last && (x.whole() || x.has(group, codes, i)) {
			return group, slot
		}
	}
	return row.NoKey, slot
}

func (x *index) has(group int32, codes [][]int32, i int) bool {
	for d, of := range codes {
		if of[i] != x.codes[d][group] {
			return false
		}
	}
	return true
}

// find returns the group from first to last that has the codes at i, or row.NoKey.
func (x *index) find(codes [][]int32, i int, first, last int32) int32 {
	var key [1]uint64
	x.pack(codes, i, key[:])
	if x.whole() && bits.Len64(key[0]) > x.keyBits {
		return row.NoKey
	}
	// A code that is wider than any of the groups' can give another's key.
	if group, _ := x.probe(key[0], codes, i, first, last); group != row.NoKey && x.has(group, codes, i) {
		return group
	}
	return row.NoKey
}

// assign writes each row's group, adding new ones. It passes over the groups before first.
func (x *index) assign(codes [][]int32, first int, groups []int32) {
	x.widen(codes)
	const atOnce = 128
	var room [atOnce]uint64
	for from := 0; from < len(groups); from += atOnce {
		// A small index is kept emptier: each collision is a mispredicted branch.
		most := x.count + atOnce
		if 2*most > len(x.slots) || (8*most > len(x.slots) && len(x.slots) < 1<<15) {
			x.resize(x.numberBits + 1)
		}
		keys := room[:min(atOnce, len(groups)-from)]
		x.pack(codes, from, keys)
		x.touch(keys)
		whole, mask, shift := x.whole(), uint64(len(x.slots)-1), x.numberBits&63
		for k, key := range keys {
			if number := x.slots[x.home(key)] ^ key<<shift; whole && number <= mask && number > uint64(first) {
				groups[from+k] = int32(number) - 1
				continue
			}
			group, slot := x.probe(key, codes, from+k, int32(first), int32(x.count))
			if group == row.NoKey {
				for d, of := range codes {
					x.codes[d] = append(x.codes[d], of[from+k])
				}
				group, x.slots[slot] = int32(x.count), key<<x.numberBits|uint64(x.count+1)
				x.count++
			}
			groups[from+k] = group
		}
	}
}

// touch reads the keys' slots with no branch between, so that their cache misses overlap.
func (x *index) touch(keys []uint64) {
	if len(x.slots) <= 1<<15 {
		return
	}
	var touched uint64
	for _, key := range keys {
		touched |= x.slots[x.home(key)]
	}
	runtime.KeepAlive(touched)
}

// widen makes room in the keys for some codes.
func (x *index) widen(codes [][]int32) {
	before := x.keyBits
	for d, of := range codes {
		var all int32
		for _, code := range of {
			all |= code
		}
		if width := bits.Len32(uint32(all)); width > x.widths[d] {
			x.keyBits, x.widths[d] = x.keyBits+width-x.widths[d], width
		}
	}
	if x.keyBits > before {
		x.resize(x.numberBits)
	}
}

func (x *index) resize(numberBits int) {
	x.slots, x.numberBits = make([]uint64, 1<<numberBits), numberBits
	var room [128]uint64
	for from := 0; from < x.count; from += len(room) {
		keys := room[:min(len(room), x.count-from)]
		x.pack(x.codes, from, keys)
		x.touch(keys)
		for k, key := range keys {
			slot := x.home(key)
			for x.slots[slot] != 0 {
				slot = (slot + 1) & (len(x.slots) - 1)
			}
			x.slots[slot] = key<<numberBits | uint64(from+k+1)
		}
	}
}
