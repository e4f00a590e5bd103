package router

import (
	"context"
	"slices"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
)

// finishGroups is finish for groups that are in memory. It does without the engine where it can.
func (r *run) finishGroups(ctx context.Context, groups *row.Batch, steps []plan.Step, outputs []*ast.Expr, route answer.Route, extra ...engine.Output) (*answer.Answer, error) {
	db := r.router.options.Compute
	rows := eval.New(ctx, db).Finish(groups, steps, outputs)
	if rows == nil || !slices.EqualFunc(r.outputs, rows.Schema[:len(r.outputs)], func(o engine.Output, f row.Field) bool { return o.Type == f.Type }) {
		in := engine.InputOf(groups)
		defer in.Release()
		return r.finish(ctx, db, plan.FinishSQL(in.SQL(), steps, outputs), route, extra...)
	}
	if err := engine.CheckResult(engine.WithResultLimit(ctx, r.router.limiter.resultLimit()), rows); err != nil {
		return nil, r.router.limiter.nameLimit(err)
	}
	return &answer.Answer{Columns: r.outputs, Rows: rows, Route: route, Exact: true, AllGroups: true}, nil
}
