package outer

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
)

// Selective reports whether an outer query may drop groups.
func Selective(a *plan.Aggregation) bool {
	return slices.ContainsFunc(a.Steps, func(step plan.Step) bool { return step.Filter != nil || step.Limit != nil })
}

// Values returns each inexact value that the query shows, filters or sorts by, for a contract that judges them alone.
// choosing is true if one of them decides which groups are kept.
func (q *Query) Values() (values [][]contract.Estimate, choosing bool, err error) {
	for _, step := range q.aggregation.Steps {
		q.boundParts(step.Filter)
		choosing = choosing || !q.partial.Exact(step.Filter)
		for _, order := range step.OrderBy {
			q.boundParts(order.Expr)
			choosing = choosing || (step.Cuts() && !q.partial.Exact(order.Expr))
		}
	}
	return q.values(), choosing, q.failure
}

// Claims returns what the answer would claim, for the promise.
func (q *Query) Claims(ctx context.Context) (claims contract.Claims, err error) {
	for _, step := range q.aggregation.Steps {
		for _, order := range step.OrderBy {
			q.boundParts(order.Expr)
		}
	}
	// A value that only HAVING reads need not be within the error.
	claims.Values = q.values()
	var stage contract.Stage
	for _, step := range q.aggregation.Steps {
		for _, part := range step.Filter.Conjuncts() {
			condition, err := q.condition(part)
			if err != nil {
				return claims, err
			}
			stage.Conditions = append(stage.Conditions, condition)
		}
		if step.Cuts() {
			if stage.Cut, err = q.cut(ctx, step); err != nil {
				return claims, err
			}
			claims.Stages, stage = append(claims.Stages, stage), contract.Stage{}
		}
	}
	claims.Stages = append(claims.Stages, stage)
	return claims, q.failure
}

func readsKeys(e *ast.Expr) bool {
	return e.Find(func(part *ast.Expr) bool {
		_, isAggregate := plan.AggregateOf(part)
		return part.Kind == ast.Column && !isAggregate
	}) != nil
}

func (q *Query) condition(e *ast.Expr) (contract.Condition, error) {
	c := contract.Condition{Margins: q.margins(e), ReadsKeys: readsKeys(e), Holds: make([]bool, q.Groups.Len())}
	holding, err := q.evaluator.Select(eval.Of(q.Groups), e, []*ast.Expr{ast.Col(numberColumn)})
	if err != nil {
		return c, err
	}
	for _, group := range row.Values[int32](&holding.Columns[0]) {
		c.Holds[group] = true
	}
	return c, nil
}

// margins returns the differences whose signs decide a condition.
func (q *Query) margins(e *ast.Expr) (margins [][]contract.Estimate) {
	switch {
	case q.partial.Exact(e):
	case e.Is(ast.Infix, "AND", "OR"), e.Is(ast.Prefix, "NOT"):
		for _, arg := range e.Args {
			margins = append(margins, q.margins(arg)...)
		}
	case e.Is(ast.Infix, "=", "<>", "<", "<=", ">", ">="), e.Kind == ast.In:
		for _, other := range e.Args[1:] {
			margins = append(margins, q.bound(ast.Op("-", e.Args[0], other)))
		}
	case e.Kind == ast.Postfix:
		// An estimate that has bounds rests on values, so it is surely not NULL.
		estimates := slices.Clone(q.bound(e.Args[0]))
		for i := range estimates {
			if estimates[i].Certainty == contract.Unbounded {
				estimates[i].Reach = nil
			} else {
				estimates[i].Certainty = contract.Exact
			}
		}
		margins = append(margins, estimates)
	default:
		q.fail(e)
	}
	return margins
}

func (q *Query) cut(ctx context.Context, step plan.Step) (*contract.Cut, error) {
	offset, plainOffset := count(step.Offset, 0)
	limit, plainLimit := count(step.Limit, math.MaxInt32)
	if !plainOffset || !plainLimit {
		return nil, errors.New("LIMIT or OFFSET is not a plain number")
	}
	c := &contract.Cut{Offset: offset, Limit: limit}
	var leading []*ast.Expr
	for _, order := range step.OrderBy {
		if q.partial.Exact(order.Expr) {
			leading, c.ReadsKeys = append(leading, order.Expr), c.ReadsKeys || readsKeys(order.Expr)
			continue
		}
		if offset > 0 {
			return nil, errors.New("pages of an order by estimates could skip a group or repeat it")
		}
		var err error
		c.Descending = order.Descending
		if c.Contest, err = q.contest(order.Expr); err != nil {
			return nil, err
		}
		break
	}
	sorted, err := q.run(ctx, []plan.Step{{OrderBy: step.OrderBy}}, append(leading, ast.Col(numberColumn)))
	if err != nil {
		return nil, err
	}
	c.Order = row.Values[int32](&sorted.Columns[len(leading)])
	// Keys are numbered as they are first seen, which in sorted rows is by rank.
	ranks := make([]int32, len(c.Order))
	keys := sorted.Columns[:len(leading)]
	row.NewKeyIndex(row.Types(keys), math.MaxInt32).Assign(keys, nil, ranks)
	c.Ranks = make([]int32, len(ranks))
	for place, group := range c.Order {
		c.Ranks[group] = ranks[place]
	}
	return c, nil
}

func count(e *ast.Expr, absent int) (int, bool) {
	if e == nil {
		return absent, true
	}
	n, err := strconv.ParseUint(e.Name, 10, 63)
	return int(min(n, math.MaxInt32)), err == nil && e.Kind == ast.Number
}

// contest returns a sort key's estimates, with the values of the exact groups too.
func (q *Query) contest(key *ast.Expr) ([]contract.Estimate, error) {
	estimates := slices.Clone(q.bound(key))
	if q.failure != nil {
		return nil, q.failure
	}
	values, err := q.evaluator.Select(eval.Of(q.Groups), nil, []*ast.Expr{key})
	if err != nil {
		return nil, err
	}
	for group := range estimates {
		if e := &estimates[group]; e.Certainty == contract.Exact {
			e.Value = math.NaN()
			if !values.Columns[0].IsNull(group) {
				e.Value = values.Columns[0].Float(group)
			}
		}
	}
	return estimates, nil
}

// run applies steps to all the groups, and gives the outputs.
func (q *Query) run(ctx context.Context, steps []plan.Step, outputs []*ast.Expr) (*row.Batch, error) {
	if rows := q.evaluator.Finish(q.Groups, steps, outputs); rows != nil {
		return rows, nil
	}
	in := engine.InputOf(q.Groups)
	defer in.Release()
	return q.db.Query(ctx, plan.FinishSQL(in.SQL(), steps, outputs))
}
