package compound

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

func (w *writer) aggregate(op *bound.Operator, r *relation) *relation {
	input := r.columns
	keys := w.valuesOf(op.Groups, input)
	var calls []bound.Value
	var items []string
	for _, e := range op.Expressions {
		var inside string
		unordered := *e
		if e.OrderBys != nil {
			inside, unordered.OrderBys = w.orderBy(e.OrderBys.Orders, input), nil
		}
		calls = append(calls, w.aggregateCall(&unordered, r, input, &items, callForm{inside: inside}))
	}
	return w.grouped(op, r, keys, calls, items)
}

// grouped groups a relation by keys, in an operator's sets. calls are expressions of the columns that items define.
func (w *writer) grouped(op *bound.Operator, r *relation, keys, calls []bound.Value, items []string) *relation {
	// Each key is a column of its own, even where two are alike, since one may be in a set that the other is not.
	var names, defined []string
	for i, key := range keys {
		if e := w.certain(r, key.Expr); e.Kind != ast.Column || slices.Contains(names, e.Name) {
			column, item := w.column(e.SQL(), key.Type, nil)
			keys[i], defined = column, append(defined, item...)
		}
		names = append(names, keys[i].Expr.Name)
	}
	r.add(defined...)
	r.endOrder()
	list := func(places []int) string {
		var chosen []string
		for _, place := range places {
			chosen = append(chosen, names[place])
		}
		return "(" + strings.Join(chosen, ", ") + ")"
	}
	values := slices.Concat(keys, calls)
	for _, places := range op.GroupingFunctions {
		column, item := w.column("GROUPING"+list(places), row.Int64.Type(), nil)
		values, items = append(values, column), append(items, item...)
	}
	groupBy := cmp.Or(strings.Join(names, ", "), "()")
	if hasGroupingSets(op) {
		var sets []string
		for _, places := range op.GroupingSets {
			sets = append(sets, list(places))
		}
		groupBy = "GROUPING SETS (" + strings.Join(sets, ", ") + ")"
	}
	sql := r.selecting(slices.Concat(names, items, []string{"1 AS " + w.name()})...)
	return w.project(&relation{from: "(" + sql + " GROUP BY " + groupBy + ")"}, values)
}

func (w *writer) distinct(op *bound.Operator, r *relation) *relation {
	w.exactColumns(r)
	var keys []*ast.Expr
	for _, v := range w.valuesOf(op.DistinctTargets, r.columns) {
		keys = append(keys, v.Expr)
	}
	var columns []string
	for _, c := range r.columns {
		columns = append(columns, w.usable(c.Expr).SQL())
	}
	sql := "SELECT DISTINCT "
	if op.DistinctType != "DISTINCT" || len(keys) < len(columns) {
		sql += "ON (" + ast.List(keys) + ") "
	}
	sql += strings.Join(slices.Compact(slices.Sorted(slices.Values(columns))), ", ") + " FROM " + r.item()
	return &relation{from: "(" + sql + w.orderBy(op.DistinctOrder.Orders, r.columns) + ")", columns: r.columns}
}
