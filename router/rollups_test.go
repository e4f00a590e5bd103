package router_test

import (
	"sync"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/router"
	"github.com/stretchr/testify/assert"
)

func TestReadingAStoredRollupWaitsAmongTheScans(t *testing.T) {
	bed := limitedBed(t, "engine: {threads: 1, max_queries: 1, max_base_queries: 1}\nrollups: [{name: r, table: t, group_by: [k], distinct: [x]}]")
	stop := endless(t, bed, 1)
	awaitBaseLoad(t, bed, router.Load{Running: 1})
	var client sync.WaitGroup
	client.Go(func() {
		assert.Empty(t, failureOf(t.Context(), bed, "SELECT hll_combine(x_hll) FROM stored.r").Message)
	})
	awaitBaseLoad(t, bed, router.Load{Running: 1, Queued: 1})
	assert.Equal(t, answer.Rollup, bed.Ask("SELECT count(DISTINCT x) FROM t").Route.Kind)
	stop()
	client.Wait()
}

func TestHeavyEdgesGiveTheirTurnBack(t *testing.T) {
	bed := testbed.New(t, `
tables: [{name: t, topic: t, columns: {at_time: timestamp}}]
rollups: [{name: r, table: t, group_by: [at_time::DATE]}]`)
	bed.BatchRows = 500_000
	bed.Load("t", "SELECT TIMESTAMP '2024-01-01' + to_milliseconds(i * 86) AS at_time FROM range(2100000) r(i)")
	const rest = " FROM t WHERE at_time > '2024-01-01 23:59' GROUP BY at_time::DATE"
	for _, sql := range []string{"SELECT count(*)" + rest, "EXPLAIN SELECT count(*)" + rest, "EXPLAIN SELECT mode(at_time)" + rest} {
		assert.Empty(t, failureOf(t.Context(), bed, sql).Message)
		base, quick := bed.Router().Load()
		assert.Zero(t, base, sql)
		assert.Zero(t, quick, sql)
	}
}
