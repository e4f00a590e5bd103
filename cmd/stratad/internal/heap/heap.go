// Package heap bounds the Go heap's garbage.
//
// Go's default lets the heap grow to twice what is live: gigabytes too much beside large
// samples, and a collection every few queries beside small ones. A fixed GOMEMLIMIT would
// have the collector spin once the samples outgrew it. So the limit follows what is live.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Bound keeps garbage under slack bytes or a quarter of the live heap, whichever is more,
// for the rest of the process. It does nothing where GOGC or GOMEMLIMIT is set.
func Bound(slack int64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		follow(slack)
	}
}

// leastHeap is what Go takes the live heap to be, if it is smaller.
const leastHeap = 4 << 20

// follow sets the limit, now and after each collection.
func follow(slack int64) {
	live := read("/gc/heap/live:bytes")
	overhead := read("/memory/classes/total:bytes") - read("/memory/classes/heap/objects:bytes") -
		read("/memory/classes/heap/free:bytes") - read("/memory/classes/heap/released:bytes")
	garbage := max(slack, live/4)
	debug.SetMemoryLimit(max(overhead, 0) + live + garbage)
	// Collections come well before the limit. At it, Go hands pages back that it must soon fault in again.
	debug.SetGCPercent(int(100 * (garbage / 2) / max(live, leastHeap)))
	// A pointer is never batched with other small objects, which could keep it alive.
	runtime.AddCleanup(new(*byte), follow, slack)
}

func read(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
