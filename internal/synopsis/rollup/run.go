package rollup

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
)

// measure gathers one source for each of a query's n groups.
type measure interface {
	// merge counts the rollup's groups[i] toward into[i].
	merge(groups, into []int32, n int)
	// absorb counts group i of another of its kind toward into[i].
	absorb(other measure, into []int32, n int)
	// add counts the value of an edge's row i toward into[i]. No merge follows.
	add(values *row.Column, into []int32, n int)
	// read returns the result of each of the source's calls.
	read(ctx context.Context, n int) ([]result, error)
}

// result is an aggregate by group. bounds is nil if it is exact.
type result struct {
	values row.Column
	bounds []contract.Interval
}

// Base is the base table as of the rollup's batch.
type Base struct {
	Engine *engine.DB
	// Relation can follow FROM.
	Relation string
}

// Run returns the query's groups, before HAVING, ORDER BY and LIMIT. Select must have succeeded.
func (q *Query) Run(ctx context.Context, base Base, confidence float64) (*contract.Partial, error) {
	var weights *source
	if q.Sketched() { // the contract weighs the groups by their rows
		weights, _ = q.counting(nil)
	}
	whole, err := q.tallyAll(confidence)
	if err != nil {
		return nil, err
	}
	keys, n, measures := make([]row.Column, len(q.groups)), whole.count(), whole.measures
	for i, t := range q.groups {
		keys[i] = t.values.Take(gather(nil, q.entries(t), whole.firsts))
	}
	if q.edges != nil {
		if keys, n, err = q.addEdges(ctx, base, keys, n, measures); err != nil {
			return nil, err
		}
	}
	results := map[*source][]result{}
	for i, s := range q.sources {
		if results[s], err = measures[i].read(ctx, n); err != nil {
			return nil, err
		}
	}
	groups, estimates := &row.Batch{}, [][]contract.Estimate(nil)
	for i, key := range keys {
		groups.Add(plan.GroupColumn(i), key)
	}
	for i, reading := range q.readings {
		r := reading.result(results)
		if reading.family == distinctSketch && r.bounds != nil {
			r.capAt(row.Values[int64](&results[weights][0].values))
		}
		groups.Add(plan.AggregateColumn(i), r.values)
		estimates = append(estimates, r.estimates(reading.family, confidence))
	}
	if weights == nil {
		return contract.ExactPartial(groups, len(keys)), nil
	}
	return estimate.Given(groups, results[weights][0].values.Floats(), estimates), nil
}

func (q *Query) measure(s *source, confidence float64) (measure, error) {
	switch s.family {
	case rowCounts:
		return &counted{View: q.View, source: s}, nil
	case keptTotals:
		return &totalled{source: s, regrouping: q.totals.Regroup(s.column)}, nil
	case groupValues:
		return newValued(q, s)
	}
	m := &sketched{View: q.View, source: s, confidence: confidence}
	if s.value != nil {
		m.keyValues, m.keyEntries = q.newPairs(s.value), q.entries(s.value)
	}
	return m, nil
}

// addEdges reads the rows of the cut buckets into the measures, and returns the keys with any new ones.
func (q *Query) addEdges(ctx context.Context, base Base, keys []row.Column, n int, measures []measure) ([]row.Column, int, error) {
	items := slices.Clone(q.block.Groups)
	for _, s := range q.sources {
		value := s.arg
		if value == nil {
			value = ast.True
		}
		items = append(items, ast.When(s.filter, value))
	}
	scans := make([]string, len(q.edges))
	for i, bucket := range q.edges {
		scans[i] = fmt.Sprintf("SELECT %s FROM %s WHERE %s", ast.List(items), base.Relation, ast.And(q.inEdge(bucket), q.block.Filter).SQL())
	}
	index := row.NewKeyIndex(row.Types(keys), math.MaxInt32)
	index.Assign(keys, nil, make([]int32, n))
	err := base.Engine.Stream(ctx, strings.Join(scans, " UNION ALL "), func(b *row.Batch) error {
		if !slices.Equal(row.Types(b.Columns[:len(keys)]), row.Types(keys)) {
			return errors.New("the edges would have other types than the buckets")
		}
		into := make([]int32, b.Len())
		index.Assign(b.Columns[:len(keys)], nil, into)
		for i, m := range measures {
			m.add(&b.Columns[len(keys)+i], into, index.Len())
		}
		return nil
	})
	return index.Keys(), index.Len(), err
}

// grown returns values with at least n entries.
func grown[T any](values []T, n int) []T { return append(values, make([]T, max(0, n-len(values)))...) }
