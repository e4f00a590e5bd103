package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/row"
)

// The limits that a statement can pass, beside those that DuckDB reports.
var (
	ErrTooLarge      = errors.New("the result is too large")
	ErrTooManyRows   = fmt.Errorf("%w: it has too many rows", ErrTooLarge)
	ErrSpillDiskFull = errors.New("the disk that takes spills has less free than storage.min_free")
)

// ResultLimit is the most that Query returns.
type ResultLimit struct{ Rows, Bytes int }

type limitKey struct{}

// WithResultLimit sets the limit for the statements that run under the returned context.
// The default is 1 GiB, or their working memory if that is less.
func WithResultLimit(ctx context.Context, limit ResultLimit) context.Context {
	return context.WithValue(ctx, limitKey{}, limit)
}

func resultLimit(ctx context.Context) ResultLimit {
	if limit, ok := ctx.Value(limitKey{}).(ResultLimit); ok {
		return limit
	}
	return ResultLimit{Rows: math.MaxInt32, Bytes: int(min(cmp.Or(workingMemory(ctx), 1<<30), 1<<30))}
}

// CheckResult fails for a result that is past the context's limit.
func CheckResult(ctx context.Context, b *row.Batch) error {
	switch limit := resultLimit(ctx); {
	case b.Len() > limit.Rows:
		return ErrTooManyRows
	case b.Size() > limit.Bytes:
		return fmt.Errorf("%w: over %d bytes", ErrTooLarge, limit.Bytes)
	}
	return nil
}

// Spill says where work that does not fit in memory goes. With no Dir, such work fails.
type Spill struct {
	Dir string
	// Limit is the most that Dir holds, and MinFree the free space at which queries stop filling it.
	Limit, MinFree int64
}

func (s Spill) files() []string {
	entries, _ := os.ReadDir(s.Dir) // DuckDB makes the folder when it first spills
	var paths []string
	for _, e := range entries {
		if ours, _ := filepath.Match("duckdb_temp_*", e.Name()); ours {
			paths = append(paths, filepath.Join(s.Dir, e.Name()))
		}
	}
	return paths
}

func (s Spill) size() (bytes int64) {
	for _, path := range s.files() {
		if info, err := os.Stat(path); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// prepare makes the folder, and clears what a killed process left there.
func (s Spill) prepare() error {
	err := os.MkdirAll(s.Dir, 0o750)
	for _, path := range s.files() {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

const spillCheckInterval = 100 * time.Millisecond

// watch ends the returned context if spilling takes the disk under MinFree. DuckDB's own
// limit cannot do that: it is fixed, and the free space is not.
func (s Spill) watch(ctx context.Context) (_ context.Context, stop func()) {
	if s.MinFree == 0 {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	// Files that do not grow are what another query left.
	var check func(before int64)
	check = func(before int64) {
		switch now := s.size(); {
		case ctx.Err() != nil:
		case now > before && errors.Is(datadir.CheckSpace(s.Dir, s.MinFree), datadir.ErrFull):
			cancel(ErrSpillDiskFull)
		default:
			time.AfterFunc(spillCheckInterval, func() { check(now) })
		}
	}
	timer := time.AfterFunc(spillCheckInterval, func() { check(math.MaxInt64) })
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}

// QueryMemory returns the bytes that one query's groups and sorts may take before they spill.
// The rest is left for commits and for reading the tables.
func (db *DB) QueryMemory() int64 { return db.options.MemoryLimit / 2 }

func (db *DB) limitMemory(c *Conn) error {
	if db.options.Spill.Dir == "" || db.QueryMemory() == 0 {
		return nil
	}
	return c.exec(fmt.Sprintf("SET SESSION operator_memory_limit = '%dB'", db.QueryMemory()))
}

// Threads returns how many a statement can use.
func (db *DB) Threads() int { return cmp.Or(db.options.Threads, runtime.NumCPU()) }
