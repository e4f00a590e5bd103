package qcs

import (
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// One stratum holds both 0.0 and -0.0, and NaNs of either sign. So a float key
// stands in for a row's value only where that sign cannot show.

var (
	// signHiding lists the functions whose result does not depend on such a sign.
	signHiding = strings.Fields("abs sign isnan isinf isfinite exp cos")
	// signCarrying lists those in whose result it can change only such a sign.
	signCarrying = strings.Fields("floor ceil round trunc sqrt coalesce nullif greatest least try")
)

// signShows reports whether such a sign of e's operand i can change the answer. shows says so of e's own.
func signShows(e *ast.Expr, i int, shows bool) bool {
	switch {
	case e.Kind == ast.Infix && mirrors[e.Name] != "", e.Is(ast.Infix, "IS DISTINCT FROM", "IS NOT DISTINCT FROM"),
		e.Kind == ast.In, e.Kind == ast.Postfix, e.Kind == ast.Joined, e.Is(ast.Call, signHiding...):
		return false
	case e.Is(ast.Infix, "+", "-", "*", "%"), e.Is(ast.Infix, "/", "//") && i == 0,
		e.Kind == ast.Prefix, e.Kind == ast.Case, e.Is(ast.Call, signCarrying...):
		return shows
	case e.Kind != ast.Cast && e.Kind != ast.TryCast:
		return true
	case e.Name == "DOUBLE" || e.Name == "FLOAT":
		return shows
	}
	return e.Name == "VARCHAR" || e.Name == "JSON" || e.Name == "BIT"
}
