package compound

import (
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// Lambdas and named arguments have no place in a block, so package ast lacks them. Above the blocks they only
// need to be written out. PostgreSQL's dialect uses lambdas for its arrays.

func hasOwnSyntax(e *bound.Expression) bool {
	return len(e.NamedArguments) > 0 || slices.ContainsFunc(e.Children, isLambda)
}

func isLambda(e *bound.Expression) bool { return e.Class == "BOUND_LAMBDA" }

// readable returns an expression in which each such call is a reference to a new column, which holds its SQL.
func (w *writer) readable(e *bound.Expression, columns []bound.Value) (*bound.Expression, []bound.Value) {
	if e == nil || !e.Has(hasOwnSyntax) {
		return e, columns
	}
	if hasOwnSyntax(e) {
		written := bound.Value{Expr: &ast.Expr{Kind: ast.Prefix, Name: w.ownSyntax(e, columns)}, Type: e.ReturnType.Row()}
		reference := &bound.Expression{Class: "BOUND_REF", Index: len(columns), ReturnType: e.ReturnType}
		return reference, append(slices.Clip(columns), written)
	}
	own := *e
	own.Children, own.Checks = slices.Clone(e.Children), slices.Clone(e.Checks)
	for i := range own.Children {
		own.Children[i], columns = w.readable(own.Children[i], columns)
	}
	for i := range own.Checks {
		check := &own.Checks[i]
		check.When, columns = w.readable(check.When, columns)
		check.Then, columns = w.readable(check.Then, columns)
	}
	own.Else, columns = w.readable(e.Else, columns)
	return &own, columns
}

func (w *writer) ownSyntax(e *bound.Expression, columns []bound.Value) string {
	var arguments []string
	firstNamed := len(e.Children) - len(e.NamedArguments)
	if e.Class != "BOUND_FUNCTION" || firstNamed < 0 {
		w.fail("a call of " + e.Qname.Last() + " in a rare form")
		return ""
	}
	for i, child := range e.Children {
		if isLambda(child) {
			arguments = append(arguments, w.lambda(child, w.valuesOf(e.Children[i+1:], columns)))
			break
		}
		sql := w.exact(w.value(child, columns).Expr).SQL()
		if i >= firstNamed {
			sql = ast.Ident(e.NamedArguments[i-firstNamed]) + " := " + sql
		}
		arguments = append(arguments, sql)
	}
	return ast.Ident(e.Qname.Last()) + "(" + strings.Join(arguments, ", ") + ")"
}

// lambda writes one whose body refers to its parameter, and then to what it has captured.
func (w *writer) lambda(e *bound.Expression, captured []bound.Value) string {
	if e.ParameterCount != 1 || e.Body.Has(isLambda) {
		w.fail("a lambda with several parameters, or with another in it")
		return ""
	}
	parameter := bound.Value{Expr: ast.Col(w.name())}
	body := w.value(e.Body, append([]bound.Value{parameter}, captured...))
	return "lambda " + parameter.Expr.Name + ": " + w.exact(body.Expr).SQL()
}
