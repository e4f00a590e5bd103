package daemon

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis/tune"
)

// tunedTable is a table with its workload, and what has been measured of it.
type tunedTable struct {
	*catalog.Table
	workload *tune.Workload
	// counts is by the expressions. It and rowBytes were measured when the table had so many rows.
	counts         map[string]int64
	rowBytes, rows int64
}

// followTables keeps a workload for each table, until a reload changes its columns.
func (d *Daemon) followTables() {
	tables := map[string]*tunedTable{}
	for _, t := range d.allTables() {
		name, schema := t.Config.Name, t.Config.Schema()
		tuned := d.tuner.tables[name]
		if tuned == nil || !slices.Equal(tuned.Config.Schema(), schema) {
			tuned = &tunedTable{workload: tune.NewWorkload(name, schema), counts: map[string]int64{}}
		}
		tuned.Table, tables[name] = t.Table, tuned
	}
	d.tuner.tables = tables
}

// choose sizes the candidates of each table that has so many rows, and chooses among them.
func (d *Daemon) choose(ctx context.Context, built []tune.Built, budget tune.Budget, leastRows int64, leastAsked int) []tune.Choice {
	var candidates []tune.Candidate
	budget.Folding = map[string]time.Duration{}
	for _, name := range slices.Sorted(maps.Keys(d.tuner.tables)) {
		t := d.tuner.tables[name]
		rows := t.Keeper.Snapshot().Rows
		own := slices.DeleteFunc(slices.Clone(built), func(b tune.Built) bool { return b.Table != name })
		if rows < max(leastRows, 1) || (t.workload.Idle() && len(own) == 0) {
			continue
		}
		const mostCounts = 2000
		if rows > 2*t.rows || 2*rows < t.rows || len(t.counts) > mostCounts {
			t.counts, t.rows, t.rowBytes = map[string]int64{}, rows, t.measureRow(ctx, d.store.Engine())
		}
		budget.Folding[name] = tune.FoldingBudget(len(t.Config.Columns))
		candidates = append(candidates, t.workload.Candidates(time.Now(), tune.Table{
			Rows: rows, RowBytes: t.rowBytes, Built: own,
			Count: func(expressions []string) (int64, bool) { return t.count(ctx, d.store.Engine(), expressions) },
			Unfit: func(name string) bool { return !d.tuner.unfit[name].IsZero() },
		}, leastAsked)...)
	}
	return tune.Choose(candidates, budget)
}

// measureRow returns the mean size of the table's first rows.
func (t *tunedTable) measureRow(ctx context.Context, db *engine.DB) int64 {
	const unknown = 1 << 10
	rows, err := db.Query(ctx, "FROM "+t.Base.Relation(t.Keeper.Snapshot().Batch, nil)+" LIMIT 200")
	if err != nil || rows.Len() == 0 {
		return unknown
	}
	return int64(rows.Size() / rows.Len())
}

// count estimates how many values some expressions take together, from the rows of lowest priority.
// It is Haas and Stokes's first-order jackknife.
func (t *tunedTable) count(ctx context.Context, db *engine.DB, expressions []string) (int64, bool) {
	const countedRows = 500_000
	if len(expressions) == 0 {
		return 1, true
	}
	keys := strings.Join(expressions, ", ")
	if known, counted := t.counts[keys]; counted {
		return known, known > 0
	}
	at := t.Keeper.Snapshot()
	share, within := min(countedRows/float64(at.Rows), 1), "true"
	if share < 1 {
		within = fmt.Sprintf("%s < %d::UBIGINT", row.PriorityColumn, uint64(share*0x1p64))
	}
	counts, err := db.Query(ctx, fmt.Sprintf(`SELECT count(*)::DOUBLE, count(*) FILTER (n = 1)::DOUBLE, sum(n)::DOUBLE
		FROM (SELECT count(*) AS n FROM %s WHERE %s GROUP BY %s)`, t.Base.Relation(at.Batch, []string{row.PriorityColumn}), within, keys))
	var count int64
	if err == nil && counts.Columns[0].Float(0) > 0 {
		seen, once, rows := counts.Columns[0].Float(0), counts.Columns[1].Float(0), counts.Columns[2].Float(0)
		count = int64(math.Ceil(seen / (1 - (1-share)*once/rows)))
	}
	if ctx.Err() == nil {
		t.counts[keys] = count
	}
	return count, count > 0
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
	d.tuner.chosenAt = time.Time{}
	budget := tune.Budget{Bytes: cmp.Or(d.current.Load().Auto.MemoryLimit, config.DefaultAutoMemory)}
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
