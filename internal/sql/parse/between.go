package parse

import (
	"slices"

	"github.com/stratad/stratad/internal/sql/ast"
)

// between writes BETWEEN as two comparisons, or returns nil.
//
// The engine gives its three operands one type. In day BETWEEN '2026-01-05 10:00' AND now() the
// literal so keeps its time of day, which it would lose in a comparison with the date alone.
func between(input, low, high *ast.Expr) *ast.Expr {
	operands := []*ast.Expr{input, low, high}
	typed := slices.DeleteFunc(slices.Clone(operands), func(e *ast.Expr) bool { return e.Kind == ast.String })
	repeated := operands[:1]
	if len(typed) == 2 {
		repeated = typed
		at := slices.IndexFunc(operands, func(e *ast.Expr) bool { return e.Kind == ast.String })
		operands[at] = ast.Fn("coalesce", operands[at], typed[0], typed[1])
		if at > 0 {
			operands[at].Qualifier = ast.RetypedMark
		}
	}
	// Repeating an operand would double the tree at each nested BETWEEN.
	if ast.Fn("", repeated...).Find(func(e *ast.Expr) bool { return e.Is(ast.Infix, "AND") }) != nil {
		return nil
	}
	return ast.Op("AND", ast.Op(">=", operands[0], operands[1]), ast.Op("<=", operands[0], operands[2]))
}
