package plan

import (
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// Rows that a query spells out are joined as a subquery of no table: VALUES, unnest of lists, or a SELECT with no FROM.

const noFrom = "LOGICAL_DUMMY_SCAN"

func isConstants(op *bound.Operator) bool {
	makesRows := op.Type == "LOGICAL_EXPRESSION_GET" || op.Type == "LOGICAL_UNNEST"
	return op.Type == noFrom || (makesRows && op.Children[0].Type == noFrom)
}

func (b *builder) constants(op *bound.Operator) *relation {
	// The engine gives a SELECT with no FROM one column, which nothing reads.
	columns := []bound.Value{{Expr: ast.True, Type: row.Bool.Type()}}
	switch op.Type {
	case "LOGICAL_UNNEST":
		for _, e := range op.Expressions {
			columns = append(columns, b.unnested(b.Read(e.Children[0], nil).Expr, e.ReturnType))
		}
	case "LOGICAL_EXPRESSION_GET":
		columns = b.columnsOfValues(op)
	}
	in := b.newInput()
	in.subquery = &draft{Aggregation: Aggregation{Steps: []Step{{}}}, ungrouped: true}
	return in.giving(columns)
}

func (b *builder) columnsOfValues(op *bound.Operator) (columns []bound.Value) {
	lists := make([][]*ast.Expr, len(op.ValueTypes))
	for values := range slices.Chunk(op.Expressions, len(lists)) {
		for i, e := range values {
			lists[i] = append(lists[i], b.Read(e, nil).Expr)
		}
	}
	for i, t := range op.ValueTypes {
		columns = append(columns, b.unnested(ast.Fn("list_value", lists[i]...), t))
	}
	return columns
}

func (b *builder) unnested(list *ast.Expr, element bound.Type) bound.Value {
	column := bound.Value{Expr: ast.Fn("unnest", list), Type: element.Row()}
	if column.Type.Kind == row.Invalid {
		b.fail("it joins constants of type " + element.ID)
	}
	if column.Type.Numeric() {
		column.Expr = ast.CastTo(column.Expr, column.Type.String())
	}
	return column
}
