package router

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/internal/synopsis"
)

// run is one query on its way.
type run struct {
	*boundQuery
	session  *Session
	router   *Router
	contract contract.Contract
	zoned    bool
	// snapshots holds each table as of one batch, for every route.
	snapshots map[*catalog.Table]*synopsis.Snapshot

	// aggregation is nil where the query is none that we know. target is what it reads.
	aggregation *plan.Aggregation
	target      *catalog.Entry
	// passed lists the routes that were not taken, each with why.
	passed []answer.Route
	// missed is true once an estimate has been set aside for missing the contract.
	missed bool
	// leave ends its turn to run. forecast is what EXPLAIN adds of the base table.
	leave    func()
	forecast string
}

// candidate is a route short of the base table.
type candidate struct {
	// Route's reason says why it wins, or why it has lost if try is nil.
	answer.Route
	// try fails with the reason why the route cannot answer.
	try func(context.Context) (*answer.Answer, error)
}

func (s *Session) queryOnce(ctx context.Context, statement *parse.Statement) (*answer.Answer, error) {
	ctx, cancel := s.router.limiter.timed(ctx)
	defer cancel()
	listing := s.router.options.Catalog.Listing()
	q, err := s.router.bindQuickly(ctx, statement, listing)
	if err != nil {
		return nil, err
	}
	if err := s.mayRead(q.entries); err != nil {
		return nil, err
	}
	r := &run{boundQuery: q, session: s, router: s.router, contract: q.Clause.Over(s.contract), zoned: s.zone != "", snapshots: map[*catalog.Table]*synopsis.Snapshot{}}
	for _, e := range q.entries {
		if e.Table != nil && r.snapshots[e.Table] == nil {
			r.snapshots[e.Table] = s.snapshot(e.Table)
		}
	}
	a, err := r.admittedAfresh(ctx, listing)
	s.notePlan(r)
	if err == nil {
		err = r.checkOvertaken(ctx, a)
	}
	if err != nil {
		return nil, withoutText(err)
	}
	if q.Draws {
		a.Exact, a.AllGroups = false, false
	}
	if q.Explain {
		a = r.explain(a.Route)
	}
	a.Confidence = r.contract.Confidence
	for _, snapshot := range r.snapshots {
		// Of several tables, the one that has gone longest without a batch.
		if a.AsOf.ID == "" || snapshot.Time.Before(a.AsOf.Time) {
			a.AsOf = snapshot.Position
		}
	}
	return a, nil
}

func (r *run) route(ctx context.Context, listing *catalog.Listing) (*answer.Answer, error) {
	if r.hasSampleClause() {
		return r.fromKeys(ctx)
	}
	var why error
	r.aggregation, r.target, why = r.plan(ctx, listing)
	if why != nil && !errors.As(why, new(plan.Unplannable)) {
		return nil, why
	}
	if why == nil {
		a, err := r.tryCandidates(ctx)
		if a != nil || ctx.Err() != nil || errors.As(err, new(*answer.Failure)) {
			return a, err
		}
		why = err
	}
	if err := r.bindFully(ctx, listing); err != nil {
		return nil, err
	}
	for _, e := range r.entries {
		if e.Synopsis && e.Schema == catalog.MainSchema {
			return nil, answer.CannotAnswer.Fail("%s alone cannot answer this query: %v; query %s, or stored.%[1]s for what it holds", e.Name, why, e.Table.Config.Name)
		}
	}
	return r.fromBase(ctx, why.Error())
}

// tryCandidates returns the first answer, or else the reason that says most about why there is none.
func (r *run) tryCandidates(ctx context.Context) (a *answer.Answer, why error) {
	why = fmt.Errorf("%s has no sample", r.target.Table.Config.Name)
	for i, c := range r.candidates() {
		switch {
		case c.try == nil && i == 0:
			why = errors.New(c.Reason)
		case c.try == nil:
		case a != nil:
			c.Reason = fmt.Sprintf("%s %s comes first", a.Route.Kind, a.Route.Name)
		default:
			if a, why = c.try(ctx); why == nil {
				continue
			}
			if why = withoutText(why); ctx.Err() != nil || errors.As(why, new(*answer.Failure)) {
				return nil, why
			}
			c.Reason = why.Error()
		}
		r.passed = append(r.passed, c.Route)
	}
	return a, why
}

// candidates lists the routes in the order in which they are tried.
func (r *run) candidates() []candidate {
	var ready []synopsis.View
	var building []candidate
	for _, m := range r.snapshots[r.target.Table].Members {
		switch name := m.Definition.Name(); {
		case r.target.Synopsis && name != r.target.Name:
		case m.View == nil:
			building = append(building, candidate{Route: answer.Route{Kind: kindOf(m.Definition), Name: name, Reason: fmt.Sprintf("%s is %s: %s", name, m.State, m.Reason)}})
		default:
			ready = append(ready, m.View)
		}
	}
	samples := r.rankSamples(ready)
	return slices.Concat(r.totalsCandidates(samples), r.rollupCandidates(ready), r.sampleCandidates(samples), building)
}

// finish runs the last statement of a route. It gives the query's outputs, and then the extra columns.
func (r *run) finish(ctx context.Context, db *engine.DB, sql string, route answer.Route, extra ...engine.Output) (*answer.Answer, error) {
	ctx, err := r.limited(ctx, db, route)
	if err != nil {
		return nil, err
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

func newExplanation() *row.Batch {
	text := row.String.Type()
	return row.NewBatch(row.Schema{{Name: "route", Type: text}, {Name: "name", Type: text}, {Name: "chosen", Type: row.Bool.Type()}, {Name: "reason", Type: text}})
}

func (r *run) explain(chosen answer.Route) *answer.Answer {
	rows := newExplanation()
	add := func(route answer.Route, chosen bool) {
		if route.Kind == answer.Base || route.Kind == answer.Mixed {
			route.Reason += r.forecast
		}
		rows.Columns[0].AppendString(string(route.Kind))
		rows.Columns[1].AppendString(route.Name)
		row.Append(&rows.Columns[2], chosen)
		rows.Columns[3].AppendString(route.Reason)
	}
	add(chosen, true)
	for _, route := range r.passed {
		add(route, false)
	}
	for _, e := range r.entries {
		if r.aggregation == nil && e.Table != nil && !e.Synopsis {
			for _, m := range r.snapshots[e.Table].Members {
				add(answer.Route{Kind: kindOf(m.Definition), Name: m.Definition.Name(), Reason: chosen.Reason}, false)
			}
		}
	}
	if chosen.Kind != answer.Base && chosen.Kind != answer.Mixed {
		add(answer.Route{Kind: answer.Base, Name: r.target.Table.Config.Name, Reason: "it is the last resort"}, false)
	}
	return answer.Of(rows, chosen)
}
