// Package outer is the part of a query that lies above its block: HAVING, ORDER BY, LIMIT and the select list.
//
// Over exact groups it only has to be run. Over estimates it also says what the answer would claim, for
// the contract to judge; gives lower_bound and its kin their values; and finds each output's interval.
// What cannot be bounded is an error, and the query then goes to the base table.
//
// All else that lies above blocks is a statement that package compound writes. WithEnds and TakeEnds pass intervals
// through it.
package outer

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
)

// Query is an outer query over one partial.
type Query struct {
	// Steps and Outputs are the aggregation's over Groups, with the error functions read from its columns.
	// The last output is each group's number, by which Bounds finds it again.
	Steps   []plan.Step
	Outputs []*ast.Expr
	Groups  *row.Batch

	aggregation *plan.Aggregation
	terms       contract.Contract
	partial     *contract.Partial
	evaluator   *eval.Evaluator
	db          *engine.DB
	// bounded has each inexact expression that has been asked for.
	bounded []bounded
	// shown is by output and then by group. It is nil for an exact output.
	shown   [][]contract.Estimate
	failure error
}

type bounded struct {
	expr      *ast.Expr
	estimates []contract.Estimate
}

const numberColumn = "#number"

// Number is the type of the last output.
var Number = engine.Output{Type: row.Int32.Type()}

// Over sets an aggregation's outer query over a partial of its block.
func Over(
	ctx context.Context, db *engine.DB, a *plan.Aggregation, terms contract.Contract, p *contract.Partial,
) (*Query, error) {
	q := &Query{aggregation: a, terms: terms, partial: p, evaluator: eval.New(ctx, db), db: db}
	q.Groups = p.Groups.Head(len(p.Groups.Columns))
	q.Groups.Add(numberColumn, row.Of(row.Int32.Type(), row.Sequence(p.Len())))
	for _, step := range a.Steps {
		q.Steps = append(q.Steps, step.Map(q.withErrors))
	}
	for _, output := range a.Outputs {
		var estimates []contract.Estimate
		shown := q.withErrors(output)
		if q.holdsEstimate(output) {
			estimates = q.bound(output)
		}
		if estimates != nil && terms.Behavior == contract.LocalOmit {
			shown = ast.When(q.flag(estimates, q.meets), shown)
		}
		q.Outputs, q.shown = append(q.Outputs, shown), append(q.shown, estimates)
	}
	q.Outputs = append(q.Outputs, ast.Col(numberColumn))
	return q, q.failure
}

func (q *Query) meets(in contract.Interval) bool { return in.Meets(q.terms) }

var errorFunctions = map[string]func(contract.Interval) float64{
	"lower_bound":    func(in contract.Interval) float64 { return in.Low },
	"upper_bound":    func(in contract.Interval) float64 { return in.High },
	"absolute_error": contract.Interval.Side,
	"relative_error": func(in contract.Interval) float64 { return in.Side() / math.Abs(in.Value) },
}

func isErrorFunction(e *ast.Expr) bool {
	return e.Kind == ast.Call && errorFunctions[e.Name] != nil && len(e.Args) == 1
}

// holdsEstimate reports whether an expression has an inexact aggregate outside its error functions.
func (q *Query) holdsEstimate(e *ast.Expr) bool {
	return !q.partial.Exact(e.Replace(func(part *ast.Expr) *ast.Expr {
		if isErrorFunction(part) {
			return ast.Null
		}
		return nil
	}))
}

// bound returns an inexact expression's estimates. Where it has none, the query fails.
func (q *Query) bound(e *ast.Expr) []contract.Estimate {
	if i := slices.IndexFunc(q.bounded, func(b bounded) bool { return b.expr.Equal(e) }); i >= 0 {
		return q.bounded[i].estimates
	}
	estimates, ok := q.partial.Estimates(e)
	if !ok {
		q.fail(e)
		return make([]contract.Estimate, q.partial.Len())
	}
	q.bounded = append(q.bounded, bounded{e, estimates})
	return estimates
}

func (q *Query) fail(e *ast.Expr) {
	q.failure = fmt.Errorf("no interval can be given for %s", q.aggregation.Spell(e))
}

// boundParts bounds the largest formulas in a condition or a sort key.
func (q *Query) boundParts(e *ast.Expr) {
	e.Replace(func(part *ast.Expr) *ast.Expr {
		if q.partial.Exact(part) {
			return part
		}
		if !estimate.IsFormula(part) {
			return nil
		}
		q.bound(part)
		return part
	})
}

// values returns the estimates of all that has been bounded so far.
func (q *Query) values() [][]contract.Estimate {
	values := make([][]contract.Estimate, len(q.bounded))
	for i, b := range q.bounded {
		values[i] = b.estimates
	}
	return values
}

// withErrors makes the error functions of estimates read columns. Those of exact values stay the engine's macros.
func (q *Query) withErrors(e *ast.Expr) *ast.Expr {
	return e.Replace(func(call *ast.Expr) *ast.Expr {
		if !isErrorFunction(call) || q.partial.Exact(call) {
			return nil
		}
		estimates, values := q.bound(call.Args[0]), row.Column{Type: row.Float64.Type()}
		for _, e := range estimates {
			if e.Certainty == contract.Bounded && (q.terms.Behavior != contract.LocalOmit || q.meets(e.Interval)) {
				row.Append(&values, errorFunctions[call.Name](e.Interval))
			} else {
				values.AppendNull()
			}
		}
		inexact := q.flag(estimates, func(in contract.Interval) bool { return in.Certainty != contract.Exact })
		return &ast.Expr{Kind: ast.Case, Args: []*ast.Expr{inexact, q.column(values), call}}
	})
}

func (q *Query) flag(estimates []contract.Estimate, test func(contract.Interval) bool) *ast.Expr {
	flags := make([]bool, len(estimates))
	for i, e := range estimates {
		flags[i] = test(e.Interval)
	}
	return q.column(row.Of(row.Bool.Type(), flags))
}

// column adds a value to each group, and returns its name.
func (q *Query) column(values row.Column) *ast.Expr {
	name := "#extra" + strconv.Itoa(len(q.Groups.Columns))
	q.Groups.Add(name, values)
	return ast.Col(name)
}

// Keys returns the group columns for the rows of a result.
func (q *Query) Keys(result *row.Batch) *row.Batch {
	return q.partial.Groups.Head(q.partial.Keys).Take(row.Values[int32](&result.Columns[len(q.shown)]))
}

// Bounds trades the last column of a result for the outputs' intervals, by column and then by row.
func (q *Query) Bounds(result *row.Batch) (*row.Batch, [][]contract.Interval) {
	numbers := row.Values[int32](&result.Columns[len(q.shown)])
	bounds := make([][]contract.Interval, len(q.shown))
	for column, estimates := range q.shown {
		if estimates == nil {
			continue
		}
		for _, group := range numbers {
			in := estimates[group].Interval
			switch {
			case in.Certainty == contract.Exact:
				in = contract.Interval{}
			case q.terms.Behavior == contract.LocalOmit && !q.meets(in):
				in = contract.Interval{Certainty: contract.Unbounded}
			}
			bounds[column] = append(bounds[column], in)
		}
	}
	return result.Head(len(q.shown)), bounds
}
