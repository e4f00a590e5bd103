package row

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"slices"
)

// NoKey stands for a row that a KeyIndex gave no number.
const NoKey int32 = -1

// KeyIndex numbers the distinct values of some columns from 0, in order of first
// sight. It groups as SQL does: NULLs are equal, as are NaNs and both zeros.
type KeyIndex struct {
	keys []Column
	// words has, for each key, its hash and then a word for each column.
	words []uint64
	slots []int32 // open addressing: a key's number plus one
	limit int
}

// The hashes are seeded, so that no stream can be made to collide.
var (
	keySeed   = maphash.MakeSeed()
	firstHash = maphash.String(keySeed, "first")
)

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
func (x *KeyIndex) Len() int { return len(x.words) / (len(x.keys) + 1) }

// Close makes it take no new key. Assign then changes nothing, and is safe for concurrent use.
func (x *KeyIndex) Close() { x.limit = x.Len() }

// Size returns about how many bytes it takes.
func (x *KeyIndex) Size() int {
	return 8*cap(x.words) + 4*len(x.slots) + (&Batch{Columns: x.keys}).Size()
}

// Keys returns the keys by number. Later keys do not change the result.
func (x *KeyIndex) Keys() []Column { return slices.Clone(x.keys) }

// Assign writes each row's key number to ids, adding new keys. Rows marked in
// skip, which may be nil, and new keys past the limit get NoKey.
func (x *KeyIndex) Assign(columns []Column, skip []bool, ids []int32) {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i] = canonicalFloats(columns[i])
	}
	stride := len(columns) + 1
	words := make([]uint64, stride*min(len(ids), keyRun))
	var unsure []int
	for from := 0; from < len(ids); from += keyRun {
		run := ids[from:min(from+keyRun, len(ids))]
		unsure = unsure[:0]
		for k := range columns {
			if !columns[k].words(from, len(run), words[k+1:], stride) || columns[k].Nulls != nil || x.keys[k].Nulls != nil {
				unsure = append(unsure, k)
			}
		}
		if len(columns) == 1 && columns[0].Nulls == nil && x.keys[0].Nulls == nil && skip == nil {
			x.findWords(words, columns, from, run, unsure)
			continue
		}
		for i := range run {
			if skip != nil && skip[from+i] {
				run[i] = NoKey
			} else {
				run[i] = x.find(words[i*stride:][:stride], columns, from+i, unsure)
			}
		}
	}
}

// keyRun is how many rows' words are made at a time, so that they stay in cache.
const keyRun = 512

// findWords is find for a run of one column with no NULL. Most keys are in the first slot that it tries.
func (x *KeyIndex) findWords(words []uint64, columns []Column, from int, ids []int32, unsure []int) {
	slots, known, sure := x.slots, x.words, len(unsure) == 0
	for i := range ids {
		word := words[2*i+1]
		id := int(slots[mix(firstHash^word)&uint64(len(slots)-1)] - 1)
		if id >= 0 && known[2*id+1] == word && (sure || bytes.Equal(x.keys[0].Bytes(id), columns[0].Bytes(from+i))) {
			ids[i] = int32(id)
			continue
		}
		ids[i] = x.find(words[2*i:][:2], columns, from+i, unsure)
		slots, known = x.slots, x.words
	}
}

// find takes row i's words, with room for their hash. They tell its key but for the unsure columns.
func (x *KeyIndex) find(key []uint64, columns []Column, i int, unsure []int) int32 {
	hash := firstHash
	for _, word := range key[1:] {
		hash = mix(hash ^ word)
	}
	key[0] = hash
	mask := uint64(len(x.slots) - 1)
	slot := hash & mask
	for ; x.slots[slot] != 0; slot = (slot + 1) & mask {
		id := int(x.slots[slot] - 1)
		if slices.Equal(x.words[id*len(key):][:len(key)], key) && (len(unsure) == 0 || x.equal(id, columns, i, unsure)) {
			return int32(id)
		}
	}
	id := x.Len()
	if id >= x.limit {
		return NoKey
	}
	for k := range x.keys {
		x.keys[k].AppendFrom(&columns[k], i)
	}
	if len(x.words) == cap(x.words) {
		x.words = slices.Grow(x.words, max(len(x.words), 32)) // append alone grows large slices by only a quarter
	}
	x.words, x.slots[slot] = append(x.words, key...), int32(id+1)
	// A small table is kept emptier: each collision is a mispredicted branch.
	if load := 2 * (id + 1); load > len(x.slots) || (4*load > len(x.slots) && len(x.slots) < 1<<14) {
		x.grow()
	}
	return int32(id)
}

func (x *KeyIndex) equal(id int, columns []Column, i int, unsure []int) bool {
	for _, k := range unsure {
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
	for id := range x.Len() {
		slot := x.words[id*(len(x.keys)+1)] & mask
		for x.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		x.slots[slot] = int32(id + 1)
	}
}

// words writes a word for each of n values to every stride-th place of out.
// It reports whether those words tell the values from all others.
func (c *Column) words(from, n int, out []uint64, stride int) (sure bool) {
	switch c.Type.Width() {
	case 4:
		spread(Values[uint32](c)[from:][:n], out, stride)
		return true
	case 8:
		spread(Values[uint64](c)[from:][:n], out, stride)
		return true
	case 0:
		sure = true
		start := int(c.start(from))
		for i, end := range c.Ends[from:][:n] {
			if size := int(end) - start; size < 8 && start+8 <= len(c.Data) {
				out[i*stride] = binary.LittleEndian.Uint64(c.Data[start:])&(1<<(8*size&63)-1) | uint64(size)<<56
			} else {
				out[i*stride], sure = wordOf(c.Data[start:end]), sure && size < 8
			}
			start = int(end)
		}
		return sure
	}
	for i := range n {
		out[i*stride] = wordOf(c.Bytes(from + i))
	}
	return c.Type.Width() < 8
}

func spread[T uint32 | uint64](values []T, out []uint64, stride int) {
	for i, v := range values {
		out[i*stride] = uint64(v)
	}
}

// wordOf holds up to 7 bytes and their number. For more it is a hash, with a top bit that no such number has.
func wordOf(b []byte) uint64 {
	if len(b) >= 8 {
		return maphash.Bytes(keySeed, b) | 1<<63
	}
	word := [8]byte{7: byte(len(b))}
	copy(word[:], b)
	return binary.LittleEndian.Uint64(word[:])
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
