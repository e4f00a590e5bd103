package estimate

import (
	"context"
	"slices"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
)

// Narrowing is a condition that all the rows of some groups meet, and that a scan can use to pass over others.
type Narrowing struct {
	Condition *ast.Expr
	// Share is how much of a time's range it leaves, which a table in order of time need not read past.
	// It is 1 for other columns.
	Share float64
	// Tight is true if no other group's rows meet it.
	Tight bool
}

// Narrow returns the range of a column in which a box's rows lie. Its condition is nil if it knows none.
func (q *Query) Narrow(ctx context.Context, box contract.Box) Narrowing {
	none := Narrowing{Share: 1}
	if q.wholeCells {
		return none
	}
	l := q.list(ctx, true)
	if l == nil {
		return none
	}
	at := slices.IndexFunc(l.variables, func(v *variable) bool { return v.ordered })
	if at < 0 {
		return none
	}
	inside, outcomes := slices.Repeat([]bool{true}, l.outcomes.Len()), l.outcomes.Columns
	for column, settled := range q.settled {
		if settled {
			continue
		}
		for i, held := range box.Holds(column, outcomes[0]) {
			inside[i] = inside[i] && held
		}
		outcomes = outcomes[1:]
	}
	values := l.combinations.Column(variableColumn(at))
	first, last := -1, -1
	for i, held := range inside {
		switch {
		case !held:
		case values.IsNull(i):
			return none
		case first < 0:
			first, last = i, i
		case values.Int64(i) < values.Int64(first):
			first = i
		case values.Int64(i) > values.Int64(last):
			last = i
		}
	}
	if first < 0 {
		return none
	}
	n, v, ends := Narrowing{Share: 1, Tight: len(q.familyKeys) == 0}, l.variables[at], values
	for i, held := range inside {
		between := !values.IsNull(i) && values.Int64(i) >= values.Int64(first) && values.Int64(i) <= values.Int64(last)
		n.Tight = n.Tight && held == between
	}
	if v.step > 0 {
		ends = l.combinations.Column(endColumn(at))
		n.Share = float64(ends.Int64(last)-values.Int64(first)+1) / float64(v.ends.Int64(v.steps-1)-v.values.Int64(0)+1)
	}
	from, to := eval.Literal(values, first), eval.Literal(ends, last)
	n.Condition = ast.And(ast.Op(">=", v.expr, from), ast.Op("<=", v.expr, to))
	return n
}
