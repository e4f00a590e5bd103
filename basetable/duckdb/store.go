// Package duckdb keeps base tables in one embedded DuckDB file. docs/storage.md draws its format.
//
// The package serves stratad's own packages: its signatures use internal types.
package duckdb

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Store is the file of all the base tables.
type Store struct {
	db   *engine.DB
	path string
	// lost is set if the file could not be opened again after a Rewrite.
	lost atomic.Pointer[error]
	// writes is shared by transactions that write. A checkpoint fails beside one, and a forced one would hold up queries.
	writes sync.RWMutex
	// copying is held by Rewrite, which needs the leavers to bring its copy up to date. It is taken before writes.
	// Forget holds it too, since two at once would conflict.
	copying sync.Mutex
	// opened has the keys of the tables that may have readers, who count on their columns' types.
	opened sync.Map
}

// Open opens the file at path, or creates it.
func Open(ctx context.Context, path string, options engine.Options) (*Store, error) {
	version, err := storedVersion(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	if version > formatVersion {
		return nil, fmt.Errorf("%s has format %d and this stratad knows up to %d; run a newer stratad", path, version, formatVersion)
	}
	if err := removeNext(path); err != nil {
		return nil, err
	}
	// Rewrite attaches these after the engine is closed to files.
	var ours []string
	for _, file := range append(filesOf(path), filesOf(path+nextSuffix)...) {
		ours = append(ours, ast.Text(file))
	}
	options.Setup = append(options.Setup, "SET GLOBAL allowed_paths = ["+strings.Join(ours, ", ")+"]")
	// An external table's footers take longer to read than a narrow range of its rows. A changed file's is read anew.
	options.Setup = append(options.Setup, "SET GLOBAL parquet_metadata_cache = true")
	// Attached, so that our macros and settings live in memory and stay out of the file.
	options.Setup = append(options.Setup, attach(path, "base"))
	db, err := engine.Open(options)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	if err := upgrade(ctx, db, version); err != nil {
		db.Close()
		return nil, fmt.Errorf("bring %s to format %d: %w", path, formatVersion, err)
	}
	return &Store{db: db, path: path}, nil
}

// Engine returns the instance in which the tables' relations can be read.
func (s *Store) Engine() *engine.DB { return s.db }

// Rejects returns SQL for a FROM clause with the rejected messages of all tables, and its columns.
func (s *Store) Rejects(ctx context.Context) (string, row.Schema, error) {
	const relation = "(FROM base.stratad.rejects)"
	none, err := s.db.Query(ctx, "FROM "+relation+" LIMIT 0")
	if err != nil {
		return "", nil, err
	}
	return relation, none.Schema, nil
}

// Compact moves the write-ahead log into the file and frees the space of deleted rows.
func (s *Store) Compact(ctx context.Context) error {
	return whileBusy(ctx, func() (bool, error) { return s.checkpoint(ctx) })
}

// whileBusy tries again, a few times, what others' work on the file keeps from being done.
func whileBusy(ctx context.Context, try func() (busy bool, err error)) error {
	for range compactRounds {
		if busy, err := try(); !busy {
			return err
		}
		select {
		case <-time.After(compactHold):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return errKeptBusy
}

var errKeptBusy = errors.New("long queries or a backup kept the base file busy; the next compact will try again")

const (
	compactRounds = 15
	compactHold   = 2 * time.Second
)

// checkpoint holds off writes for a moment. To DuckDB a commit stays active until the reads that began before it have ended.
func (s *Store) checkpoint(ctx context.Context) (busy bool, err error) {
	s.writes.Lock()
	defer s.writes.Unlock()
	for end := time.Now().Add(compactHold); ; time.Sleep(20 * time.Millisecond) {
		err = s.db.Exec(ctx, "CHECKPOINT base")
		if busy = err != nil && strings.Contains(err.Error(), "other write transactions active"); !busy || time.Now().After(end) {
			return busy, err
		}
	}
}

// Broken fails once DuckDB has given the file up, as it does when a checkpoint cannot be written. Only opening it again helps.
func (s *Store) Broken(ctx context.Context) error {
	if lost := s.lost.Load(); lost != nil {
		return *lost
	}
	if _, err := s.db.Query(ctx, "FROM base.stratad.format"); err != nil && strings.Contains(err.Error(), "invalidated") {
		return err
	}
	return nil
}

// Close waits for running work and closes the file.
func (s *Store) Close() { s.db.Close() }
