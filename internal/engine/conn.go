package engine

import (
	"cmp"
	"context"
	"strings"
	"time"

	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Conn is a connection, for one goroutine at a time.
type Conn struct {
	handle duck.Connection
	zone   string // "" is UTC
	// abandoned is true after a result was left unread. DuckDB holds that statement's memory and spill until the connection closes.
	abandoned bool
	// kept has the statements of Apply, by their text.
	kept map[string]duck.PreparedStatement
}

// Error is a failure that DuckDB reported.
type Error struct{ Message string }

// maxMessageBytes cuts short a message that quotes a huge value.
const maxMessageBytes = 16 << 10

func newError(message string) *Error {
	if len(message) > maxMessageBytes {
		message = strings.ToValidUTF8(message[:maxMessageBytes], "") + "..."
	}
	return &Error{message}
}

func (e *Error) Error() string { return e.Message }

// Class returns DuckDB's name for the kind of failure, such as "Binder" or "Conversion".
func (e *Error) Class() string {
	class, _, _ := strings.Cut(e.Message, " Error: ")
	return class
}

const (
	streamRows  = 1 << 16
	streamBytes = 32 << 20
)

type zoneKey struct{}

// WithZone makes statements that run under the returned context use a time zone other than UTC.
func WithZone(ctx context.Context, zone string) context.Context {
	return context.WithValue(ctx, zoneKey{}, zone)
}

// Zone returns the time zone of statements under ctx, which is empty for UTC.
func Zone(ctx context.Context) string {
	zone, _ := ctx.Value(zoneKey{}).(string)
	return zone
}

// Zoned reports whether statements under ctx use a time zone other than UTC.
func Zoned(ctx context.Context) bool { return Zone(ctx) != "" }

// begin readies the connection for a statement, and interrupts it if ctx ends before end is called.
func (c *Conn) begin(ctx context.Context) (end func(), err error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if zone := Zone(ctx); zone != c.zone {
		if err := c.exec("SET SESSION TimeZone = " + ast.Text(cmp.Or(zone, "UTC"))); err != nil {
			return nil, err
		}
		c.zone = zone
	}
	ended, stopped := make(chan struct{}), make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		defer close(stopped)
		// Each phase of a statement clears the interrupt, so one is not enough.
		for {
			duck.Interrupt(c.handle)
			select {
			case <-ended:
				return
			case <-time.After(2 * time.Millisecond):
			}
		}
	})
	leave := enterStatement(workingMemory(ctx))
	return func() {
		leave()
		if close(ended); !unwatch() {
			<-stopped
		}
	}, nil
}

// failure prefers the reason for an interrupt to DuckDB's report of it.
func failure(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Exec runs statements and discards their results.
func (c *Conn) Exec(ctx context.Context, sql string) error {
	end, err := c.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	reads, err := guardedIn(sql)
	if err != nil {
		return err
	}
	return failure(ctx, reads.judge(c.exec(sql)))
}

func (c *Conn) exec(sql string) error {
	var result duck.Result
	defer duck.DestroyResult(&result)
	if duck.Query(c.handle, sql, &result) == duck.StateError {
		return newError(duck.ResultError(&result))
	}
	return nil
}

// Query runs one statement and returns its rows, up to the context's ResultLimit.
func (c *Conn) Query(ctx context.Context, sql string) (*row.Batch, error) {
	execute := duck.ExecutePrepared
	if ctx.Value(limitKey{}) != nil || workingMemory(ctx) > 0 {
		// Otherwise DuckDB would hold the whole result before we saw its size.
		execute = duck.ExecutePreparedStreaming
	}
	return c.read(ctx, sql, execute, whole(ctx))
}

// nextBatch is given the rows read so far, and returns the batch to go on with.
type nextBatch = func(*row.Batch) (*row.Batch, error)

func whole(ctx context.Context) nextBatch {
	return func(b *row.Batch) (*row.Batch, error) { return b, CheckResult(ctx, b) }
}

// Stream runs one statement and hands its rows to fn in order, in batches of bounded size.
func (c *Conn) Stream(ctx context.Context, sql string, fn func(*row.Batch) error) error {
	read := func(next nextBatch) (*row.Batch, error) { return c.read(ctx, sql, duck.ExecutePreparedStreaming, next) }
	return inPieces(read, keeping(fn))
}

// inPieces hands each full batch to fn, which returns an empty one to go on with.
func inPieces(read func(nextBatch) (*row.Batch, error), fn nextBatch) error {
	last, err := read(func(b *row.Batch) (*row.Batch, error) {
		if b.Len() < streamRows && b.Size() < streamBytes {
			return b, nil
		}
		return fn(b)
	})
	if err != nil || last.Len() == 0 {
		return err
	}
	_, err = fn(last)
	return err
}

// keeping lets fn keep its batches.
func keeping(fn func(*row.Batch) error) nextBatch {
	return func(b *row.Batch) (*row.Batch, error) { return row.NewBatch(b.Schema), fn(b) }
}

type execution = func(duck.PreparedStatement, *duck.Result) duck.State

// read calls next after each few rows, for the batch to go on with.
func (c *Conn) read(ctx context.Context, sql string, execute execution, next nextBatch) (batch *row.Batch, err error) {
	reads, err := guardedIn(sql)
	if err != nil {
		return nil, err
	}
	err = c.prepared(ctx, sql, func(statement duck.PreparedStatement) error {
		batch, err = c.execute(ctx, statement, execute, reads.ahead(next))
		return err
	})
	return batch, failure(ctx, reads.judge(err))
}

func (c *Conn) execute(ctx context.Context, statement duck.PreparedStatement, run execution, next nextBatch) (*row.Batch, error) {
	var result duck.Result
	defer duck.DestroyResult(&result)
	if run(statement, &result) == duck.StateError {
		return nil, newError(duck.ResultError(&result))
	}
	schema, err := resultSchema(&result)
	if err != nil {
		return nil, err
	}
	batch, err := readResult(result, schema, resultLimit(ctx).Bytes, next)
	if err != nil {
		c.abandoned = true
		return batch, err
	}
	if message := duck.ResultError(&result); message != "" {
		return batch, newError(message)
	}
	return batch, nil
}

func (c *Conn) prepared(ctx context.Context, sql string, use func(duck.PreparedStatement) error) error {
	end, err := c.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	var statement duck.PreparedStatement
	defer duck.DestroyPrepare(&statement)
	if duck.Prepare(c.handle, sql, &statement) == duck.StateError {
		return failure(ctx, newError(duck.PrepareError(statement)))
	}
	return failure(ctx, use(statement))
}
