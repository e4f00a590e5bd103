package compound

import (
	"slices"
	"strconv"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// ROLLUP, CUBE and GROUPING SETS.

func hasGroupingSets(op *bound.Operator) bool {
	return len(op.GroupingSets) > 1 || len(op.GroupingFunctions) > 0
}

// merges gives, for an aggregate, the one that makes a larger group's value from those of smaller ones.
var merges = map[string]string{
	"count_star": "sum", "count": "sum", "count_if": "sum", "sum": "sum", "min": "min", "max": "max",
}

var countRows = &bound.Expression{
	Qname: bound.QualifiedName{Path: []string{"count_star"}}, ReturnType: bound.Type{ID: "BIGINT"}, StateExport: "NONE",
}

// findSets makes a part of each set, or of only the finest if the others can be merged from that.
func (s *Statement) findSets(op *bound.Operator) {
	sets := op.GroupingSets
	finest := slices.IndexFunc(sets, func(set []int) bool { return len(set) == len(op.Groups) })
	mergeable := finest >= 0 && !slices.ContainsFunc(op.Expressions, func(e *bound.Expression) bool {
		return merges[e.Qname.Last()] == "" || e.AggregateType == "DISTINCT"
	})
	if mergeable {
		sets = sets[finest : finest+1]
	}
	var parts []*Part
	before := s.parts
	for _, set := range sets {
		one := *op
		one.Groups, one.GroupingSets, one.GroupingFunctions = nil, nil, nil
		for i, key := range op.Groups {
			if slices.Contains(set, i) {
				one.Groups = append(one.Groups, key)
			}
		}
		if one.Groups == nil && len(one.Expressions) == 0 {
			one.Expressions = bound.Expressions{countRows} // a part needs a column
		}
		p := s.part(&one)
		if p == nil {
			s.parts = before
			return
		}
		parts = append(parts, p)
	}
	s.tops[op] = parts
}

// fromParts returns an operator's result, given those of the parts that stand for it.
func (w *writer) fromParts(op *bound.Operator, inputs []*relation) *relation {
	switch {
	case !hasGroupingSets(op):
		return inputs[0]
	case len(inputs) < len(op.GroupingSets):
		return w.fromFinest(op, inputs[0])
	}
	for i, r := range inputs {
		w.project(r, setColumns(op, op.GroupingSets[i], r.columns))
	}
	return w.combine("UNION", true, inputs)
}

// setColumns returns an aggregation's columns in one of its sets, given those of the set's part.
func setColumns(op *bound.Operator, set []int, own []bound.Value) (columns []bound.Value) {
	for i, key := range op.Groups {
		if slices.Contains(set, i) {
			columns, own = append(columns, own[0]), own[1:]
			continue
		}
		typ := key.ReturnType.Row()
		columns = append(columns, bound.Value{Expr: ast.CastTo(ast.Null, typ.String()), Type: typ})
	}
	columns = append(columns, own[:len(op.Expressions)]...)
	for _, places := range op.GroupingFunctions {
		absent := 0
		for _, place := range places {
			absent *= 2
			if !slices.Contains(set, place) {
				absent++
			}
		}
		number := &ast.Expr{Kind: ast.Number, Name: strconv.Itoa(absent)}
		columns = append(columns, bound.Value{Expr: ast.CastTo(number, "BIGINT"), Type: row.Int64.Type()})
	}
	return columns
}

func (w *writer) fromFinest(op *bound.Operator, r *relation) *relation {
	var calls []bound.Value
	var items []string
	for i, e := range op.Expressions {
		name, own := e.Qname.Last(), r.columns[len(op.Groups)+i]
		form := callForm{}
		if name == "count" || name == "count_star" {
			// A set with no keys has a row even where there is no group.
			form.around = func(sql string) string { return "coalesce(" + sql + ", 0)" }
		}
		sql, in := w.call(r, ast.Fn(merges[name], own.Expr), form)
		column, defined := w.column("CAST("+sql+" AS "+own.Type.String()+")", own.Type, in)
		calls, items = append(calls, column), append(items, defined...)
	}
	return w.grouped(op, r, slices.Clone(r.columns[:len(op.Groups)]), calls, items)
}
