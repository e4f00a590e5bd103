package rollup

import "github.com/stratad/stratad/internal/row"

// index numbers groups by their codes, from 0 in order of first sight. It is row.KeyIndex
// cut down to small integers, which makes it several times faster.
type index struct {
	codes [][]int32 // by dimension, and then by group; only ever appended to
	count int
	slots []int32 // open addressing: a group's number plus one
}

func newIndex(dimensions int) *index {
	return &index{codes: make([][]int32, dimensions), slots: make([]int32, 64)}
}

func (x *index) home(codes [][]int32, i int) int {
	var h uint64
	for _, of := range codes {
		h = (h + uint64(of[i]) + 1) * 0x9e3779b97f4a7c15
		h ^= h >> 32
	}
	return int(h & uint64(len(x.slots)-1))
}

// find returns the group from first to last that has the codes at i, or row.NoKey and the slot for it.
func (x *index) find(codes [][]int32, i int, first, last int32) (group int32, slot int) {
next:
	for slot = x.home(codes, i); x.slots[slot] != 0; slot = (slot + 1) & (len(x.slots) - 1) {
		group = x.slots[slot] - 1
		for d, of := range codes {
			if of[i] != x.codes[d][group] {
				continue next
			}
		}
		if first <= group && group <= last {
			return group, slot
		}
	}
	return row.NoKey, slot
}

// assign writes each row's group, adding new ones. It passes over the groups before first.
func (x *index) assign(codes [][]int32, first int, groups []int32) {
	for i := range groups {
		group, slot := x.find(codes, i, int32(first), int32(x.count))
		if group == row.NoKey {
			for d, of := range codes {
				x.codes[d] = append(x.codes[d], of[i])
			}
			group, x.slots[slot] = int32(x.count), int32(x.count+1)
			if x.count++; 2*x.count > len(x.slots) {
				x.grow()
			}
		}
		groups[i] = group
	}
}

func (x *index) grow() {
	x.slots = make([]int32, 2*len(x.slots))
	for group := range x.count {
		slot := x.home(x.codes, group)
		for x.slots[slot] != 0 {
			slot = (slot + 1) & (len(x.slots) - 1)
		}
		x.slots[slot] = int32(group + 1)
	}
}
