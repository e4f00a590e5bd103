package clickhouse

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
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
	conn ch.Conn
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
	return &client{c, conn}, err
}

// meanings pins the settings that a translated statement's meaning depends on, whatever the user's profile has.
var meanings = ch.Settings{
	"join_use_nulls": 1, "short_circuit_function_evaluation": "force_enable", "enable_extended_results_for_datetime_functions": 1,
	"least_greatest_legacy_null_behavior": 0, "enable_positional_arguments": 0, "transform_null_in": 0, "aggregate_functions_null_for_empty": 0, "empty_result_for_aggregation_by_empty_set": 0,
	"optimize_arithmetic_operations_in_aggregate_functions": 0, "skip_unavailable_shards": 0, "use_query_cache": 0, "read_overflow_mode": "throw", "result_overflow_mode": "throw", "timeout_overflow_mode": "throw",
	"max_query_size": 1 << 28, "max_ast_elements": 1 << 20, "max_expanded_ast_elements": 1 << 24,
}

func (c *client) with(ctx context.Context, more ch.Settings) context.Context {
	settings := ch.Settings{
		"max_memory_usage": c.MaxMemory, "max_bytes_before_external_group_by": c.MaxMemory / 2, "max_bytes_before_external_sort": c.MaxMemory / 2,
		"distributed_aggregation_memory_efficient": 1,
	}
	if c.Threads > 0 {
		settings["max_threads"] = c.Threads
	}
	maps.Copy(settings, meanings)
	maps.Copy(settings, more)
	return ch.Context(ctx, ch.WithSettings(settings))
}

// writing returns the settings with which a write has reached every shard and replica once it is acknowledged.
func writing(replicas int) ch.Settings {
	settings := ch.Settings{"async_insert": 0, "insert_distributed_sync": 1, "mutations_sync": 2, "max_partitions_per_insert_block": 0, "wait_end_of_query": 1}
	if replicas > 1 {
		settings["insert_quorum"] = replicas
	}
	return settings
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
	request, cancel := context.WithCancel(c.with(ctx, ch.Settings{"readonly": 2, "cancel_http_readonly_queries_on_client_close": 1}))
	defer cancel()
	body, err := c.conn.QueryFormat(request, "RowBinary", sql)
	if err != nil {
		return nil, c.explain(ctx, err)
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
	sql := "SELECT "
	for i, f := range items {
		if i > 0 {
			sql += ", "
		}
		sql += "CAST(" + f.Name + " AS " + chsql.Nullable(f.Type) + ")"
	}
	return c.read(ctx, sql+" FROM "+from, items, func(b *row.Batch) (*row.Batch, error) { return b, nil })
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
	case allConnectionsFailed:
		return c.unreachable(errors.New(message))
	}
	return &engine.Error{Message: fmt.Sprintf("ClickHouse Error: code %d: %s", exception.Code, message)}
}
