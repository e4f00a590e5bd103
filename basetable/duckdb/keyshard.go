package duckdb

import "math/bits"

// shard is open addressing. A slot has a tag, and below it a zone's number plus one. An empty one is 0.
type shard struct {
	slots []uint64
	// steps has, for each slot, how far its row's ID is from its zone's origin.
	steps []int32
	count int
}

func (s *shard) allocate(size int) { s.slots, s.steps = make([]uint64, size), make([]int32, size) }

func (s *shard) home(slot uint64) int {
	at, _ := bits.Mul64(slot&^zoneMask, uint64(len(s.slots)))
	return int(at)
}

func (s *shard) next(at int) int {
	if at+1 == len(s.slots) {
		return 0
	}
	return at + 1
}

func (s *shard) put(slot uint64, step int32) {
	at := s.home(slot)
	for s.slots[at] != 0 {
		at = s.next(at)
	}
	s.slots[at], s.steps[at] = slot, step
}

func (s *shard) grow() {
	old := *s
	s.allocate(len(old.slots) * 3 / 2)
	for at, slot := range old.slots {
		if slot != 0 {
			s.put(slot, old.steps[at])
		}
	}
}

func (s *shard) find(slot uint64) (at int, found bool) {
	for at = s.home(slot); s.slots[at] != 0; at = s.next(at) {
		if s.slots[at] == slot {
			return at, true
		}
	}
	return 0, false
}

// drop moves later slots back into the hole, so that no search stops short of them.
func (s *shard) drop(slot uint64) {
	hole, found := s.find(slot)
	if !found {
		return
	}
	for at := s.next(hole); s.slots[at] != 0; at = s.next(at) {
		if s.distance(s.home(s.slots[at]), at) >= s.distance(hole, at) {
			s.slots[hole], s.steps[hole] = s.slots[at], s.steps[at]
			hole = at
		}
	}
	s.slots[hole] = 0
	s.count--
}

func (s *shard) distance(from, to int) int {
	if to < from {
		return to - from + len(s.slots)
	}
	return to - from
}
