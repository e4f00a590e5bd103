package bound

import (
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Aggregate reads a call of an aggregate function as an expression of simpler calls.
// It hands each of those to column, which returns what stands for it.
func (r *Reader) Aggregate(e *Expression, columns []Value, column func(call *ast.Expr) *ast.Expr) Value {
	var args []Value
	for _, operand := range e.Children {
		args = append(args, r.Read(operand, columns))
	}
	name, args := callee(e, args)
	call := &ast.Expr{Kind: ast.Call, Name: name, Args: arguments(name, args), Distinct: e.AggregateType == "DISTINCT"}
	if e.Filter != nil {
		call.Filter = r.Read(e.Filter, columns).Expr
	}
	result := e.ReturnType.Row()
	switch {
	case e.OrderBys != nil:
		call = unknown("an ordered aggregate").Expr
	case e.ReturnType.Info.Collation != "" || e.StateExport != "NONE" || len(e.OriginalArguments) > len(e.Children):
		call = unknown("a call of " + name + " in a rare form").Expr
	case name == "count" && !call.Distinct && (len(args) == 0 || args[0].Expr.Kind == ast.Number):
		call.Name, call.Args = "count_star", nil
	case name == "count_if" && !call.Distinct:
		call.Name, call.Args = "sum", []*ast.Expr{ast.CastTo(args[0].Expr, "INTEGER")}
	case len(e.FunctionData.Quantiles) > 0 && len(args) == 2:
		call.Args[1] = share(e, args[1])
	case len(args) == 1 && slices.Contains([]string{"sum", "avg", "min", "max", "count"}, name):
		return castOutside(call, args[0], result, column)
	}
	return Value{Expr: column(call), Type: result}
}

// share returns a quantile's share in the type that the engine took it in, which decides how it rounds.
func share(e *Expression, v Value) *ast.Expr {
	isDouble := e.FunctionData.Quantiles[0].Type.ID == "DOUBLE" && e.Qname.Last() != "approx_quantile"
	if v.uncast != nil && !isDouble {
		v = *v.uncast
	}
	if e.FunctionData.Desc && !strings.Contains(v.Expr.String(), "-") {
		return unknown("an ordered aggregate").Expr
	}
	return v.Expr
}

// castOutside moves a cast that keeps values from a call's argument to its result, so that totals can give the call.
func castOutside(call *ast.Expr, arg Value, result row.Type, column func(*ast.Expr) *ast.Expr) Value {
	over := func(name string, arg Value) *ast.Expr {
		return column(&ast.Expr{
			Kind: ast.Call, Name: name, Args: []*ast.Expr{arg.Expr}, Filter: call.Filter, Distinct: call.Distinct,
		})
	}
	for arg.uncast != nil && commutes(call, arg.uncast.Type, arg.Type) {
		arg = *arg.uncast
	}
	// A narrower type keeps the values too, unless it fails on one. It then fails on the least or the greatest.
	var fits *ast.Expr
	if from := arg.uncast; from != nil && from.Expr.Kind == ast.Column && !call.Distinct &&
		summable(from.Type) && exact(arg.Type) && from.Type.Scale <= arg.Type.Scale {
		least, greatest := over("min", *from), over("max", *from)
		fits = ast.Op("<=", ast.CastTo(least, arg.Expr.Name), ast.CastTo(greatest, arg.Expr.Name))
		arg = *from
	}
	v := Value{Expr: over(call.Name, arg), Type: result}
	switch {
	case call.Name == "sum" && arg.Type.Numeric():
		v.Type = arg.Type.SumType()
	case call.Is(ast.Call, "min", "max"):
		v.Type = arg.Type
	}
	if v.Type != result {
		v = Value{Expr: ast.CastTo(v.Expr, result.String()), Type: result, uncast: new(v)}
	}
	switch {
	case fits == nil:
		return v
	case call.Name == "count":
		return Value{Expr: &ast.Expr{Kind: ast.Case, Args: []*ast.Expr{fits, v.Expr, number("0")}}, Type: result}
	}
	return Value{Expr: ast.When(fits, v.Expr), Type: result}
}

// summable reports whether t is exact, and leaves its sum room for any number of rows.
func summable(t row.Type) bool { return exact(t) && wholeDigits(t)+int(t.Scale) <= 19 }

// commutes reports whether the call gives the same of a cast as the cast does of the call, but for a float's rounding.
func commutes(call *ast.Expr, from, to row.Type) bool {
	switch {
	case keeps(from, to), from.Kind == row.Float32 && to.Kind == row.Float64:
		return true
	case to.Kind == row.Float64:
		return summable(from) && !call.Distinct
	}
	return from.Kind == row.Date && to.Kind == row.Timestamp && call.Name != "avg"
}
