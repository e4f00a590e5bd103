package synopsis

import (
	"sync/atomic"
	"time"
)

// Misses tells the keeper that queries have wanted values which rows that left have spoilt. A synopsis and its views
// share one. Repairs go by demand, since each takes a scan, and a stream of updates soon spoils the values again.
type Misses struct{ missed atomic.Bool }

// Miss asks for a repair.
func (m *Misses) Miss() { m.missed.Store(true) }

// Missed reports whether one was asked for.
func (m *Misses) Missed() bool { return m.missed.Load() }

const (
	repairReason = "rows that have left have spoilt values that queries ask for"
	// repairRest is how many times as long as its last build a synopsis waits for a repair.
	repairRest = 20
	// missesEvery is how often the keeper looks for misses in a table that is not changing.
	missesEvery = 250 * time.Millisecond
)

// noticeMisses has the synopses built that are due for a repair.
func (k *Keeper) noticeMisses() {
	for _, m := range k.members {
		if m.wanted == "" && m.view != nil && m.view.Missed() && time.Now().After(m.repairAfter) {
			m.wanted = repairReason
			k.publish()
		}
	}
}

// untilNextLook cuts a wait short where a query could miss a value meanwhile.
func (k *Keeper) untilNextLook(wait time.Duration) time.Duration {
	if k.Snapshot().LastLeft == 0 {
		return wait
	}
	return min(wait, missesEvery)
}
