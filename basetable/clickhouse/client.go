package clickhouse

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"sync/atomic"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/stratad/stratad/basetable/clickhouse/chsql"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

// client carries statements and column batches to one server, as RowBinary.
type client struct {
	config.ClickHouse
	conn    ch.Conn
	options *ch.Options
	// later is whether the server has laterVersion.
	later atomic.Bool
	// wholeCalendar is true once the server has shown that it has the years 1 to 9999.
	wholeCalendar atomic.Bool
}

func dial(c config.ClickHouse) (*client, error) {
	address, err := url.Parse(c.URL)
	if err != nil {
		return nil, err
	}
	options := &ch.Options{
		Protocol: ch.HTTP, Addr: []string{address.Host}, Auth: ch.Auth{Username: c.User},
		// Contexts end what takes too long. A count of a large table may rightly take hours.
		DialTimeout: c.Timeout, ReadTimeout: 24 * time.Hour, MaxOpenConns: 256, MaxIdleConns: 8,
	}
	if c.Password.Given() {
		options.Auth.Password, err = c.Password.Read()
	}
	if err == nil && address.Scheme == "https" {
		options.TLS, err = c.TLS.Load()
	}
	if err != nil {
		return nil, fmt.Errorf("clickhouse: %w", err)
	}
	conn, err := ch.Open(options)
	return &client{ClickHouse: c, conn: conn, options: options}, err
}

// briefly bounds the steps of a commit, which nothing else would end.
func (c *client) briefly(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.Timeout, c.unreachable(fmt.Errorf("no answer within clickhouse.timeout (%s)", c.Timeout)))
}

func (c *client) exec(ctx context.Context, replicas int, sql string) error {
	return c.explain(ctx, c.conn.Exec(c.with(ctx, writing(replicas)), sql))
}

// insert takes all of a table's columns in order, of which the first so many are Nullable.
func (c *client) insert(ctx context.Context, replicas int, table string, b *row.Batch, nullable int) error {
	if b.Len() == 0 {
		return nil
	}
	ctx, cancel := c.briefly(ctx)
	defer cancel()
	return c.explain(ctx, c.conn.InsertFormat(c.with(ctx, writing(replicas)), "RowBinary", "INSERT INTO "+table, bytes.NewReader(chsql.Encode(nil, b, nullable))))
}

const readRows = 2048

// read runs a SELECT whose columns are the schema's, all Nullable. next is as in engine.Remote.
func (c *client) read(ctx context.Context, sql string, schema row.Schema, next func(*row.Batch) (*row.Batch, error)) (*row.Batch, error) {
	request, cancel := context.WithCancel(c.with(ctx, reading))
	defer cancel()
	var body io.ReadCloser
	err := c.catchUp(ctx, func() (err error) {
		body, err = c.conn.QueryFormat(request, "RowBinary", sql)
		return c.explain(ctx, err)
	})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	for in, b := bufio.NewReaderSize(body, 1<<16), row.NewBatch(schema); ; {
		end := chsql.Decode(in, b, readRows)
		if end != nil && !errors.Is(end, io.EOF) {
			return nil, c.explain(ctx, end)
		}
		if b, err = next(b); err != nil {
			cancel() // or closing would wait for more rows
		}
		if err != nil || end != nil {
			return b, err
		}
	}
}

// query runs a SELECT of our own. The schema's names are its items, in ClickHouse's dialect.
func (c *client) query(ctx context.Context, items row.Schema, from string) (*row.Batch, error) {
	return c.read(ctx, selectOf(items, from), items, func(b *row.Batch) (*row.Batch, error) { return b, nil })
}

func selectOf(items row.Schema, from string) string {
	sql := "SELECT "
	for i, f := range items {
		if i > 0 {
			sql += ", "
		}
		sql += "CAST(" + f.Name + " AS " + chsql.Nullable(f.Type) + ")"
	}
	return sql + " FROM " + from
}

func text(item string) row.Field { return row.Field{Name: item, Type: row.String.Type()} }

func number(item string) row.Field { return row.Field{Name: item, Type: row.Int64.Type()} }

func (c *client) count(ctx context.Context, from string) (int64, error) {
	b, err := c.query(ctx, row.Schema{number("count()")}, from)
	if err != nil {
		return 0, err
	}
	return b.Columns[0].Int64(0), nil
}

const unreachableClass = "Connection"

func (c *client) unreachable(cause error) error {
	return &engine.Error{Message: fmt.Sprintf("%s Error: cannot reach ClickHouse at %s: %v", unreachableClass, c.URL, cause)}
}

// Unreachable reports whether an error means that ClickHouse gave no answer.
func Unreachable(err error) bool {
	reported, ok := errors.AsType[*engine.Error](err)
	return ok && reported.Class() == unreachableClass
}

// ClickHouse's numbers for the failures that have a class of their own.
const (
	divisionByZero, cannotConvert, thrown, decimalOverflow = 153, 70, 395, 407
	memoryLimit, allConnectionsFailed                      = 241, 279
	unknownSetting, staleReplicas                          = 115, 369
)

// explain gives a failure one of the engine's classes, by which clients get its code.
func (c *client) explain(ctx context.Context, err error) error {
	exception, answered := errors.AsType[*ch.Exception](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !answered:
		if request, ok := errors.AsType[*url.Error](err); ok {
			err = request.Err // without the URL and its many settings
		}
		return c.unreachable(err)
	}
	message := fmt.Sprintf("%.400s", exception.Message)
	switch exception.Code {
	case divisionByZero, cannotConvert, thrown, decimalOverflow:
		return &engine.Error{Message: "Invalid Input Error: in ClickHouse: " + message}
	case memoryLimit:
		return &engine.Error{Message: "ClickHouse Memory Error: the query needs more than clickhouse.max_memory, or than the server has; " +
			"filter first, group more coarsely, or use a rollup: " + message}
	case staleReplicas:
		return errStale
	case unknownSetting:
		return fmt.Errorf("%w: %s", c.tooOld("missing a setting on one of its servers"), message)
	case allConnectionsFailed:
		return c.unreachable(errors.New(message))
	}
	return &engine.Error{Message: fmt.Sprintf("ClickHouse Error: code %d: %s", exception.Code, message)}
}
