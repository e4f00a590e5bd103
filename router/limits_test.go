package router_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/router"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const limitedTable = `
tables: [{name: t, topic: t, columns: {k: int, x: bigint}}]
samples: [{name: s, table: t, qcs: [k], fraction: 0.1, min_rows: 0}]
`

func limitedBed(t *testing.T, settings string) *testbed.Bed {
	bed := testbed.New(t, settings+limitedTable)
	bed.Load("t", "SELECT i % 4 AS k, i AS x FROM range(2000) r(i)")
	bed.Settle()
	return bed
}

func failureOf(ctx context.Context, bed *testbed.Bed, sql string) *answer.Failure {
	if _, err := bed.Router().Session().Execute(ctx, sql); err != nil {
		return answer.Classify(err)
	}
	return &answer.Failure{}
}

// endless starts a scan that lasts until stop is called.
func endless(t *testing.T, bed *testbed.Bed, n int) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var done sync.WaitGroup
	done.Go(func() {
		sql := fmt.Sprintf("SELECT sum(hash(x + i + %d)) FROM t, range(1000000000000) r(i)", n)
		assert.Equal(t, answer.Canceled, failureOf(ctx, bed, sql).Code)
	})
	stop = func() {
		cancel()
		done.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func awaitBaseLoad(t *testing.T, bed *testbed.Bed, want router.Load) {
	testbed.Await(t, fmt.Sprint("a load of ", want), func() bool {
		base, _ := bed.Router().Load()
		return base == want
	})
}

func TestScansQueueAndStarveNeitherSamplesNorIngest(t *testing.T) {
	bed := limitedBed(t, "engine: {threads: 1, max_queries: 1, max_base_queries: 1, max_queued: 1}")
	stopFirst := endless(t, bed, 1)
	awaitBaseLoad(t, bed, router.Load{Running: 1})
	stopSecond := endless(t, bed, 2)
	awaitBaseLoad(t, bed, router.Load{Running: 1, Queued: 1})

	refused := failureOf(t.Context(), bed, "SELECT count(DISTINCT x) FROM t")
	assert.Equal(t, answer.Busy, refused.Code)
	assert.Contains(t, refused.Message, "engine.max_base_queries (1) are running and engine.max_queued (1)")

	bed.Load("t", "SELECT 1 AS k, 1 AS x")
	assert.Equal(t, []string{"2001"}, testbed.Lines(bed.Ask("SELECT count(*) FROM t")))
	assert.Equal(t, answer.Sample, bed.Ask("SELECT avg(x) FROM t WHERE x % 3 = 0 WITH ERROR").Route.Kind)

	stopFirst()
	awaitBaseLoad(t, bed, router.Load{Running: 1})
	stopSecond()
	assert.Equal(t, []string{"2000"}, testbed.Lines(bed.Ask("SELECT count(DISTINCT x) FROM t")))
}

func TestIdenticalQueriesTakeOneTurn(t *testing.T) {
	bed := limitedBed(t, "engine: {threads: 1, max_base_queries: 1, max_queued: 1}")
	stop := endless(t, bed, 1)
	awaitBaseLoad(t, bed, router.Load{Running: 1})
	var clients sync.WaitGroup
	for range 20 {
		clients.Go(func() { assert.Empty(t, failureOf(t.Context(), bed, "SELECT count(DISTINCT x) FROM t").Message) })
	}
	awaitBaseLoad(t, bed, router.Load{Running: 1, Queued: 1})
	stop()
	clients.Wait()
}

func TestTimeoutNamesItsSetting(t *testing.T) {
	bed := limitedBed(t, "engine: {threads: 1, query_timeout: 50ms}")
	f := failureOf(t.Context(), bed, "SELECT sum(hash(x + i)) FROM t, range(1000000000000) r(i)")
	assert.Equal(t, answer.TimedOut, f.Code)
	assert.Equal(t, "the query passed engine.query_timeout (50ms); filter first, group more coarsely, or use a rollup", f.Message)
}

func TestALargeGroupBySpillsWithinItsLimits(t *testing.T) {
	const (
		small = "engine: {memory_limit: 128MB, spill_dir: scratch"
		sql   = "SELECT count(*), sum(n) FROM (SELECT x, i, count(*) AS n, min(k), max(k) FROM t, range(1500) r(i) GROUP BY x, i)"
	)
	bed := limitedBed(t, small+"}")
	assert.Equal(t, []string{"3000000 | 3000000"}, testbed.Lines(bed.Ask(sql)))

	leftover := filepath.Join(bed.Dir, "scratch", "duckdb_temp_block-1.block")
	require.NoError(t, os.WriteFile(leftover, nil, 0o600))
	bed.Restart(small + ", max_spill: 1MB}" + limitedTable)
	assert.NoFileExists(t, leftover)
	f := failureOf(t.Context(), bed, sql)
	assert.Equal(t, answer.OutOfMemory, f.Code)
	assert.Contains(t, f.Message, "engine.max_spill (1.0 MB)")
	assert.Contains(t, failureOf(t.Context(), bed, "SELECT len(list(x + i)) FROM t, range(100000) r(i)").Message, "engine.memory_limit (128 MB)")

	bed.Restart(small + "}\nstorage: {min_free: 1000PB}" + limitedTable)
	assert.Equal(t, answer.DiskFull, failureOf(t.Context(), bed, "SELECT count(*) FROM (SELECT DISTINCT x, i FROM t, range(100000) r(i))").Code)
	assert.Equal(t, []string{"2000"}, testbed.Lines(bed.Ask("SELECT count(DISTINCT x) FROM t")))
}
