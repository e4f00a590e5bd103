package parse

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// RowExpr is a deterministic expression over one row of a table, as a definition gives it.
type RowExpr struct {
	// Expr is in the form that a plan's expressions have. Written is closer to the text, and gives the names that
	// are shown and stored. Both spell columns as the schema does, and may have Unknown parts.
	Expr, Written *ast.Expr
	Alias         string
	// SQL computes it, as text if no column can hold its own type.
	SQL  string
	Type row.Type
	// AsText is true where SQL gives text in place of the expression's own type.
	AsText bool
}

// OverRow checks text, which may end in "AS name", against a table's columns.
func OverRow(ctx context.Context, db *engine.DB, schema row.Schema, text string) (RowExpr, error) {
	q, item, err := parseItem(ctx, db, text)
	if err != nil {
		return RowExpr{}, err
	}
	for _, name := range q.functions {
		switch ClassOf(name) {
		case ast.Aggregate:
			return RowExpr{}, fmt.Errorf("%s works on many rows; use an expression of one row's columns", name)
		case ast.Volatile:
			return RowExpr{}, fmt.Errorf("%s can give another result each time; use an expression of the row's columns alone", name)
		}
	}
	for name := range q.columns {
		if _, clock := ast.ClockKeywords[name]; clock && schema.Index(name) < 0 {
			return RowExpr{}, fmt.Errorf("%s changes with time; use an expression of the row's columns alone", name)
		}
	}
	out := RowExpr{Alias: item.alias, SQL: "(" + q.Text + ")"}
	out.Written = item.expr.Replace(func(e *ast.Expr) *ast.Expr {
		if e.Kind != ast.Column {
			return nil
		}
		i := schema.Index(e.Name)
		switch {
		case e.Qualifier != "":
			err = fmt.Errorf("write %s with no %q before it", e.Name, e.Qualifier+".")
		case i < 0:
			err = fmt.Errorf("no column %q; %s", e.Name, ast.Suggest(e.Name, schema.Names()))
		default:
			return ast.Col(schema[i].Name)
		}
		return e
	})
	if err != nil {
		return RowExpr{}, err
	}
	if err := out.findType(ctx, db, schema); err != nil {
		return RowExpr{}, err
	}
	if out.Expr = out.Written; out.Written.Kind != ast.Column {
		out.Expr, err = bound.OfRow(ctx, db, schema, q.Text)
	}
	return out, err
}

type selectItem struct {
	expr  *ast.Expr
	alias string
}

// parseItem reads text as the one item of a select list. The query's Text is the item without its alias.
func parseItem(ctx context.Context, db *engine.DB, text string) (*Query, selectItem, error) {
	s, err := Scan(text)
	if err == nil {
		s, err = s.translated()
	}
	if err != nil {
		return nil, selectItem{}, err
	}
	if _, err := functionClasses(); err != nil {
		return nil, selectItem{}, err
	}
	const prefix = "SELECT "
	root, err := s.parseTree(ctx, db, prefix+s.text(s.Tokens), len(prefix))
	if err != nil {
		return nil, selectItem{}, err
	}
	items, tokens := root.list("select_list"), s.Tokens
	if len(items) != 1 || root.get("from_table").str("type") != "EMPTY" || root.has("class", "SUBQUERY", "WINDOW", "STAR", "PARAMETER") {
		return nil, selectItem{}, errors.New("give one expression of the row's columns, such as hour(date), with no subquery or window")
	}
	q := &Query{Statement: s, columns: map[string]bool{}}
	if err := q.check(root, nil); err != nil {
		return nil, selectItem{}, err
	}
	item := selectItem{expr: readExpr(items[0]), alias: items[0].str("alias")}
	if n := len(tokens); item.alias != "" {
		if n < 3 || !tokens[n-2].Is("as") {
			return nil, selectItem{}, fmt.Errorf("unexpected %q after the expression; put a comma between two expressions, or AS before a name", item.alias)
		}
		tokens = tokens[:n-2]
	}
	q.Text = strings.TrimSpace(s.text(tokens))
	return q, item, nil
}

// has reports whether any object in the tree has one of the values under key.
func (n *node) has(key string, values ...string) bool {
	for _, value := range values {
		if n.str(key) == value {
			return true
		}
	}
	for _, child := range n.children {
		if child.has(key, values...) {
			return true
		}
	}
	return false
}

func (r *RowExpr) findType(ctx context.Context, db *engine.DB, schema row.Schema) error {
	in := engine.NewInput(schema)
	defer in.Release()
	outputs, err := db.Describe(ctx, "SELECT "+r.SQL+" FROM "+in.SQL())
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n\nLINE ")
		return errors.New(strings.Join(strings.Fields(message), " "))
	}
	if r.Type = outputs[0].Type; r.Type.Kind == row.Invalid {
		r.SQL, r.Type, r.AsText = "CAST("+r.SQL+" AS VARCHAR)", row.String.Type(), true
	}
	return nil
}
