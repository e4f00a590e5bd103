package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/qcs"
)

// totalsCandidates offers each sample's totals. All give the same answer, so the fewest cells go first.
func (r *run) totalsCandidates(samples []ranked) []candidate {
	samples = slices.Clone(samples)
	slices.SortStableFunc(samples, func(a, b ranked) int { return cmp.Compare(len(a.Cells), len(b.Cells)) })
	var candidates []candidate
	for _, s := range samples {
		route := answer.Route{Kind: answer.Totals, Name: s.Name(), Reason: fmt.Sprintf("the totals by QCS %s cover the query", s.Definition.Config.QCS)}
		candidates = append(candidates, candidate{Route: route, try: func(ctx context.Context) (*answer.Answer, error) {
			return r.fromTotals(ctx, &cellQuery{ranked: s, db: r.router.options.Compute}, route)
		}})
	}
	return candidates
}

// cellQuery rewrites an aggregation of rows as one of a sample's cells.
type cellQuery struct {
	ranked
	db *engine.DB
	// doubts are true for a cell that a filter may cut through. The rewrite holds only if there is none.
	doubts []*ast.Expr
}

func (r *run) fromTotals(ctx context.Context, q *cellQuery, route answer.Route) (*answer.Answer, error) {
	a := r.aggregation
	var groups, aggregates []*ast.Expr
	for _, e := range a.Groups {
		covered, ok := q.set.Cover(e)
		if !ok {
			return nil, q.uncovered(e)
		}
		groups = append(groups, covered)
	}
	filter, err := q.filter(a.Filter, nil)
	if err != nil {
		return nil, err
	}
	for _, call := range a.Aggregates {
		aggregate, err := q.aggregate(ctx, call, filter)
		if err != nil {
			return nil, err
		}
		aggregates = append(aggregates, aggregate)
	}
	cells := q.CellRelation(ast.Fn("", slices.Concat(groups, aggregates, q.doubts, filter.Conjuncts())...).Columns())
	v := eval.New(ctx, q.db)
	v.Scratch = row.NewScratch()
	defer v.Scratch.Release()
	if q.doubts != nil {
		cut, err := v.Select(eval.Of(cells), ast.Op("OR", q.doubts...), []*ast.Expr{ast.True})
		if err != nil {
			return nil, err
		}
		if cut.Len() > 0 {
			return nil, errors.New("the filter passes only some rows of a cell")
		}
	}
	if grouped := v.Group(eval.Of(cells), filter, groups, aggregates); grouped != nil {
		return r.finishGroups(ctx, grouped, a.Steps, a.Outputs, route)
	}
	in := engine.InputOf(cells)
	defer in.Release()
	return r.finish(ctx, q.db, plan.FinishSQL(plan.GroupSQL(in.SQL(), filter, groups, aggregates), a.Steps, a.Outputs), route)
}

func (q *cellQuery) uncovered(e *ast.Expr) error {
	if q.OverflowRows() > 0 {
		return errors.New("some rows are in the overflow stratum, so the totals cannot answer by the QCS")
	}
	return fmt.Errorf("QCS %s does not settle %s", q.Definition.Config.QCS, e)
}

// filter returns the condition on cells that stands for one on rows, among the cells that pass within.
func (q *cellQuery) filter(e, within *ast.Expr) (*ast.Expr, error) {
	if covered, ok := q.set.Cover(e); ok {
		return covered, nil
	}
	for _, part := range e.Conjuncts() {
		if d := q.set.Decide(part); d.All == ast.False && d.None == ast.False {
			return nil, q.uncovered(part)
		}
	}
	d := q.set.Decide(e)
	q.doubts = append(q.doubts, ast.And(within, ast.Not(ast.Op("OR", d.All, d.None))))
	return d.All, nil
}

var cellRows = ast.Col(qcs.RowsColumn)

func (q *cellQuery) aggregate(ctx context.Context, call, within *ast.Expr) (*ast.Expr, error) {
	filter, err := q.filter(call.Filter, within)
	if err != nil {
		return nil, err
	}
	over := func(name string, arg *ast.Expr) *ast.Expr {
		return &ast.Expr{Kind: ast.Call, Name: name, Args: []*ast.Expr{arg}, Filter: filter, Distinct: call.Distinct}
	}
	count, sum := cellRows, (*ast.Expr)(nil)
	if call.Name != "count_star" {
		if len(call.Args) != 1 || !call.Is(ast.Call, "count", "sum", "avg", "min", "max") {
			return nil, notKept(call)
		}
		covered, ok := q.set.Cover(call.Args[0])
		switch {
		case ok && (call.Distinct || call.Is(ast.Call, "min", "max")):
			return over(call.Name, covered), nil // repeats make no difference
		case ok:
			count = ast.When(&ast.Expr{Kind: ast.Postfix, Name: "IS NOT NULL", Args: []*ast.Expr{covered}}, cellRows)
			if call.Name != "count" {
				sum, err = q.timesRows(ctx, covered, call)
			}
		default:
			count, sum, err = q.stats(call)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case call.Is(ast.Call, "count", "count_star"):
		return ast.CastTo(ast.Fn("coalesce", over("sum", count), &ast.Expr{Kind: ast.Number, Name: "0"}), "BIGINT"), nil
	case call.Name == "avg":
		return ast.Op("/", ast.CastTo(over("sum", sum), "DOUBLE"), ast.CastTo(over("sum", count), "DOUBLE")), nil
	}
	return over(call.Name, sum), nil
}

func notKept(call *ast.Expr) error {
	return fmt.Errorf("the totals do not keep %s", strings.Replace(call.String(), "count_star()", "count(*)", 1))
}

var callStats = map[string]row.Stat{"count": row.StatCount, "sum": row.StatSum, "avg": row.StatSum, "min": row.StatMin, "max": row.StatMax}

// stats returns a cell's count of the call's column, and the stat that the call needs.
func (q *cellQuery) stats(call *ast.Expr) (count, stat *ast.Expr, err error) {
	column, schema := call.Args[0], q.Definition.Schema
	if column.Kind != ast.Column || call.Distinct || !schema[schema.Index(column.Name)].Type.Keeps(callStats[call.Name]) {
		return nil, nil, notKept(call)
	}
	return ast.Col(row.StatName(column.Name, row.StatCount)), ast.Col(row.StatName(column.Name, callStats[call.Name])), nil
}

// timesRows returns a cell's sum of a value that all its rows share.
func (q *cellQuery) timesRows(ctx context.Context, value, call *ast.Expr) (*ast.Expr, error) {
	in := engine.NewInput(q.CellRelation(value.Columns()).Schema)
	defer in.Release()
	described, err := q.db.Describe(ctx, "SELECT "+value.SQL()+" FROM "+in.SQL())
	if err != nil {
		return nil, err
	}
	t := described[0].Type
	if !t.Numeric() && t.Kind != row.Bool {
		return nil, notKept(call)
	}
	return ast.Op("*", ast.CastTo(value, t.SumType().String()), cellRows), nil
}
