package plan

import (
	"slices"
	"strconv"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// The operators that make groups, and those that work on them.

func (b *builder) aggregate(op *bound.Operator, r *relation) {
	if r.grouped() && b.joining > 0 {
		*r = *b.subquery(r)
	}
	switch sets := op.GroupingSets; {
	case r.grouped():
		b.fail("it has an aggregate of aggregates")
	case len(sets) > 1 || len(op.GroupingFunctions) > 0:
		b.fail("it has ROLLUP, CUBE or GROUPING SETS")
	}
	if _, correlated := reads(r.Filter, r.inputs...); correlated && !r.grouped() {
		b.aggregateCorrelated(op, r)
		return
	}
	r.columns = b.aggregates(op, r, r.groupBy(b.values(op.Groups, r)))
}

// aggregates appends an operator's to the columns of its groups.
func (b *builder) aggregates(op *bound.Operator, r *relation, columns []bound.Value) []bound.Value {
	for _, e := range op.Expressions {
		columns = append(columns, b.Aggregate(e, r.columns, func(call *ast.Expr) *ast.Expr {
			return ast.Col(AggregateColumn(intern(&r.Aggregates, call)))
		}))
	}
	return columns
}

func (b *builder) distinct(op *bound.Operator, r *relation) {
	switch {
	case r.grouped():
		b.fail("it has DISTINCT over aggregates")
	case op.DistinctType != "DISTINCT":
		b.fail("it has DISTINCT ON")
	case len(op.DistinctTargets) < len(r.columns):
		b.fail("it has DISTINCT with an ORDER BY of what it does not select")
	}
	for _, column := range r.columns {
		b.check(column.Expr)
	}
	r.columns = r.groupBy(r.columns)
}

// groupBy turns a relation of rows into one of groups, and returns the columns that hold the keys.
func (r *relation) groupBy(keys []bound.Value) (columns []bound.Value) {
	r.Steps = []Step{{}}
	for _, key := range keys {
		column := ast.Col(GroupColumn(intern(&r.Groups, key.Expr)))
		// A constant stays one: round(x, 1) needs a literal.
		if key.Expr.Columns() != nil {
			key = bound.Value{Expr: column, Type: key.Type}
		}
		columns = append(columns, key)
	}
	return columns
}

// intern returns the index of e in a list, to which it is added if it is new.
func intern(list *[]*ast.Expr, e *ast.Expr) int {
	if i := slices.IndexFunc(*list, e.Equal); i >= 0 {
		return i
	}
	*list = append(*list, e)
	return len(*list) - 1
}

// openStep returns a last step that has not cut the groups yet. A new one keeps their order.
func (r *relation) openStep() *Step {
	if last := r.Steps[len(r.Steps)-1]; last.Cuts() {
		r.Steps = append(r.Steps, Step{OrderBy: last.OrderBy})
	}
	return &r.Steps[len(r.Steps)-1]
}

func (b *builder) order(op *bound.Operator, r *relation) {
	if r.grouped() {
		r.openStep().OrderBy = b.orders(op, r)
	} else {
		r.order = b.orders(op, r) // no source answers an aggregate that depends on it, but a LIMIT does
	}
}

func (b *builder) limit(op *bound.Operator, r *relation) {
	switch {
	case r.grouped():
		step := r.openStep()
		step.Limit, step.Offset = b.count(op.Limit), b.count(op.Offset)
	case b.joining > 0:
		r.Steps, r.ungrouped = []Step{{OrderBy: r.order, Limit: b.count(op.Limit), Offset: b.count(op.Offset)}}, true
		*r = *b.subquery(r)
	default:
		b.fail("it is a look-up: it picks rows with LIMIT or OFFSET")
	}
}

func (b *builder) count(limit bound.Limit) *ast.Expr {
	switch limit.Type {
	case "CONSTANT_VALUE":
		return &ast.Expr{Kind: ast.Number, Name: strconv.FormatUint(limit.Value, 10)}
	case "UNSET":
	default:
		b.fail("it has a LIMIT or OFFSET that is not a plain number")
	}
	return nil
}
