// Package toprows spares the scan of a query that returns a table's first rows in some order.
//
//	SELECT origin, delay FROM flights WHERE date >= '2001-03-04' ORDER BY delay DESC LIMIT 20
//
// A list holds every row whose first sort key lies beyond some value: here the few thousand flights with the
// longest delays. Whatever a query's filter, if 20 rows of the list pass it then they are its answer, since all
// other rows sort after them. If fewer pass, the query scans. To stay whole, a list reads the batches that
// have come since it was last used, and moves its value on when it has grown long.
//
// A list may also have conditions of its own. It then serves the queries that have those too.
package toprows

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
)

// shape is what a list is of.
type shape struct {
	base basetable.Reader
	// zone is the session's, in which the expressions are read.
	zone       string
	order      ast.Order
	columns    []string
	conditions []*ast.Expr
	length     int
}

// alike reports whether two shapes sort the same table in the same way.
func (s shape) alike(o shape) bool {
	return s.base == o.base && s.zone == o.zone && s.order.SQL() == o.order.SQL()
}

// holds reports whether a list of this shape has all the columns, and leaves out no row, that another's would.
func (s shape) holds(o shape) bool {
	lacks := func(column string) bool { return !slices.Contains(s.columns, column) }
	return s.alike(o) && s.length >= o.length && !slices.ContainsFunc(o.columns, lacks) &&
		len(shared(s.conditions, o.conditions)) == len(s.conditions)
}

// shared returns those of some conditions that the others have too.
func shared(conditions, others []*ast.Expr) []*ast.Expr {
	return slices.DeleteFunc(slices.Clone(conditions), func(e *ast.Expr) bool { return !slices.ContainsFunc(others, e.Equal) })
}

type list struct {
	shape
	// bytes is the most that it may take.
	bytes int
	// answered is true once it has. The lock of its Lists guards it.
	answered bool

	mu sync.Mutex
	contents
}

// contents is a list as of one position. It never changes.
type contents struct {
	at   basetable.Position
	rows *row.Batch
	// beyond is the condition on the key that its rows meet. It is nil while the list has all the rows.
	beyond *ast.Expr
}

// continues reports whether a position has all the rows of an earlier one.
func continues(later, earlier basetable.Position) bool {
	return later.ID == earlier.ID && later.Generation == earlier.Generation && later.LastLeft <= earlier.Batch
}

// advance returns the contents as of a later position.
func (l *list) advance(ctx context.Context, e Engines, c contents, to basetable.Position) (contents, error) {
	filter := ast.And(append([]*ast.Expr{c.beyond}, l.conditions...)...)
	limited := engine.WithResultLimit(ctx, engine.ResultLimit{Rows: l.length, Bytes: l.bytes / 2})
	fresh, err := e.Base.Query(limited, fmt.Sprintf("SELECT %s FROM %s WHERE %s > %d AND %s ORDER BY %s LIMIT %d",
		ast.Idents(l.columns), l.base.Relation(to.Batch, []string{row.BatchColumn}), row.BatchColumn, c.at.Batch,
		filter.SQL(), l.order.SQL(), l.length))
	if err != nil {
		return c, err
	}
	cut := fresh.Len() == l.length
	if c.rows != nil {
		fresh.AppendAll(c.rows)
	}
	c.at, c.rows = to, fresh
	if cut || c.rows.Len() > 2*l.length {
		c, err = l.shorten(ctx, e.Compute, c)
	}
	if err == nil && c.rows.Size() > l.bytes {
		err = engine.ErrTooLarge
	}
	return c, err
}

// shorten keeps the rows that sort before the one at the list's length. Those that tie with it go, since some are unread.
func (l *list) shorten(ctx context.Context, db *engine.DB, c contents) (contents, error) {
	in, key := engine.InputOf(c.rows), l.order.Expr
	defer in.Release()
	step := plan.Step{OrderBy: []ast.Order{l.order}, Limit: number(1), Offset: number(l.length - 1)}
	last, err := db.Query(ctx, plan.FinishSQL(in.SQL(), []plan.Step{step}, []*ast.Expr{key}))
	if err != nil {
		return c, err
	}
	value := &last.Columns[0]
	if value.Type.Kind == row.Blob {
		return c, fmt.Errorf("%s has no literal", key)
	}
	c.beyond = before(l.order, eval.Literal(value, 0), value.IsNull(0))
	c.rows, err = db.Query(ctx, "FROM "+in.SQL()+" WHERE "+c.beyond.SQL())
	if err == nil && c.rows.Len() >= l.length {
		err = fmt.Errorf("no literal is exactly a value of %s", key)
	}
	return c, err
}

// before returns the condition that a row sorts before a value.
func before(order ast.Order, value *ast.Expr, null bool) *ast.Expr {
	isNull := &ast.Expr{Kind: ast.Postfix, Name: "IS NULL", Args: []*ast.Expr{order.Expr}}
	compared := ast.Op("<", order.Expr, value)
	if order.Descending {
		compared = ast.Op(">", order.Expr, value)
	}
	switch nullsFirst := order.Nulls != ""; {
	case null && nullsFirst:
		return ast.False
	case null:
		return ast.Not(isNull)
	case nullsFirst:
		return ast.Op("OR", isNull, compared)
	}
	return compared
}

func number(n int) *ast.Expr { return &ast.Expr{Kind: ast.Number, Name: fmt.Sprint(n)} }
