package rollup

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// valued is the aggregates of a value that all of a group's rows share, such as status >= 500.
type valued struct {
	*Query
	*source
	// own is the value by entry, and entries is by group.
	own     operand
	entries []int32
	counts  []int64
	// The others are kept only where a call needs them.
	summed   bool
	integers []row.Int128
	floats   []float64
	extremes []*extreme
	pairs    *pairs
	// distinct has each pair of a query's group and a value.
	distinct *row.KeyIndex
	room     weighed
}

// operand is some values, in the forms that the calls need.
type operand struct {
	*row.Column
	integers []row.Int128
	floats   []float64
	order    []int64
}

func newValued(q *Query, s *source) (*valued, error) {
	m, t := &valued{Query: q, source: s, entries: q.entries(s.value)}, s.value.values.Type
	for _, call := range s.calls {
		switch {
		case countsDistinct(call):
			m.pairs, m.distinct = q.newPairs(s.value), row.NewKeyIndex([]row.Type{row.Int32.Type(), t}, math.MaxInt32)
		case call.Is(ast.Call, "min", "max"):
			m.extremes = append(m.extremes, newExtreme(call, t))
		case call.Name == "count":
		case t.Kind != row.Bool && (!t.Numeric() || t.Width() > 8): // a wider sum could overflow unseen
			return nil, fmt.Errorf("it does not keep %s", call)
		default:
			m.summed = true
		}
	}
	m.own = m.operand(&s.value.values)
	return m, nil
}

func (m *valued) operand(values *row.Column) operand {
	o := operand{Column: values}
	if m.summed && values.Type.Float() {
		o.floats = values.Floats()
	} else if m.summed {
		o.integers = make([]row.Int128, values.Len())
		for i := range o.integers {
			o.integers[i] = values.Int(i)
		}
	}
	if m.extremes != nil {
		o.order = values.Order()
	}
	return o
}

func (m *valued) merge(groups, into []int32, n int) {
	w := m.own.present(m.room.weigh(m.View, m.entries, groups, into))
	m.take(&m.own, w, n)
	if m.pairs != nil {
		m.pairs.add(w, n)
	}
}

// present leaves out the NULLs.
func (o *operand) present(w weighed) (kept weighed) {
	if o.Nulls == nil {
		return w
	}
	for i, entry := range w.entries {
		if !o.Nulls[entry] {
			kept.append(entry, w.into[i], w.rows[i])
		}
	}
	return kept
}

func (m *valued) grow(n int) {
	m.counts, m.integers, m.floats = grown(m.counts, n), grown(m.integers, n), grown(m.floats, n)
}

func (m *valued) take(o *operand, w weighed, n int) {
	m.grow(n)
	counts, into, rows := m.counts, w.into[:len(w.entries)], w.rows[:len(w.entries)]
	switch {
	case o.integers != nil:
		sums, values := m.integers, o.integers
		for i, entry := range w.entries {
			counts[into[i]] += rows[i]
			sums[into[i]] = sums[into[i]].Add(values[entry].Mul(uint64(rows[i])))
		}
	case o.floats != nil:
		sums, values := m.floats, o.floats
		for i, entry := range w.entries {
			counts[into[i]] += rows[i]
			sums[into[i]] += values[entry] * float64(rows[i])
		}
	default:
		for i, to := range into {
			counts[to] += rows[i]
		}
	}
	for _, e := range m.extremes {
		e.see(o.order, w.entries, into, n)
	}
}

func (m *valued) absorb(other measure, into []int32, n int) {
	o := other.(*valued)
	m.grow(n)
	for i, count := range o.counts {
		to := into[i]
		m.counts[to] += count
		m.floats[to] += o.floats[i]
		m.integers[to] = m.integers[to].Add(o.integers[i])
	}
	for i, e := range m.extremes {
		entries, groups := o.extremes[i].found()
		e.see(m.own.order, entries, gather(nil, into, groups), n)
	}
	if m.pairs != nil {
		m.pairs.absorb(o.pairs, into, n)
	}
}

func (m *valued) add(values *row.Column, into []int32, n int) {
	m.settle(&m.own, n)
	o := m.operand(values)
	w := o.present(weighed{row.Sequence(len(into)), into, slices.Repeat([]int64{1}, len(into))})
	m.take(&o, w, n)
	m.settle(&o, n)
	if m.distinct != nil {
		m.noteDistinct(values, w)
	}
}

// settle puts values in the place of the entries of an operand.
func (m *valued) settle(o *operand, n int) {
	for _, e := range m.extremes {
		e.settle(o.Column, n)
	}
}

func (m *valued) noteDistinct(values *row.Column, w weighed) {
	columns := []row.Column{row.Of(row.Int32.Type(), w.into), values.Take(w.entries)}
	m.distinct.Assign(columns, nil, make([]int32, len(w.into)))
}

func (m *valued) read(_ context.Context, n int) (results []result, err error) {
	m.grow(n)
	m.settle(&m.own, n)
	if m.distinct != nil {
		m.noteDistinct(m.own.Column, m.pairs.list())
	}
	extremes := m.extremes
	for _, call := range m.calls {
		var values row.Column
		switch {
		case countsDistinct(call):
			values = m.distinctCounts(n)
		case call.Name == "count":
			values = row.Of(row.Int64.Type(), m.counts)
		case call.Is(ast.Call, "min", "max"):
			values, extremes = extremes[0].settled, extremes[1:]
		case call.Name == "avg":
			values = average(new(m.sums()), m.counts)
		default:
			values = m.sums()
		}
		results = append(results, result{values: values})
	}
	return results, nil
}

func (m *valued) distinctCounts(n int) row.Column {
	counts := make([]int64, n)
	for _, to := range row.Values[int32](&m.distinct.Keys()[0]) {
		counts[to]++
	}
	return row.Of(row.Int64.Type(), counts)
}

func (m *valued) sums() row.Column {
	sums := row.Column{Type: m.own.Type.SumType()}
	sums.Grow(len(m.counts))
	for i, count := range m.counts {
		switch {
		case count == 0:
			sums.AppendNull()
		case sums.Type.Float():
			row.Append(&sums, m.floats[i])
		default:
			sums.AppendInt(m.integers[i])
		}
	}
	return sums
}
