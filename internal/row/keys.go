package row

import (
	"bytes"
	"hash/maphash"
	"math"
	"slices"
)

// NoKey stands for a row that a KeyIndex gave no number.
const NoKey int32 = -1

// KeyIndex numbers the distinct values of some columns from 0, in order of first
// sight. It groups as SQL does: NULLs are equal, as are NaNs and both zeros.
type KeyIndex struct {
	keys   []Column
	hashes []uint64 // by key
	slots  []int32  // open addressing: a key's number plus one
	limit  int
}

var keySeed = maphash.MakeSeed()

// NewKeyIndex returns an index that holds up to limit keys. With no types it has one key.
func NewKeyIndex(types []Type, limit int) *KeyIndex {
	x := &KeyIndex{keys: make([]Column, len(types)), slots: make([]int32, 64), limit: limit}
	for i, t := range types {
		x.keys[i].Type = t
	}
	return x
}

// Types returns the types of the columns.
func Types(columns []Column) []Type {
	types := make([]Type, len(columns))
	for i := range columns {
		types[i] = columns[i].Type
	}
	return types
}

// Len returns the number of keys.
func (x *KeyIndex) Len() int { return len(x.hashes) }

// Keys returns the keys by number. Later keys do not change the result.
func (x *KeyIndex) Keys() []Column { return slices.Clone(x.keys) }

// Assign writes each row's key number to ids, adding new keys. Rows marked in
// skip, which may be nil, and new keys past the limit get NoKey.
func (x *KeyIndex) Assign(columns []Column, skip []bool, ids []int32) {
	columns = slices.Clone(columns)
	hashes := make([]uint64, len(ids))
	for i := range columns {
		columns[i] = canonicalFloats(columns[i])
		hashColumn(&columns[i], hashes)
	}
	for i, h := range hashes {
		if skip != nil && skip[i] {
			ids[i] = NoKey
		} else {
			ids[i] = x.find(columns, i, h)
		}
	}
}

func (x *KeyIndex) find(columns []Column, i int, hash uint64) int32 {
	mask := uint64(len(x.slots) - 1)
	slot := hash & mask
	for ; x.slots[slot] != 0; slot = (slot + 1) & mask {
		if id := x.slots[slot] - 1; x.hashes[id] == hash && x.equal(int(id), columns, i) {
			return id
		}
	}
	if x.Len() >= x.limit {
		return NoKey
	}
	for k := range x.keys {
		x.keys[k].AppendFrom(&columns[k], i)
	}
	x.hashes = append(x.hashes, hash)
	x.slots[slot] = int32(x.Len())
	if 2*x.Len() > len(x.slots) {
		x.grow()
	}
	return int32(x.Len() - 1)
}

func (x *KeyIndex) equal(id int, columns []Column, i int) bool {
	for k := range x.keys {
		key, c := &x.keys[k], &columns[k]
		if key.IsNull(id) != c.IsNull(i) || !bytes.Equal(key.Bytes(id), c.Bytes(i)) {
			return false
		}
	}
	return true
}

func (x *KeyIndex) grow() {
	x.slots = make([]int32, 4*len(x.slots))
	mask := uint64(len(x.slots) - 1)
	for id, h := range x.hashes {
		slot := h & mask
		for x.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		x.slots[slot] = int32(id + 1)
	}
}

func hashColumn(c *Column, hashes []uint64) {
	switch c.Type.Width() {
	case 4:
		for i, v := range Values[uint32](c) {
			hashes[i] = mix(hashes[i] ^ uint64(v))
		}
	case 8:
		for i, v := range Values[uint64](c) {
			hashes[i] = mix(hashes[i] ^ v)
		}
	default:
		for i := range hashes {
			hashes[i] = mix(hashes[i] ^ maphash.Bytes(keySeed, c.Bytes(i)))
		}
	}
}

// mix spreads every bit of h over the low bits, which choose the slot.
func mix(h uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * odd
	return h ^ h>>32
}

func canonicalFloats(c Column) Column {
	switch c.Type.Kind {
	case Float32:
		c.Data = bytesOf(canonical(Values[float32](&c)))
	case Float64:
		c.Data = bytesOf(canonical(Values[float64](&c)))
	}
	return c
}

func canonical[T float32 | float64](values []T) []T {
	out := make([]T, len(values))
	for i, v := range values {
		switch {
		case math.IsNaN(float64(v)):
			out[i] = T(math.NaN())
		case v != 0:
			out[i] = v
		}
	}
	return out
}
