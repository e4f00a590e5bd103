package compound

import (
	"fmt"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// join takes estimates along, but cannot match rows by them.
func (w *writer) join(op *bound.Operator, left, right *relation) *relation {
	both := slices.Concat(left.columns, right.columns)
	var conditions []*ast.Expr
	for _, c := range op.Conditions {
		if c.Right == nil {
			conditions = append(conditions, w.exact(w.value(c.Left, both).Expr))
			continue
		}
		if bound.Comparisons[c.Comparison] == "" {
			w.fail("a join by " + c.Comparison)
		}
		x, y := w.value(c.Left, left.columns), w.value(c.Right, right.columns)
		conditions = append(conditions, w.exact(ast.Op(bound.Comparisons[c.Comparison], x.Expr, y.Expr)))
	}
	if op.Condition != nil {
		conditions = append(conditions, w.exact(w.value(op.Condition, both).Expr))
	}
	kind := op.JoinType
	columns := bound.Kept(left.columns, op.LeftKept)
	switch {
	case kind == "MARK":
		left.columns = columns
		return w.mark(op, left, right, conditions)
	case kind == "SINGLE":
		return w.single(op, left, right, conditions)
	case kind == "SEMI" || kind == "ANTI":
	case slices.Contains([]string{"INNER", "LEFT", "RIGHT", "FULL", ""}, kind):
		columns = slices.Concat(columns, bound.Kept(right.columns, op.RightKept))
	default:
		w.fail("a join of kind " + kind)
	}
	on := " ON " + ast.And(conditions...).SQL()
	switch op.Type {
	case "LOGICAL_CROSS_PRODUCT":
		kind, on = "CROSS", ""
	case "LOGICAL_ASOF_JOIN":
		kind = "ASOF " + kind
	}
	return &relation{from: fmt.Sprintf("(%s %s JOIN %s%s)", left.item(), kind, right.item(), on), columns: columns}
}

// mark adds the outcome of EXISTS, IN or ANY. All conditions but that of IN or ANY tie a subquery to the outer row.
func (w *writer) mark(op *bound.Operator, left, right *relation, conditions []*ast.Expr) *relation {
	var ties, tests []*ast.Expr
	for i, c := range op.Conditions {
		switch {
		case c.Right == nil:
			w.fail("a subquery that is tied to its outer row in a rare way")
		case c.Comparison == "COMPARE_NOT_DISTINCT_FROM":
			ties = append(ties, conditions[i])
		default:
			tests = append(tests, conditions[i])
		}
	}
	rows := "FROM " + right.item() + " WHERE " + ast.And(ties...).SQL()
	sql := "EXISTS (" + rows + ")"
	switch {
	case len(tests) > 1 || op.Condition != nil:
		w.fail("IN over several columns")
	case len(tests) == 1:
		test := tests[0]
		sql = fmt.Sprintf("(%s %s ANY (SELECT %s %s))", test.Args[0].SQL(), test.Name, test.Args[1].SQL(), rows)
	}
	column, items := w.column(sql, row.Bool.Type(), nil)
	left.add(items...)
	left.columns = append(slices.Clip(left.columns), column)
	return left
}

// single adds the columns of the one row that matches, and fails if there are more.
func (w *writer) single(op *bound.Operator, left, right *relation, conditions []*ast.Expr) *relation {
	var items []string
	left.columns = slices.Clone(bound.Kept(left.columns, op.LeftKept))
	rows := " FROM " + right.item() + " WHERE " + ast.And(conditions...).SQL()
	for _, v := range bound.Kept(right.columns, op.RightKept) {
		column, defined := w.column("(SELECT "+w.exact(w.usable(v.Expr)).SQL()+rows+")", v.Type, nil)
		left.columns, items = append(left.columns, column), append(items, defined...)
	}
	left.add(items...)
	return left
}
