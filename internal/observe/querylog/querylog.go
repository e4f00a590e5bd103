// Package querylog keeps the latest statements, for stratad.queries and for advice.
package querylog

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/state"
	"go.uber.org/zap"
)

// These bound the log's memory and disk at some 50 MB.
const (
	maxEntries     = 10_000
	maxSQLBytes    = 4 << 10
	maxReasonBytes = 512
)

const flushEvery = 5 * time.Second

// Entry is one statement. It is stored as JSON.
type Entry struct {
	ID      int64         `json:"id"`
	Started time.Time     `json:"started"`
	Elapsed time.Duration `json:"elapsed"`
	User    string        `json:"user,omitempty"`
	Zone    string        `json:"zone,omitempty"`
	SQL     string        `json:"sql"`
	// Postgres is true where SQL is in PostgreSQL's dialect.
	Postgres bool `json:"postgres,omitempty"`
	// Cut is true where SQL is only the statement's start.
	Cut bool `json:"cut,omitempty"`

	// Route is zero for a failure, which has Code and Message.
	Route   answer.Route `json:"route,omitzero"`
	Exact   bool         `json:"exact,omitempty"`
	Rows    int64        `json:"rows,omitempty"`
	Batch   int64        `json:"batch,omitempty"`
	Code    string       `json:"code,omitempty"`
	Message string       `json:"message,omitempty"`

	// Table is empty, and Contract zero, unless the statement was an aggregation of one table.
	Table    string            `json:"table,omitempty"`
	Contract contract.Contract `json:"contract,omitzero"`

	// ReadsTable is true of a query on a table, sample or rollup.
	ReadsTable bool `json:"reads_table,omitempty"`
	Scan       Scan `json:"scan,omitzero"`
}

// Log is safe for concurrent use.
type Log struct{ *state.Journal[Entry] }

// Open reads the log that the store holds.
func Open(store *state.Store) (*Log, error) {
	journal, err := state.OpenJournal[Entry](store, "queries", maxEntries)
	return &Log{journal}, err
}

// Add records a statement in memory, and returns its ID.
func (l *Log) Add(e *answer.Event) int64 {
	entry := Entry{
		Started: e.Started, Elapsed: e.Elapsed, User: e.User, Zone: e.Zone, Postgres: e.Postgres,
		SQL: cut(e.SQL, maxSQLBytes), Cut: len(e.SQL) > maxSQLBytes, Table: e.Table, Contract: e.Contract,
		ReadsTable: e.ReadsTable, Scan: scanOf(e),
	}
	// JSON has no infinity. Only a clause can allow any error, and the SQL still has that.
	entry.Contract.Error = min(entry.Contract.Error, math.MaxFloat64)
	if a := e.Answer; a != nil {
		entry.Route, entry.Exact, entry.Rows, entry.Batch = a.Route, a.Exact, int64(a.Len())+a.Streamed, int64(a.AsOf.Batch)
		entry.Route.Reason = cut(a.Route.Reason, maxReasonBytes)
	} else {
		entry.Code, entry.Message = e.Failure.Name, cut(e.Failure.Message, maxReasonBytes)
	}
	return l.Append(func(id int64) Entry {
		entry.ID = id
		return entry
	})
}

// erased stands for the text of a statement that Redact has taken out.
const erased = "(erased after a delete)"

// Erased reports whether Redact has taken the text out.
func (e *Entry) Erased() bool { return e.SQL == erased }

// Redact takes out the text of each statement that could quote a deleted value: one with a literal, a quoted name
// or a comment, or one that failed. Which value was meant cannot be told from the text, so no more is spared.
func (l *Log) Redact() error {
	return l.Edit(func(e Entry) Entry {
		if e.Code != "" || strings.ContainsAny(e.SQL, `'"$-/0123456789`) {
			e.SQL, e.Cut, e.Message = erased, true, ""
		}
		e.Route.Reason = "" // it can name a stratum
		return e
	})
}

// cut copies the start of a text, so that the rest can be freed. A refused statement need not be UTF-8.
func cut(text string, most int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), most)], ""))
}

// Run flushes the log every few seconds, and once more when ctx ends.
func (l *Log) Run(ctx context.Context, log *zap.Logger) {
	for failing := false; ; {
		select {
		case <-time.After(flushEvery):
		case <-ctx.Done():
		}
		last := ctx.Err() != nil
		err := l.Flush()
		if err != nil && !failing {
			log.Warn("cannot store the query log; it stays in memory", zap.Error(err))
		}
		if failing = err != nil; last {
			return
		}
	}
}

// View returns stratad.queries.
func (l *Log) View() *catalog.View {
	return catalog.ViewOf("queries", l.Records,
		catalog.Int("id", func(e Entry) int64 { return e.ID }),
		catalog.Time("started_at", func(e Entry) time.Time { return e.Started }),
		catalog.Text("user_name", func(e Entry) string { return e.User }),
		catalog.Text("sql", func(e Entry) string { return e.SQL }),
		catalog.OptionalText("table_name", func(e Entry) string { return e.Table }),
		catalog.OptionalText("route", func(e Entry) string { return string(e.Route.Kind) }),
		catalog.OptionalText("route_name", func(e Entry) string { return e.Route.Name }),
		catalog.OptionalText("reason", func(e Entry) string { return e.Route.Reason }),
		catalog.Bool("exact", func(e Entry) bool { return e.Exact }),
		catalog.Int("row_count", func(e Entry) int64 { return e.Rows }),
		catalog.Int("as_of_batch", func(e Entry) int64 { return e.Batch }),
		catalog.Float("elapsed_ms", func(e Entry) float64 { return float64(e.Elapsed.Microseconds()) / 1000 }),
		catalog.OptionalText("error_code", func(e Entry) string { return e.Code }),
		catalog.OptionalText("error_message", func(e Entry) string { return e.Message }),
	)
}
