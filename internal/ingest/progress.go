package ingest

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/stratad/stratad/basetable"
)

// State is what status calls a table.
type State string

// The states. A paused table goes on once the cause is gone; a stopped one waits for Resume.
const (
	Running State = "running"
	Paused  State = "paused"
	Stopped State = "stopped"
)

// Status is how a table's ingest stands.
type Status struct {
	State      State
	Reason     string
	Partitions []Partition
}

// LagKnown reports whether the end of every partition is known.
func (s Status) LagKnown() bool {
	return len(s.Partitions) > 0 && !slices.ContainsFunc(s.Partitions, func(p Partition) bool { return !p.EndKnown })
}

// Partition is how far one partition has been read.
type Partition struct {
	Partition int32
	// Next follows the last offset that is stored, and End the last that Kafka has committed.
	Next, End int64
	// EndKnown is false until Kafka has told End, and from a failure to ask until it tells it again.
	EndKnown bool
	// Tombstones counts the messages that held no row.
	Tombstones int64
	// LastTime is the Kafka time of the last message stored since the daemon started.
	LastTime time.Time
	// behindSince is when the partition was last seen to fall behind.
	behindSince time.Time
}

// LagMessages returns the offsets that are still to be stored.
func (p Partition) LagMessages() int64 { return max(0, p.End-p.Next) }

// Lag returns how long the next message to be stored may have been waiting.
func (p Partition) Lag() time.Duration {
	if p.LagMessages() == 0 {
		return 0
	}
	return max(0, time.Since(p.behindSince))
}

type progress struct {
	mu     sync.Mutex
	state  State
	reason string
	// held is the reason for a pause that goes before any other state.
	held       string
	partitions map[int32]Partition
	// troubles has why some partitions, or wholeTopic, cannot be read just now. The others go on.
	troubles map[int32]string
}

// Status returns how ingest stands.
func (in *Ingester) Status() Status {
	p := &in.progress
	p.mu.Lock()
	defer p.mu.Unlock()
	partitions := slices.SortedFunc(maps.Values(p.partitions), func(a, b Partition) int { return int(a.Partition - b.Partition) })
	if p.held != "" {
		return Status{State: Paused, Reason: p.held, Partitions: partitions}
	}
	if p.state != Stopped && len(p.troubles) > 0 {
		return Status{State: Paused, Reason: p.troubles[slices.Min(slices.Collect(maps.Keys(p.troubles)))], Partitions: partitions}
	}
	return Status{State: cmp.Or(p.state, Running), Reason: p.reason, Partitions: partitions}
}

func (p *progress) hold(reason string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held = reason
}

// setState reports whether that is news.
func (p *progress) setState(state State, reason string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	changed := p.state != state || p.reason != reason
	p.state, p.reason = state, reason
	return changed
}

const wholeTopic = -1

// setTrouble takes "" for none, and reports whether the table was free of trouble before.
func (p *progress) setTrouble(partition int32, reason string) (first bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if first = len(p.troubles) == 0; reason == "" {
		delete(p.troubles, partition)
	} else if first {
		p.troubles = map[int32]string{partition: reason}
	} else {
		p.troubles[partition] = reason
	}
	return first
}

func (p *progress) troubled() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.troubles) > 0
}

// restart shows the stored offsets, and forgets any partition that has none.
func (p *progress) restart(stored offsets) {
	for _, o := range stored {
		p.committed(o, time.Time{})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.partitions, func(index int32, _ Partition) bool { return stored[index].Topic == "" })
}

// idle ends a pause whose failure has left nothing to commit.
func (p *progress) idle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.state == Paused && !slices.ContainsFunc(slices.Collect(maps.Values(p.partitions)), func(p Partition) bool { return p.LagMessages() > 0 }) {
		p.state, p.reason = Running, ""
	}
}

func (p *progress) update(partition int32, change func(*Partition)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.partitions == nil {
		p.partitions = map[int32]Partition{}
	}
	entry := p.partitions[partition]
	entry.Partition = partition
	change(&entry)
	p.partitions[partition] = entry
}

func (p *progress) fetched(partition int32, end int64) {
	p.update(partition, func(entry *Partition) {
		if entry.LagMessages() == 0 {
			entry.behindSince = time.Now()
		}
		entry.End, entry.EndKnown = end, true
	})
}

// lostSight makes the lag of a partition, or of the wholeTopic, unknown.
func (p *progress) lostSight(partition int32) {
	if partition != wholeTopic {
		p.update(partition, func(entry *Partition) { entry.EndKnown = false })
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for index, entry := range p.partitions {
		entry.EndKnown = false
		p.partitions[index] = entry
	}
}

func (p *progress) committed(o basetable.Offset, lastTime time.Time) {
	p.update(o.Partition, func(entry *Partition) {
		if entry.Next, entry.Tombstones = o.Next, o.Tombstones; !lastTime.IsZero() {
			entry.LastTime, entry.behindSince = lastTime, lastTime
		}
	})
}
