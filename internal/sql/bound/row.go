package bound

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// OfRow reads an expression of one row, in UTC. The engine has already bound it without error.
func OfRow(ctx context.Context, db *engine.DB, schema row.Schema, sql string) (*ast.Expr, error) {
	var items []string
	var columns []Value
	for _, f := range schema {
		items = append(items, fmt.Sprintf("CAST(NULL AS %s) AS %s", f.Type, ast.Ident(f.Name)))
		columns = append(columns, Value{Expr: ast.Col(f.Name), Type: f.Type})
	}
	root, err := Bind(engine.WithZone(ctx, ""), db, "SELECT ("+sql+") FROM (SELECT "+strings.Join(items, ", ")+")")
	switch {
	case err != nil && !errors.As(err, new(Unavailable)):
		return nil, err
	case root == nil || len(root.Expressions) != 1 || root.Children[0].Type != "LOGICAL_PROJECTION":
		return unknown("an expression that has no bound form").Expr, nil
	}
	return new(Reader).Read(root.Expressions[0], columns).Expr, nil
}
