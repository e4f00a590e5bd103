package engine

import "context"

type workingMemoryKey struct{}

// WithWorkingMemory marks the statements under the returned context as users', and bounds their working memory.
//
// DuckDB's memory_limit covers its buffer pool: tables, groups, sorts and joins. All else is working memory,
// which it never counts: the values that expressions make, constants folded while binding, and some aggregates'
// states. range(100000000) takes gigabytes there within one call, so no watcher could interrupt it in time.
//
// So memory_linux.cpp stands between DuckDB and both of its heaps, and counts. What the process has allocated,
// less what the pools hold, may grow by this many bytes while users' statements run. Past that, the thread
// that is growing is refused its allocation, and DuckDB fails its statement as "Out of Memory".
// A commit, a rollback or a checkpoint is never refused, not even by a full pool.
func WithWorkingMemory(ctx context.Context, bytes int64) context.Context {
	return context.WithValue(ctx, workingMemoryKey{}, bytes)
}

// workingMemory is 0 for the daemon's own statements.
func workingMemory(ctx context.Context) int64 {
	bytes, _ := ctx.Value(workingMemoryKey{}).(int64)
	return bytes
}
