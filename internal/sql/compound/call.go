package compound

import (
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// The calls of aggregate and window functions.

// callForm is what a call has beside its name, its arguments and its FILTER.
type callForm struct {
	// inside follows the arguments, and over follows the FILTER.
	inside, over string
	// around wraps the whole. It may be nil.
	around func(sql string) string
}

func (f callForm) write(call *ast.Expr, arguments []string, filter *ast.Expr) string {
	sql := ast.Ident(call.Name) + "("
	if call.Distinct {
		sql += "DISTINCT "
	}
	sql += strings.Join(arguments, ", ") + f.inside + ")"
	if filter != nil {
		sql += " FILTER (WHERE " + filter.SQL() + ")"
	}
	sql += f.over
	if f.around != nil {
		return f.around(sql)
	}
	return sql
}

// The functions that never fall as one of their values rises. So their ends are the same functions of the values' ends.
var (
	// Those that add values, or take one by its place, keep an interval's level.
	blending = []string{
		"sum", "avg", "first", "last", "any_value", "lag", "lead", "first_value", "last_value", "nth_value",
	}
	// Those that choose by size favour the values that erred most.
	choosing = []string{"min", "max", "median", "quantile_cont", "quantile_disc"}
)

// call returns the SQL of a call over a relation's rows, and its interval if it has one.
func (w *writer) call(r *relation, call *ast.Expr, form callForm) (string, *interval) {
	filter := w.certain(r, call.Filter)
	values := []int{0}
	if call.Is(ast.Call, "lag", "lead") {
		values = []int{0, 2} // the default
	}
	arguments, intervals := make([]string, len(call.Args)), make([]*interval, len(call.Args))
	for i, argument := range call.Args {
		if slices.Contains(values, i) {
			argument, intervals[i] = w.carry(r, argument)
		} else {
			argument = w.certain(r, argument)
		}
		arguments[i] = argument.SQL()
	}
	sql, in := form.write(call, arguments, filter), merged(intervals...)
	chooses := slices.Contains(choosing, call.Name)
	switch {
	case in == nil || (call.Name == "count" && !call.Distinct):
		return sql, nil
	case call.Distinct || (!chooses && !slices.Contains(blending, call.Name)):
		w.refused |= in.parts
		return sql, nil
	}
	var ends []string
	for end := range Ends {
		atEnd := slices.Clone(arguments)
		for i := range call.Args {
			if slices.Contains(values, i) {
				atEnd[i] = orPoint(intervals[i], call.Args[i]).ends()[end]
			}
		}
		ends = append(ends, form.write(call, atEnd, filter))
	}
	in.sure, in.shown = span{ends[0], ends[1]}, span{ends[2], ends[3]}
	if chooses {
		in.shown = in.sure
	}
	return sql, in
}

// aggregateCall returns a bound call as an expression of new columns, whose definitions it adds to items.
func (w *writer) aggregateCall(
	e *bound.Expression, r *relation, input []bound.Value, items *[]string, form callForm,
) bound.Value {
	e, input = w.readable(e, input)
	v := w.Aggregate(e, input, func(call *ast.Expr) *ast.Expr {
		sql, in := w.call(r, w.usable(call), form)
		column, defined := w.column(sql, row.Type{}, in)
		*items = append(*items, defined...)
		return column.Expr
	})
	v.Expr = w.usable(v.Expr)
	return v
}

func (w *writer) windows(op *bound.Operator, r *relation) *relation {
	input := r.columns
	var values []bound.Value
	var items []string
	for _, e := range op.Expressions {
		form := callForm{inside: w.orderBy(e.ArgOrders, input), over: " OVER (" + w.window(e, input) + ")"}
		if e.IgnoreNulls {
			form.inside += " IGNORE NULLS"
		}
		if e.Type == "WINDOW_AGGREGATE" {
			plain := *e
			plain.StateExport = "NONE"
			if e.Distinct {
				plain.AggregateType = "DISTINCT"
			}
			values = append(values, w.aggregateCall(&plain, r, input, &items, form))
			continue
		}
		call := ast.Fn(windowFunctions[e.Type])
		if call.Name == "" {
			w.fail("a window function of the form " + e.Type)
		}
		for _, v := range w.valuesOf(e.Children, input) {
			call.Args = append(call.Args, v.Expr)
		}
		sql, in := w.call(r, call, form)
		column, defined := w.column(sql, e.ReturnType.Row(), in)
		values, items = append(values, column), append(items, defined...)
	}
	r.add(items...)
	w.project(r, values)
	r.columns = slices.Concat(input, r.columns)
	return r
}

var windowFunctions = map[string]string{
	"WINDOW_ROW_NUMBER": "row_number", "WINDOW_RANK": "rank", "WINDOW_RANK_DENSE": "dense_rank",
	"WINDOW_PERCENT_RANK": "percent_rank", "WINDOW_CUME_DIST": "cume_dist", "WINDOW_NTILE": "ntile",
	"WINDOW_LAG": "lag", "WINDOW_LEAD": "lead", "WINDOW_FILL": "fill",
	"WINDOW_FIRST_VALUE": "first_value", "WINDOW_LAST_VALUE": "last_value", "WINDOW_NTH_VALUE": "nth_value",
}

var exclusions = map[string]string{
	"CURRENT_ROW": " EXCLUDE CURRENT ROW", "GROUP": " EXCLUDE GROUP", "TIES": " EXCLUDE TIES",
}

// window returns what stands between the brackets of OVER.
func (w *writer) window(e *bound.Expression, input []bound.Value) string {
	var sql string
	var partitions []*ast.Expr
	for _, v := range w.valuesOf(e.Partitions, input) {
		partitions = append(partitions, w.exact(v.Expr))
	}
	if partitions != nil {
		sql = "PARTITION BY " + ast.List(partitions)
	}
	sql += w.orderBy(e.Orders, input)
	if e.Start == "UNBOUNDED_PRECEDING" && e.End == "CURRENT_ROW_RANGE" && exclusions[e.Exclude] == "" {
		return sql
	}
	unit := "ROWS"
	for _, other := range []string{"RANGE", "GROUPS"} {
		if strings.HasSuffix(e.Start, other) || strings.HasSuffix(e.End, other) {
			unit = other
		}
	}
	start, end := w.frameEnd(e.Start, e.StartExpr, input), w.frameEnd(e.End, e.EndExpr, input)
	return sql + " " + unit + " BETWEEN " + start + " AND " + end + exclusions[e.Exclude]
}

// frameEnd writes an end that the engine calls UNBOUNDED_PRECEDING, CURRENT_ROW_RANGE, EXPR_FOLLOWING_ROWS or the like.
func (w *writer) frameEnd(kind string, distance *bound.Expression, input []bound.Value) string {
	words := strings.Split(kind, "_")
	if words[0] != "EXPR" {
		return words[0] + " " + words[1]
	}
	if words[2] == "RANGE" {
		// The binder has added the distance to the sort key.
		for distance.Type == "OPERATOR_CAST" {
			distance = distance.Children[0]
		}
		if name := distance.Qname.Last(); len(distance.Children) != 2 || (name != "+" && name != "-") {
			w.fail("a RANGE in a rare form")
			return ""
		}
		distance = distance.Children[1]
	}
	return w.exact(w.value(distance, input).Expr).SQL() + " " + words[1]
}
