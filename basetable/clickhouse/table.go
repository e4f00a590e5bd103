package clickhouse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/fault"
)

// Table is a basetable.Table.
type Table struct {
	basetable.Distant
	*ledger
	def config.Table
	// These have ClickHouse's order and spelling. stored goes on with the hidden columns.
	declared, stored row.Schema
	relation         string
	// refused is the last insert's failure. The ledger's turn guards it.
	refused refusal
}

// refusal spaces out inserts that keep failing, since each may leave its rows on the shards that are well.
type refusal struct {
	err   error
	at    time.Time
	pause time.Duration
}

func (r *refusal) try(insert func() error) error {
	if time.Since(r.at) < r.pause {
		return r.err
	}
	if r.err, r.at = insert(), time.Now(); r.err == nil {
		r.pause = 0
	} else {
		r.pause = min(max(2*r.pause, 50*time.Millisecond), time.Minute)
	}
	return r.err
}

// reader counts and draws from the rows that meet a condition, if one is given.
func (t *Table) reader(where string, position func() basetable.Position) basetable.Distant {
	return distant{t.local.Engine(), t.local.Through(t.def, func(upTo basetable.Batch) string {
		conditions := []string{cmp.Or(where, "true")}
		for _, d := range t.now().Deleted {
			if d.Since > 0 && upTo >= d.Since {
				conditions = append(conditions, "_batch >= "+fmt.Sprint(d.Since))
			}
		}
		return fmt.Sprintf("(FROM %s WHERE %s)", ast.Ident(t.relationAt(upTo)), strings.Join(conditions, " AND "))
	}, position)}
}

// relationAt names the table's rows in SQL. A keyed table has a name for each batch, from which Store.Read takes it.
func (t *Table) relationAt(upTo basetable.Batch) string {
	if !t.def.Keyed() {
		upTo = 0
	}
	return fmt.Sprint(t.relation, "@", upTo)
}

type distant struct {
	db *engine.DB
	basetable.Reader
}

func (d distant) Stream(ctx context.Context, sql string, fn func(*row.Batch) error) error {
	return d.db.Stream(ctx, sql, fn)
}

// Position implements basetable.Reader.
func (t *Table) Position(ctx context.Context) (basetable.Position, error) {
	r, err := t.sure(ctx)
	if err != nil {
		return basetable.Position{}, err
	}
	return r.Position, nil
}

// Offsets implements basetable.Table.
func (t *Table) Offsets(ctx context.Context) ([]basetable.Offset, error) {
	r, err := t.sure(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Clone(r.Offsets), nil
}

// Commit implements basetable.Table.
func (t *Table) Commit(ctx context.Context, c basetable.Commit) (basetable.Position, error) {
	replaced, err := t.replaced(ctx, c)
	if err != nil {
		return basetable.Position{}, err
	}
	r, err := t.change(ctx, func(r *record) error {
		if r.Batch != c.After {
			return notLast(c.After)
		}
		left, err := t.replace(ctx, r, c, replaced)
		if err := fault.After(fault.CommitLeavers, err); err != nil {
			return err
		}
		r.Batch, r.Time = r.Batch+1, clock()
		if left > 0 {
			r.LastLeft = r.Batch
		}
		r.Rows, r.Rejected = r.Rows+int64(c.Rows.Len())-left, r.Rejected+int64(len(c.Rejects)-len(c.Replayed))
		r.advance(c.Offsets)
		rows := *c.Rows
		rows.Add(row.BatchColumn, repeated(int64(r.Batch), rows.Len()))
		if err := fault.After(fault.CommitRows, t.refused.try(func() error { return t.insertRows(ctx, r, &rows) })); err != nil {
			return err
		}
		return fault.After(fault.CommitRejects, t.changeRejects(ctx, r, c))
	})
	return r.Position, fault.After(fault.CommitDone, err)
}

func notLast(batch basetable.Batch) error {
	return fmt.Errorf("the table's last batch is not %d", batch)
}

func repeated(value int64, n int) row.Column {
	return row.Of(row.Int64.Type(), slices.Repeat([]int64{value}, n))
}

func (r *record) advance(offsets []basetable.Offset) {
	for _, o := range offsets {
		at, found := slices.BinarySearchFunc(r.Offsets, o, func(a, b basetable.Offset) int {
			return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
		})
		if found {
			r.Offsets[at] = o
		} else {
			r.Offsets = slices.Insert(r.Offsets, at, o)
		}
	}
}

// insertRows takes the Ingested columns and _batch. The embedded engine computes the sample key, so that it is the same on either base.
func (t *Table) insertRows(ctx context.Context, r *record, b *row.Batch) error {
	if err := t.checkStorable(ctx, b); err != nil {
		return err
	}
	rows, ordered := *b, &row.Batch{}
	if t.def.SampleKey != "" {
		in := engine.InputOf(b)
		defer in.Release()
		keys, err := t.local.Engine().Query(ctx, "SELECT "+t.def.SampleKey+" FROM "+in.SQL())
		if err != nil {
			return err
		}
		rows.Add(row.SampleKeyColumn, keys.Columns[0])
	}
	rows.Add(epochColumn, repeated(r.Epoch, rows.Len()))
	for _, f := range t.stored {
		ordered.Add(f.Name, *rows.Column(f.Name))
	}
	return t.insert(ctx, t.replicas, t.path(rowsTable), ordered, len(t.declared))
}

// Paused implements basetable.Table.
func (t *Table) Paused(context.Context) (bool, error) { return t.now().Paused, nil }

// SetPaused implements basetable.Table.
func (t *Table) SetPaused(ctx context.Context, paused bool) error {
	_, err := t.change(ctx, func(r *record) error {
		r.Paused = paused
		return nil
	})
	return err
}

// Samples returns the statements that SetSamples stored.
func (t *Table) Samples() []string { return t.now().Samples }

// SetSamples stores the statements of the samples that SQL has made of the table, for a daemon that loses its disk.
func (t *Table) SetSamples(ctx context.Context, statements []string) error {
	_, err := t.change(ctx, func(r *record) error {
		r.Samples = statements
		return nil
	})
	return err
}
