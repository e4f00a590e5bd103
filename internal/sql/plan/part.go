package plan

import (
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// What follows lets a statement of several blocks treat the expressions above them as a Query does its own.

// Fill returns an expression with the clock and the literals of a run in it.
func (v Values) Fill(e *ast.Expr) *ast.Expr { return v.fill(e) }

// Unusable says why a plan cannot hold an expression, or is empty.
func Unusable(e *ast.Expr) Unplannable { return Unplannable(unusable(e)) }

// LiftableIn is Query.Liftable for a list of expressions.
func LiftableIn(list []*ast.Expr) map[int]*ast.Expr {
	return (&Query{draft: draft{Aggregation: Aggregation{Outputs: list}}}).Liftable()
}

// Summary tells a block from the others of its statement, as in "count(*) by origin".
func (a *Block) Summary() string {
	spell := func(list []*ast.Expr) string {
		var texts []string
		for _, e := range list {
			texts = append(texts, a.Spell(e))
		}
		return strings.Join(texts, ", ")
	}
	switch {
	case len(a.Groups) == 0:
		return spell(a.Aggregates)
	case len(a.Aggregates) == 0:
		return "distinct " + spell(a.Groups)
	}
	return spell(a.Aggregates) + " by " + spell(a.Groups)
}
