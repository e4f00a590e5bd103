package bound

import (
	"slices"

	"github.com/stratad/stratad/internal/row"
)

// WallCasts returns the places at which a query casts a time with no zone, or a string, to an instant.
// Each maps to whether the time is a stored one: it comes from a table's column, and has not been an instant on its way.
func WallCasts(root *Operator) map[Location]bool {
	w := &wallWalk{casts: map[Location]bool{}, ctes: map[uint64]origins{}}
	w.operator(root)
	return w.casts
}

type wallWalk struct {
	casts map[Location]bool
	ctes  map[uint64]origins
}

// origins says of each of an operator's columns whether it is stored.
type origins []bool

// stored takes a column that we have lost track of for a table's, as most are.
func (o origins) stored(column int) bool { return column >= len(o) || o[column] }

func (w *wallWalk) operator(op *Operator) origins {
	var inputs []origins
	for i, child := range op.Children {
		inputs = append(inputs, w.operator(child))
		if i == 0 && (op.Type == "LOGICAL_MATERIALIZED_CTE" || op.Type == "LOGICAL_RECURSIVE_CTE") {
			w.ctes[op.TableIndex] = inputs[0]
		}
	}
	input := slices.Concat(inputs...)
	own := w.expressions(slices.Concat(op.Groups, op.Expressions), input)
	w.orders(op.Orders, input)
	w.expression(op.Condition, input)
	for _, condition := range op.Conditions {
		if condition.Right == nil {
			w.expression(condition.Left, input)
		} else {
			w.expression(condition.Left, inputs[0])
			w.expression(condition.Right, inputs[1])
		}
	}
	switch op.Type {
	case "LOGICAL_GET":
		return slices.Repeat(origins{op.FunctionData.Table != ""}, len(op.ColumnIndexes))
	case "LOGICAL_DUMMY_SCAN":
		return origins{false}
	case "LOGICAL_PROJECTION", "LOGICAL_AGGREGATE_AND_GROUP_BY", "LOGICAL_EXPRESSION_GET":
		return own
	case "LOGICAL_WINDOW", "LOGICAL_UNNEST":
		return append(input, own...)
	case "LOGICAL_MATERIALIZED_CTE":
		return inputs[1]
	case "LOGICAL_CTE_REF":
		return w.ctes[op.CTEIndex]
	case "LOGICAL_UNION", "LOGICAL_EXCEPT", "LOGICAL_INTERSECT", "LOGICAL_RECURSIVE_CTE":
		either := make(origins, len(inputs[0]))
		for i := range either {
			either[i] = slices.ContainsFunc(inputs, func(side origins) bool { return side.stored(i) })
		}
		return either
	}
	switch op.JoinType {
	case "SEMI", "ANTI":
		return inputs[0]
	case "MARK":
		return append(slices.Clone(inputs[0]), false)
	}
	if len(inputs) == 2 {
		return slices.Concat(Kept(inputs[0], op.LeftKept), Kept(inputs[1], op.RightKept))
	}
	return input
}

func (w *wallWalk) orders(orders []Ordering, input origins) {
	for _, order := range orders {
		w.expression(order.Expression, input)
	}
}

func (w *wallWalk) expressions(list []*Expression, input origins) (out origins) {
	for _, e := range list {
		out = append(out, w.expression(e, input))
	}
	return out
}

func (w *wallWalk) expression(e *Expression, input origins) (stored bool) {
	if e == nil {
		return false
	}
	w.expression(e.Filter, input)
	w.expressions(e.Partitions, input)
	w.orders(slices.Concat(e.Orders, e.ArgOrders), input)
	if e.OrderBys != nil {
		w.orders(e.OrderBys.Orders, input)
	}
	stored = slices.Contains(w.expressions(e.Operands(), input), true) || (e.Class == "BOUND_REF" && input.stored(e.Index))
	// A date or a text is no instant, so a time that is made from one is in the session's zone.
	if kind := e.ReturnType.Row().Kind; kind != row.TimestampTZ {
		return stored && kind != row.Date && kind != row.String
	}
	if e.Type == "OPERATOR_CAST" && e.Children[0].ReturnType.Row().Kind != row.TimestampTZ {
		w.casts[e.Location] = w.casts[e.Location] || (stored && e.Children[0].ReturnType.Row().Temporal())
	}
	return false
}
