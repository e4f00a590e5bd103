package duckdb

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// indexAt returns the key index as of the last batch, and makes it if need be. The caller holds indexing.
func (t *table) indexAt(ctx context.Context, batch basetable.Batch) (*keyIndex, error) {
	if t.index != nil && t.index.at == batch {
		return t.index, nil
	}
	t.index = nil
	at, err := t.Position(ctx)
	if err != nil {
		return nil, err
	}
	index := newKeyIndex(at.Batch, at.Rows)
	err = t.db.Stream(ctx, "SELECT _priority, _batch, "+t.rowID()+" AS id FROM "+t.from, func(b *row.Batch) error {
		batches, ids := row.Values[basetable.Batch](b.Column(row.BatchColumn)), row.Values[int64](b.Column("id"))
		for i, priority := range index.ahead(prioritiesOf(b)) {
			index.add(priority, batches[i], ids[i])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	t.index = index
	return index, nil
}

func prioritiesOf(b *row.Batch) []uint64 { return row.Values[uint64](b.Column(row.PriorityColumn)) }

func (x *keyIndex) removeRows(b *row.Batch) {
	batches := row.Values[basetable.Batch](b.Column(row.BatchColumn))
	for i, priority := range x.ahead(prioritiesOf(b)) {
		x.remove(priority, batches[i])
	}
}

// lookUp runs a statement for each run of batches in which some of the keys may have rows, and returns all that they give.
// The statement calls the table r, and is formatted with the keys' relation and the condition that joins the two.
func (t *table) lookUp(
	ctx context.Context, c *engine.Conn, searches []search, keys *row.Batch, statement func(keys, on string) string,
) (found []*row.Batch, err error) {
	var equal []string
	for _, f := range keys.Schema {
		equal = append(equal, fmt.Sprintf("r.%[1]s = k.%[1]s", ast.Ident(f.Name)))
	}
	for _, s := range searches {
		in := engine.InputOf(keys.Take(s.keys))
		on := fmt.Sprintf("r._batch BETWEEN %d AND %d AND %s", s.first, s.last, strings.Join(equal, " AND "))
		rows, err := c.Query(ctx, statement(in.SQL()+" k", on))
		in.Release()
		if err != nil {
			return nil, err
		}
		found = append(found, rows)
	}
	return found, nil
}

// Find implements basetable.Table.
func (t *table) Find(ctx context.Context, keys *row.Batch) (*row.Batch, error) {
	t.indexing.Lock()
	defer t.indexing.Unlock()
	at, err := t.Position(ctx)
	if err != nil {
		return nil, err
	}
	index, err := t.indexAt(ctx, at.Batch)
	if err != nil {
		return nil, err
	}
	stored := row.NewBatch(t.schema.Ingested())
	err = t.db.With(func(c *engine.Conn) error {
		found, err := t.lookUp(ctx, c, index.searches(prioritiesOf(keys)), keys, func(keys, on string) string {
			return fmt.Sprintf("SELECT %s FROM %s r SEMI JOIN %s ON %s", ast.Idents(stored.Schema.Names()), t.from, keys, on)
		})
		for _, rows := range found {
			stored.AppendAll(rows)
		}
		return err
	})
	return stored, err
}

// remover deletes the stored rows of some keys, and returns them, or nil for none.
type remover func(ctx context.Context, c *engine.Conn, keys *row.Batch) (*row.Batch, error)

// removeByZone is a remover that reads each zone which has one of the keys.
func (t *table) removeByZone(ctx context.Context, c *engine.Conn, keys *row.Batch) (*row.Batch, error) {
	found, err := t.lookUp(ctx, c, t.index.searches(prioritiesOf(keys)), keys, func(keys, on string) string {
		return fmt.Sprintf("DELETE FROM %s r USING %s WHERE %s RETURNING r.*", t.from, keys, on)
	})
	if err != nil || row.Count(found) == 0 {
		return nil, err
	}
	for _, more := range found[1:] {
		found[0].AppendAll(more)
	}
	return found[0], nil
}

// replace moves the rows of a commit's keys to the leavers, and returns them.
func (t *table) replace(
	ctx context.Context, c *engine.Conn, commit basetable.Commit, remove remover,
) (*row.Batch, error) {
	if commit.Leaving == nil {
		return nil, nil
	}
	left, err := remove(ctx, c, commit.Leaving)
	if err != nil || left == nil {
		return nil, err
	}
	if commit.Replacing != nil {
		if err := commit.Replacing(left); err != nil {
			return nil, err
		}
	}
	in := engine.InputOf(left)
	defer in.Release()
	return left, c.ExecSerial(ctx, t.keepLeavers(commit.After+1, in.SQL()))
}

// commitKeyed is Commit with the key index kept in step.
func (t *table) commitKeyed(ctx context.Context, commit basetable.Commit) (basetable.Position, error) {
	t.indexing.Lock()
	defer t.indexing.Unlock()
	if _, err := t.indexAt(ctx, commit.After); err != nil {
		return basetable.Position{}, err
	}
	if commit.Truncations != nil || t.hidesRowID {
		return t.storeKeyed(ctx, commit, t.removeByZone)
	}
	position, err := t.storeKeyed(ctx, commit, t.removeByID)
	moved, wrong := errors.AsType[*misplaced](err)
	if !wrong {
		return position, err
	}
	if err := t.findRows(ctx, moved.zones); err != nil {
		return basetable.Position{}, err
	}
	return t.storeKeyed(ctx, commit, t.removeByZone)
}

// storeKeyed is one try at a commit. The index is as of the batch before.
func (t *table) storeKeyed(ctx context.Context, commit basetable.Commit, remove remover) (basetable.Position, error) {
	var replaced *row.Batch
	position, err := t.store(ctx, commit, func(c *engine.Conn) (left int64, err error) {
		if commit.Truncations != nil {
			if left, err = t.removeWhere(ctx, c, basetable.TruncatedBy(commit.Truncations), commit.After+1); err != nil {
				return 0, err
			}
		}
		if replaced, err = t.replace(ctx, c, commit, remove); err != nil {
			return 0, err
		}
		if replaced != nil {
			left += int64(replaced.Len())
		}
		return left, t.storeTombstones(ctx, c, commit.Tombstones)
	})
	if err != nil || commit.Truncations != nil {
		return position, err // if the batch is stored, the index is behind, and is made anew
	}
	t.reindex(ctx, position.Batch, replaced, commit.Rows)
	return position, nil
}

// reindex brings the key index up to a batch. If it fails, the next commit makes that anew.
func (t *table) reindex(ctx context.Context, batch basetable.Batch, left, came *row.Batch) {
	first, err := t.db.Query(ctx, fmt.Sprintf("SELECT coalesce(min(%s), 0) FROM %s WHERE _batch = %d",
		t.rowID(), t.from, batch))
	if err != nil {
		return
	}
	if left != nil {
		t.index.removeRows(left)
	}
	id := first.Columns[0].Int64(0)
	for i, priority := range t.index.ahead(prioritiesOf(came)) {
		t.index.add(priority, batch, id+int64(i))
	}
	t.index.at = batch
}

// unindex takes the rows that a delete has removed out of the key index. If it fails, the next commit makes that anew.
func (t *table) unindex(ctx context.Context, batch basetable.Batch) {
	t.indexing.Lock()
	defer t.indexing.Unlock()
	if t.index == nil || t.index.at != batch-1 {
		return
	}
	sql := fmt.Sprintf("SELECT _priority, _batch FROM %s WHERE %s = %d", t.gone, leftColumn, batch)
	err := t.db.Stream(ctx, sql, func(b *row.Batch) error {
		t.index.removeRows(b)
		return nil
	})
	if err == nil {
		t.index.at = batch
	}
}
