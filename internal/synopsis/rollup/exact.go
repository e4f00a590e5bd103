package rollup

import (
	"context"
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
)

// counted is count(*).
type counted struct {
	*View
	*source
	counts []int64
}

func (m *counted) merge(groups, into []int32, n int) {
	m.counts = grown(m.counts, n)
	counts, rows := m.counts, m.rows
	for i, g := range groups {
		counts[into[i]] += rows.at(g)
	}
}

func (m *counted) absorb(other measure, into []int32, n int) {
	m.counts = grown(m.counts, n)
	for i, count := range other.(*counted).counts {
		m.counts[into[i]] += count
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
	*source
	regrouping *row.Regrouping
	// sums takes its place once the rollup's groups are in.
	sums *row.Totals
}

func (m *totalled) merge(groups, into []int32, n int) { m.regrouping.Add(groups, into, n) }

func (m *totalled) absorb(other measure, into []int32, n int) {
	m.regrouping.Absorb(other.(*totalled).regrouping, into, n)
}

func (m *totalled) grow(n int) {
	if m.sums == nil {
		m.sums = m.regrouping.Totals(n)
	}
	m.sums.Grow(n)
}

func (m *totalled) add(values *row.Column, into []int32, n int) {
	m.grow(n)
	var byGroup row.Runs
	byGroup.Reset(into, n)
	m.sums.Add([]row.Column{*values}, &byGroup)
}

func (m *totalled) read(_ context.Context, n int) (results []result, err error) {
	m.grow(n)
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
