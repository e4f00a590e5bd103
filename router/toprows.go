package router

import (
	"context"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/toprows"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/plan"
)

// fromTopRows answers a query of a table's first rows from a list of them. It returns nil if no list will do.
func (r *run) fromTopRows(ctx context.Context) (a *answer.Answer) {
	o, top := r.router.options, r.planned.TopRows(r.values())
	if top == nil || o.TopRows == nil || !repeatable(r.Query) || r.marked.Doubtful != "" {
		return nil
	}
	entry := r.entries[0]
	if len(r.entries) > 1 || entry.Schema != catalog.MainSchema || entry.Table == nil || entry.Synopsis {
		return nil
	}
	q := toprows.Query{
		Aggregation: top, Base: entry.Table.Base, At: r.snapshots[entry.Table].Position,
		Admit: func(rows int64) error { return scans{r}.Edges(ctx, rows) },
	}
	step := top.Steps[0]
	step.Filter = top.Filter
	route := answer.Route{
		Kind: answer.Mixed, Name: entry.Name,
		Reason: "the first rows by " + step.OrderBy[0].Expr.String() + " are kept; newer batches come from the base table",
	}
	enough := o.TopRows.Offer(ctx, toprows.Engines{Base: o.Base, Compute: o.Compute}, q, func(rows *row.Batch, whole bool) bool {
		var err error
		a, err = r.finishGroups(ctx, rows, []plan.Step{step}, top.Outputs, route)
		return err == nil && (whole || a.Len() == q.Taken())
	})
	if !enough {
		return nil
	}
	return a
}
