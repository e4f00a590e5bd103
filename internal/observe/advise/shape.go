package advise

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
)

// shape is the sample that would suit one query best.
type shape struct {
	// qcs is sorted.
	qcs, measures []string
	// hopeless is true for a query with an aggregate that neither sampled rows nor totals give.
	hopeless bool
}

func shapeOf(a *plan.Aggregation, schema row.Schema) shape {
	s := shape{hopeless: len(a.Aggregates) > 0 && estimate.Check(&a.Block) != nil}
	typeOf := func(column string) row.Type {
		if i := schema.Index(column); i >= 0 {
			return schema[i].Type
		}
		return row.Type{}
	}
	keys := slices.Clone(a.Groups)
	for _, condition := range a.Filter.Conjuncts() {
		if tested := equated(condition); tested != nil && (tested.Kind != ast.Column || typeOf(tested.Name).Kind != row.Timestamp) {
			keys = append(keys, tested)
			continue
		}
		// A range of a number is left to the sampled rows: its ends change from query to query.
		for _, column := range condition.Columns() {
			grouped := slices.ContainsFunc(a.Groups, func(e *ast.Expr) bool { return slices.Contains(e.Columns(), column) })
			switch t := typeOf(column); {
			case grouped:
			case t.Temporal():
				keys = append(keys, ast.Fn("date_trunc", &ast.Expr{Kind: ast.String, Name: "day"}, ast.Col(column)))
			case !t.Numeric():
				keys = append(keys, ast.Col(column))
			}
		}
	}
	for _, key := range keys {
		if key.Columns() != nil {
			s.qcs = append(s.qcs, key.Plain())
		}
	}
	slices.Sort(s.qcs)
	s.qcs = slices.Compact(s.qcs)
	for _, call := range a.Aggregates {
		for _, arg := range call.Args {
			s.measures = append(s.measures, slices.DeleteFunc(arg.Columns(), func(column string) bool { return !typeOf(column).Numeric() })...)
		}
	}
	return s
}

// equated returns what a condition tests for being one of some constants, or nil.
func equated(condition *ast.Expr) *ast.Expr {
	varying := slices.DeleteFunc(slices.Clone(condition.Args), func(e *ast.Expr) bool { return e.Columns() == nil })
	if len(varying) == 1 && (condition.Kind == ast.In || condition.Is(ast.Infix, "=")) {
		return varying[0]
	}
	return nil
}

// candidate is a QCS, with the queries whose own it includes.
type candidate struct {
	table   *catalog.Table
	qcs     []string
	queries []*query
}

// candidates takes the QCS that includes those of the most work, and then the same among the queries that
// are left. Each also brings its costliest query's own QCS, which may do with a smaller sample.
func candidates(queries []*query) (chosen []candidate) {
	left := slices.DeleteFunc(slices.Clone(queries), func(q *query) bool { return q.shape.hopeless })
	of := func(q *query) candidate {
		c := candidate{table: q.table, qcs: q.shape.qcs}
		for _, other := range left {
			if other.table == c.table && !slices.ContainsFunc(other.shape.qcs, func(key string) bool { return !slices.Contains(c.qcs, key) }) {
				c.queries = append(c.queries, other)
			}
		}
		return c
	}
	for len(left) > 0 && len(chosen) < maxCandidates {
		all := make([]candidate, len(left))
		for i, q := range left {
			all[i] = of(q)
		}
		best := slices.MaxFunc(all, func(a, b candidate) int { return cmp.Compare(timeOf(a.queries), timeOf(b.queries)) })
		if chosen = append(chosen, best); !slices.Equal(best.queries[0].shape.qcs, best.qcs) {
			chosen = append(chosen, of(best.queries[0]))
		}
		left = slices.DeleteFunc(left, func(q *query) bool { return slices.Contains(best.queries, q) })
	}
	return chosen[:min(len(chosen), maxCandidates)]
}

// measures returns the two columns that the most work aggregates. A third would widen the bands of both.
func (c candidate) measures() []string {
	work := map[string]time.Duration{}
	for _, q := range c.queries {
		for _, column := range q.shape.measures {
			work[column] += q.time
		}
	}
	columns := slices.SortedFunc(maps.Keys(work), func(a, b string) int { return cmp.Or(cmp.Compare(work[b], work[a]), cmp.Compare(a, b)) })
	return append([]string{}, columns[:min(len(columns), 2)]...)
}
