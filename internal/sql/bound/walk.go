package bound

import "slices"

// Walk visits an operator and all those beneath it, but does not follow references to CTEs.
func (op *Operator) Walk(visit func(*Operator)) {
	visit(op)
	for _, child := range op.Children {
		child.Walk(visit)
	}
}

// WalkExpressions visits the operator's own expressions, and all their parts.
func (op *Operator) WalkExpressions(visit func(*Expression)) {
	op.walkOverInput(visit)
	for _, c := range op.Conditions {
		c.Left.walk(visit)
		c.Right.walk(visit)
	}
}

// walkOverInput leaves out a join's conditions, whose sides each have an input of their own.
func (op *Operator) walkOverInput(visit func(*Expression)) {
	for _, e := range slices.Concat(op.Groups, op.Expressions, op.DistinctTargets) {
		e.walk(visit)
	}
	for _, o := range slices.Concat(op.Orders, op.DistinctOrder.Orders) {
		o.Expression.walk(visit)
	}
	op.Condition.walk(visit)
}

// Has reports whether an expression or any of its parts matches. The bodies of lambdas are not among them.
func (e *Expression) Has(match func(*Expression) bool) (found bool) {
	e.walk(func(part *Expression) { found = found || match(part) })
	return found
}

func (e *Expression) walk(visit func(*Expression)) {
	if e == nil {
		return
	}
	visit(e)
	for _, part := range slices.Concat(e.Operands(), e.Partitions, []*Expression{e.Filter, e.StartExpr, e.EndExpr}) {
		part.walk(visit)
	}
	orders := slices.Concat(e.Orders, e.ArgOrders)
	if e.OrderBys != nil {
		orders = append(orders, e.OrderBys.Orders...)
	}
	for _, o := range orders {
		o.Expression.walk(visit)
	}
}

// Kept returns the columns at some places, or all of them if there are no places.
func Kept[T any](columns []T, places []int) []T {
	if len(places) == 0 {
		return columns
	}
	var kept []T
	for _, place := range places {
		if place < len(columns) {
			kept = append(kept, columns[place])
		}
	}
	return kept
}
