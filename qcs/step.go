package qcs

import (
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Over returns the empty QCS of a table.
func Over(schema row.Schema) Set { return Set{schema: schema} }

// Step returns a length of time, in seconds, such that an expression has one value for all of a column's times between
// two multiples of it. It reports false if the expression can tell any two times apart.
func (s Set) Step(e *ast.Expr, column string) (seconds int64, ok bool) {
	seconds, ok = day, true
	e.Replace(func(part *ast.Expr) *ast.Expr {
		if needed, _, cuts := s.grainNeeded(part); cuts && needed.column == column {
			seconds = CommonStep(seconds, needed.seconds)
			return part
		}
		ok = ok && !part.Is(ast.Column, column)
		return nil
	})
	return seconds, ok
}
