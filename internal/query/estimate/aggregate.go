package estimate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/internal/sql/span"
	"github.com/stratad/stratad/reservoir"
)

var (
	sums      = []string{"count_star", "count", "sum", "avg"}
	variances = []string{"var_samp", "var_pop", "stddev_samp", "stddev_pop"}
	quantiles = []string{"median", "quantile_cont", "quantile_disc"}
	extremes  = []string{"min", "max"}
)

// Check returns why no sample can answer the block, or nil if one may.
func Check(a *plan.Block) error {
	if len(a.Aggregates) == 0 {
		return errors.New("a sample may lack some of the distinct values")
	}
	for _, call := range a.Aggregates {
		_, isQuantile := quantileOf(call)
		switch {
		case call.Distinct:
			return fmt.Errorf("%s never comes from sampled rows", call)
		case call.Is(ast.Call, extremes...) && (len(call.Args) != 1 || call.Args[0].Kind != ast.Column):
			return fmt.Errorf("%s never comes from sampled rows", call)
		case !isQuantile && (len(call.Args) > 1 || !call.Is(ast.Call, slices.Concat(sums, variances, extremes)...)):
			return fmt.Errorf("%s cannot be estimated from a sample", call)
		}
	}
	return nil
}

// aggregate is one of a block's, as the cells see it.
type aggregate struct {
	call *ast.Expr
	// valueAt is its place among the values that are read of each row. A bare count has none.
	valueAt  int
	verdicts []verdict // by cell
	// counts and totals, by cell, are set where the cells' totals can stand in for their rows.
	counts, totals *row.Column
	// unusable, unless it is nil, marks the cells in which they cannot.
	unusable []bool
	// spans bounds its argument, by cell, once argumentSpans has been asked.
	spans []span.Span

	// counted is true for count and count(*). sparse is true where the value has a CASE or a condition,
	// which gives 0 for the rows that it leaves out: those say nothing of the others.
	counted, sparse bool
	// picking lists the columns that decide which of a cell's rows count, and for which group.
	picking []string
}

var conditions = []string{"=", "<>", "<", "<=", ">", ">=", "~~", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"}

var statOf = map[string]row.Stat{
	"count": row.StatCount, "sum": row.StatSum, "avg": row.StatSum, "min": row.StatMin, "max": row.StatMax,
}

func (q *Query) newAggregate(call *ast.Expr, verdicts []verdict) *aggregate {
	a := &aggregate{call: call, verdicts: verdicts, valueAt: -1, counted: call.Is(ast.Call, "count", "count_star")}
	a.picking = slices.Concat(q.dividing, q.block.Filter.Columns(), call.Filter.Columns())
	chooses := func(e *ast.Expr) bool { return e.Kind == ast.Case || e.Is(ast.Infix, conditions...) }
	a.sparse = !a.counted && call.Args[0].Find(chooses) != nil
	if value := a.rowValue(); value != nil {
		a.valueAt = q.arguments.add(value)
	}
	switch stat, ok := statOf[call.Name]; {
	case !q.wholeCells:
	case call.Name == "count_star":
		a.counts = &q.view.CellRelation(nil).Columns[0]
	case ok && call.Args[0].Kind == ast.Column && q.columnType(call.Args[0].Name).Keeps(stat):
		a.counts = new(q.view.Total(call.Args[0].Name, row.StatCount))
		a.totals = new(q.view.Total(call.Args[0].Name, stat))
	}
	q.findUnusable(a)
	return a
}

// rowValue returns what the engine computes for each row: NULL where the row does not count.
func (a *aggregate) rowValue() *ast.Expr {
	switch filter := a.call.Filter; {
	case a.call.Name == "count":
		return ast.When(ast.And(filter, &ast.Expr{Kind: ast.Postfix, Name: "IS NOT NULL", Args: a.call.Args}), ast.True)
	case a.call.Name != "count_star":
		return ast.When(filter, a.call.Args[0])
	case filter != nil:
		return ast.When(filter, ast.True)
	}
	return nil
}

// byTotals reports whether the cell's totals give its whole part of the aggregate.
func (a *aggregate) byTotals(cell reservoir.CellID) bool {
	return a.counts != nil && a.verdicts[cell] == all && (a.unusable == nil || !a.unusable[cell])
}
