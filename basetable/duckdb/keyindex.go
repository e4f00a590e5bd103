package duckdb

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/stratad/stratad/basetable"
)

// keyIndex tells in which zone of a keyed table a key's row lies. A zone is a run of batches with about a row
// group's rows. The table is in the order of its batches, so DuckDB reads nothing outside the zones that it is given.
//
// A row's place in the file would be finer, but checkpoints move rows, and DuckDB fetches one by its own
// index more slowly than it scans thousands. The index is in memory alone, and is made from the stored priorities.
//
// It holds 48 bits of each priority, so it may name a zone in vain. It never leaves one out.
type keyIndex struct {
	// at is the batch as of which it is.
	at basetable.Batch
	// Shards keep it from needing twice its memory when it grows.
	shards [256]shard
	// factor is odd and random, so that no stream can be made to collide.
	factor uint64
	// firsts has each zone's first batch, and rows counts its rows.
	firsts []basetable.Batch
	rows   []int
	// latest is the last batch that has a row.
	latest basetable.Batch
}

// shard is open addressing. A slot has a tag, and below it a zone's number plus one. An empty one is 0.
type shard struct {
	slots []uint64
	count int
}

const (
	zoneRows = 122_880
	zoneBits = 24
	zoneMask = 1<<zoneBits - 1
)

func newKeyIndex(at basetable.Batch, rows int64) *keyIndex {
	x := &keyIndex{at: at, factor: rand.Uint64() | 1, firsts: []basetable.Batch{0}, rows: []int{0}}
	for i := range x.shards {
		x.shards[i].slots = make([]uint64, 16+rows/int64(len(x.shards))*3/2)
	}
	return x
}

func (x *keyIndex) locate(priority uint64) (s *shard, tag uint64) {
	hash := priority * x.factor
	return &x.shards[hash>>56], hash << 8 &^ zoneMask
}

func (x *keyIndex) zoneOf(batch basetable.Batch) int {
	zone, found := slices.BinarySearch(x.firsts, batch)
	if found {
		return zone
	}
	return zone - 1
}

// add takes in a row. Rows are best added in the order of their batches.
func (x *keyIndex) add(priority uint64, batch basetable.Batch) {
	zone := len(x.firsts) - 1
	switch {
	case batch < x.firsts[zone]:
		zone = x.zoneOf(batch)
	case batch > x.latest && x.rows[zone] >= zoneRows && len(x.firsts) < zoneMask:
		x.firsts, x.rows, zone = append(x.firsts, batch), append(x.rows, 0), zone+1
	}
	x.latest = max(x.latest, batch)
	x.rows[zone]++
	s, tag := x.locate(priority)
	if s.count++; 5*s.count > 4*len(s.slots) {
		s.grow()
	}
	s.put(tag | uint64(zone+1))
}

func (x *keyIndex) remove(priority uint64, batch basetable.Batch) {
	zone := x.zoneOf(batch)
	x.rows[zone]--
	s, tag := x.locate(priority)
	s.drop(tag | uint64(zone+1))
}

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

func (s *shard) put(slot uint64) {
	at := s.home(slot)
	for s.slots[at] != 0 {
		at = s.next(at)
	}
	s.slots[at] = slot
}

func (s *shard) grow() {
	old := s.slots
	s.slots = make([]uint64, len(old)*3/2)
	for _, slot := range old {
		if slot != 0 {
			s.put(slot)
		}
	}
}

// drop moves later slots back into the hole, so that no search stops short of them.
func (s *shard) drop(slot uint64) {
	hole := s.home(slot)
	for ; s.slots[hole] != slot; hole = s.next(hole) {
		if s.slots[hole] == 0 {
			return
		}
	}
	for at := s.next(hole); s.slots[at] != 0; at = s.next(at) {
		if s.distance(s.home(s.slots[at]), at) >= s.distance(hole, at) {
			s.slots[hole], hole = s.slots[at], at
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

// search is a run of batches, and which of some keys may have their rows in it.
type search struct {
	first, last basetable.Batch
	keys        []int32
}

// searches returns where the rows of keys with these priorities may lie.
func (x *keyIndex) searches(priorities []uint64) (searches []search) {
	byZone := make([][]int32, len(x.firsts))
	for i, priority := range priorities {
		s, tag := x.locate(priority)
		for at := s.home(tag); s.slots[at] != 0; at = s.next(at) {
			if s.slots[at]&^zoneMask == tag {
				zone := s.slots[at]&zoneMask - 1
				byZone[zone] = append(byZone[zone], int32(i))
			}
		}
	}
	// A statement costs as much as reading a zone or two, so it runs on over a short gap.
	gap := 0
	for zone, keys := range byZone {
		if keys == nil {
			gap += x.rows[zone]
			continue
		}
		if searches == nil || gap > 2*zoneRows {
			searches = append(searches, search{first: x.firsts[zone]})
		}
		last := &searches[len(searches)-1]
		last.keys, last.last, gap = append(last.keys, keys...), x.latest, 0
		if zone+1 < len(x.firsts) {
			last.last = x.firsts[zone+1] - 1
		}
	}
	for i := range searches {
		slices.Sort(searches[i].keys)
		searches[i].keys = slices.Compact(searches[i].keys)
	}
	return searches
}
