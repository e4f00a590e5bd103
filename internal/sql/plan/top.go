package plan

import (
	"slices"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// topRows plans a query of one table's first rows in some order, or returns nil. The plan has no groups:
// its one step and its outputs are of the table's own columns.
func topRows(root *bound.Operator, zoned bool) *draft {
	var above []*bound.Operator
	op := root
	for ; slices.Contains([]string{"LOGICAL_PROJECTION", "LOGICAL_LIMIT", "LOGICAL_ORDER_BY"}, op.Type); op = op.Children[0] {
		above = append(above, op)
	}
	for below := op; below.Type != "LOGICAL_GET"; below = below.Children[0] {
		if below.Type != "LOGICAL_PROJECTION" && below.Type != "LOGICAL_FILTER" {
			return nil
		}
	}
	b := newBuilder(zoned)
	r := b.operator(op)
	var step Step
	for _, op := range slices.Backward(above) {
		switch {
		case b.failure != "" || b.TooLarge():
			return nil
		case op.Type == "LOGICAL_PROJECTION":
			r.columns = b.values(op.Expressions, r)
		case step.Cuts():
			return nil
		case op.Type == "LOGICAL_ORDER_BY":
			step.OrderBy = b.orders(op, r)
		default:
			step.Limit, step.Offset = b.count(op.Limit), b.count(op.Offset)
		}
	}
	r.Steps = []Step{step}
	for _, column := range r.columns {
		r.Outputs = append(r.Outputs, column.Expr)
	}
	r.mapped(b.check)
	if b.failure != "" || b.TooLarge() || step.Limit == nil || step.OrderBy == nil {
		return nil
	}
	return &r.draft
}

// TopRows returns a query of a table's first rows in some order, for one run. It returns nil for any other query.
func (q *Query) TopRows(values Values) *Aggregation {
	if !q.Tops {
		return nil
	}
	return q.draft.mapped(values.fill).arrange(values.rows)
}

// orders reads the keys of an ORDER BY.
func (b *builder) orders(op *bound.Operator, r *relation) (orders []ast.Order) {
	for _, o := range op.Orders {
		order := ast.Order{Expr: b.Read(o.Expression, r.columns).Expr, Descending: o.Type == "DESCENDING"}
		if o.NullOrder == "NULLS FIRST" {
			order.Nulls = o.NullOrder
		}
		// A constant sorts nothing, and a whole one would be read as an ordinal.
		if order.Expr.Columns() != nil || unusable(order.Expr) != "" {
			orders = append(orders, order)
		}
	}
	return orders
}
