package plan

import (
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// The operators that join two relations. An inner join only pools their inputs and filters, since which
// of them is joined to which is not known yet. Any other makes its right side one optional input.

var joinOperators = []string{"LOGICAL_CROSS_PRODUCT", "LOGICAL_COMPARISON_JOIN", "LOGICAL_ANY_JOIN"}

// conditions is what a join asks of a pair of rows.
type conditions struct {
	filter     *ast.Expr
	equalities []equality
}

func (b *builder) join(op *bound.Operator) *relation {
	b.joining++
	left, right := b.operator(op.Children[0]), b.operator(op.Children[1])
	b.joining--
	if b.failure != "" {
		return &relation{}
	}
	if left.grouped() {
		left = b.subquery(left)
	}
	if right.grouped() {
		right = b.subquery(right)
	}
	var added []bound.Value
	kind := op.JoinType
	if kind == "SEMI" && len(right.inputs) == 0 {
		kind = "INNER" // with the outer row of a correlated subquery
	}
	switch kind {
	case "", "INNER":
		on := b.conditions(op, left, right)
		left.inputs = slices.Concat(left.inputs, right.inputs)
		left.Filter = ast.And(left.Filter, right.Filter, on.filter)
		left.equalities = slices.Concat(left.equalities, right.equalities, on.equalities)
		if op.JoinType != "SEMI" {
			added = bound.Kept(right.columns, op.RightKept)
		}
	case "LEFT", "SINGLE":
		added = bound.Kept(b.leftJoin(op, left, right), op.RightKept)
	case "MARK":
		added = []bound.Value{{Expr: b.mark(op, left, right), Type: row.Bool.Type()}}
	case "SEMI", "ANTI":
		_, matched := b.match(left, right, b.conditions(op, left, right))
		if op.JoinType == "ANTI" {
			matched = ast.Not(matched)
		}
		left.Filter = ast.And(left.Filter, matched)
	default:
		b.fail("it has a FULL JOIN")
	}
	if b.TooLarge() || b.inputs > mostInputs {
		b.fail("it is too large to plan")
	}
	left.columns, left.order = slices.Concat(bound.Kept(left.columns, op.LeftKept), added), nil
	return left
}

// mostInputs bounds the work on CTEs that each join the one before to itself.
const mostInputs = 64

func (b *builder) conditions(op *bound.Operator, left, right *relation) (on conditions) {
	both := slices.Concat(left.columns, right.columns)
	add := func(e *bound.Expression) {
		on.filter = ast.And(on.filter, b.Read(e, both).Expr)
		on.equalities = append(on.equalities, b.equalities(e, both)...)
	}
	if op.Condition != nil {
		add(op.Condition)
	}
	for _, c := range op.Conditions {
		if c.Right == nil {
			add(c.Left)
			continue
		}
		x, y := b.Read(c.Left, left.columns), b.Read(c.Right, right.columns)
		if c.Comparison == notDistinct && x.Expr.Equal(y.Expr) {
			continue // it ties a correlated subquery to its row
		}
		written := b.Compare(c.Comparison, x, y)
		on.filter = ast.And(on.filter, written)
		if isKey(c.Comparison, x, y) {
			on.equalities = append(on.equalities, equality{x.Expr, y.Expr, c.Comparison == notDistinct, written})
		}
	}
	return on
}

const equal, notDistinct = "COMPARE_EQUAL", "COMPARE_NOT_DISTINCT_FROM"

func isKey(comparison string, x, y bound.Value) bool {
	return (comparison == equal || comparison == notDistinct) && x.Type == y.Type && x.Type.Kind != row.Invalid
}

// equalities returns those between different inputs that hold wherever a condition does.
func (b *builder) equalities(e *bound.Expression, columns []bound.Value) (found []equality) {
	if b.inputs < 2 {
		return nil
	}
	switch e.Type {
	case "CONJUNCTION_AND":
		for _, part := range e.Children {
			found = append(found, b.equalities(part, columns)...)
		}
	case "CONJUNCTION_OR":
		found = b.equalities(e.Children[0], columns)
		for _, part := range e.Children[1:] {
			also := b.equalities(part, columns)
			found = slices.DeleteFunc(found, func(q equality) bool {
				return !slices.ContainsFunc(also, func(o equality) bool { return o.written.Equal(q.written) })
			})
		}
	case equal, notDistinct:
		x, y := b.Read(e.Children[0], columns), b.Read(e.Children[1], columns)
		if isKey(e.Type, x, y) && x.Expr.Columns() != nil && y.Expr.Columns() != nil {
			found = []equality{{x.Expr, y.Expr, e.Type == notDistinct, b.Compare(e.Type, x, y)}}
		}
	}
	return found
}

// keys takes the keys of some inputs out of the conditions, and returns what is left of those.
func (on conditions) keys(inputs []*input) (keys []Key, rest *ast.Expr) {
	rest = on.filter
	for _, q := range on.equalities {
		if key, ok := q.keyOf(inputs...); ok {
			keys, rest = append(keys, key), without(rest, q.written)
		}
	}
	return keys, rest
}

// alone reports whether its rows are those of one input.
func (r *relation) alone() bool { return len(r.inputs) == 1 && !r.inputs[0].optional }

// attach makes the right side's one input an optional one of the left. It returns the condition that a row has a match.
func attach(left, right *relation, on conditions) (matched *ast.Expr) {
	in := right.inputs[0]
	on.filter, on.equalities = ast.And(right.Filter, on.filter), slices.Concat(right.equalities, on.equalities)
	keys, rest := on.keys(right.inputs)
	in.optional, in.keys, matched = true, keys, in.found()
	for _, part := range rest.Conjuncts() {
		if _, others := reads(part, in); others {
			in.single, matched = true, ast.And(matched, isTrue(part))
		} else {
			in.filter = ast.And(in.filter, part)
		}
	}
	left.inputs = append(slices.Clip(left.inputs), in)
	return matched
}

func isTrue(e *ast.Expr) *ast.Expr { return ast.Fn("coalesce", e, ast.False) }

// leftJoin returns the right side's columns, which are NULL where a row has no match.
func (b *builder) leftJoin(op *bound.Operator, left, right *relation) (columns []bound.Value) {
	if !right.alone() {
		right = b.subquery(right)
	}
	matched, in := attach(left, right, b.conditions(op, left, right)), right.inputs[0]
	for _, column := range right.columns {
		if in.single || column.Expr.Kind != ast.Column || column.Expr.Qualifier != in.id {
			column = bound.Value{Expr: ast.When(matched, column.Expr), Type: column.Type}
		}
		columns = append(columns, column)
	}
	in.single = in.single || op.JoinType == "SINGLE"
	return columns
}
