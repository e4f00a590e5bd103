package ingest

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

// changes is a keyed table's decoded rows, in the order of each partition.
type changes struct {
	rows  *row.Batch
	marks *row.Column
	// gone is true for a row that leaves its key with none: a delete, or one that a truncate has taken.
	gone []bool
	// earlier has each row's predecessor with the same key, or row.NoKey.
	earlier []int32
}

// resolve makes a commit's decoded rows into what the base table takes: the last version
// of each key, and the keys whose stored rows leave. The turn is held.
func (in *Ingester) resolve(ctx context.Context, commit *basetable.Commit) error {
	if !in.Table.Keyed() {
		return nil
	}
	c := &changes{rows: commit.Rows.Head(len(commit.Rows.Columns) - 1), marks: commit.Rows.Column(marksColumn)}
	commit.Truncations = c.truncate()
	if err := in.dropTruncated(ctx, c, commit); err != nil {
		return err
	}
	keys := basetable.KeysOf(in.Table, c.rows)
	lasts := c.link(keys)
	if len(lasts) == c.rows.Len() && len(c.marks.Data) == 0 && !slices.Contains(c.gone, true) {
		commit.Rows, commit.Leaving = c.rows, keys
		return nil
	}
	commit.Leaving = keys.Take(lasts)
	lasts = slices.DeleteFunc(lasts, func(i int32) bool { return c.gone[i] })
	commit.Rows = c.rows.Take(lasts)
	return in.keepUnchanged(ctx, c, lasts, commit.Rows)
}

// truncate sets gone, and returns the truncations.
func (c *changes) truncate() (truncations []basetable.Truncation) {
	partitions := row.Values[int32](c.rows.Column(row.PartitionColumn))
	times := row.Values[int64](c.rows.Column(row.KafkaTimeColumn))
	c.gone = make([]bool, c.rows.Len())
	// Of a partition's truncates, the last takes all that the others do.
	lastRows := map[int32]int{}
	for i := range c.gone {
		c.gone[i] = removes(c.marks, i)
		if c.gone[i] && kindOf(c.marks, i) == row.Truncated {
			lastRows[partitions[i]] = i
		}
	}
	for partition, last := range lastRows {
		truncations = append(truncations, basetable.Truncation{Partition: partition, KafkaTime: times[last]})
		for i := range c.gone {
			c.gone[i] = c.gone[i] || (partitions[i] == partition && i < last) || (partitions[i] != partition && times[i] < times[last])
		}
	}
	return truncations
}

// link sets earlier, and returns each key's last row, in order.
func (c *changes) link(keys *row.Batch) []int32 {
	truncates := make([]bool, keys.Len())
	for i, gone := range c.gone {
		truncates[i] = gone && kindOf(c.marks, i) == row.Truncated
	}
	columns, numbers := keys.Columns[:len(keys.Columns)-1], make([]int32, keys.Len())
	index := row.NewKeyIndex(row.Types(columns), math.MaxInt32)
	index.Assign(columns, truncates, numbers)
	lastOf := slices.Repeat([]int32{row.NoKey}, index.Len())
	c.earlier = make([]int32, len(numbers))
	for i, number := range numbers {
		if number != row.NoKey {
			c.earlier[i], lastOf[number] = lastOf[number], int32(i)
		}
	}
	return slices.DeleteFunc(row.Sequence(len(numbers)), func(i int32) bool { return truncates[i] || lastOf[numbers[i]] != i })
}

// What source returns where no row of the batch has the value.
const (
	noValue     = -1
	storedValue = -2
)

// source returns the row that has a row's value of a column.
func (c *changes) source(i int32, column int) int32 {
	for ; i != row.NoKey; i = c.earlier[i] {
		if c.gone[i] {
			return noValue
		}
		if !slices.Contains(unchangedColumns(c.marks, int(i)), column) {
			return i
		}
	}
	return storedValue
}

// keepUnchanged fills in the columns that updates have left out. The rows are those of the changes at some places.
func (in *Ingester) keepUnchanged(ctx context.Context, c *changes, places []int32, rows *row.Batch) error {
	var partial []int32
	lacking := map[int]bool{}
	for at, i := range places {
		columns := unchangedColumns(c.marks, int(i))
		for _, column := range columns {
			lacking[column] = true
		}
		if columns != nil {
			partial = append(partial, int32(at))
		}
	}
	if partial == nil {
		return nil
	}
	keys := basetable.KeysOf(in.Table, rows)
	stored, err := in.Base.Find(ctx, keys.Take(partial))
	if err != nil {
		return fmt.Errorf("find the unchanged values: %w", err)
	}
	storedAt := basetable.Match(in.Table, keys, stored)
	for column := range lacking {
		filled := row.Column{Type: rows.Schema[column].Type}
		for at, i := range places {
			if source := c.source(i, column); source == storedValue {
				filled.AppendFrom(&stored.Columns[column], int(storedAt[at]))
			} else {
				filled.AppendFrom(&c.rows.Columns[column], int(source))
			}
		}
		rows.Columns[column] = filled
	}
	if computed := newComputed(in.Table, in.Engine); computed != nil {
		// The message can no longer be rejected, so an expr that fails on the stored value gives NULL.
		return computed.fill(ctx, rows, func(int, error) {})
	}
	return nil
}
