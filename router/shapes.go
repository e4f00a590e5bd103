package router

import (
	"context"
	"maps"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// shapes spares the engine's parser and binder a query that differs from an earlier one only in
// its filter's literals. They take longer than the rest of a quick answer. No result is kept.
type shapes struct {
	// lifted is by the shape with no literal in it, and templates by the shape without the lifted ones.
	lifted    *lru.Cache[string, []int]
	templates *lru.Cache[boundKey, template]
}

type template struct {
	*parse.Template
	bound *boundQuery
}

func newShapes() shapes {
	// These fail only for a size below 1.
	lifted, _ := lru.New[string, []int](512)
	templates, _ := lru.New[boundKey, template](512)
	return shapes{lifted, templates}
}

// bindQuickly is bind, but its result may be good only for the routes short of the base table.
func (r *Router) bindQuickly(
	ctx context.Context, statement *parse.Statement, listing *catalog.Listing,
) (*boundQuery, error) {
	if lifted, ok := r.shapes.lifted.Get(statement.Shape(statement.Literals())); ok {
		if t, ok := r.shapes.templates.Get(boundKey{statement.Shape(lifted), engine.Zone(ctx), listing}); ok {
			q := *t.bound
			q.Query, q.literals = t.Fill(statement)
			return &q, nil
		}
	}
	return r.bind(ctx, statement, listing)
}

// bindFully readies the query for the base table. A literal that does not bind fails here.
func (r *run) bindFully(ctx context.Context, listing *catalog.Listing) (err error) {
	if r.Text != "" {
		return nil
	}
	q, err := r.router.bind(ctx, r.Statement, listing)
	if err == nil {
		r.boundQuery = q
	}
	return err
}

// learnShape keeps the template of a query that has not needed the base table.
func (r *run) learnShape(route answer.Route, listing *catalog.Listing) {
	if route.Kind == answer.Base || r.Text == "" || r.Explain || !r.cacheable() {
		return
	}
	if t, written := r.marked.Template(r.liftable()); t != nil {
		r.router.shapes.lifted.Add(written.Shape(written.Literals()), t.Lifted)
		key := boundKey{written.Shape(t.Lifted), r.session.zone, listing}
		r.router.shapes.templates.Add(key, template{t, r.boundQuery})
	}
}

// liftable returns the literals that every plan of the query can do without. The tables' sizes may choose another.
func (q *boundQuery) liftable() map[int]*ast.Expr {
	if q.compound == nil {
		return q.planned.Liftable()
	}
	liftable := q.compound.Liftable()
	if q.planned.Why == "" {
		own := q.planned.Liftable()
		maps.DeleteFunc(liftable, func(place int, _ *ast.Expr) bool { return own[place] == nil })
	}
	return liftable
}
