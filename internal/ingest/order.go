package ingest

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

// changes is a keyed table's decoded rows, in the order of each partition.
//
// A key's versions go by offset within a partition, and by time between two. Rows from files come before all others.
type changes struct {
	rows  *row.Batch
	marks *row.Column
	// fresh counts the batch's own rows. Any after them are recalled: each is how the table has a key now.
	fresh int
	// gone is true for a row that leaves its key with none: a delete, or one that a truncate has taken.
	gone []bool

	// link sets the rest. earlier has each row's predecessor with the same key, or row.NoKey.
	earlier []int32
	ties    []tie
	// donors has, for each row that is row.Moved, the last version of its old key, if there is one.
	donors map[int32]int32
}

// tie is two versions of a key whose order cannot be known. The one that was read first is kept.
type tie struct{ kept, lost int32 }

func (c *changes) partitions() []int32 { return row.Values[int32](c.rows.Column(row.PartitionColumn)) }

func (c *changes) times() []int64 { return row.Values[int64](c.rows.Column(row.KafkaTimeColumn)) }

// mayFill reports whether a recalled row lacks a value that an earlier version may have.
func (c *changes) mayFill(i int32) bool {
	return kindOf(c.marks, int(i)) == row.Unchanged && c.earlier[i] != row.NoKey
}

// rank orders rows of different partitions.
func rank(partition int32, time int64) int64 {
	if partition == FilePartition {
		return basetable.BeforeAll
	}
	return time
}

// link puts each key's versions in order, and returns the last of each, unless the table has that already.
func (c *changes) link(keys *row.Batch) []int32 {
	truncates := make([]bool, keys.Len())
	for i, gone := range c.gone {
		truncates[i] = gone && kindOf(c.marks, i) == row.Truncated
	}
	columns, numbers := keys.Columns[:len(keys.Columns)-1], make([]int32, keys.Len())
	index := row.NewKeyIndex(row.Types(columns), math.MaxInt32)
	index.Assign(columns, truncates, numbers)
	lastOf, crossed := slices.Repeat([]int32{row.NoKey}, index.Len()), make([]bool, index.Len())
	c.earlier, c.ties = make([]int32, len(numbers)), nil
	partitions, all := c.partitions(), row.Sequence(len(numbers))
	for _, i := range slices.Concat(all[c.fresh:], all[:c.fresh]) {
		number := numbers[i]
		if number == row.NoKey {
			continue
		}
		before := lastOf[number]
		c.earlier[i], lastOf[number] = before, i
		crossed[number] = crossed[number] || (before != row.NoKey && partitions[before] != partitions[i])
	}
	for number, last := range lastOf {
		if crossed[number] {
			lastOf[number] = c.reorder(last)
		}
	}
	c.findDonors()
	isLast := make([]bool, len(numbers))
	for _, last := range lastOf {
		if last = c.present(last); last != row.NoKey {
			isLast[last] = int(last) < c.fresh || c.mayFill(last)
		}
	}
	return slices.DeleteFunc(all, func(i int32) bool { return !isLast[i] })
}

// version is one of a key's rows. Its rank is never below that of an earlier one in its partition.
type version struct {
	row, partition int32
	rank           int64
}

// reorder sorts the versions of a key that has them in several partitions, and returns the new last.
func (c *changes) reorder(last int32) int32 {
	partitions, times := c.partitions(), c.times()
	var versions []version
	for i := last; i != row.NoKey; i = c.earlier[i] {
		versions = append(versions, version{i, partitions[i], rank(partitions[i], times[i])})
	}
	slices.Reverse(versions)
	reached := map[int32]int64{}
	for k, v := range versions {
		if before, found := reached[v.partition]; found {
			versions[k].rank = max(v.rank, before)
		}
		reached[v.partition] = versions[k].rank
	}
	slices.SortStableFunc(versions, func(a, b version) int { return cmp.Compare(a.rank, b.rank) })
	top := versions[len(versions)-1].rank
	c.breakTie(versions[slices.IndexFunc(versions, func(v version) bool { return v.rank == top }):])
	last = row.NoKey
	for _, v := range versions {
		c.earlier[v.row], last = last, v.row
	}
	return last
}

// breakTie takes a key's latest versions, of one rank, and ends them with the partition that was read first.
func (c *changes) breakTie(tied []version) {
	var kept, lost []version
	for _, v := range tied {
		if v.partition == tied[0].partition {
			kept = append(kept, v)
		} else {
			lost = append(lost, v)
		}
	}
	copy(tied, slices.Concat(lost, kept))
	last := kept[len(kept)-1].row
	for _, v := range lost {
		if !c.alike(last, v.row) {
			c.ties = append(c.ties, tie{kept: last, lost: v.row})
		}
	}
}

// alike reports whether it makes no difference which of two versions is the later.
func (c *changes) alike(i, j int32) bool {
	if c.gone[i] || c.gone[j] {
		return c.gone[i] == c.gone[j]
	}
	declared := c.rows.Columns[:c.rows.Schema.Index(row.PriorityColumn)]
	return !slices.ContainsFunc(declared, func(values row.Column) bool {
		if values.IsNull(int(i)) || values.IsNull(int(j)) {
			return values.IsNull(int(i)) != values.IsNull(int(j))
		}
		return !bytes.Equal(values.Bytes(int(i)), values.Bytes(int(j)))
	})
}

// allFollow reports whether a row and its predecessors are all later than a version of some partition and time.
func (c *changes) allFollow(i int32, partition int32, time int64) bool {
	partitions, times := c.partitions(), c.times()
	for ; i != row.NoKey; i = c.earlier[i] {
		if partitions[i] != partition && rank(partitions[i], times[i]) <= rank(partition, time) {
			return false
		}
	}
	return true
}

// earliest returns the lowest rank of the batch's own rows.
func (c *changes) earliest() int64 {
	lowest, times := int64(math.MaxInt64), c.times()
	for i, partition := range c.partitions()[:c.fresh] {
		lowest = min(lowest, rank(partition, times[i]))
	}
	return lowest
}
