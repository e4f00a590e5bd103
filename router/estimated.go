package router

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
)

// estimated is an aggregation's groups as estimates, with the intervals that its query needs.
type estimated struct {
	*estimate.Result
	aggregation *plan.Aggregation
	contract    contract.Contract
	// judged holds each inexact value that the query shows, filters or sorts by.
	judged []judged
	// steps and outputs have the error functions read from columns of Groups.
	steps   []plan.Step
	outputs []*ast.Expr
	// bounds is by output and then by group. It is nil for an exact output.
	bounds [][]estimate.Interval
	// shaky is true where an inexact value decides which groups are kept.
	shaky   bool
	failure error
}

type judged struct {
	expr      *ast.Expr
	intervals []estimate.Interval
}

// readEstimates fails where the query makes of an estimate something that cannot be bounded.
func readEstimates(result *estimate.Result, a *plan.Aggregation, terms contract.Contract) (*estimated, error) {
	e := &estimated{Result: result, aggregation: a, contract: terms}
	for _, step := range a.Steps {
		e.steps = append(e.steps, step.Map(e.withErrors))
		e.shaky = e.shaky || !e.Exact(step.Filter) ||
			(step.Cuts() && slices.ContainsFunc(step.OrderBy, func(o ast.Order) bool { return !e.Exact(o.Expr) }))
		step.Map(e.judgeParts)
	}
	for _, output := range a.Outputs {
		var intervals []estimate.Interval
		shown := e.withErrors(output)
		if e.holdsEstimate(output) {
			intervals = e.judge(output)
		}
		if intervals != nil && terms.Behavior == contract.LocalOmit {
			shown = ast.When(e.flag(intervals, e.meets), shown)
		}
		e.outputs, e.bounds = append(e.outputs, shown), append(e.bounds, intervals)
	}
	return e, e.failure
}

func (e *estimated) meets(in estimate.Interval) bool { return in.Meets(e.contract) }

var errorFunctions = map[string]func(estimate.Interval) float64{
	"lower_bound":    func(in estimate.Interval) float64 { return in.Low },
	"upper_bound":    func(in estimate.Interval) float64 { return in.High },
	"absolute_error": estimate.Interval.Side,
	"relative_error": func(in estimate.Interval) float64 { return in.Side() / math.Abs(in.Value) },
}

func isErrorFunction(e *ast.Expr) bool {
	return e.Kind == ast.Call && errorFunctions[e.Name] != nil && len(e.Args) == 1
}

// holdsEstimate reports whether an expression has an inexact aggregate outside its error functions.
func (e *estimated) holdsEstimate(expr *ast.Expr) bool {
	return !e.Exact(expr.Replace(func(part *ast.Expr) *ast.Expr {
		if isErrorFunction(part) {
			return ast.Null
		}
		return nil
	}))
}

// judge returns the intervals of an inexact expression, and holds it to the contract.
func (e *estimated) judge(expr *ast.Expr) []estimate.Interval {
	for _, j := range e.judged {
		if j.expr.Equal(expr) {
			return j.intervals
		}
	}
	formula := estimate.ReadFormula(expr)
	if formula == nil {
		e.failure = fmt.Errorf("no interval can be given for %s", e.aggregation.Spell(expr))
		return nil
	}
	e.judged = append(e.judged, judged{expr, e.Intervals(formula)})
	return e.judged[len(e.judged)-1].intervals
}

// judgeParts judges the largest formulas in a condition or a sort key.
func (e *estimated) judgeParts(expr *ast.Expr) *ast.Expr {
	return expr.Replace(func(part *ast.Expr) *ast.Expr {
		if e.Exact(part) {
			return part
		}
		if estimate.ReadFormula(part) == nil {
			return nil
		}
		e.judge(part)
		return part
	})
}

// withErrors makes the error functions of estimates read columns. Those of exact values stay the engine's macros.
func (e *estimated) withErrors(expr *ast.Expr) *ast.Expr {
	return expr.Replace(func(call *ast.Expr) *ast.Expr {
		if !isErrorFunction(call) || e.Exact(call) {
			return nil
		}
		intervals, values := e.judge(call.Args[0]), row.Column{Type: row.Float64.Type()}
		for _, in := range intervals {
			if in.Certainty == estimate.Bounded && (e.contract.Behavior != contract.LocalOmit || e.meets(in)) {
				row.Append(&values, errorFunctions[call.Name](in))
			} else {
				values.AppendNull()
			}
		}
		// The flag is NULL for a group from the base table.
		inexact := e.flag(intervals, func(in estimate.Interval) bool { return in.Certainty != estimate.Exact })
		return &ast.Expr{Kind: ast.Case, Args: []*ast.Expr{inexact, e.column(values), call}}
	})
}

func (e *estimated) flag(intervals []estimate.Interval, test func(estimate.Interval) bool) *ast.Expr {
	flags := make([]bool, len(intervals))
	for i, in := range intervals {
		flags[i] = test(in)
	}
	return e.column(row.Of(row.Bool.Type(), flags))
}

// column adds a value to each group, and returns its name.
func (e *estimated) column(values row.Column) *ast.Expr {
	name := "#extra" + strconv.Itoa(len(e.Groups.Columns))
	e.Groups.Add(name, values)
	return ast.Col(name)
}
