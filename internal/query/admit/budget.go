package admit

import (
	"slices"
	"sync"
	"time"
)

// Budget bounds the bytes that wait for clients to read them.
//
// Nobody waits for room, since a waiter would hold its bytes meanwhile. Clients that have
// stalled are evicted to make room, and where that is not enough the newcomer is refused.
type Budget struct {
	limit int64
	stall time.Duration

	mu   sync.Mutex
	used int64
	// holds is in order of their last progress.
	holds []*Hold
}

// Hold is one client's part of a budget. A nil one holds nothing.
type Hold struct {
	budget   *Budget
	bytes    int64
	evict    func()
	progress time.Time
}

// NewBudget returns a budget in which a client has stalled once it has made no progress for the given time.
func NewBudget(limit int64, stall time.Duration) *Budget { return &Budget{limit: limit, stall: stall} }

// Take holds bytes or fails with ErrFull. One hold alone always fits.
// evict must make the holder let go of its bytes, and must not block.
func (b *Budget) Take(bytes int64, evict func()) (*Hold, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	used, evicted := b.used, 0
	for used > 0 && used+bytes > b.limit {
		oldest := b.holds[evicted]
		if time.Since(oldest.progress) < b.stall {
			return nil, ErrFull
		}
		used -= oldest.bytes
		evicted++
	}
	for _, h := range b.holds[:evicted] {
		h.evict()
	}
	h := &Hold{budget: b, bytes: bytes, evict: evict, progress: time.Now()}
	b.holds = append(slices.Delete(b.holds, 0, evicted), h)
	b.used = used + bytes
	return h, nil
}

// Used returns the bytes that are held.
func (b *Budget) Used() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// Progress notes that the client has just read something.
func (h *Hold) Progress() {
	if h == nil {
		return
	}
	b := h.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.remove(h) {
		h.progress = time.Now()
		b.holds = append(b.holds, h)
	}
}

// Release gives the bytes back. It may be called more than once, and after an eviction.
func (h *Hold) Release() {
	if h == nil {
		return
	}
	b := h.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.remove(h) {
		b.used -= h.bytes
	}
}

func (b *Budget) remove(h *Hold) (found bool) {
	i := slices.Index(b.holds, h)
	if i >= 0 {
		b.holds = slices.Delete(b.holds, i, i+1)
	}
	return i >= 0
}
