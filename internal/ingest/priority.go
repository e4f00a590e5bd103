package ingest

import (
	"encoding/binary"

	"github.com/dchest/siphash"
	"github.com/stratad/stratad/reservoir"
)

// Priorities gives the rows of one partition their priorities. A row read again
// gets the same one. Stored samples depend on this function: it must never change.
type Priorities struct{ seed, partition uint64 }

// NewPriorities returns those of a partition, in one epoch of its topic.
func NewPriorities(seed uint64, topic string, epoch, partition int32) Priorities {
	place := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, uint32(epoch)), uint32(partition))
	return Priorities{seed: seed, partition: siphash.Hash(seed, 0, append(place, topic...))}
}

// Of returns the priority of one of a message's rows.
func (p Priorities) Of(offset int64, index int) reservoir.Priority {
	var place [12]byte
	binary.LittleEndian.PutUint64(place[:], uint64(offset))
	binary.LittleEndian.PutUint32(place[8:], uint32(index))
	return min(reservoir.Priority(siphash.Hash(p.seed, p.partition, place[:])), reservoir.Unlimited-1)
}
