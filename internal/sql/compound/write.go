package compound

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
	"github.com/stratad/stratad/internal/sql/plan"
)

// writer writes a statement once.
type writer struct {
	*Statement
	bound.Reader
	sources Sources
	// values is nil in a trial, which lists in read all the expressions that it meets.
	values *plan.Values
	read   []*ast.Expr

	names int
	// with has the definitions of the CTEs, and shapes what each holds.
	with   []string
	shapes map[uint64]shape

	// intervals is by the name of a column that holds estimates.
	intervals map[string]*interval
	// refused has the parts whose estimates met something that cannot carry them. deciding has those that are compared.
	refused, deciding partSet
	gain              float64
	// failure is the first reason to give up. The operators above it are then passed over.
	failure plan.Unplannable
}

func (s *Statement) writer(sources Sources, values *plan.Values) *writer {
	return &writer{
		Statement: s, Reader: bound.Reader{Zoned: s.zoned}, sources: sources, values: values,
		shapes: map[uint64]shape{}, intervals: map[string]*interval{},
	}
}

func (w *writer) fail(what string) { w.failure = cmp.Or(w.failure, plan.Unplannable("it has "+what)) }

func (w *writer) name() string {
	w.names++
	return "c" + strconv.Itoa(w.names)
}

// relation is an operator's result. Its FROM item may have more columns than the operator does.
type relation struct {
	from string
	// where and then tail, which has ORDER BY and LIMIT, are yet to be applied to from.
	where, tail string
	columns     []bound.Value
	// sorted is nil unless estimates order the rows.
	sorted *estimatedOrder
}

// selecting returns a SELECT of items that take one row at a time.
func (r *relation) selecting(items ...string) string {
	return "SELECT " + strings.Join(items, ", ") + " FROM " + r.from + r.where + r.tail
}

// item returns the relation as one item of a FROM clause.
func (r *relation) item() string {
	if r.where != "" || r.tail != "" {
		r.from, r.where, r.tail = "("+r.selecting("*")+")", "", ""
	}
	return r.from
}

// endOrder makes way for a clause that would otherwise come before ORDER BY and LIMIT.
func (r *relation) endOrder() {
	if r.tail != "" {
		r.item()
	}
}

// add gives the FROM item more columns.
func (r *relation) add(items ...string) {
	if items != nil {
		r.endOrder()
		r.from, r.where = "("+r.selecting("*", strings.Join(items, ", "))+")", ""
	}
}

func (w *writer) statement() *Rows {
	r := w.operator(w.root)
	if w.failure != "" {
		return nil
	}
	rows := &Rows{}
	var items, ends []string
	for _, c := range r.columns {
		in := w.intervals[c.Expr.Name]
		rows.Estimated = append(rows.Estimated, in != nil)
		if in != nil {
			ends, w.gain = append(ends, in.ends()...), max(w.gain, in.gain)
		}
		if c.Type.Numeric() {
			c.Expr = ast.CastTo(c.Expr, c.Type.String())
		}
		items = append(items, w.usable(c.Expr).SQL())
	}
	rows.SQL = r.selecting(append(items, ends...)...)
	if w.with != nil {
		rows.SQL = "WITH RECURSIVE " + strings.Join(w.with, ", ") + " " + rows.SQL
	}
	return rows
}

func (w *writer) operator(op *bound.Operator) *relation {
	if w.failure != "" {
		return nil
	}
	if parts := w.tops[op]; parts != nil {
		if inputs := w.answered(parts...); inputs != nil {
			return w.fromParts(op, inputs)
		}
	}
	switch op.Type {
	case "LOGICAL_MATERIALIZED_CTE":
		return w.operator(op.Children[1])
	case "LOGICAL_CTE_REF":
		return w.reference(op.CTEIndex)
	case "LOGICAL_RECURSIVE_CTE":
		return w.recursion(op)
	}
	var inputs []*relation
	for _, child := range op.Children {
		inputs = append(inputs, w.operator(child))
	}
	if w.failure != "" {
		return nil
	}
	r := w.over(op, inputs)
	if w.TooLarge() {
		w.fail("too many expressions to plan")
	}
	return r
}

func (w *writer) over(op *bound.Operator, inputs []*relation) *relation {
	switch op.Type {
	case "LOGICAL_PROJECTION":
		return w.project(inputs[0], w.valuesOf(op.Expressions, inputs[0].columns))
	case "LOGICAL_FILTER":
		return w.filter(op, inputs[0])
	case "LOGICAL_LIMIT":
		return w.limit(op, inputs[0])
	}
	for _, input := range inputs {
		w.refuseOrder(input)
	}
	switch op.Type {
	case "LOGICAL_GET":
		return w.get(op, inputs)
	case "LOGICAL_DUMMY_SCAN":
		return &relation{from: "(SELECT 1 AS " + w.name() + ")", columns: []bound.Value{{Expr: ast.Null}}}
	case "LOGICAL_EMPTY_RESULT":
		return w.empty(op.ReturnTypes)
	case "LOGICAL_EXPRESSION_GET":
		return w.rowsOfValues(op)
	case "LOGICAL_ORDER_BY":
		return w.order(op, inputs[0])
	case "LOGICAL_AGGREGATE_AND_GROUP_BY":
		return w.aggregate(op, inputs[0])
	case "LOGICAL_DISTINCT":
		return w.distinct(op, inputs[0])
	case "LOGICAL_WINDOW":
		return w.windows(op, inputs[0])
	case "LOGICAL_UNNEST":
		return w.unnest(op, inputs[0])
	case "LOGICAL_UNION", "LOGICAL_EXCEPT", "LOGICAL_INTERSECT":
		return w.combine(strings.TrimPrefix(op.Type, "LOGICAL_"), op.All, inputs)
	case "LOGICAL_COMPARISON_JOIN", "LOGICAL_ANY_JOIN", "LOGICAL_ASOF_JOIN", "LOGICAL_CROSS_PRODUCT":
		return w.join(op, inputs[0], inputs[1])
	}
	w.fail("an operator of the form " + strings.TrimPrefix(op.Type, "LOGICAL_"))
	return nil
}

// value reads an expression of an operator's input.
func (w *writer) value(e *bound.Expression, columns []bound.Value) bound.Value {
	v := w.Read(w.readable(e, columns))
	v.Expr = w.usable(v.Expr)
	return v
}

func (w *writer) valuesOf(list []*bound.Expression, columns []bound.Value) (values []bound.Value) {
	for _, e := range list {
		values = append(values, w.value(e, columns))
	}
	return values
}

// usable returns an expression with the run's clock and literals in it. The statement fails if it cannot be written.
func (w *writer) usable(e *ast.Expr) *ast.Expr {
	w.failure = cmp.Or(w.failure, plan.Unusable(e))
	if w.values == nil {
		w.read = append(w.read, e)
		return e
	}
	return w.values.Fill(e)
}

// column names a new column, and returns the items that define it and its interval, which may be nil.
func (w *writer) column(sql string, typ row.Type, in *interval) (bound.Value, []string) {
	name := w.name()
	items := []string{sql + " AS " + name}
	if in != nil {
		for i, end := range in.ends() {
			items = append(items, end+" AS "+endNames(name)[i])
		}
		w.intervals[name] = in.at(name)
	}
	return bound.Value{Expr: ast.Col(name), Type: typ}, items
}

// project gives a relation other columns.
func (w *writer) project(r *relation, values []bound.Value) *relation {
	var items []string
	r.columns = slices.Clone(values)
	for i, v := range values {
		if v.Expr.Kind == ast.Column {
			continue
		}
		e, in := w.carry(r, v.Expr)
		if in != nil && !v.Type.Numeric() {
			w.refused, in = w.refused|in.parts, nil
		}
		column, defined := w.column(e.SQL(), v.Type, in)
		r.columns[i], items = column, append(items, defined...)
	}
	r.add(items...)
	return r
}

func (w *writer) filter(op *bound.Operator, r *relation) *relation {
	var conditions []string
	for _, v := range w.valuesOf(op.Expressions, r.columns) {
		conditions = append(conditions, w.certain(r, v.Expr).SQL())
	}
	r.item()
	r.where = " WHERE " + strings.Join(conditions, " AND ")
	return r
}

func (w *writer) unnest(op *bound.Operator, r *relation) *relation {
	var items []string
	input := r.columns
	for _, e := range op.Expressions {
		list := w.exact(w.value(e.Children[0], input).Expr)
		column, defined := w.column(fmt.Sprintf("unnest(%s)", list.SQL()), e.ReturnType.Row(), nil)
		r.columns, items = append(slices.Clip(r.columns), column), append(items, defined...)
	}
	r.add(items...)
	return r
}
