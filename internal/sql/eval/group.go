package eval

import (
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/sql/plan"
)

// Group returns the relation that plan.GroupSQL describes, or nil if it declines.
// An aggregate may be any expression of calls of sum, count, min and max.
func (v *Evaluator) Group(from Rows, filter *ast.Expr, groups, aggregates []*ast.Expr) *row.Batch {
	var calls, outputs []*ast.Expr
	for i := range groups {
		outputs = append(outputs, ast.Col(plan.GroupColumn(i)))
	}
	items := slices.Clone(groups)
	for _, e := range aggregates {
		outputs = append(outputs, e.Replace(func(call *ast.Expr) *ast.Expr {
			if call.Kind != ast.Call || parse.ClassOf(call.Name) != ast.Aggregate {
				return nil
			}
			if !slices.ContainsFunc(calls, call.Equal) {
				calls, items = append(calls, call), append(items, ast.When(call.Filter, append(slices.Clip(call.Args), ast.True)[0]))
			}
			return ast.Col(plan.AggregateColumn(slices.IndexFunc(calls, call.Equal)))
		}))
	}
	if len(items) == 0 || slices.ContainsFunc(calls, func(call *ast.Expr) bool {
		return call.Distinct || len(call.Args) > 1 || !call.Is(ast.Call, "sum", "count", "count_star", "min", "max")
	}) {
		return nil
	}
	rows := v.Project(from, filter, items)
	if rows == nil {
		return nil
	}
	keys, ids, reduced := rows.Columns[:len(groups)], make([]int32, rows.Len()), &row.Batch{}
	count := 1
	if len(keys) > 0 {
		index := row.NewKeyIndex(row.Types(keys), math.MaxInt32)
		index.Assign(keys, nil, ids)
		for i, key := range index.Keys() {
			reduced.Add(plan.GroupColumn(i), key)
		}
		count = index.Len()
	}
	for i, call := range calls {
		column, ok := reduce(call.Name, &rows.Columns[len(groups)+i], ids, count)
		if !ok {
			return nil
		}
		reduced.Add(plan.AggregateColumn(i), column)
	}
	out := v.Project(Of(reduced), nil, outputs)
	for i := 0; out != nil && i < len(outputs); i++ {
		if out.Schema[i].Name = plan.GroupColumn(i); i >= len(groups) {
			out.Schema[i].Name = plan.AggregateColumn(i - len(groups))
		}
	}
	return out
}

// reduce aggregates a column, whose row i is in group ids[i].
func reduce(name string, column *row.Column, ids []int32, groups int) (row.Column, bool) {
	counts := make([]int64, groups)
	for i, id := range ids {
		counts[id] += truth(!column.IsNull(i))
	}
	switch name {
	case "count", "count_star":
		return row.Of(row.Int64.Type(), counts), true
	case "sum":
		return sum(column, ids, counts)
	}
	compare, best := comparer(column), slices.Repeat([]int32{-1}, groups)
	for i, id := range ids {
		if !column.IsNull(i) && (best[id] < 0 || (compare(int32(i), best[id]) < 0) == (name == "min")) {
			best[id] = int32(i)
		}
	}
	return column.Take(best), true
}

func sum(column *row.Column, ids []int32, counts []int64) (out row.Column, ok bool) {
	switch t := column.Type; {
	case t.Kind == row.Float64:
		sums := make([]float64, len(counts))
		for i, v := range row.Values[float64](column) {
			sums[ids[i]] += v
		}
		check := &chunk{}
		check.finite(sums)
		out, ok = row.Of(t, sums), !check.declined
	case t.Integer() || t.Kind == row.Decimal:
		// Under 2^31 values of under 2^94 fit in 38 digits.
		sums, large := make([]row.Int128, len(counts)), false
		for i, id := range ids {
			v := column.Int(i)
			sums[id], large = sums[id].Add(v), large || v.Hi>>30 != v.Hi>>63
		}
		out, ok = row.Of(t.SumType(), sums), !large
	}
	if slices.Contains(counts, 0) {
		out.Nulls = make([]bool, len(counts))
		for id, count := range counts {
			out.Nulls[id] = count == 0
		}
	}
	return out, ok
}
