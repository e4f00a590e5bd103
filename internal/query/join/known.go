package join

import (
	"context"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
)

// What a joined table shows of the rows that a sample lacks: their values can only be among its own.

// overTable writes an expression of the fact's row as one of a joined table's, and reports whether it is that alone.
// What is joined to that table stays a joined column.
func overTable(e *ast.Expr, name string) (*ast.Expr, bool) {
	reads, others := false, false
	own := e.Replace(func(part *ast.Expr) *ast.Expr {
		if part.Kind == ast.Joined && part.Qualifier == name && len(part.Args) > 0 {
			reads = true
			return ast.Col(part.Name)
		}
		others = others || part.Kind == ast.Column
		return nil
	})
	return own, reads && !others
}

// isInner reports whether the block drops the rows that have no match in a table.
func (t *Tables) isInner(name string) bool {
	return slices.ContainsFunc(t.planned.Filter.Conjuncts(), func(e *ast.Expr) bool {
		return e.Is(ast.Postfix, "IS NOT NULL") && e.Args[0].Is(ast.Joined, plan.FoundColumn) && e.Args[0].Qualifier == name
	})
}

// MayBeNull reports whether a joined column can be NULL in a row that passes the block's filter.
func (t *Tables) MayBeNull(ctx context.Context, column *ast.Expr) bool {
	source, err := t.table(ctx, column.Qualifier)
	if err != nil || source.columns.Schema.Index(column.Name) < 0 {
		return true
	}
	return !t.isInner(column.Qualifier) || source.columns.Column(column.Name).Nulls != nil
}

// mostListed bounds the rows that are evaluated for a list.
const mostListed = 1 << 20

// Values returns all that an expression can give in the rows that pass a filter, with repeats.
// It returns nil unless the expression is a function of one joined table's row.
func (t *Tables) Values(ctx context.Context, e, filter *ast.Expr) *row.Column {
	// The last of a chain has the fewest rows.
	for _, j := range slices.Backward(t.joins) {
		own, ok := overTable(e, j.Name)
		if !ok {
			continue
		}
		source, err := t.table(ctx, j.Name)
		if err != nil || source.rows > mostListed {
			return nil
		}
		var asked *ast.Expr
		for _, part := range filter.Conjuncts() {
			if condition, ok := overTable(part, j.Name); ok {
				asked = ast.And(asked, condition)
			}
		}
		rows, all := &row.Batch{}, append(row.Sequence(source.rows), row.NoKey)
		for _, name := range ast.Fn("", append(asked.Conjuncts(), own)...).Columns() {
			column, err := t.Take(ctx, &ast.Expr{Kind: ast.Joined, Qualifier: j.Name, Name: name}, all)
			if err != nil {
				return nil
			}
			rows.Add(name, column)
		}
		values, err := eval.New(ctx, t.Compute).Select(eval.Of(rows), asked, []*ast.Expr{own})
		if err != nil {
			return nil
		}
		return &values.Columns[0]
	}
	return nil
}

// Extremes returns the least and the greatest value of a joined column of numbers or times, which
// are NULL if it has none. For any other column it returns nil.
func (t *Tables) Extremes(ctx context.Context, column *ast.Expr) *row.Column {
	source, err := t.table(ctx, column.Qualifier)
	if err != nil || source.columns.Schema.Index(column.Name) < 0 {
		return nil
	}
	c := source.columns.Column(column.Name)
	if !c.Type.Keeps(row.StatMin) {
		return nil
	}
	known, _ := source.extremes.Load(column.Name)
	if extremes, ok := known.(*row.Column); ok {
		return extremes
	}
	least, greatest := -1, -1
	for i := range c.Len() {
		switch {
		case c.IsNull(i):
		case least < 0:
			least, greatest = i, i
		case c.Compare(i, least) < 0:
			least = i
		case c.Compare(i, greatest) > 0:
			greatest = i
		}
	}
	extremes := new(c.Take([]int32{int32(least), int32(greatest)}))
	source.extremes.Store(column.Name, extremes)
	return extremes
}
