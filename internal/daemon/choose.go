package daemon

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/synopsis/tune"
)

// tunedTable is a table with its workload, and what has been measured of it.
type tunedTable struct {
	*catalog.Table
	workload *tune.Workload
	// pilot is nil until the table has had candidates.
	pilot *pilot
}

// followTables keeps a workload for each table, until a reload changes its columns.
func (d *Daemon) followTables() {
	tables := map[string]*tunedTable{}
	for _, t := range d.allTables() {
		name, schema := t.Config.Name, t.Config.Schema()
		tuned := d.tuner.tables[name]
		if tuned == nil || !slices.Equal(tuned.Config.Schema(), schema) {
			tuned = &tunedTable{workload: tune.NewWorkload(name, schema)}
		}
		tuned.pilot.releaseIfIdle()
		tuned.Table, tables[name] = t.Table, tuned
	}
	d.tuner.tables = tables
}

func (t *tuner) foldingBudgets() map[string]time.Duration {
	budgets := map[string]time.Duration{}
	for name, table := range t.tables {
		budgets[name] = tune.FoldingBudget(len(table.Config.Columns))
	}
	return budgets
}

// choose sizes the candidates of each table that has so many rows, and chooses among them.
func (d *Daemon) choose(ctx context.Context, built []tune.Built, budget tune.Budget, leastRows int64, leastAsked int) []tune.Choice {
	var candidates []tune.Candidate
	for _, name := range slices.Sorted(maps.Keys(d.tuner.tables)) {
		t := d.tuner.tables[name]
		rows := t.Keeper.Snapshot().Rows
		own := slices.DeleteFunc(slices.Clone(built), func(b tune.Built) bool { return b.Table != name })
		if rows < max(leastRows, 1) || (t.workload.Idle() && len(own) == 0) {
			continue
		}
		if t.pilot.outdated(rows) {
			t.pilot = newPilot(ctx, d.store.Engine(), t.Table)
		}
		// A scan that has failed is not tried again for each candidate.
		draw := sync.OnceValue(func() error { return t.pilot.draw(ctx, d.store.Engine(), t.Table) })
		candidates = append(candidates, t.workload.Candidates(time.Now(), tune.Table{
			Rows: rows, RowBytes: t.pilot.rowBytes, MostBytes: budget.Bytes * 3 / 4, Built: own,
			Count: func(expressions []string) (int64, bool) { return t.pilot.count(ctx, d.compute, expressions, draw) },
			Unfit: func(name string) bool { return !d.tuner.unfit[name].IsZero() },
		}, leastAsked)...)
		if ctx.Err() != nil {
			t.pilot = nil // it has taken the interruption for failures
		}
	}
	return tune.Choose(candidates, budget)
}

// Advise returns what the daemon has chosen, and what it would if each logged query came again.
func (d *Daemon) Advise(ctx context.Context) (api.Advice, error) {
	d.tuner.choosing.Lock()
	defer d.tuner.choosing.Unlock()
	advice := api.Advice{Proposals: []api.Proposal{}, Rollups: []api.RollupProposal{}}
	for _, e := range d.history.queries.Records() {
		if e.Table != "" && e.Route.ReadsBase() {
			advice.Queries, advice.Seconds = advice.Queries+1, advice.Seconds+e.Elapsed.Seconds()
		}
	}
	built, _ := d.reviewSelfBuilt()
	d.takeQueries(ctx)
	d.tuner.due = true // the next look would miss what this has taken in
	budget := tune.Budget{Bytes: cmp.Or(d.current.Load().Auto.MemoryLimit, config.DefaultAutoMemory)}
	budget.Folding = d.tuner.foldingBudgets()
	for _, c := range d.choose(ctx, built, budget, 0, 1) {
		if c.Rollup {
			advice.Rollups = append(advice.Rollups, api.RollupProposal{
				Name: c.Name(), Table: c.Table, GroupBy: c.Keys, Totals: c.Totals, Distinct: c.Distinct, Quantiles: c.Quantiles,
				Groups: c.Groups, Bytes: c.Bytes, Queries: c.Asked, Seconds: c.Scans.Seconds(),
			})
			continue
		}
		advice.Proposals = append(advice.Proposals, api.Proposal{
			Name: c.Name(), Table: c.Table, QCS: c.Keys, Fraction: tune.LeastFraction, Measures: []string{},
			MinRows: c.Rows, MaxRows: c.Rows, MinRowsPerStratum: c.PerStratum,
			Rows: c.Rows, Strata: int(c.Groups), Queries: c.Asked, Seconds: c.Scans.Seconds(),
		})
	}
	return advice, context.Cause(ctx)
}
