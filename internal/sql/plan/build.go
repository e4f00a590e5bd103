package plan

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// Build plans a bound query. zoned is true where its time zone is not UTC.
func Build(root *bound.Operator, zoned bool) *Query {
	if top := topRows(root, zoned); top != nil {
		return &Query{Why: "it is a look-up: it picks rows with LIMIT or OFFSET", Tops: true, draft: *top}
	}
	b := newBuilder(zoned)
	r := b.operator(root)
	if !slices.ContainsFunc(r.inputs, (*input).mayBeFact) {
		b.fail("it has a join or a subquery above its aggregates")
	}
	if !r.grouped() {
		b.fail("it is a look-up: it returns rows and not aggregates")
	}
	for _, column := range r.columns {
		r.Outputs = append(r.Outputs, column.Expr)
	}
	r.mapped(b.check)
	nested := slices.ContainsFunc(r.inputs, func(in *input) bool { return in.subquery != nil })
	return &Query{Why: b.failure, Peeks: peeks(root), Nested: nested, draft: r.draft}
}

type builder struct {
	bound.Reader
	ctes map[uint64]*bound.Operator
	// inputs counts those that were made, and joining the joins around the operator that is being read.
	inputs, joining int
	// correlations has the CTEs by which the binder has rewritten correlated subqueries.
	correlations map[uint64]*relation
	// matched has, for the value of an IN, the condition that it is true.
	matched map[*ast.Expr]*ast.Expr
	// failure is the first reason to give up. The operators above it are then passed over.
	failure Unplannable
}

func newBuilder(zoned bool) *builder {
	return &builder{
		Reader: bound.Reader{Zoned: zoned}, ctes: map[uint64]*bound.Operator{},
		correlations: map[uint64]*relation{}, matched: map[*ast.Expr]*ast.Expr{},
	}
}

func (b *builder) fail(reason string) { b.failure = cmp.Or(b.failure, Unplannable(reason)) }

// relation is an operator's result.
type relation struct {
	draft
	// columns are expressions of the groups once there are steps, and until then of the table's rows.
	columns []bound.Value
	// order is the last that was asked of its rows, while it has no groups.
	order []ast.Order
}

func (r *relation) grouped() bool { return r.Steps != nil }

var unknownOperators = map[string]string{
	"LOGICAL_WINDOW": "a window function", "LOGICAL_SAMPLE": "USING SAMPLE", "LOGICAL_UNNEST": "unnest",
	"LOGICAL_UNION": "UNION, EXCEPT or INTERSECT", "LOGICAL_EXCEPT": "UNION, EXCEPT or INTERSECT",
	"LOGICAL_INTERSECT": "UNION, EXCEPT or INTERSECT", "LOGICAL_RECURSIVE_CTE": "WITH RECURSIVE",
}

func describe(op *bound.Operator) string {
	if strings.HasSuffix(op.Type, "_JOIN") {
		return "a join that is not on equal keys"
	}
	return cmp.Or(unknownOperators[op.Type], "a FROM that is not one table")
}

func (b *builder) operator(op *bound.Operator) *relation {
	switch {
	case b.failure != "":
		return &relation{}
	case op.Type == "LOGICAL_MATERIALIZED_CTE" && strings.HasPrefix(op.CTEName, correlationPrefix):
		return b.correlate(op)
	case op.Type == "LOGICAL_CTE_REF" && b.ctes[op.CTEIndex] == nil:
		return b.correlated(op.CTEIndex)
	case op.Type == "LOGICAL_MATERIALIZED_CTE":
		b.ctes[op.TableIndex] = op.Children[0]
		return b.operator(op.Children[1])
	case op.Type == "LOGICAL_CTE_REF":
		return b.operator(b.ctes[op.CTEIndex])
	case op.Type == "LOGICAL_GET" && op.FunctionData.Table != "":
		return b.table(op)
	case slices.Contains(joinOperators, op.Type):
		return b.join(op)
	case b.joining > 0 && isConstants(op):
		return b.constants(op)
	case len(op.Children) != 1:
		b.fail("it has " + describe(op))
		return &relation{}
	}
	r := b.operator(op.Children[0])
	if b.failure != "" {
		return r
	}
	switch op.Type {
	case "LOGICAL_PROJECTION":
		r.columns = b.values(op.Expressions, r)
	case "LOGICAL_FILTER":
		b.filter(op, r)
	case "LOGICAL_AGGREGATE_AND_GROUP_BY":
		b.aggregate(op, r)
	case "LOGICAL_DISTINCT":
		b.distinct(op, r)
	case "LOGICAL_ORDER_BY":
		b.order(op, r)
	case "LOGICAL_LIMIT":
		b.limit(op, r)
	default:
		b.fail("it has " + describe(op))
	}
	if b.TooLarge() {
		b.fail("it is too large to plan")
		return &relation{}
	}
	return r
}

func (b *builder) table(op *bound.Operator) *relation {
	in := b.newInput()
	in.table = []string{op.FunctionData.Schema, op.FunctionData.Table}
	for i, name := range op.Names {
		in.columns = append(in.columns, row.Field{Name: name, Type: op.ReturnedTypes[i].Row()})
	}
	r := &relation{draft: draft{inputs: []*input{in}}}
	for _, c := range op.ColumnIndexes {
		column := bound.Value{Expr: &ast.Expr{Kind: ast.Parameter, Name: "rowid"}}
		if c.Index < uint64(len(in.columns)) {
			column = in.value(int(c.Index))
		}
		r.columns = append(r.columns, column)
	}
	return r
}

func (b *builder) values(list []*bound.Expression, input *relation) (values []bound.Value) {
	for _, e := range list {
		values = append(values, b.Read(e, input.columns))
	}
	return values
}

// unusable returns why a plan cannot hold an expression, or "".
func unusable(e *ast.Expr) string {
	switch part := e.Find(func(part *ast.Expr) bool {
		return part.Kind == ast.Unknown || (part.Kind == ast.Parameter && part.Name != bound.Clock)
	}); {
	case part == nil:
		return ""
	case part.Kind == ast.Unknown:
		return "it has " + part.Name
	default:
		return "it names " + part.Name + ", which samples do not keep"
	}
}

func (b *builder) check(e *ast.Expr) *ast.Expr {
	b.fail(unusable(e))
	return e
}

func (b *builder) filter(op *bound.Operator, r *relation) {
	// The binder moves the second half of a BETWEEN to the end.
	conditions := slices.Clone(op.Expressions)
	slices.SortStableFunc(conditions, func(x, y *bound.Expression) int {
		return cmp.Compare(lastOffset(x), lastOffset(y))
	})
	filter := &r.Filter
	if r.grouped() {
		filter = &r.openStep().Filter
	}
	all := []*ast.Expr{*filter}
	for _, e := range conditions {
		condition := b.Read(e, r.columns).Expr
		condition = cmp.Or(b.matched[condition], condition)
		if why := unusable(condition); why != "" {
			b.fail(why)
			continue
		}
		all = append(all, condition)
		if !r.grouped() {
			r.equalities = append(r.equalities, b.equalities(e, r.columns)...)
		}
	}
	*filter = ast.And(all...)
}

// lastOffset returns how far into the text an expression's parts reach.
func lastOffset(e *bound.Expression) (offset uint64) {
	if e.Offset != math.MaxUint64 {
		offset = e.Offset
	}
	for _, operand := range e.Operands() {
		offset = max(offset, lastOffset(operand))
	}
	return offset
}

// peeks reports whether a query is a LIMIT over a table's bare columns.
func peeks(op *bound.Operator) bool {
	if op.Type != "LOGICAL_LIMIT" || op.Limit.Type != "CONSTANT_VALUE" || op.Offset.Type != "UNSET" {
		return false
	}
	for op = op.Children[0]; op.Type == "LOGICAL_PROJECTION"; op = op.Children[0] {
		if slices.ContainsFunc(op.Expressions, func(e *bound.Expression) bool { return e.Operands() != nil }) {
			return false
		}
	}
	return op.Type == "LOGICAL_GET"
}
