package duckdb

import (
	"iter"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/stratad/stratad/basetable"
)

// keyIndex tells in which zone of a keyed table a key's row lies. A zone is a run of batches with about a row
// group's rows. The table is in the order of its batches, so DuckDB reads nothing outside the zones that it is given.
//
// It also has the ID that the row had when last seen, by which DuckDB fetches it and reads no other. That is only
// a guess, since a checkpoint may move rows. The index is in memory alone, and is made from the stored priorities.
//
// It holds 48 bits of each priority, so it may name a zone in vain. It never leaves one out.
type keyIndex struct {
	// at is the batch as of which it is.
	at basetable.Batch
	// Shards keep it from needing twice its memory when it grows.
	shards [256]shard
	// factor is odd and random, so that no stream can be made to collide.
	factor uint64
	// firsts has each zone's first batch, rows counts its rows, and origins has a row ID near to theirs.
	firsts  []basetable.Batch
	rows    []int
	origins []int64
	// latest is the last batch that has a row.
	latest basetable.Batch
}

const (
	zoneRows = 122_880
	zoneBits = 24
	zoneMask = 1<<zoneBits - 1
)

func newKeyIndex(at basetable.Batch, rows int64) *keyIndex {
	x := &keyIndex{at: at, factor: rand.Uint64() | 1, firsts: []basetable.Batch{0}, rows: []int{0}, origins: []int64{0}}
	for i := range x.shards {
		x.shards[i].allocate(16 + int(rows)/len(x.shards)*3/2)
	}
	return x
}

func (x *keyIndex) locate(priority uint64) (s *shard, tag uint64) {
	hash := priority * x.factor
	return &x.shards[hash>>56], hash << 8 &^ zoneMask
}

// ahead goes through priorities, and reads the slots of each few before it gives them.
// Their cache misses then overlap, which in a large index is most of the time.
func (x *keyIndex) ahead(priorities []uint64) iter.Seq2[int, uint64] {
	const few = 64
	return func(yield func(int, uint64) bool) {
		for i, priority := range priorities {
			if i%few == 0 {
				x.touch(priorities[i:min(i+few, len(priorities))])
			}
			if !yield(i, priority) {
				return
			}
		}
	}
}

func (x *keyIndex) touch(priorities []uint64) {
	var sum uint64
	for _, priority := range priorities {
		s, tag := x.locate(priority)
		at := s.home(tag)
		sum += s.slots[at] + uint64(s.steps[at])
	}
	runtime.KeepAlive(sum)
}

func (x *keyIndex) zoneOf(batch basetable.Batch) int {
	zone, found := slices.BinarySearch(x.firsts, batch)
	if found {
		return zone
	}
	return zone - 1
}

// add takes in a row. Rows are best added in the order of their batches.
func (x *keyIndex) add(priority uint64, batch basetable.Batch, id int64) {
	zone := len(x.firsts) - 1
	switch {
	case batch < x.firsts[zone]:
		zone = x.zoneOf(batch)
	case batch > x.latest && x.rows[zone] >= zoneRows && len(x.firsts) < zoneMask:
		x.firsts, x.rows, x.origins = append(x.firsts, batch), append(x.rows, 0), append(x.origins, id)
		zone++
	}
	x.latest = max(x.latest, batch)
	if x.rows[zone]++; x.rows[zone] == 1 {
		x.origins[zone] = id
	}
	s, tag := x.locate(priority)
	if s.count++; 5*s.count > 4*len(s.slots) {
		s.grow()
	}
	s.put(tag|uint64(zone+1), int32(id-x.origins[zone]))
}

// move notes a row's new ID. It must be told of all the rows of a zone, after the zone's origin is set.
func (x *keyIndex) move(priority uint64, zone int, id int64) {
	s, tag := x.locate(priority)
	if at, found := s.find(tag | uint64(zone+1)); found {
		s.steps[at] = int32(id - x.origins[zone])
	}
}

// lastOf returns a zone's last batch.
func (x *keyIndex) lastOf(zone int) basetable.Batch {
	if zone+1 < len(x.firsts) {
		return x.firsts[zone+1] - 1
	}
	return x.latest
}

// guess is a row that may be that of one of some keys.
type guess struct {
	key, zone int32
	id        int64
}

// guesses returns at least one for each stored row of keys with these priorities.
func (x *keyIndex) guesses(priorities []uint64) (guesses []guess) {
	for i, priority := range x.ahead(priorities) {
		s, tag := x.locate(priority)
		for at := s.home(tag); s.slots[at] != 0; at = s.next(at) {
			if s.slots[at]&^zoneMask == tag {
				zone := s.slots[at]&zoneMask - 1
				guesses = append(guesses, guess{int32(i), int32(zone), x.origins[zone] + int64(s.steps[at])})
			}
		}
	}
	return guesses
}

func (x *keyIndex) remove(priority uint64, batch basetable.Batch) {
	zone := x.zoneOf(batch)
	x.rows[zone]--
	s, tag := x.locate(priority)
	s.drop(tag | uint64(zone+1))
}

// search is a run of batches, and which of some keys may have their rows in it.
type search struct {
	first, last basetable.Batch
	keys        []int32
}

// searches returns where the rows of keys with these priorities may lie.
func (x *keyIndex) searches(priorities []uint64) (searches []search) {
	byZone := make([][]int32, len(x.firsts))
	for _, g := range x.guesses(priorities) {
		byZone[g.zone] = append(byZone[g.zone], g.key)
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
		last.keys, last.last, gap = append(last.keys, keys...), x.lastOf(zone), 0
	}
	for i := range searches {
		slices.Sort(searches[i].keys)
		searches[i].keys = slices.Compact(searches[i].keys)
	}
	return searches
}
