package router

import (
	"context"
	"errors"
	"fmt"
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

// finish runs the last statement of a route. It gives the query's outputs, and then the extra columns.
func (r *run) finish(ctx context.Context, db *engine.DB, sql string, route answer.Route, extra ...engine.Output) (*answer.Answer, error) {
	ctx, err := r.limited(ctx, db, route)
	if err != nil {
		return nil, err
	}
	if out := streamOf(ctx); out != nil && (route.Kind == answer.Base || r.streams) && !r.Explain && !r.Analyze {
		head := answer.Answer{Columns: r.outputs, Route: route, Exact: !r.Draws, AllGroups: !r.Draws}
		ready := func() error { return r.checkOvertaken(ctx, &head) }
		return out.read(ctx, db, engine.Readable(sql, r.outputs), head, ready)
	}
	rows, err := db.Query(ctx, engine.Readable(sql, append(r.outputs[:len(r.outputs):len(r.outputs)], extra...)))
	if errors.Is(err, engine.ErrTooLarge) {
		return nil, r.router.limiter.nameLimit(err) // no other route would give less
	} else if err != nil {
		return nil, err
	}
	for i, o := range r.outputs {
		// A query's types are the same on every route.
		if got := rows.Schema[i].Type; got != o.Type && o.Type.Kind != row.Invalid {
			return nil, fmt.Errorf("it would give %s as %s and not %s", o.Name, got, o.Type)
		}
	}
	return &answer.Answer{Columns: r.outputs, Rows: rows, Route: route, Exact: true, AllGroups: true}, nil
}
