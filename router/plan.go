package router

import (
	"context"
	"errors"
	"slices"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/bound"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/sql/plan"
)

// prepare plans a query that binds. Outside UTC it first makes the text read stored times as UTC, for every route.
func (q *boundQuery) prepare(ctx context.Context, db *engine.DB) error {
	if q.entries == nil || q.Shows {
		q.planned = &plan.Query{Why: "it has a FROM that is not one table"}
		return nil
	}
	root, err := q.bindTree(ctx, db)
	if err == nil && engine.Zoned(ctx) {
		root, err = q.readStoredTimesInUTC(ctx, db, root)
	}
	if errors.As(err, new(bound.Unavailable)) {
		q.planned = &plan.Query{Why: "it has a form that the planner cannot read"}
		return nil
	}
	if err != nil {
		return err
	}
	q.planned = plan.Build(root, engine.Zoned(ctx))
	switch volatile := q.Volatile(); {
	case volatile != "":
		q.planned.Why = plan.Unplannable("it has " + volatile + "(), which does not depend on the row alone")
	case q.marked.Doubtful != "":
		q.planned.Why = plan.Unplannable("it has " + q.marked.Doubtful + " as the name of both a column and the clock")
	}
	// PostgreSQL's dialect guards some arithmetic with error(), which is no harm above the blocks.
	if (q.planned.Why != "" || q.planned.Nested) && q.Volatile("error") == "" && q.marked.Doubtful == "" {
		q.planBlocks(root, engine.Zoned(ctx))
	}
	return nil
}

func (q *boundQuery) bindTree(ctx context.Context, db *engine.DB) (*bound.Operator, error) {
	// A parameter is a value that the planner knows nothing of.
	tables := q.emptyTables(func(column string) string { return "$" + column })
	q.marked = q.Mark(tables, func(name string) bool {
		return slices.ContainsFunc(q.entries, func(e *catalog.Entry) bool { return e.Columns.Index(name) >= 0 })
	})
	return bound.Bind(ctx, db, q.marked.Text)
}

func (q *boundQuery) readStoredTimesInUTC(ctx context.Context, db *engine.DB, root *bound.Operator) (*bound.Operator, error) {
	rewritten, err := q.marked.StoredTimesInUTC(ctx, db, root)
	if rewritten == nil {
		return root, err
	}
	q.Query = rewritten
	return q.bindTree(ctx, db)
}

func (r *run) values() plan.Values {
	return plan.Values{Now: r.now, Literals: r.literals, Rows: r.rowsIn}
}

// plan returns the query as one aggregation, and the table that it reads. A plan.Unplannable says why there is none.
func (r *run) plan(_ context.Context, listing *catalog.Listing) (*plan.Aggregation, *catalog.Entry, error) {
	if len(r.entries) == 1 && r.entries[0].Schema != catalog.MainSchema {
		return nil, r.entries[0], notSampled(r.entries[0])
	}
	a, err := r.planned.At(r.values())
	if err != nil {
		return nil, nil, err
	}
	target := listing.Find(a.Table)
	if target.Schema != catalog.MainSchema {
		return nil, target, notSampled(target)
	}
	if err := r.checkJoined(a); err != nil {
		return nil, target, err
	}
	return a, target, nil
}

func notSampled(e *catalog.Entry) error {
	return plan.Unplannable(e.Path() + " is not a table that has samples")
}

// repeatable reports whether two runs of a query at one moment must give the same answer.
func repeatable(q *parse.Query) bool { return !q.Draws && q.Volatile() == "" }
