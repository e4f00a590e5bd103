package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/basetable/clickhouse/chsql"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// A keyed table's rows are only ever inserted. One that an update or a delete replaces is listed, by its priority,
// offset and batch, in a table of leavers, and a read leaves out those that had left as of its batch.
//
// ReplacingMergeTree would not do: its merges drop old versions whenever they like, among them
// those that a read as of an earlier batch needs, and those that only a failed commit has replaced.

// bornColumn has the batch that stored a leaver. Its _batch is the one in which it left.
const bornColumn = "born"

var leaverColumns = row.Schema{
	{Name: row.PriorityColumn, Type: row.Uint64.Type()}, number(row.OffsetColumn), number(bornColumn),
	number(row.BatchColumn), number(epochColumn),
}

// listed returns a condition for the rows that are among the leavers which meet another condition.
func (l *ledger) listed(r *record, where string) string {
	return fmt.Sprintf("((_priority, _offset, _batch) GLOBAL IN (SELECT _priority, _offset, %s FROM %s WHERE %s AND %s))",
		bornColumn, l.path(leaversTable), where, r.committed())
}

// unreplaced returns a condition for the rows that had not been replaced as of a batch.
func (l *ledger) unreplaced(r *record, upTo basetable.Batch) string {
	if len(r.Key) == 0 {
		return "1"
	}
	return "NOT " + l.listed(r, fmt.Sprintf("_batch <= %d", upTo))
}

// selectRows streams some columns of the rows that meet a condition in ClickHouse's dialect.
func (t *Table) selectRows(ctx context.Context, r *record, columns row.Schema, where string, fn func(*row.Batch) error) error {
	const pieceRows, pieceBytes = 1 << 16, 32 << 20
	items := slices.Clone(columns)
	for i := range items {
		items[i].Name = chsql.Ident(items[i].Name)
	}
	sql := selectOf(items, t.path(rowsTable)+" WHERE "+where+" AND "+t.upToDate(r))
	last, err := t.read(ctx, sql, columns, func(b *row.Batch) (*row.Batch, error) {
		if b.Len() < pieceRows && b.Size() < pieceBytes {
			return b, nil
		}
		return row.NewBatch(columns), fn(b)
	})
	if err != nil || last.Len() == 0 {
		return err
	}
	return fn(last)
}

// among returns a condition for the rows with any of one or more priorities.
func among(priorities []uint64) string {
	sql := []byte("_priority IN (")
	for _, priority := range priorities {
		sql = append(strconv.AppendUint(sql, priority, 10), ',')
	}
	sql[len(sql)-1] = ')'
	return string(sql)
}

// find returns some columns, among them the key's and _priority, of the rows that some keys have as of a record.
func (t *Table) find(ctx context.Context, r *record, keys *row.Batch, columns row.Schema) (*row.Batch, error) {
	found := row.NewBatch(columns)
	if keys == nil || keys.Len() == 0 || r.Rows == 0 {
		return found, nil
	}
	where := fmt.Sprintf("%s AND _batch <= %d AND %s AND %s",
		among(row.Values[uint64](keys.Column(row.PriorityColumn))), r.Batch, r.counting(), t.unreplaced(r, r.Batch))
	err := t.selectRows(ctx, r, columns, where, func(b *row.Batch) error {
		// Another key may have the same priority.
		matches := basetable.Match(t.def, basetable.KeysOf(t.def, b), keys)
		found.AppendRows(b, slices.DeleteFunc(row.Sequence(b.Len()), func(i int32) bool { return matches[i] == row.NoKey }))
		return nil
	})
	return found, err
}

// Find implements basetable.Table.
func (t *Table) Find(ctx context.Context, keys *row.Batch) (*row.Batch, error) {
	r, err := t.sure(ctx)
	if err != nil {
		return nil, err
	}
	return t.find(ctx, r, keys, t.def.Schema().Ingested())
}

// replaced returns the stored rows of a commit's keys, or nil if the table has no key.
// It comes before the commit's turn, in which a refusal by Replacing would end the epoch.
func (t *Table) replaced(ctx context.Context, c basetable.Commit) (*row.Batch, error) {
	if c.Leaving == nil {
		return nil, nil
	}
	r, err := t.sure(ctx)
	if err != nil {
		return nil, err
	}
	if r.Batch != c.After {
		return nil, notLast(c.After)
	}
	// These are the hidden columns of Ingested that follow _priority.
	place := row.Schema{}.Ingested()[1:]
	found, err := t.find(ctx, r, c.Leaving, c.Leaving.Schema.With(place...).With(number(row.BatchColumn)))
	if err != nil || c.Replacing == nil {
		return found, err
	}
	return found, c.Replacing(found)
}

// replace lists the rows that leave in the batch after a record's, and counts them. found is what replaced gave.
func (t *Table) replace(ctx context.Context, r *record, c basetable.Commit, found *row.Batch) (left int64, err error) {
	if found == nil {
		return 0, nil
	}
	if err := t.storeTombstones(ctx, c.Tombstones); err != nil {
		return 0, err
	}
	leavers := &row.Batch{Schema: leaverColumns, Columns: []row.Column{
		*found.Column(row.PriorityColumn), *found.Column(row.OffsetColumn), *found.Column(row.BatchColumn),
		repeated(int64(r.Batch+1), found.Len()), repeated(r.Epoch, found.Len()),
	}}
	if err := t.insert(ctx, t.replicas, t.path(leaversTable), leavers, 0); err != nil || c.Truncations == nil {
		return int64(found.Len()), err
	}
	truncated, err := t.translator.Condition(ctx, basetable.TruncatedBy(c.Truncations), t.stored)
	if err != nil {
		return 0, err
	}
	err = t.exec(ctx, t.replicas, fmt.Sprintf("INSERT INTO %s SELECT _priority, _offset, _batch, %d, %d FROM %s WHERE (%s) AND %s AND %s AND %s",
		t.path(leaversTable), r.Batch+1, r.Epoch, t.path(rowsTable), truncated, r.counting(), t.unreplaced(r, r.Batch+1), t.upToDate(r)))
	if err != nil {
		return 0, err
	}
	return t.count(ctx, fmt.Sprintf("%s WHERE _batch = %d AND %s = %d", t.path(leaversTable), r.Batch+1, epochColumn, r.Epoch))
}

// checkKey refuses any change of key but its removal, since the stored rows are ordered by the old priorities.
func (r *record) checkKey(def config.Table) error {
	switch {
	case slices.Equal(r.Key, basetable.KeyOf(def)) || r.Rows == 0:
		return nil
	case !def.Keyed():
		return r.Key.CheckRemoval(def)
	}
	return fmt.Errorf("its rows in ClickHouse cannot be given the key %s; give the table a new name, "+
		"so that it reads the topic again with the key, or leave the key as it was", basetable.KeyOf(def))
}

// storeKey notes the key that checkKey has allowed. The old one's leavers go first, since reads would no longer hide them.
func (l *ledger) storeKey(ctx context.Context, key basetable.Key) error {
	if slices.Equal(l.now().Key, key) {
		return nil
	}
	if err := l.forget(ctx, l.now().Batch); err != nil {
		return err
	}
	_, err := l.change(ctx, func(r *record) error {
		r.Key, r.Rekeyed = key, r.Batch > 0
		return nil
	})
	return err
}
