package config

import (
	"math"
	"path/filepath"
	"runtime"
	"time"
)

// Engine limits the embedded SQL engine and the queries that it runs.
type Engine struct {
	// MemoryLimit, in bytes, is for both DuckDB instances together.
	MemoryLimit int64
	// Threads is for each of the two.
	Threads int
	// SpillDir takes up to MaxSpill bytes of what does not fit in memory.
	SpillDir string
	MaxSpill int64

	// QueryTimeout includes the wait in the queue.
	QueryTimeout  time.Duration
	MaxResultRows int
	// MaxResultSize is in bytes.
	MaxResultSize int64
	// MaxStreamRows and MaxStreamSize are the same two for a result that streams, where they have no default.
	MaxStreamRows, MaxStreamSize int64
	// MaxUnreadSize is the bytes of memory for all the answers that clients have yet to read.
	MaxUnreadSize int64
	// MaxBaseQueries may scan base tables at once, and MaxQueries others run beside them.
	// Up to MaxQueued of each kind wait.
	MaxQueries, MaxBaseQueries, MaxQueued int
	// MaxScanRows is 0 where a query may read any number of a base table's rows.
	MaxScanRows int64
}

// threadMemory is the least that a thread needs for a large GROUP BY to spill and not fail.
const threadMemory = 192e6

func readEngine(s *section, dataDir string) Engine {
	memory, cores := s.get("memory_limit").bytes(2e9, 128e6), int64(runtime.GOMAXPROCS(0))
	resultRows, resultSize := s.get("max_result_rows"), s.get("max_result_size")
	e := Engine{
		MemoryLimit:    memory,
		Threads:        int(s.get("threads").integer(max(1, min(cores, memory/threadMemory)), 1, 1024)),
		SpillDir:       s.get("spill_dir").path(filepath.Join(dataDir, "spill")),
		MaxSpill:       s.get("max_spill").bytes(20e9, 0),
		QueryTimeout:   s.get("query_timeout").duration(5*time.Minute, time.Millisecond),
		MaxResultRows:  int(resultRows.integer(1_000_000, 1, math.MaxInt32)),
		MaxResultSize:  min(resultSize.bytes(memory/16, 1e3), math.MaxInt32),
		MaxUnreadSize:  s.get("max_unread_size").bytes(memory/4, 1e3),
		MaxQueries:     int(s.get("max_queries").integer(max(4, cores), 1, 10_000)),
		MaxBaseQueries: int(s.get("max_base_queries").integer(2, 1, 10_000)),
		MaxQueued:      int(s.get("max_queued").integer(256, 0, 1_000_000)),
		MaxScanRows:    s.get("max_scan_rows").integer(0, 0, math.MaxInt64),
		MaxStreamRows:  math.MaxInt64,
		MaxStreamSize:  math.MaxInt64,
	}
	if resultRows.present() {
		e.MaxStreamRows = int64(e.MaxResultRows)
	}
	if resultSize.present() {
		e.MaxStreamSize = resultSize.bytes(0, 0)
	}
	return e
}
