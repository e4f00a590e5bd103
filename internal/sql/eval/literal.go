package eval

import (
	"strconv"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Literal returns a constant for one of a column's values, which must not be a BLOB.
func Literal(c *row.Column, i int) *ast.Expr {
	switch {
	case c.IsNull(i):
		return ast.CastTo(ast.Null, c.Type.String())
	case c.Type.Kind == row.String:
		return &ast.Expr{Kind: ast.String, Name: c.Text(i)}
	case c.Type.Integer():
		return &ast.Expr{Kind: ast.Number, Name: c.Text(i)}
	case c.Type.Temporal():
		// Years before 1 and after 9999 are not written as the engine reads them.
		if t, finite := c.Time(i); finite && (t.Year() < 1 || t.Year() > 9999) {
			micros := &ast.Expr{Kind: ast.Number, Name: strconv.FormatInt(t.UnixMicro(), 10)}
			return ast.CastTo(ast.Fn("make_timestamp", micros), c.Type.String())
		}
	}
	return ast.CastTo(&ast.Expr{Kind: ast.String, Name: c.Text(i)}, c.Type.String())
}
