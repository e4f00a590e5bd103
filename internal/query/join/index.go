package join

import (
	"fmt"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/plan"
)

// index finds a table's row by its keys. It never changes.
type index struct {
	types []row.Type
	// rows is by a key's number. That comes from hashed, or else is the key less least.
	rows   []int32
	hashed *row.KeyIndex
	least  int64
	// repeats is true if two rows have the same keys.
	repeats bool
}

// newIndex leaves out the rows that a NULL keeps from matching.
func newIndex(keys []plan.Key, columns []row.Column, rows int) *index {
	x, numbers := &index{types: row.Types(columns)}, make([]int32, rows)
	count, isDense := x.spread(keys, columns)
	if isDense {
		x.number(columns[0], count, numbers)
	} else {
		x.hashed = row.NewKeyIndex(x.types, math.MaxInt32)
		x.hashed.Assign(columns, unmatchable(keys, columns, rows), numbers)
		x.hashed.Close()
		count = x.hashed.Len()
	}
	x.rows = slices.Repeat([]int32{row.NoKey}, count)
	for i, number := range numbers {
		if number != row.NoKey {
			x.repeats = x.repeats || x.rows[number] != row.NoKey
			x.rows[number] = int32(i)
		}
	}
	return x
}

func unmatchable(keys []plan.Key, columns []row.Column, rows int) []bool {
	skipped := make([]bool, rows)
	for k, key := range keys {
		for i, null := range columns[k].Nulls {
			skipped[i] = skipped[i] || (null && !key.NullsMatch)
		}
	}
	return skipped
}

// spread sets least, and returns how many values lie from there to the greatest. It reports false unless
// the keys are one column of integers so close together that an array is smaller than a hash table.
func (x *index) spread(keys []plan.Key, columns []row.Column) (count int, isDense bool) {
	const slotsPerKey = 8
	if len(columns) != 1 || columns[0].Len() == 0 || (keys[0].NullsMatch && columns[0].Nulls != nil) ||
		!slices.Contains([]row.Kind{row.Int32, row.Int64, row.Date}, columns[0].Type.Kind) {
		return 0, false
	}
	c := &columns[0]
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range c.Len() {
		if !c.IsNull(i) {
			least, greatest = min(least, c.Int64(i)), max(greatest, c.Int64(i))
		}
	}
	if least > greatest || uint64(greatest-least) >= uint64(min(slotsPerKey*c.Len(), math.MaxInt32)) {
		return 0, false
	}
	x.least = least
	return int(greatest-least) + 1, true
}

func (x *index) number(c row.Column, count int, numbers []int32) {
	for i := range numbers {
		numbers[i] = row.NoKey
		if offset := uint64(c.Int64(i) - x.least); offset < uint64(count) && !c.IsNull(i) {
			numbers[i] = int32(offset)
		}
	}
}

// find returns the row that has each of n keys, or row.NoKey.
func (x *index) find(keys []row.Column, n int) ([]int32, error) {
	if types := row.Types(keys); !slices.Equal(types, x.types) {
		return nil, fmt.Errorf("keys of %v would be sought among %v", types, x.types)
	}
	found := make([]int32, n)
	if x.hashed != nil {
		x.hashed.Assign(keys, nil, found)
	} else {
		x.number(keys[0], len(x.rows), found)
	}
	for i, number := range found {
		if number != row.NoKey {
			found[i] = x.rows[number]
		}
	}
	return found, nil
}

func (x *index) bytes() int {
	if x.hashed == nil {
		return 4 * len(x.rows)
	}
	return 4*len(x.rows) + x.hashed.Size()
}
