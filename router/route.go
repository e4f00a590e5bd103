package router

import (
	"context"
	"errors"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/explain"
	"github.com/stratad/stratad/internal/query/join"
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
	// now is the clock, for every block.
	now time.Time
	// snapshots holds each table as of one batch, for every route.
	snapshots map[*catalog.Table]*synopsis.Snapshot

	// aggregation is nil where the query is none that we know. target is what it reads.
	aggregation *plan.Aggregation
	target      *catalog.Entry
	// joined has what is joined to target, once that is open. unjoinable is true if it never could be.
	joined     *join.Tables
	unjoinable bool
	subqueries []subquery
	// readLarge is true once a large table has been read for a join.
	readLarge bool
	// passed lists the routes that were not taken, each with why.
	passed []answer.Route
	// work is kept for EXPLAIN ANALYZE.
	work []explain.Work
	// missed is true once an estimate has been set aside for missing the contract.
	missed bool
	// lookedUp is true once some groups have come from the base table.
	lookedUp bool
	// blocks has those of a compound statement. joinsTables is true if their results met rows of base tables.
	blocks      []*block
	joinsTables bool
	// streams is true of the last statement over exact blocks, which may give as many rows as a scan.
	streams bool
	// leave ends its turn to run. forecast is what EXPLAIN adds of the base table.
	leave    func()
	forecast string
}

func (s *Session) queryOnce(ctx context.Context, statement *parse.Statement) (*answer.Answer, error) {
	ctx, cancel := s.router.limiter.timed(ctx)
	defer cancel()
	listing := s.listing()
	q, err := s.router.bindQuickly(ctx, statement, listing)
	if err != nil {
		return nil, err
	}
	if err := s.mayRead(q.entries); err != nil {
		return nil, err
	}
	r := &run{boundQuery: q, session: s, router: s.router, contract: q.Clause.Over(s.contract), zoned: s.zone != "", snapshots: map[*catalog.Table]*synopsis.Snapshot{}}
	r.now = time.Now()
	for _, e := range q.entries {
		if e.Table != nil && r.snapshots[e.Table] == nil {
			r.snapshots[e.Table] = e.Table.Keeper.Snapshot()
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
	if q.Explain || q.Analyze {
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
	if a := r.fromTopRows(ctx); a != nil {
		return a, nil
	}
	var why error
	r.aggregation, r.target, why = r.plan(ctx, listing)
	if why != nil && !errors.As(why, new(plan.Unplannable)) {
		return nil, why
	}
	if why == nil {
		a, err := r.fromSynopses(ctx)
		if a != nil || ctx.Err() != nil || errors.As(err, new(*answer.Failure)) {
			return a, err
		}
		why = err
	}
	if r.compound != nil && r.aggregation == nil {
		a, err := r.fromBlocks(ctx, listing)
		if a != nil || ctx.Err() != nil || errors.As(err, new(*answer.Failure)) || basetable.Changed(err) {
			return a, err
		}
		if !errors.Is(err, plan.Unplannable("")) { // no block had a reason of its own
			why = err
		}
		defer r.chargeScan(time.Now())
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
