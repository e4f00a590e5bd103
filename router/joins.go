package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/join"
	"github.com/stratad/stratad/internal/query/source"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
)

// entry resolves a table of the plan.
func (r *run) entry(path []string) *catalog.Entry {
	return (&catalog.Listing{Entries: r.entries}).Find(path)
}

func (r *run) rowsIn(path []string) int64 {
	if e := r.entry(path); e.Table != nil {
		return r.snapshots[e.Table].Rows
	}
	return 0
}

// checkJoined returns a plan.Unplannable unless all that is joined to a block is base tables.
func (r *run) checkJoined(a *plan.Aggregation) error {
	for _, path := range a.Tables()[1:] {
		if e := r.entry(path); e.Schema != catalog.MainSchema || e.Synopsis {
			return plan.Unplannable("it joins " + e.Path() + ", which is not a base table")
		}
	}
	return nil
}

func (r *run) joinsOf(a *plan.Aggregation) *join.Tables {
	return join.Of(a, join.Options{
		Cache: r.router.joined, Compute: r.router.options.Compute, Base: r.router.options.Base,
		Find: r.entry, Snapshots: r.snapshots, Fact: r.target.Table, Admit: r.admitJoined, Exactly: r.exactly,
	})
}

// fromJoined is fromSynopses for a block that has joins.
func (r *run) fromJoined(ctx context.Context) (*answer.Answer, error) {
	tables := r.joinsOf(r.aggregation)
	ctx, opened, err := tables.Open(ctx)
	var a *answer.Answer
	if err == nil {
		r.aggregation, r.joined = opened, tables
		a, err = r.fromBlock(ctx)
	}
	if a != nil {
		err = tables.Check(ctx)
	}
	if (err == nil || r.readLarge) && tables.Rows() > join.FewRows && ctx.Err() == nil {
		r.router.vain.Note(r.kind(), err == nil)
	}
	if err == nil {
		a.Route = tables.Describe(a.Route)
		return a, nil
	}
	if !errors.As(err, new(*answer.Failure)) {
		err = withoutText(cmp.Or(tables.Failure(), err))
	}
	r.unjoinable = join.Refused(err)
	return nil, err
}

// kind is the same for joins that differ only in their filters, while their table has the same synopses.
func (r *run) kind() string {
	kind := fmt.Sprint(r.aggregation.Tables(), r.aggregation.Summary(), r.contract)
	for _, m := range r.snapshots[r.target.Table].Members {
		if m.View != nil {
			kind += " " + m.Definition.Name()
		}
	}
	return kind
}

// joinedPositions returns the state of each of a block's tables, or nil if it has only one.
func (r *run) joinedPositions() map[string]basetable.Position {
	if r.aggregation.Joins == nil {
		return nil
	}
	positions := map[string]basetable.Position{}
	for _, path := range r.aggregation.Tables() {
		positions[path[1]] = r.snapshots[r.entry(path).Table].Position
	}
	return positions
}

// admitJoined holds the reading of a joined table to the limits.
func (r *run) admitJoined(ctx context.Context, rows int64) error {
	const quickRows = 1_000_000
	if limit := r.router.limiter.MaxScanRows; limit > 0 && rows > limit {
		return fmt.Errorf("what it joins has %d rows, which is over engine.max_scan_rows", rows)
	}
	mayScan := !r.target.Synopsis && r.contract.Behavior != contract.Strict
	if rows > join.FewRows && mayScan && r.router.vain.Skip(r.kind()) {
		return errors.New("what it joins is large, and reading that did not spare the last such query its scan")
	}
	r.readLarge = r.readLarge || rows > join.FewRows
	if rows <= quickRows {
		return nil
	}
	return r.queueAsScan(ctx)
}

// exactly answers a subquery from totals or a rollup, or gives no rows.
func (r *run) exactly(ctx context.Context, a *plan.Aggregation) (*row.Batch, answer.Route, error) {
	o, table := r.router.options, r.entry(a.Table).Table
	q := &source.Query{
		Zoned: r.zoned, Fact: table, Snapshot: r.snapshots[table], Compute: o.Compute, BaseEngine: o.Base, Scans: scans{r},
	}
	used := subquery{a, answer.Route{Kind: answer.Base, Name: table.Config.Name}}
	defer func() {
		if table == r.target.Table || used.route.Kind != answer.Base {
			r.subqueries = append(r.subqueries, used)
		}
	}()
	if len(q.Snapshot.Members) == 0 {
		return nil, used.route, nil
	}
	if a.Joins != nil {
		var err error
		q.Joined = r.joinsOf(a)
		if ctx, a, err = q.Joined.Open(ctx); err != nil {
			return nil, used.route, ctx.Err()
		}
	}
	q.Block = &a.Block
	groups, route := q.Exactly(ctx)
	if groups == nil || (q.Joined != nil && q.Joined.Check(ctx) != nil) {
		return nil, used.route, ctx.Err()
	}
	used.route = route
	if q.Joined != nil {
		route = q.Joined.Describe(route)
	}
	if rows := eval.New(ctx, o.Compute).Finish(groups, a.Steps, a.Outputs); rows != nil {
		return rows, route, nil
	}
	in := engine.InputOf(groups)
	defer in.Release()
	rows, err := o.Compute.Query(ctx, plan.FinishSQL(in.SQL(), a.Steps, a.Outputs))
	return rows, route, err
}

// noteSubqueries adds each to a statement's event, as a block. One that had no synopsis is charged with the scan.
func (r *run) noteSubqueries(statement *answer.Event) {
	for _, s := range r.subqueries {
		e := &answer.Event{
			SQL: statement.SQL, Started: statement.Started,
			Aggregation: s.aggregation, Table: s.aggregation.Table[1], Answer: &answer.Answer{Route: s.route, Exact: true},
		}
		if s.route.Kind == answer.Base {
			e.Elapsed = time.Since(e.Started)
		}
		statement.Blocks = append(statement.Blocks, e)
	}
}

// subquery is one that a synopsis has answered, or that one should have.
type subquery struct {
	aggregation *plan.Aggregation
	route       answer.Route
}
