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

// total is one group's stats of one column. For doubles, sum is
// compensated, and min and max are in orderedBits form.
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
	// pages have one column's totals after another's, since a query reads few of them.
	pages [][]total
	owned []bool // by page: no snapshot shares it
	// doubts has a page beside each one that a row has left.
	doubts [][]doubt
}

// NewTotals returns totals of no groups, for a table's columns.
func NewTotals(schema Schema) *Totals { return &Totals{schema: schema} }

// Snapshot returns a read-only copy.
func (t *Totals) Snapshot() *Totals {
	clear(t.owned)
	return &Totals{schema: t.schema, pages: slices.Clone(t.pages), doubts: slices.Clone(t.doubts)}
}

func (t *Totals) own(group int32) {
	page := int(group / pageGroups)
	for len(t.pages) <= page {
		t.pages = append(t.pages, make([]total, pageGroups*len(t.schema)))
		t.owned = append(t.owned, true)
	}
	if !t.owned[page] {
		t.pages[page], t.owned[page] = slices.Clone(t.pages[page]), true
		if page < len(t.doubts) {
			t.doubts[page] = slices.Clone(t.doubts[page])
		}
	}
}

func (t *Totals) at(group int32, column int) *total {
	return &t.pages[uint32(group)/pageGroups][column*pageGroups+int(uint32(group)%pageGroups)]
}

func (s *total) see(count int, least, most int64) {
	if s.count == 0 {
		s.min, s.max = least, most
	}
	s.count, s.min, s.max = s.count+int64(count), min(s.min, least), max(s.max, most)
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
		case stat == StatSum && typ.Float():
			Append(&out, floatSum(s.sum))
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
	case stat == StatSum && c.Type.Float():
		s.sum = packFloats(c.Float(i), 0)
	case stat == StatSum:
		s.sum = c.Int(i)
	case c.Type.Float():
		*s.extreme(stat) = orderedBits(c.Float(i))
	default:
		*s.extreme(stat) = c.Int64(i)
	}
}
