package plan

import (
	"slices"
	"time"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// Query is what Build has found out about a query. It never changes.
type Query struct {
	// Why is empty where the query is an aggregation.
	Why Unplannable
	// Peeks is true where it only asks for a table's first rows, at which the engine stops.
	Peeks bool
	// Tops is true where it asks for the first rows in some order. See TopRows.
	Tops bool
	// Nested is true where it joins a subquery. At may then refuse it, by the sizes of the tables.
	Nested bool

	// draft has only its inputs and filter where Why is set.
	draft draft
}

// Values are what a Query leaves open.
type Values struct {
	// Now stands for the clock, so that every statement of a route sees the same time.
	Now time.Time
	// Literals replaces the literals at places that Liftable accepts.
	Literals map[int]string
	// Rows returns a table's size, by which the fact table of a join is known. Where it is nil, the first table is that.
	Rows func(table []string) int64
}

// At returns the aggregation for one run. Its error is an Unplannable.
func (q *Query) At(values Values) (*Aggregation, error) {
	if q.Why != "" {
		return nil, q.Why
	}
	return q.draft.mapped(values.fill).block(values.rows)
}

// RowFilter returns a condition that all the rows which the query takes in must pass, or nil if none is known.
func (q *Query) RowFilter(values Values) *ast.Expr {
	if len(q.draft.inputs) != 1 || q.draft.inputs[0].subquery != nil {
		return nil
	}
	return values.fill(q.draft.Filter)
}

func (v Values) rows(table []string) int64 {
	if v.Rows == nil {
		return 0
	}
	return v.Rows(table)
}

func (v Values) fill(e *ast.Expr) *ast.Expr {
	return e.Replace(func(part *ast.Expr) *ast.Expr {
		if part.Is(ast.Parameter, bound.Clock) {
			return &ast.Expr{Kind: ast.String, Name: v.Now.UTC().Format(bound.InstantLayout)}
		}
		if text, ok := v.Literals[part.Place]; ok {
			return &ast.Expr{Kind: part.Kind, Name: text}
		}
		return nil
	})
}

// Mapped returns a copy with each expression rewritten, but for those of its joins.
func (a Aggregation) Mapped(rewrite func(*ast.Expr) *ast.Expr) *Aggregation {
	a.Filter = rewrite(a.Filter)
	for _, list := range []*[]*ast.Expr{&a.Groups, &a.Aggregates, &a.Outputs} {
		*list = slices.Clone(*list)
		for i, e := range *list {
			(*list)[i] = rewrite(e)
		}
	}
	a.Steps = slices.Clone(a.Steps)
	for i, step := range a.Steps {
		a.Steps[i] = step.Map(rewrite)
	}
	return &a
}

// Liftable returns, by their places, the literals that others of their kind can replace. Such a one is compared with
// something whose form does not depend on it. The caller must know that the binder has made no other use of it.
func (q *Query) Liftable() map[int]*ast.Expr {
	liftable, uses := map[int]*ast.Expr{}, map[int]int{}
	q.draft.mapped(func(e *ast.Expr) *ast.Expr {
		e.Find(func(part *ast.Expr) bool {
			uses[part.Place]++
			if part.Kind == ast.In || part.Is(ast.Infix, "=", "<>", "<", "<=", ">", ">=") {
				for _, literal := range comparedLiterals(part.Args) {
					liftable[literal.Place] = literal
				}
			}
			return false
		})
		return e
	})
	for place := range liftable {
		if place == 0 || uses[place] > 1 {
			delete(liftable, place)
		}
	}
	return liftable
}

func comparedLiterals(operands []*ast.Expr) (literals []*ast.Expr) {
	// A number's digits decide its type, and so may have decided a cast.
	hasCast := slices.ContainsFunc(operands, func(e *ast.Expr) bool { return e.Kind == ast.Cast })
	for _, e := range operands {
		if e.Kind == ast.Number && !hasCast {
			literals = append(literals, e)
		}
		for e.Kind == ast.Cast {
			e = e.Args[0]
		}
		if e.Kind == ast.String {
			literals = append(literals, e)
		}
		if e.Is(ast.Infix, "+", "-") && e.Args[0].Kind == ast.Number && e.Args[1].Kind == ast.Number {
			literals = append(literals, e.Args...)
		}
	}
	return literals
}
