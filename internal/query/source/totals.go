package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/qcs"
)

// totals offers each sample's. All give the same answer, so the fewest cells go first.
func (q *Query) totals(samples []ranked) []Candidate {
	samples = slices.Clone(samples)
	slices.SortStableFunc(samples, func(a, b ranked) int { return cmp.Compare(len(a.Cells), len(b.Cells)) })
	var candidates []Candidate
	for _, s := range samples {
		candidates = append(candidates, Candidate{Source: &totals{ranked: s, block: q.Block, db: q.Compute}})
	}
	return candidates
}

type columnStat struct {
	column string
	stat   row.Stat
}

// totals rewrites a block of rows as one of a sample's cells.
type totals struct {
	ranked
	block *plan.Block
	db    *engine.DB
	// ofCells is the rewritten block. It holds only if no cell is among the doubts, which a filter may cut through.
	ofCells plan.Block
	doubts  []*ast.Expr
	// needed lists the stats that must be exact in the cells that pass.
	needed []columnStat
}

func (t *totals) Route() answer.Route {
	reason := fmt.Sprintf("the totals by QCS %s cover the query", t.Definition.Config.QCS)
	return answer.Route{Kind: answer.Totals, Name: t.Name(), Reason: reason}
}

func (t *totals) Offer(ctx context.Context, want *contract.Want) (_ time.Duration, err error) {
	if want != nil {
		return 0, errNoBetter
	}
	for _, e := range t.block.Groups {
		covered, ok := t.set.Cover(e)
		if !ok {
			return 0, t.uncovered(e)
		}
		t.ofCells.Groups = append(t.ofCells.Groups, covered)
	}
	if t.ofCells.Filter, err = t.filter(t.block.Filter, nil); err != nil {
		return 0, err
	}
	for _, call := range t.block.Aggregates {
		aggregate, err := t.aggregate(ctx, call, t.ofCells.Filter)
		if err != nil {
			return 0, err
		}
		t.ofCells.Aggregates = append(t.ofCells.Aggregates, aggregate)
	}
	return time.Duration(len(t.Cells)) * sampledRow, nil
}

func (t *totals) Read(ctx context.Context, _ *contract.Want) (*contract.Partial, error) {
	b := t.ofCells
	cells := t.CellRelation(ast.Fn("", slices.Concat(b.Groups, b.Aggregates, t.doubts, b.Filter.Conjuncts())...).Columns())
	v := eval.New(ctx, t.db)
	if t.Disturbed() {
		var err error
		if cells, err = t.withoutLeavers(v, cells); err != nil {
			return nil, err
		}
	}
	if cut, err := anyRow(v, cells, t.doubts); err != nil {
		return nil, err
	} else if cut {
		return nil, errors.New("the filter passes only some rows of a cell")
	}
	groups, err := group(ctx, v, t.db, cells, &b)
	return contract.ExactPartial(groups, len(b.Groups)), err
}

// withoutLeavers drops the cells whose rows have all left. It fails if one that passes has a stat that is spoilt.
func (t *totals) withoutLeavers(v *eval.Evaluator, cells *row.Batch) (*row.Batch, error) {
	const number = "#number"
	cells.Add(number, row.Of(row.Int32.Type(), row.Sequence(len(t.Cells))))
	cells = cells.Take(slices.DeleteFunc(row.Sequence(len(t.Cells)), func(i int32) bool { return t.Cells[i].Rows == 0 }))
	if t.needed == nil {
		return cells, nil
	}
	passing, err := v.Select(eval.Of(cells), t.ofCells.Filter, []*ast.Expr{ast.Col(number)})
	if err != nil {
		return nil, err
	}
	for _, cell := range row.Values[int32](&passing.Columns[0]) {
		for _, need := range t.needed {
			if t.Marked(int(cell), need.column, need.stat) {
				return nil, fmt.Errorf("rows that have left have spoilt the %s of %s, which is being repaired", need.stat, need.column)
			}
		}
	}
	return cells, nil
}

func (t *totals) uncovered(e *ast.Expr) error {
	if t.OverflowRows() > 0 {
		return errors.New("some rows are in the overflow stratum, so the totals cannot answer by the QCS")
	}
	return fmt.Errorf("QCS %s does not settle %s", t.Definition.Config.QCS, e)
}

// filter returns the condition on cells that stands for one on rows, among the cells that pass within.
func (t *totals) filter(e, within *ast.Expr) (*ast.Expr, error) {
	if covered, ok := t.set.Cover(e); ok {
		return covered, nil
	}
	for _, part := range e.Conjuncts() {
		if d := t.set.Decide(part); d.All == ast.False && d.None == ast.False {
			return nil, t.uncovered(part)
		}
	}
	d := t.set.Decide(e)
	t.doubts = append(t.doubts, ast.And(within, ast.Not(ast.Op("OR", d.All, d.None))))
	return d.All, nil
}

var cellRows = ast.Col(qcs.RowsColumn)

func (t *totals) aggregate(ctx context.Context, call, within *ast.Expr) (*ast.Expr, error) {
	filter, err := t.filter(call.Filter, within)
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
		covered, ok := t.set.Cover(call.Args[0])
		switch {
		case ok && (call.Distinct || call.Is(ast.Call, "min", "max")):
			return over(call.Name, covered), nil // repeats make no difference
		case ok:
			count = ast.When(&ast.Expr{Kind: ast.Postfix, Name: "IS NOT NULL", Args: []*ast.Expr{covered}}, cellRows)
			if call.Name != "count" {
				sum, err = t.timesRows(ctx, covered, call)
			}
		default:
			count, sum, err = t.stats(call)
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
func (t *totals) stats(call *ast.Expr) (count, stat *ast.Expr, err error) {
	column, schema := call.Args[0], t.Definition.Schema
	if column.Kind != ast.Column || call.Distinct || !schema[schema.Index(column.Name)].Type.Keeps(callStats[call.Name]) {
		return nil, nil, notKept(call)
	}
	t.needed = append(t.needed, columnStat{column.Name, callStats[call.Name]})
	return ast.Col(row.StatName(column.Name, row.StatCount)), ast.Col(row.StatName(column.Name, callStats[call.Name])), nil
}

// timesRows returns a cell's sum of a value that all its rows share.
func (t *totals) timesRows(ctx context.Context, value, call *ast.Expr) (*ast.Expr, error) {
	none := eval.Of(row.NewBatch(t.CellRelation(value.Columns()).Schema))
	described, err := eval.New(ctx, t.db).Select(none, nil, []*ast.Expr{value})
	if err != nil {
		return nil, err
	}
	typ := described.Columns[0].Type
	if !typ.Numeric() && typ.Kind != row.Bool {
		return nil, notKept(call)
	}
	return ast.Op("*", ast.CastTo(value, typ.SumType().String()), cellRows), nil
}
