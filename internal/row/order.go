package row

import (
	"bytes"
	"cmp"
	"slices"
)

// Compare orders values i and j of a numeric or time column, neither NULL, as SQL does.
func (c *Column) Compare(i, j int) int {
	if c.Type.Float() {
		return cmp.Compare(orderedBits(c.Float(i)), orderedBits(c.Float(j)))
	}
	a, b := c.Int(i), c.Int(j)
	return cmp.Or(cmp.Compare(a.Hi, b.Hi), cmp.Compare(a.Lo, b.Lo))
}

// Order returns a number for each value, such that the numbers sort as SQL sorts the values. A NULL's is any.
func (c *Column) Order() []int64 {
	order := make([]int64, c.Len())
	compare := c.Compare
	switch width := c.Type.Width(); {
	case c.Type.Float():
		for i := range order {
			order[i] = orderedBits(c.Float(i))
		}
		return order
	case width == 0:
		compare = func(a, b int) int { return bytes.Compare(c.Bytes(a), c.Bytes(b)) }
	case width <= 8 && c.Type.Kind != Uint64:
		for i := range order {
			order[i] = int64(c.Int(i).Lo)
		}
		return order
	}
	sorted := Sequence(c.Len())
	slices.SortFunc(sorted, func(a, b int32) int { return compare(int(a), int(b)) })
	for rank, i := range sorted {
		order[i] = int64(rank)
	}
	return order
}
