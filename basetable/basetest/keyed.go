package basetest

import (
	"errors"
	"math"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

const keyedColumns = columns + ", key: id"

// left returns the ids that Left gives, in rising order.
func (r *trial) left(after, upTo basetable.Batch) (ids []int64) {
	r.NoError(r.table.Left(r.Context(), after, upTo, func(b *row.Batch) error {
		ids = append(ids, row.Values[int64](b.Column("id"))...)
		return nil
	}))
	slices.Sort(ids)
	return ids
}

// change returns a commit that stores some ids and deletes others. Each row's offset and time count the rows sent.
func (r *trial) change(stored []int64, deleted ...int64) basetable.Commit {
	c := r.next(len(stored) + len(deleted))
	copy(row.Values[int64](c.Rows.Column("id")), slices.Concat(stored, deleted))
	*c.Rows.Column(row.PriorityColumn) = basetable.KeyPriorities(r.def, c.Rows)
	c.Leaving, c.Rows = basetable.KeysOf(r.def, c.Rows), c.Rows.Take(row.Sequence(len(stored)))
	return c
}

// versions returns the count of the rows as of a batch, and the sums of their ids and of their offsets.
func (r *trial) versions(upTo basetable.Batch) string {
	return r.ask("count(*), sum(id)::BIGINT, sum(_offset)::BIGINT", r.table.Relation(upTo, []string{row.OffsetColumn}))
}

func keyedCommits(r *trial) {
	r.define(keyedColumns)
	r.Zero(r.commit(r.change([]int64{10, 20, 30})).LastLeft)
	at := r.commit(r.change([]int64{20, 40}, 30, 99))
	r.Equal([2]int64{2, 3}, [2]int64{int64(at.LastLeft), at.Rows})
	r.commit(r.change([]int64{20, 30}))
	for range 2 {
		r.Equal("3 60 6", r.versions(1))
		r.Equal("3 70 10", r.versions(2))
		r.Equal("4 100 23", r.versions(3))
		r.Equal([]int64{20, 30}, r.left(1, 3), "the version of batch 2 came and went between the two")
		r.Equal([]int64{20, 30, 40}, r.ids(r.table, 1, 3))
		r.base = r.base.Reopen()
		r.define(keyedColumns)
	}
	r.define("key: id, columns: {id: bigint, kind: string, more: int}")
	r.Equal("3 70 10", r.versions(2), "a new column keeps the leavers")

	found, err := r.table.Find(r.Context(), r.change([]int64{20, 77}).Leaving)
	r.NoError(err)
	r.Equal([]int64{8}, row.Values[int64](found.Column(row.OffsetColumn)))

	r.NoError(r.table.Forget(r.Context(), 2))
	r.ErrorIs(r.table.Left(r.Context(), 1, 3, func(*row.Batch) error { return nil }), basetable.ErrForgotten)
	r.Equal([]int64{20}, r.left(2, 3))
	kept, err := r.table.KeptLeavers(r.Context())
	r.NoError(err)
	r.EqualValues(1, kept)
	r.Equal("4 100 23", r.versions(3))

	_, err = r.table.Delete(r.Context(), basetable.Deletion{From: r.position(), Where: "id <= 20"})
	r.NoError(err)
	r.Equal([]int64{10, 20}, r.left(3, 4))
	r.EqualValues(3, r.commit(r.change([]int64{20, 30})).Rows)

	truncate := r.change([]int64{30, 50})
	truncate.Truncations = []basetable.Truncation{{Partition: 0}}
	r.EqualValues(2, r.commit(truncate).Rows)
	r.Equal([]int64{20, 30, 40}, r.left(5, 6))
	r.Equal([]int64{30, 50}, r.ids(r.table, 0, 6))
}

// keyCollisions gives different keys one priority.
func keyCollisions(r *trial) {
	r.define(keyedColumns)
	for _, ids := range [][]int64{{1, 2}, {2, 3}} {
		c := r.change(ids)
		clear(row.Values[uint64](c.Rows.Column(row.PriorityColumn)))
		clear(row.Values[uint64](c.Leaving.Column(row.PriorityColumn)))
		r.commit(c)
	}
	r.Equal([]int64{2}, r.left(1, 2))
	r.Equal("3 6 8", r.versions(2))
}

func keyRemoval(r *trial) {
	r.define(keyedColumns)
	r.commit(r.change([]int64{1, 2}))
	r.commit(r.change([]int64{2}))
	_, err := r.base.Table(r.Context(), r.config(columns, "").Tables[0])
	r.ErrorContains(err, "put the key back, or write `key: none`")
	r.define(columns + ", key: none")
	r.Equal("2 3 4", r.versions(2))

	r.sent = 0
	r.commit(r.next(2))
	_, err = r.base.Table(r.Context(), r.config(keyedColumns, "").Tables[0])
	r.ErrorContains(err, "give the table a new name")
	r.Equal([]int64{1, 1, 2, 2}, r.ids(r.table, 0, 3))
}

func tombstones(r *trial) {
	r.define(keyedColumns)
	first := r.change([]int64{1, 2})
	first.Tombstones = &row.Batch{Schema: basetable.TombstoneSchema, Columns: []row.Column{
		row.Of(row.Uint64.Type(), []uint64{7, 8, math.MaxUint64}), row.Of(row.Int32.Type(), []int32{0, 1, 2}),
		row.Of(row.Int64.Type(), []int64{10, 20, 30}),
	}}
	r.commit(first)

	refused, refusal := r.change([]int64{2, 3}), errors.New("refused")
	refused.Replacing = func(stored *row.Batch) error {
		r.Equal([]int64{2}, row.Values[int64](stored.Column("id")))
		r.Equal(first.Rows.Column(row.KafkaTimeColumn).Int64(1), stored.Column(row.KafkaTimeColumn).Int64(0))
		r.Equal([]int32{0}, row.Values[int32](stored.Column(row.PartitionColumn)))
		return refusal
	}
	_, err := r.table.Commit(r.Context(), refused)
	r.ErrorIs(err, refusal)
	r.EqualValues(1, r.position().Batch)
	r.Equal([]int64{1, 2}, r.ids(r.table, 0, 2))

	r.base = r.base.Reopen()
	r.define(keyedColumns)
	partitions := func(priorities []uint64, since int64) (found []int32) {
		r.NoError(r.table.Tombstones(r.Context(), priorities, since, func(b *row.Batch) error {
			found = append(found, row.Values[int32](b.Column(row.PartitionColumn))...)
			return nil
		}))
		slices.Sort(found)
		return found
	}
	r.Equal([]int32{0, 1, 2}, partitions(nil, basetable.BeforeAll))
	r.Equal([]int32{0, 2}, partitions([]uint64{7, 9, math.MaxUint64}, 10))
	r.Equal([]int32{2}, partitions([]uint64{7, math.MaxUint64}, 11))
	r.Empty(partitions(nil, 31))

	rekeyed, err := r.table.Rekeyed(r.Context())
	r.NoError(err)
	r.False(rekeyed)
	r.commit(r.change(nil, 1, 2))
	r.define(columns + ", key: [id, kind]")
	rekeyed, err = r.table.Rekeyed(r.Context())
	r.NoError(err)
	r.True(rekeyed)
}
