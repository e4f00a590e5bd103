package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/answer"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/eval"
	"github.com/stratad/stratad/internal/plan"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sqlast"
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
	doubts []*sqlast.Expr
}

func (r *run) fromTotals(ctx context.Context, q *cellQuery, route answer.Route) (*answer.Answer, error) {
	a := r.aggregation
	var groups, aggregates []*sqlast.Expr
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
	cells := q.CellRelation(sqlast.Fn("", slices.Concat(groups, aggregates, q.doubts, filter.Conjuncts())...).Columns())
	v := eval.New(ctx, q.db)
	v.Scratch = row.NewScratch()
	defer v.Scratch.Release()
	if q.doubts != nil {
		cut, err := v.Select(eval.Of(cells), sqlast.Op("OR", q.doubts...), []*sqlast.Expr{sqlast.True})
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

func (q *cellQuery) uncovered(e *sqlast.Expr) error {
	if q.OverflowRows() > 0 {
		return errors.New("some rows are in the overflow stratum, so the totals cannot answer by the QCS")
	}
	return fmt.Errorf("QCS %s does not settle %s", q.Definition.Config.QCS, e)
}

// filter returns the condition on cells that stands for one on rows, among the cells that pass within.
func (q *cellQuery) filter(e, within *sqlast.Expr) (*sqlast.Expr, error) {
	if covered, ok := q.set.Cover(e); ok {
		return covered, nil
	}
	for _, part := range e.Conjuncts() {
		if d := q.set.Decide(part); d.All == sqlast.False && d.None == sqlast.False {
			return nil, q.uncovered(part)
		}
	}
	d := q.set.Decide(e)
	q.doubts = append(q.doubts, sqlast.And(within, sqlast.Not(sqlast.Op("OR", d.All, d.None))))
	return d.All, nil
}

var cellRows = sqlast.Col(qcs.RowsColumn)

func (q *cellQuery) aggregate(ctx context.Context, call, within *sqlast.Expr) (*sqlast.Expr, error) {
	filter, err := q.filter(call.Filter, within)
	if err != nil {
		return nil, err
	}
	over := func(name string, arg *sqlast.Expr) *sqlast.Expr {
		return &sqlast.Expr{Kind: sqlast.Call, Name: name, Args: []*sqlast.Expr{arg}, Filter: filter, Distinct: call.Distinct}
	}
	count, sum := cellRows, (*sqlast.Expr)(nil)
	if call.Name != "count_star" {
		if len(call.Args) != 1 || !call.Is(sqlast.Call, "count", "sum", "avg", "min", "max") {
			return nil, notKept(call)
		}
		covered, ok := q.set.Cover(call.Args[0])
		switch {
		case ok && (call.Distinct || call.Is(sqlast.Call, "min", "max")):
			return over(call.Name, covered), nil // repeats make no difference
		case ok:
			count = sqlast.When(&sqlast.Expr{Kind: sqlast.Postfix, Name: "IS NOT NULL", Args: []*sqlast.Expr{covered}}, cellRows)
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
	case call.Is(sqlast.Call, "count", "count_star"):
		return sqlast.CastTo(sqlast.Fn("coalesce", over("sum", count), &sqlast.Expr{Kind: sqlast.Number, Name: "0"}), "BIGINT"), nil
	case call.Name == "avg":
		return sqlast.Op("/", sqlast.CastTo(over("sum", sum), "DOUBLE"), sqlast.CastTo(over("sum", count), "DOUBLE")), nil
	}
	return over(call.Name, sum), nil
}

func notKept(call *sqlast.Expr) error {
	return fmt.Errorf("the totals do not keep %s", strings.Replace(call.String(), "count_star()", "count(*)", 1))
}

var callStats = map[string]row.Stat{"count": row.StatCount, "sum": row.StatSum, "avg": row.StatSum, "min": row.StatMin, "max": row.StatMax}

// stats returns a cell's count of the call's column, and the stat that the call needs.
func (q *cellQuery) stats(call *sqlast.Expr) (count, stat *sqlast.Expr, err error) {
	column, schema := call.Args[0], q.Definition.Schema
	if column.Kind != sqlast.Column || call.Distinct || !schema[schema.Index(column.Name)].Type.Keeps(callStats[call.Name]) {
		return nil, nil, notKept(call)
	}
	return sqlast.Col(row.StatName(column.Name, row.StatCount)), sqlast.Col(row.StatName(column.Name, callStats[call.Name])), nil
}

// timesRows returns a cell's sum of a value that all its rows share.
func (q *cellQuery) timesRows(ctx context.Context, value, call *sqlast.Expr) (*sqlast.Expr, error) {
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
	return sqlast.Op("*", sqlast.CastTo(value, t.SumType().String()), cellRows), nil
}
