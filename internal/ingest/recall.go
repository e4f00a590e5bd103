package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

// Nearly always a key's new messages follow what the table has of it, so a batch is committed as if they did. Where a
// tombstone, or a row that the commit would replace, says otherwise, that is recalled into the batch and put in order.

// tombstone is where and when a key was deleted.
type tombstone struct {
	partition int32
	time      int64
}

// tombstonesOf returns, by priority, the last delete of each key that may be later than a row of the batch.
func (in *Ingester) tombstonesOf(ctx context.Context, c *changes) (map[uint64]tombstone, error) {
	latest := map[uint64]tombstone{}
	if c.fresh == 0 {
		return latest, nil
	}
	priorities := row.Values[uint64](c.rows.Column(row.PriorityColumn))
	err := in.Base.Tombstones(ctx, priorities, c.earliest(), func(b *row.Batch) error {
		partitions := row.Values[int32](b.Column(row.PartitionColumn))
		times := row.Values[int64](b.Column(row.KafkaTimeColumn))
		for i, priority := range row.Values[uint64](b.Column(row.PriorityColumn)) {
			if known, found := latest[priority]; !found || known.time < times[i] {
				latest[priority] = tombstone{partitions[i], times[i]}
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("look for later deletes: %w", err)
	}
	return latest, nil
}

// inDoubt returns rows whose keys must be recalled before the commit: those that may
// be older than a tombstone, and the old keys of rows that have moved.
func (c *changes) inDoubt(lasts []int32, tombstones map[uint64]tombstone) (doubted []int32) {
	priorities := row.Values[uint64](c.rows.Column(row.PriorityColumn))
	for _, i := range lasts {
		if t, found := tombstones[priorities[i]]; found && !c.allFollow(i, t.partition, t.time) {
			doubted = append(doubted, i)
		}
	}
	for _, i := range c.moved() {
		doubted = append(doubted, i-1, i)
	}
	return doubted
}

// errOutOfOrder ends a commit that would replace a row with what may be an older one.
var errOutOfOrder = errors.New("a stored row may be later than the one that replaces it")

// outOfOrder returns those of the last versions that may be older than some stored rows, which they are replacing.
func (in *Ingester) outOfOrder(c *changes, lasts []int32, leaving, stored *row.Batch) (doubted []int32) {
	partitions := row.Values[int32](stored.Column(row.PartitionColumn))
	times, earliest := row.Values[int64](stored.Column(row.KafkaTimeColumn)), c.earliest()
	recent := slices.DeleteFunc(row.Sequence(stored.Len()), func(i int32) bool { return times[i] < earliest })
	if len(recent) == 0 {
		return nil
	}
	for k, at := range basetable.Match(in.Table, basetable.KeysOf(in.Table, stored).Take(recent), leaving) {
		if i := recent[k]; at != row.NoKey && !c.allFollow(lasts[at], partitions[i], times[i]) {
			doubted = append(doubted, lasts[at])
		}
	}
	return doubted
}

// recall adds to the changes how the table has the keys of some rows: a stored row, or else a tombstone.
func (in *Ingester) recall(ctx context.Context, c *changes, rows []int32, tombstones map[uint64]tombstone) error {
	keys := basetable.KeysOf(in.Table, c.rows)
	wanted, known := keys.Take(rows), keys.Take(row.Sequence(keys.Len())[c.fresh:])
	// Each key is recalled once.
	own, recalled := basetable.Match(in.Table, wanted, wanted), basetable.Match(in.Table, wanted, known)
	var distinct []int32
	for k, i := range rows {
		if int(own[k]) == k && recalled[k] == row.NoKey {
			distinct = append(distinct, i)
		}
	}
	wanted = keys.Take(distinct)
	stored, err := in.Base.Find(ctx, wanted)
	if err != nil {
		return fmt.Errorf("find the stored rows: %w", err)
	}
	var deleted []int32
	for k, at := range basetable.Match(in.Table, wanted, stored) {
		if _, found := tombstones[priorityAt(wanted, k)]; found && at == row.NoKey {
			deleted = append(deleted, distinct[k])
		}
	}
	deletes := c.rows.Take(deleted)
	for k := range deleted {
		t := tombstones[priorityAt(deletes, k)]
		row.Values[int32](deletes.Column(row.PartitionColumn))[k] = t.partition
		row.Values[int64](deletes.Column(row.KafkaTimeColumn))[k] = t.time
	}
	lacks, err := in.lacksOf(ctx, stored)
	if err != nil {
		return err
	}
	c.rows.AppendAll(stored)
	for _, marks := range lacks {
		appendMarks(c.marks, marks, 1)
	}
	c.rows.AppendAll(deletes)
	appendMarks(c.marks, nil, len(deleted))
	c.gone = slices.Concat(c.gone, make([]bool, stored.Len()), slices.Repeat([]bool{true}, len(deleted)))
	return nil
}

// tombstones returns those that the last versions of some keys leave.
func (c *changes) tombstones(lasts []int32) *row.Batch {
	b := row.NewBatch(basetable.TombstoneSchema)
	for _, i := range lasts {
		if c.gone[i] && kindOf(c.marks, int(i)) == row.Deleted {
			c.appendTombstone(b, priorityAt(c.rows, int(i)), int(i))
		}
	}
	return b
}

// appendTombstone adds one with a row's partition and time.
func (c *changes) appendTombstone(to *row.Batch, hash uint64, i int) {
	row.Append(to.Column(row.PriorityColumn), hash)
	row.Append(to.Column(row.PartitionColumn), c.partitions()[i])
	row.Append(to.Column(row.KafkaTimeColumn), c.times()[i])
}
