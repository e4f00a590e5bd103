package rollup

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/qcs"
)

// Scope is how a query reads a rollup.
type Scope struct {
	// Zoned is true where its time zone is not the UTC that the groups were made in.
	Zoned bool
	// Alone is true where it names the rollup: it then sees the outlived groups, and the base table only for marked ones.
	Alone bool
}

// Query is a block that a rollup covers. One goroutine uses it, once.
type Query struct {
	*View
	scope Scope
	block *plan.Block
	set   qcs.Set
	// terms lists every expression that the groups must give a value for.
	terms          []*term
	groups, filter []*term
	sources        []*source
	// readings is by aggregate.
	readings []reading
	// everyGroup has the entries of the terms that are by group.
	everyGroup []int32
	selection
}

// Cover returns the query, or why the rollup cannot answer it. It reads no group.
func (v *View) Cover(a *plan.Block, scope Scope) (*Query, error) {
	if why := v.Unusable(); why != "" {
		return nil, errors.New(why)
	}
	q := &Query{View: v, scope: scope, block: a, set: v.Definition.Config.GroupBy}
	var own *ast.Expr
	if where := v.Definition.Config.Where; where.Len() > 0 {
		own = where.Expr(0).Expr
	}
	if scope.Zoned {
		if q.set = q.set.Zoned(); q.mayUseZone(own) {
			return nil, fmt.Errorf("its filter %s may mean something else outside UTC", own)
		}
	}
	left, unmet := residual(a.Filter, own)
	if unmet != nil {
		return nil, fmt.Errorf("it has only the rows where %s, and the query's filter does not imply that", unmet)
	}
	var err error
	if q.filter, err = q.conditions(left); err != nil {
		return nil, err
	}
	for _, e := range a.Groups {
		t := q.value(e)
		if t == nil {
			return nil, q.uncovered(e)
		}
		q.groups = append(q.groups, t)
	}
	for _, call := range a.Aggregates {
		r, err := q.reading(call)
		if err != nil {
			return nil, err
		}
		q.readings = append(q.readings, r)
	}
	return q, nil
}

func (q *Query) mayUseZone(e *ast.Expr) bool {
	schema := q.Definition.Table.Schema()
	return e.Find(func(part *ast.Expr) bool {
		return part.Kind == ast.Call || part.Kind == ast.Cast || part.Kind == ast.TryCast ||
			(part.Kind == ast.Column && schema[schema.Index(part.Name)].Type.Temporal())
	}) != nil
}

// Sketched reports whether any aggregate is estimated from a sketch.
func (q *Query) Sketched() bool {
	return slices.ContainsFunc(q.readings, func(r reading) bool { return r.family >= distinctSketch && r.calls[r.call].Name != accumulate })
}

func (q *Query) uncovered(e *ast.Expr) error {
	return fmt.Errorf("its groups %s do not settle %s", q.Definition.Config.GroupBy, e)
}

// value returns the term for an expression that is the same for all of a group's rows, or nil.
func (q *Query) value(e *ast.Expr) *term {
	if covered, ok := q.set.Cover(e); ok {
		return q.term(covered)
	}
	return nil
}

// verdict is how many of a group's rows pass a condition.
type verdict int8

const (
	none verdict = iota
	some
	all
)

// conditions returns a term for each part, which gives its verdict.
// Only a range of a column that is cut can pass some rows.
func (q *Query) conditions(parts []*ast.Expr) (terms []*term, err error) {
	literal := func(v verdict) *ast.Expr { return &ast.Expr{Kind: ast.Number, Name: fmt.Sprint(v)} }
	for _, part := range parts {
		args := []*ast.Expr{nil, literal(all), literal(none)}
		if covered, ok := q.set.Cover(part); ok {
			args[0] = covered
		} else {
			d := q.set.Decide(part)
			missing := q.set.Match([]*ast.Expr{part}).Missing
			lacking := slices.ContainsFunc(missing, func(column string) bool { return !q.cuts(column) })
			if lacking || (d.All == ast.False && d.None == ast.False) {
				return nil, q.uncovered(part)
			}
			args = []*ast.Expr{d.All, literal(all), d.None, literal(none), literal(some)}
		}
		t := q.term(ast.CastTo(&ast.Expr{Kind: ast.Case, Args: args}, "TINYINT"))
		if t == nil {
			return nil, q.uncovered(part)
		}
		terms = append(terms, t)
	}
	return terms, nil
}
