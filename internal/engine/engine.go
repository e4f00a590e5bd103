// Package engine runs SQL in embedded DuckDB, with column batches going in and out.
//
// It uses DuckDB's C API and not the database/sql driver, which passes values
// one at a time. Instances are closed to files and extensions unless told otherwise,
// but that is no sandbox alone: users' SQL must pass sqlast's checks first.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// Options set up one instance. Zero values take DuckDB's defaults.
type Options struct {
	MemoryLimit int64
	Threads     int
	Spill       Spill
	// Setup runs before the instance is closed to files, so it can attach a database.
	Setup []string
	// ReadFiles leaves the file system open. Such an instance must not run users' SQL.
	ReadFiles bool
}

// DB is one DuckDB instance. It is safe for concurrent use.
type DB struct {
	handle  duck.Database
	options Options
	remote  Remote
	busy    sync.WaitGroup
	turns   *semaphore.Weighted
	// forgetMemory is nil until the instance's memory is counted.
	forgetMemory func()

	mu     sync.Mutex
	idle   []*Conn
	closed bool
}

// ErrClosed is returned for work that starts after Close.
var ErrClosed = errors.New("the SQL engine is closed")

// Open starts an instance whose default database is in memory.
func Open(o Options) (*DB, error) {
	settings := map[string]string{
		"autoinstall_known_extensions": "false",
		"autoload_known_extensions":    "false",
		"temp_directory":               o.Spill.Dir,
		// A long task yields its thread, so that a commit is not kept waiting by a scan.
		"scheduler_process_partial": "true",
	}
	if o.Spill.Dir != "" {
		if err := o.Spill.prepare(); err != nil {
			return nil, fmt.Errorf("prepare the spill folder: %w", err)
		}
		// DuckDB ignores this one among the settings that it opens with.
		o.Setup = append(slices.Clip(o.Setup), fmt.Sprintf("SET GLOBAL max_temp_directory_size = '%dB'", o.Spill.Limit))
	}
	if o.MemoryLimit > 0 {
		settings["memory_limit"] = fmt.Sprintf("%dB", o.MemoryLimit)
	}
	if o.Threads > 0 {
		settings["threads"] = strconv.Itoa(o.Threads)
	}
	var config duck.Config
	duck.CreateConfig(&config)
	defer duck.DestroyConfig(&config)
	for name, value := range settings {
		if duck.SetConfig(config, name, value) == duck.StateError {
			return nil, fmt.Errorf("DuckDB refused the setting %s = %q", name, value)
		}
	}
	db := &DB{options: o, turns: semaphore.NewWeighted(allTurns)}
	var message string
	if duck.OpenExt("", &db.handle, config, &message) == duck.StateError {
		return nil, errors.New(message)
	}
	err := db.With(func(c *Conn) (err error) {
		if db.forgetMemory, err = c.watchMemory(); err != nil {
			return err
		}
		return c.setUp(o)
	})
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (c *Conn) setUp(o Options) error {
	if err := c.registerInput(); err != nil {
		return err
	}
	if err := errors.Join(c.registerSketches(), c.registerSipHash(), c.registerSource(), c.registerAct()); err != nil {
		return err
	}
	if err := c.registerPlaceHash(); err != nil {
		return err
	}
	// That optimiser hands a cast to the CSV reader, which fails where a TRY_CAST should give NULL.
	statements := []string{"SET GLOBAL TimeZone = 'UTC'", "SET GLOBAL disabled_optimizers = 'type_pushdown'"}
	statements = append(statements, macros...)
	statements = append(statements, o.Setup...)
	if !o.ReadFiles {
		statements = append(statements, "SET GLOBAL enable_external_access = false")
	}
	statements = append(statements, "SET GLOBAL allowed_configs = ['TimeZone', 'operator_memory_limit']", "SET GLOBAL lock_configuration = true")
	return c.Exec(context.Background(), strings.Join(statements, ";\n"))
}

// Close waits for running work and then frees the instance.
func (db *DB) Close() {
	db.mu.Lock()
	db.closed = true
	db.mu.Unlock()
	db.busy.Wait()
	for _, c := range db.idle {
		c.disconnect()
	}
	db.idle = nil
	if db.forgetMemory != nil {
		db.forgetMemory()
		db.forgetMemory = nil
	}
	duck.Close(&db.handle)
}

// With lends fn a connection of its own.
func (db *DB) With(fn func(*Conn) error) error {
	_ = db.turns.Acquire(context.Background(), 1) // Alone is brief
	defer db.turns.Release(1)
	return db.lend(fn)
}

func (db *DB) lend(fn func(*Conn) error) error {
	c, err := db.acquire()
	if err != nil {
		return err
	}
	defer db.release(c)
	return fn(c)
}

func (db *DB) acquire() (*Conn, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closed {
		return nil, ErrClosed
	}
	c := &Conn{kept: map[string]duck.PreparedStatement{}}
	if n := len(db.idle); n > 0 {
		c, db.idle = db.idle[n-1], db.idle[:n-1]
	} else if duck.Connect(db.handle, &c.handle) == duck.StateError {
		return nil, errors.New("cannot connect to DuckDB")
	} else if err := db.limitMemory(c); err != nil {
		c.disconnect()
		return nil, err
	}
	db.busy.Add(1)
	return c, nil
}

func (db *DB) release(c *Conn) {
	defer db.busy.Done()
	if c.abandoned {
		c.disconnect()
		return
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.idle = append(db.idle, c)
}

// Transact runs fn in one transaction, and commits it unless fn fails.
func (db *DB) Transact(ctx context.Context, fn func(*Conn) error) error {
	return db.With(func(c *Conn) error {
		err := c.Exec(ctx, "BEGIN")
		if err == nil {
			err = fn(c)
		}
		if err == nil {
			err = c.ExecSerial(context.WithoutCancel(ctx), "COMMIT")
		}
		// With no memory left, COMMIT and ROLLBACK can fail and leave the transaction open. Disconnecting ends it.
		if err != nil && c.Exec(context.WithoutCancel(ctx), "ROLLBACK") != nil {
			c.abandoned = true
		}
		return err
	})
}

// Exec runs statements on any connection.
func (db *DB) Exec(ctx context.Context, sql string) error {
	return db.With(func(c *Conn) error { return c.Exec(ctx, sql) })
}

// Query runs one statement on any connection, as Conn.Query does.
func (db *DB) Query(ctx context.Context, sql string) (result *row.Batch, err error) {
	if db.isRemote(sql) {
		return db.remote.Read(ctx, sql, whole(ctx))
	}
	ctx, stop := db.options.Spill.watch(ctx)
	defer stop()
	err = db.With(func(c *Conn) error {
		result, err = c.Query(ctx, sql)
		return err
	})
	return result, err
}

// Read runs one statement, with no limit on its result but that on one row. It calls next after each few rows,
// for the batch to go on with, and returns the last.
func (db *DB) Read(
	ctx context.Context, sql string, next func(*row.Batch) (*row.Batch, error),
) (last *row.Batch, err error) {
	if db.isRemote(sql) {
		return db.remote.Read(ctx, sql, next)
	}
	ctx, stop := db.options.Spill.watch(ctx)
	defer stop()
	err = db.With(func(c *Conn) error {
		last, err = c.read(ctx, sql, duck.ExecutePreparedStreaming, next)
		return err
	})
	return last, err
}

// Stream runs one statement on any connection, as Conn.Stream does.
func (db *DB) Stream(ctx context.Context, sql string, fn func(*row.Batch) error) error {
	if db.isRemote(sql) {
		return inPieces(db.reading(ctx, sql), keeping(fn))
	}
	return db.With(func(c *Conn) error { return c.Stream(ctx, sql, fn) })
}

func (db *DB) reading(ctx context.Context, sql string) func(nextBatch) (*row.Batch, error) {
	return func(next nextBatch) (*row.Batch, error) { return db.Read(ctx, sql, next) }
}

// Visit is Stream for a caller that keeps nothing of a batch.
// It reads the next while fn has one, in two batches' memory.
func (db *DB) Visit(ctx context.Context, sql string, fn func(*row.Batch) error) error {
	var visiting errgroup.Group
	var visited *row.Batch
	err := inPieces(db.reading(ctx, sql), func(full *row.Batch) (*row.Batch, error) {
		if err := visiting.Wait(); err != nil {
			return nil, err
		}
		visiting.Go(func() error { return fn(full) })
		spare := cmp.Or(visited, row.NewBatch(full.Schema))
		spare.Truncate(0)
		visited = full
		return spare, nil
	})
	return cmp.Or(visiting.Wait(), err)
}
