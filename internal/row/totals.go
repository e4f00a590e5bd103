package row

import (
	"math"
	"slices"
)

// Stat is one of the four things that totals keep of a column.
type Stat uint8

// The stats, in the order in which they are stored.
const (
	StatCount Stat = iota
	StatSum
	StatMin
	StatMax
)

// String returns the SQL aggregate that computes the stat.
func (s Stat) String() string { return [...]string{"count", "sum", "min", "max"}[s] }

// Stats lists what totals keep of a table's column of type t. Decimals of over
// 18 digits are only counted, since their sum could overflow and fail a fold.
func (t Type) Stats() []Stat {
	switch {
	case t.Numeric() && t.Width() <= 8:
		return []Stat{StatCount, StatSum, StatMin, StatMax}
	case t.Temporal():
		return []Stat{StatCount, StatMin, StatMax}
	}
	return []Stat{StatCount}
}

// Keeps reports whether totals keep the stat for a column of type t.
func (t Type) Keeps(s Stat) bool { return slices.Contains(t.Stats(), s) }

// total is one group's stats of one column. For doubles, sum.Lo holds the sum's
// bits, and min and max are in orderedBits form.
type total struct {
	count    int64
	sum      Int128
	min, max int64
}

const pageGroups = 64

// Totals keeps exact stats of every column for each of a growing set of groups.
// Pages are copied on write, so a snapshot costs what the next batch touches.
type Totals struct {
	schema Schema
	pages  [][]total
	owned  []bool // by page: no snapshot shares it
}

// NewTotals returns totals of no groups, for a table's columns.
func NewTotals(schema Schema) *Totals { return &Totals{schema: schema} }

// Snapshot returns a read-only copy.
func (t *Totals) Snapshot() *Totals {
	clear(t.owned)
	return &Totals{schema: t.schema, pages: slices.Clone(t.pages)}
}

func (t *Totals) own(group int32) {
	page := int(group / pageGroups)
	for len(t.pages) <= page {
		t.pages = append(t.pages, make([]total, pageGroups*len(t.schema)))
		t.owned = append(t.owned, true)
	}
	if !t.owned[page] {
		t.pages[page], t.owned[page] = slices.Clone(t.pages[page]), true
	}
}

func (t *Totals) at(group int32, column int) *total {
	return &t.pages[uint32(group)/pageGroups][int(uint32(group)%pageGroups)*len(t.schema)+column]
}

// Add counts row i of columns, which match the schema, toward groups[i].
func (t *Totals) Add(columns []Column, groups []int32) {
	// Short runs keep their groups' totals in cache from one column to the next.
	const run = 512
	for from := 0; from < len(groups); from += run {
		part := groups[from:min(from+run, len(groups))]
		for _, g := range part {
			if page := int(uint32(g) / pageGroups); page >= len(t.owned) || !t.owned[page] {
				t.own(g)
			}
		}
		for k := range t.schema {
			t.addColumn(k, &columns[k], from, part)
		}
	}
}

func (t *Totals) addColumn(k int, c *Column, from int, groups []int32) {
	switch {
	case !c.Type.Keeps(StatMin) && c.Nulls == nil:
		for _, g := range groups {
			t.at(g, k).count++
		}
	case !c.Type.Keeps(StatMin):
		for i, g := range groups {
			if !c.IsNull(from + i) {
				t.at(g, k).count++
			}
		}
	case c.Type.Kind == Float64:
		for i, v := range Values[float64](c)[from:][:len(groups)] {
			if !c.IsNull(from + i) {
				s := t.at(groups[i], k)
				s.sum.Lo = math.Float64bits(math.Float64frombits(s.sum.Lo) + v)
				s.see(orderedBits(v))
			}
		}
	case c.Type.Width() == 2:
		addIntegers[int16](t, k, c, from, groups)
	case c.Type.Width() == 4:
		addIntegers[int32](t, k, c, from, groups)
	default:
		addIntegers[int64](t, k, c, from, groups)
	}
}

func addIntegers[T int16 | int32 | int64](t *Totals, k int, c *Column, from int, groups []int32) {
	pages, width, nulls := t.pages, len(t.schema), c.Nulls
	for i, v := range Values[T](c)[from:][:len(groups)] {
		if g := uint32(groups[i]); nulls == nil || !nulls[from+i] {
			s := &pages[g/pageGroups][int(g%pageGroups)*width+k]
			s.sum = s.sum.Add(Wide(int64(v)))
			s.see(int64(v))
		}
	}
}

func (s *total) see(v int64) {
	if s.count == 0 {
		s.min, s.max = v, v
	}
	s.count++
	s.min, s.max = min(s.min, v), max(s.max, v)
}

// orderedBits maps doubles to integers in SQL's order, where NaN is the greatest.
func orderedBits(v float64) int64 {
	if math.IsNaN(v) {
		v = math.NaN()
	}
	return flipNegative(int64(math.Float64bits(v)))
}

func flipNegative(b int64) int64 { return b ^ int64(uint64(b>>63)>>1) }

// Column returns one stat of one column for the first n groups, typed as SQL types it.
func (t *Totals) Column(column int, stat Stat, n int) Column {
	typ := t.schema[column].Type
	out := Column{Type: typ}
	switch stat {
	case StatCount:
		out.Type = Int64.Type()
	case StatSum:
		out.Type = typ.SumType()
	}
	out.Grow(n)
	for g := range int32(n) {
		switch s := t.at(g, column); {
		case stat == StatCount:
			Append(&out, s.count)
		case s.count == 0:
			out.AppendNull()
		case stat == StatSum:
			out.AppendInt(s.sum)
		case typ.Float():
			Append(&out, flipNegative(*s.extreme(stat)))
		default:
			out.AppendInt(Wide(*s.extreme(stat)))
		}
	}
	return out
}

func (s *total) extreme(stat Stat) *int64 {
	if stat == StatMin {
		return &s.min
	}
	return &s.max
}

// StatName names the column that holds one stat of a table's column.
func StatName(column string, stat Stat) string { return column + "_" + stat.String() }

// Export returns every kept stat of the first n groups, column by column.
func (t *Totals) Export(n int) *Batch {
	b := &Batch{}
	for k, f := range t.schema {
		for _, stat := range f.Type.Stats() {
			b.Add(StatName(f.Name, stat), t.Column(k, stat, n))
		}
	}
	return b
}

// ImportTotals rebuilds totals from columns in the order that Export gives.
func ImportTotals(schema Schema, columns []Column) *Totals {
	t := NewTotals(schema)
	for k, f := range schema {
		for _, stat := range f.Type.Stats() {
			c := &columns[0]
			columns = columns[1:]
			for g := range c.Len() {
				t.own(int32(g))
				t.at(int32(g), k).set(stat, c, g)
			}
		}
	}
	return t
}

func (s *total) set(stat Stat, c *Column, i int) {
	switch {
	case stat == StatCount:
		s.count = c.Int64(i)
	case stat == StatSum:
		s.sum = c.Int(i)
	case c.Type.Float():
		*s.extreme(stat) = orderedBits(c.Float(i))
	default:
		*s.extreme(stat) = c.Int64(i)
	}
}
