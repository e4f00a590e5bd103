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
	pages  [][]total
	owned  []bool // by page: no snapshot shares it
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
	return &t.pages[uint32(group)/pageGroups][int(uint32(group)%pageGroups)*len(t.schema)+column]
}

// Add counts the rows of columns, which match the schema, toward their groups.
func (t *Totals) Add(columns []Column, byGroup *Runs) {
	if t.Disturbed() {
		t.addAfterLeavers(columns, byGroup)
		return
	}
	// A few groups at a time, so that their totals stay in cache from one column to the next.
	const most = 256
	totals := make([][]total, 0, most)
	var start int32
	for from := 0; from < len(byGroup.groups); from += most {
		ends := byGroup.ends[from:min(from+most, len(byGroup.ends))]
		totals = totals[:0]
		for _, g := range byGroup.groups[from:][:len(ends)] {
			t.own(g)
			totals = append(totals, t.pages[g/pageGroups][int(g%pageGroups)*len(t.schema):])
		}
		for k := range t.schema {
			add, at := adder(&columns[k]), start
			for i, end := range ends {
				add(&totals[i][k], byGroup.order[at:end])
				at = end
			}
		}
		start = ends[len(ends)-1]
	}
}

// adder returns what counts one or more of a column's rows toward a total.
func adder(c *Column) func(*total, []int32) {
	var add func(*total, []int32)
	switch {
	case !c.Type.Keeps(StatMin):
		add = func(s *total, rows []int32) { s.count += int64(len(rows)) }
	case c.Type.Kind == Float64:
		add = floatAdder(Values[float64](c))
	case c.Type.Width() == 2:
		add = integerAdder(Values[int16](c))
	case c.Type.Width() == 4:
		add = integerAdder(Values[int32](c))
	default:
		add = integerAdder(Values[int64](c))
	}
	if c.Nulls == nil {
		return add
	}
	var present []int32
	return func(s *total, rows []int32) {
		present = present[:0]
		for _, i := range rows {
			if !c.Nulls[i] {
				present = append(present, i)
			}
		}
		if len(present) > 0 {
			add(s, present)
		}
	}
}

func integerAdder[T int16 | int32 | int64](values []T) func(*total, []int32) {
	return func(s *total, rows []int32) {
		// The halves of fewer than 2^31 values cannot overflow.
		var high, low int64
		least, most := int64(math.MaxInt64), int64(math.MinInt64)
		for _, i := range rows {
			v := int64(values[i])
			high, low, least, most = high+v>>32, low+v&math.MaxUint32, min(least, v), max(most, v)
		}
		s.sum = s.sum.Add(Int128{Hi: high >> 32, Lo: uint64(high) << 32}).Add(Wide(low))
		s.see(len(rows), least, most)
	}
}

func floatAdder(values []float64) func(*total, []int32) {
	return func(s *total, rows []int32) {
		sum, lost, least, most := high(s.sum), low(s.sum), int64(math.MaxInt64), int64(math.MinInt64)
		for _, i := range rows {
			ordered := orderedBits(values[i])
			next, rounding := twoSum(sum, values[i])
			sum, lost, least, most = next, lost+rounding, min(least, ordered), max(most, ordered)
		}
		s.sum = packFloats(sum, lost)
		s.see(len(rows), least, most)
	}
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
