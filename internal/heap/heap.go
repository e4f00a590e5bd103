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
		debug.SetGCPercent(-1)
	}
}

// follow sets the limit, now and after each collection.
func follow(slack int64) {
	live := read("/gc/heap/live:bytes")
	overhead := read("/memory/classes/total:bytes") - read("/memory/classes/heap/objects:bytes") -
		read("/memory/classes/heap/free:bytes") - read("/memory/classes/heap/released:bytes")
	debug.SetMemoryLimit(max(overhead, 0) + live + max(slack, live/4))
	// A pointer is never batched with other small objects, which could keep it alive.
	runtime.AddCleanup(new(*byte), follow, slack)
}

func read(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
