package engine

import (
	"context"
	"regexp"
	"strconv"

	"github.com/stratad/stratad/internal/row"
)

// Remote runs the statements that read tables in another engine.
type Remote interface {
	// Takes reports whether a statement names one of its tables.
	Takes(sql string) bool
	// Read runs a SELECT. It calls next after each few rows, for the batch to go on with, and returns the last.
	Read(ctx context.Context, sql string, next func(*row.Batch) (*row.Batch, error)) (*row.Batch, error)
}

// SetRemote has Query and Stream hand over the statements that r takes. No statement may be running.
func (db *DB) SetRemote(r Remote) { db.remote = r }

func (db *DB) isRemote(sql string) bool { return db.remote != nil && db.remote.Takes(sql) }

var inputPattern = regexp.MustCompile(`stratad_input\((\d+)\)`)

// InputsIn returns, by their numbers, at least the inputs that a statement reads.
func InputsIn(sql string) map[int64]*Input {
	found := map[int64]*Input{}
	for _, match := range inputPattern.FindAllStringSubmatch(sql, -1) {
		id, err := strconv.ParseInt(match[1], 10, 64)
		if in := findInput(id); err == nil && in != nil {
			found[id] = in
		}
	}
	return found
}

// Rows returns the input's columns, and batches that start with them.
func (in *Input) Rows() (row.Schema, []*row.Batch) { return in.schema, in.batches }
