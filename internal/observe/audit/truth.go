package audit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
)

// mostGroups bounds the memory of a check. An answer over more groups than this is not audited.
var mostGroups = engine.ResultLimit{Rows: 1_000_000, Bytes: 128 << 20}

// truth is a claim's block as the base table has it.
type truth struct {
	*claim
	ctx    context.Context
	db     *engine.DB
	groups *engine.Input
}

const numberColumn = "#number"

// check finds nothing where rows have been deleted since, as the table is then no longer as it was.
func (c *claim) check(ctx context.Context, r *Run) (v verdict, err error) {
	ctx, a, base := engine.WithZone(ctx, c.question.Zone), c.aggregation, r.Base
	tables := map[string]*catalog.Table{}
	for name := range c.positions {
		entry := r.Listing.Find([]string{name})
		if entry == nil {
			return v, nil
		}
		tables[name] = entry.Table
	}
	rows := a.RowsSQL(plan.OverTables(func(path []string) string {
		return tables[path[1]].Base.Relation(c.positions[path[1]].Batch, nil)
	}))
	groupSQL := plan.GroupSQL(rows, a.Filter, a.Groups, a.Aggregates)
	groups, err := base.Query(engine.WithResultLimit(ctx, mostGroups), "FROM "+groupSQL)
	for name, then := range c.positions {
		now, failure := tables[name].Base.Position(ctx)
		if failure != nil || !tables[name].Keeper.Readable(then, now) {
			return v, failure
		}
	}
	if basetable.Changed(err) || errors.Is(err, engine.ErrTooLarge) {
		return v, nil
	} else if err != nil {
		return v, err
	}
	index, shown := row.NewKeyIndex(row.Types(c.keys), groups.Len()), make([]int32, c.rows)
	index.Assign(groups.Columns[:len(c.keys)], nil, make([]int32, groups.Len()))
	index.Assign(c.keys, nil, shown)
	groups.Add(numberColumn, row.Of(row.Int32.Type(), row.Sequence(groups.Len())))
	in := engine.InputOf(groups)
	defer in.Release()
	return (&truth{claim: c, ctx: ctx, db: base, groups: in}).judge(shown)
}

// judge takes the true group of each of the claim's rows, or row.NoKey where there is none.
func (t *truth) judge(shown []int32) (v verdict, err error) {
	var outputs []*ast.Expr
	var intervals [][]contract.Interval
	for i, output := range t.aggregation.Outputs {
		if t.intervals[i] != nil {
			outputs, intervals = append(outputs, ast.CastTo(output, "DOUBLE")), append(intervals, t.intervals[i])
		}
	}
	values, err := t.run([]plan.Step{{}}, outputs)
	if err != nil {
		return v, err
	}
	v.checked, v.broken = true, slices.Contains(shown, row.NoKey)
	for column := range intervals {
		for i, in := range intervals[column] {
			if in.Certainty == contract.Bounded && shown[i] != row.NoKey {
				v.add(in, &values.Columns[column], int(shown[i]), t.question.Contract)
			}
		}
	}
	if !t.whole || v.broken {
		v.broken = v.broken && t.whole
		return v, nil
	}
	right, err := t.rightGroups(shown)
	v.broken = !right
	return v, err
}

// run gives the outputs of the groups that some steps leave, and then their numbers.
func (t *truth) run(steps []plan.Step, outputs []*ast.Expr) (*row.Batch, error) {
	return t.db.Query(t.ctx, plan.FinishSQL(t.groups.SQL(), steps, append(slices.Clip(outputs), ast.Col(numberColumn))))
}

func (t *truth) numbers(steps []plan.Step) (map[int32]bool, error) {
	left, err := t.run(steps, nil)
	if err != nil {
		return nil, err
	}
	numbers := make(map[int32]bool, left.Len())
	for _, number := range row.Values[int32](&left.Columns[0]) {
		numbers[number] = true
	}
	return numbers, nil
}

// rightGroups reports whether the shown groups are the true ones. Under a LIMIT, one may
// stand in for another that it ties with, or that is within the error of it.
func (t *truth) rightGroups(shown []int32) (bool, error) {
	steps := t.aggregation.Steps
	lacking, err := t.numbers(steps)
	if err != nil || len(lacking) != len(shown) {
		return false, err
	}
	added := slices.DeleteFunc(slices.Clone(shown), func(g int32) bool { return lacking[g] })
	for _, g := range shown {
		delete(lacking, g)
	}
	cut := slices.IndexFunc(steps, plan.Step.Cuts)
	if len(added) == 0 || cut < 0 {
		return len(added) == 0, nil
	}
	uncut := slices.Clone(steps)
	for i := range uncut {
		uncut[i].Limit, uncut[i].Offset = nil, nil
	}
	passing, err := t.numbers(uncut)
	if err != nil || slices.ContainsFunc(added, func(g int32) bool { return !passing[g] }) {
		return false, err
	}
	return t.standIn(steps[cut].OrderBy, added, lacking)
}

// standIn reports whether each of the added groups sorts as near to each lacking one as the promise asks.
func (t *truth) standIn(orders []ast.Order, added []int32, lacking map[int32]bool) (bool, error) {
	var keys []*ast.Expr
	contested := false
	for i := 0; i < len(orders) && !contested; i++ {
		keys, contested = append(keys, orders[i].Expr), plan.HasAggregate(orders[i].Expr)
	}
	values, err := t.run([]plan.Step{{}}, keys)
	if err != nil {
		return false, err
	}
	for i := range keys {
		c := &values.Columns[i]
		near := func(a, b int) bool {
			estimated := contested && i == len(keys)-1 && c.Type.Numeric()
			if !estimated || c.IsNull(a) || c.IsNull(b) || math.IsNaN(c.Float(a)) {
				return c.IsNull(a) == c.IsNull(b) && c.Text(a) == c.Text(b)
			}
			return t.question.Contract.Within(c.Float(b), c.Float(a))
		}
		for other := range lacking {
			if slices.ContainsFunc(added, func(g int32) bool { return !near(int(g), int(other)) }) {
				return false, nil
			}
		}
	}
	return true, nil
}
