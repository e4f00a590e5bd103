package router

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/rollup"
)

// fromBase runs the query as it was written, over the base tables, views and stored rows that it names.
func (r *run) fromBase(ctx context.Context, reason string) (*answer.Answer, error) {
	var names []string
	for _, e := range r.entries {
		if !slices.Contains(names, e.Path()) {
			names = append(names, e.Path())
		}
	}
	route := answer.Route{Kind: answer.Base, Name: strings.Join(names, ", "), Reason: reason}
	switch {
	case r.Explain:
		return &answer.Answer{Route: route}, nil
	case r.Describes() || (r.Shows && r.entries == nil):
		route.Reason = "it reads the catalog"
		return r.finish(ctx, r.router.options.Compute, r.overEmptyTables(), route)
	case r.Shows:
		return nil, answer.CannotAnswer.Fail("SHOW cannot be part of a query of a table; send it on its own")
	}
	relations := make([]parse.Relation, len(r.entries))
	for i, e := range r.entries {
		switch {
		case e.Schema == catalog.MainSchema:
			relations[i] = r.baseRelation(e.Table, r.Tables[i].Sample)
		case e.View != nil && e.View.Rows == nil:
			relations[i].SQL = e.View.Relation
		default:
			rows, err := r.rowsOf(ctx, e)
			if err != nil {
				return nil, err
			}
			in := engine.NewInput(e.Columns, rows...)
			defer in.Release()
			relations[i].SQL = in.SQL()
		}
	}
	started := time.Now()
	a, err := r.finish(ctx, r.router.options.Base, r.Rewrite(relations), route)
	if err == nil {
		r.noteWork(route, a.Len(), started)
	}
	return a, err
}

// rowsOf returns the rows of a view, or of stored.NAME.
func (r *run) rowsOf(ctx context.Context, e *catalog.Entry) ([]*row.Batch, error) {
	if e.View != nil {
		return []*row.Batch{r.session.visibleRows(e.View)}, nil
	}
	m, _ := r.snapshots[e.Table].Member(e.Name)
	if m.View == nil {
		return nil, answer.CannotAnswer.Fail("%s is still building; `stratad status` shows when it is ready", e.Name)
	}
	if !slices.Equal(m.Definition.StoredSchema(), e.Columns) {
		return nil, errOvertaken
	}
	if v, ok := m.View.(*rollup.View); ok && v.Unusable() != "" {
		return nil, answer.CannotAnswer.Fail("rollup %s: %s", e.Name, v.Unusable())
	} else if ok {
		// Its rows are a copy of the whole rollup, so few may be made at once.
		if err := r.queueAsScan(ctx); err != nil {
			return nil, err
		}
		if v.Marked() {
			return r.storedAnew(ctx, e.Table, m)
		}
	}
	return m.View.Stored(), nil
}

// storedAnew returns the rows of stored.NAME from the base table, for a rollup with marked values.
func (r *run) storedAnew(ctx context.Context, table *catalog.Table, m synopsis.Member) ([]*row.Batch, error) {
	snapshot := r.snapshots[table]
	live, err := m.Definition.Build(engine.WithZone(ctx, ""), table.Base, snapshot.Position)
	if err != nil {
		return nil, err
	}
	if table.Keeper.Overtaken(ctx, snapshot) {
		return nil, errOvertaken
	}
	return live.View().Stored(), nil
}
