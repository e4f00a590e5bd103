package rollup

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// counted is count(*).
type counted struct {
	*View
	*source
	counts []int64
}

func (m *counted) merge(groups, into []int32, n int) {
	m.counts = grown(m.counts, n)
	for i, g := range groups {
		m.counts[into[i]] += m.rows.at(g)
	}
}

func (m *counted) add(values *row.Column, into []int32, n int) {
	m.counts = grown(m.counts, n)
	for i, to := range into {
		if !values.IsNull(i) {
			m.counts[to]++
		}
	}
}

func (m *counted) read(_ context.Context, n int) ([]result, error) {
	return slices.Repeat([]result{{values: row.Of(row.Int64.Type(), grown(m.counts, n))}}, len(m.calls)), nil
}

// totalled is the aggregates of a column in totals.
type totalled struct {
	*View
	*source
	sums *row.Totals
}

func (m *totalled) merge(groups, into []int32, n int) {
	m.sums = m.totals.Regroup(m.column, groups, into, n)
}

func (m *totalled) add(values *row.Column, into []int32, n int) {
	m.sums.Grow(n)
	var byGroup row.Runs
	byGroup.Sort(into, n)
	m.sums.Add([]row.Column{*values}, &byGroup)
}

func (m *totalled) read(_ context.Context, n int) (results []result, err error) {
	for _, call := range m.calls {
		values := m.sums.Column(0, callStats[call.Name], n)
		if call.Name == "avg" {
			values = average(&values, row.Values[int64](new(m.sums.Column(0, row.StatCount, n))))
		}
		results = append(results, result{values: values})
	}
	return results, nil
}

func average(sums *row.Column, counts []int64) row.Column {
	out, unit := row.Column{Type: row.Float64.Type()}, math.Pow10(int(sums.Type.Scale))
	for i, count := range counts {
		switch {
		case count == 0:
			out.AppendNull()
		case sums.Type.Float():
			row.Append(&out, sums.Float(i)/float64(count))
		default:
			row.Append(&out, sums.Int(i).Float()/(float64(count)*unit))
		}
	}
	return out
}

// valued is the aggregates of a value that all of a group's rows share, such as status >= 500.
type valued struct {
	*Query
	*source
	counts []int64
	// The others are kept only where a call needs them.
	summed       bool
	integers     []row.Int128
	floats       []float64
	least, most  *extreme
	pairs        *row.KeyIndex // of a query's group and a value
	distinctOnes []int64
}

func newValued(q *Query, s *source) (*valued, error) {
	m, t := &valued{Query: q, source: s}, s.value.values.Type
	for _, call := range s.calls {
		switch {
		case countsDistinct(call):
			m.pairs = row.NewKeyIndex([]row.Type{row.Int32.Type(), t}, math.MaxInt32)
		case call.Name == "min":
			m.least = &extreme{values: row.Column{Type: t}, sign: -1}
		case call.Name == "max":
			m.most = &extreme{values: row.Column{Type: t}, sign: 1}
		case call.Name == "count":
		case t.Kind != row.Bool && (!t.Numeric() || t.Width() > 8): // a wider sum could overflow unseen
			return nil, fmt.Errorf("it does not keep %s", call)
		default:
			m.summed = true
		}
	}
	return m, nil
}

func (m *valued) merge(groups, into []int32, n int) {
	m.take(&m.source.value.values, gather(m.borrow(len(groups))[:0], m.entries(m.source.value), groups), groups, into, n)
}

func (m *valued) add(values *row.Column, into []int32, n int) {
	m.take(values, row.Sequence(len(into)), nil, into, n)
}

// take counts the value at entries[i] toward into[i], once for each row of groups[i], or once if groups is nil.
func (m *valued) take(values *row.Column, entries, groups, into []int32, n int) {
	m.counts, m.integers, m.floats, m.distinctOnes = grown(m.counts, n), grown(m.integers, n), grown(m.floats, n), grown(m.distinctOnes, n)
	var floats []float64
	var integers []row.Int128
	if m.summed && values.Type.Float() {
		floats = values.Floats()
	} else if m.summed {
		integers = make([]row.Int128, values.Len())
		for i := range integers {
			integers[i] = values.Int(i)
		}
	}
	for i, entry := range entries {
		to, weight := into[i], int64(1)
		if values.Nulls != nil && values.Nulls[entry] {
			continue
		}
		if groups != nil {
			weight = m.rows.at(groups[i])
		}
		m.counts[to] += weight
		if floats != nil {
			m.floats[to] += floats[entry] * float64(weight)
		} else if integers != nil {
			m.integers[to] = m.integers[to].Add(integers[entry].Mul(uint64(weight)))
		}
	}
	m.least.seeAll(values, entries, into, n)
	m.most.seeAll(values, entries, into, n)
	if m.pairs != nil {
		m.takeDistinct(values, entries, into, n)
	}
}

func (m *valued) takeDistinct(values *row.Column, entries, into []int32, n int) {
	// Most pairs come many times over, and are told apart far sooner by their numbers than by their values.
	if n*values.Len() <= 16*len(entries) {
		seen, someEntries, someInto := make([]bool, n*values.Len()), []int32(nil), []int32(nil)
		for i, entry := range entries {
			if pair := &seen[int(into[i])*values.Len()+int(entry)]; !*pair {
				*pair, someEntries, someInto = true, append(someEntries, entry), append(someInto, into[i])
			}
		}
		entries, into = someEntries, someInto
	}
	own, had := values.Take(entries), m.pairs.Len()
	m.pairs.Assign([]row.Column{row.Of(row.Int32.Type(), into), own}, own.Nulls, make([]int32, len(into)))
	for _, to := range row.Values[int32](&m.pairs.Keys()[0])[had:] {
		m.distinctOnes[to]++
	}
}

func (m *valued) read(_ context.Context, n int) (results []result, err error) {
	for _, call := range m.calls {
		results = append(results, result{values: m.column(call, n)})
	}
	return results, nil
}

func (m *valued) column(call *ast.Expr, n int) row.Column {
	switch {
	case countsDistinct(call):
		return row.Of(row.Int64.Type(), m.distinctOnes)
	case call.Name == "count":
		return row.Of(row.Int64.Type(), m.counts)
	case call.Name == "min":
		return m.least.column(n)
	case call.Name == "max":
		return m.most.column(n)
	}
	sums := row.Column{Type: m.source.value.values.Type.SumType()}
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
	if call.Name == "avg" {
		return average(&sums, m.counts)
	}
	return sums
}

// extreme keeps each group's least or greatest value, of any type. A nil one keeps nothing.
type extreme struct {
	values row.Column
	best   []int32 // by group: a place in values, from 1
	sign   int
}

// seeAll takes in the value at entries[i] for group into[i], of n.
func (e *extreme) seeAll(values *row.Column, entries, into []int32, n int) {
	if e == nil {
		return
	}
	// The new values follow the old, so that any two can be compared.
	first := int32(e.values.Len())
	e.values.AppendAll(values)
	e.best = grown(e.best, n)
	compare := e.values.Compare
	if values.Type.Width() == 0 {
		compare = func(a, b int) int { return bytes.Compare(e.values.Bytes(a), e.values.Bytes(b)) }
	}
	for i, entry := range entries {
		best, place := &e.best[into[i]], first+entry+1
		if *best != place && !values.IsNull(int(entry)) && (*best == 0 || compare(int(place-1), int(*best-1)) == e.sign) {
			*best = place
		}
	}
	if e.values.Len() > 2*n {
		e.values = e.column(n)
		for group, place := range e.best {
			e.best[group] = min(place, 1) * int32(group+1)
		}
	}
}

func (e *extreme) column(n int) row.Column {
	out := row.Column{Type: e.values.Type}
	for _, place := range grown(e.best, n) {
		out.AppendFrom(&e.values, int(place)-1)
	}
	return out
}
