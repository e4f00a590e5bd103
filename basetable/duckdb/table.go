package duckdb

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/fault"
)

type table struct {
	scanner
	// name is the table's key in the stratad schema, as an SQL string.
	name string
	// gone is the relation of its leavers.
	gone    string
	writes  *sync.RWMutex
	copying *sync.Mutex

	keyed bool
	// def is for comparing keys.
	def config.Table
	// hidesRowID is true if a stored column has the name of DuckDB's own.
	hidesRowID bool
	indexing   sync.Mutex
	// index is nil until it is needed.
	index *keyIndex
}

const positionColumns = "id, generation, batch, row_count, rejected, committed_at, last_left, last_delete"

func readPosition(b *row.Batch) basetable.Position {
	committed, _ := b.Columns[5].Time(0)
	return basetable.Position{
		ID: b.Columns[0].Text(0), Generation: b.Columns[1].Int64(0), Batch: basetable.Batch(b.Columns[2].Int64(0)),
		Rows: b.Columns[3].Int64(0), Rejected: b.Columns[4].Int64(0), Time: committed,
		LastLeft:   basetable.Batch(b.Column("last_left").Int64(0)),
		LastDelete: basetable.Batch(b.Column("last_delete").Int64(0)),
	}
}

func (t *table) Position(ctx context.Context) (basetable.Position, error) {
	b, err := t.db.Query(ctx, "SELECT "+positionColumns+" FROM base.stratad.tables WHERE name = "+t.name)
	if err != nil {
		return basetable.Position{}, err
	}
	return readPosition(b), nil
}

func (t *table) Offsets(ctx context.Context) ([]basetable.Offset, error) {
	b, err := t.db.Query(ctx, "FROM base.stratad.offsets WHERE table_name = "+t.name+" ORDER BY ALL")
	if err != nil {
		return nil, err
	}
	offsets := make([]basetable.Offset, b.Len())
	for i := range offsets {
		number := func(name string) int64 { return b.Column(name).Int64(i) }
		offsets[i] = basetable.Offset{
			Topic: b.Column("topic").Text(i), TopicID: b.Column("topic_id").Text(i), Epoch: int32(number("epoch")),
			Partition: int32(number("partition")), Next: number("next_offset"),
			LeaderEpoch: int32(number("leader_epoch")), Tombstones: number("tombstones"),
			TruncatedAt: number("truncated_at"),
		}
	}
	return offsets, nil
}

func (t *table) Commit(ctx context.Context, commit basetable.Commit) (basetable.Position, error) {
	if t.keyed {
		return t.commitKeyed(ctx, commit)
	}
	return t.store(ctx, commit, func(*engine.Conn) (int64, error) { return 0, nil })
}

// store is a commit's transaction. leave removes the rows that go, and counts them.
func (t *table) store(
	ctx context.Context, commit basetable.Commit, leave func(*engine.Conn) (int64, error),
) (position basetable.Position, err error) {
	t.writes.RLock()
	defer t.writes.RUnlock()
	err = t.db.Transact(ctx, func(c *engine.Conn) error {
		left, err := leave(c)
		if err := fault.After(fault.CommitLeavers, err); err != nil {
			return err
		}
		advanced, err := c.Query(ctx, fmt.Sprintf(`UPDATE base.stratad.tables
			SET batch = batch + 1, row_count = row_count + %d, rejected = rejected + %d, committed_at = now(),
				last_left = if(%t, batch + 1, last_left)
			WHERE name = %s AND batch = %d RETURNING %s`, int64(commit.Rows.Len())-left, len(commit.Rejects)-len(commit.Replayed),
			left > 0, t.name, commit.After, positionColumns))
		if err := fault.After(fault.CommitAdvanced, err); err != nil {
			return err
		}
		if advanced.Len() != 1 {
			return fmt.Errorf("the table's last batch is not %d", commit.After)
		}
		position = readPosition(advanced)
		rows := engine.InputOf(commit.Rows)
		defer rows.Release()
		if err := c.ExecSerial(ctx, fmt.Sprintf("INSERT INTO %s BY NAME SELECT *, %d AS _batch%s FROM %s", t.from, position.Batch, t.sampleKeyItem(), rows.SQL())); err != nil {
			return err
		}
		if err := fault.After(fault.CommitRows, nil); err != nil {
			return err
		}
		if err := fault.After(fault.CommitRejects, t.changeRejects(ctx, c, commit)); err != nil {
			return err
		}
		return fault.After(fault.CommitOffsets, t.storeOffsets(ctx, c, commit.Offsets))
	})
	return position, fault.After(fault.CommitDone, err)
}

func (t *table) storeOffsets(ctx context.Context, c *engine.Conn, offsets []basetable.Offset) error {
	if len(offsets) == 0 {
		return nil
	}
	values := make([]string, len(offsets))
	for i, o := range offsets {
		values[i] = fmt.Sprintf("(%s, %s, %s, %d, %d, %d, %d, %d, %d)",
			t.name, ast.Text(o.Topic), ast.Text(o.TopicID), o.Epoch, o.Partition, o.Next, o.Tombstones, o.LeaderEpoch,
			o.TruncatedAt)
	}
	return c.Exec(ctx, `MERGE INTO base.stratad.offsets
		USING (VALUES `+strings.Join(values, ", ")+`)
			AS next(table_name, topic, topic_id, epoch, partition, next_offset, tombstones, leader_epoch, truncated_at)
		USING (table_name, topic, partition)
		WHEN MATCHED THEN UPDATE SET topic_id = next.topic_id, epoch = next.epoch, next_offset = next.next_offset,
			tombstones = next.tombstones, leader_epoch = next.leader_epoch, truncated_at = next.truncated_at
		WHEN NOT MATCHED THEN INSERT`)
}
