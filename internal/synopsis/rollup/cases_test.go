package rollup_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADistinctCountIsTheSameOverAnyRangeThatHoldsItsRows(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, visits)
	bed.Load("visits", "SELECT TIMESTAMP '2024-03-30' + to_seconds(i * 8) AS at_time, 'p' || i % 7 AS page, i % 100 AS visitor FROM range(10000) t(i)")
	for _, days := range []int{1, 30, 90} {
		for _, count := range []string{"count(DISTINCT visitor)", "approx_count_distinct(visitor)"} {
			a := bed.Ask(fmt.Sprintf("SELECT %s FROM visits WHERE at_time >= DATE '2024-03-31' - %d AND at_time < '2024-03-31'", count, days))
			assert.Equal(t, answer.Rollup, a.Route.Kind)
			assert.Equal(t, []string{"100"}, testbed.Lines(a))
		}
	}
}

func TestEdgesCountTowardTheScanLimit(t *testing.T) {
	bed := visitsBed(t, visits+"\nengine: {max_scan_rows: 100}")
	const sql = "SELECT count(*) FROM visits WHERE at_time > '2024-01-10 12:00'"
	assert.Equal(t, answer.Mixed, bed.Ask(sql).Route.Kind)
	_, err := bed.Router().Session().Execute(t.Context(), sql+" AND at_time < '2024-02-10 12:00'")
	assert.ErrorContains(t, err, "144 rows")
}

func TestDeleteTakesRowsDated1970FromTableSamplesAndRollups(t *testing.T) {
	bed := visitsBed(t, visits+"\nsamples: [{name: s, table: visits, qcs: [page], fraction: 0.1, min_rows: 0}]")
	bed.Load("visits", "SELECT TIMESTAMP '1970-01-01' + to_minutes(i) AS at_time, 'odd' AS page, -i AS visitor, -1 AS ms FROM range(60) t(i)")
	bed.Settle()
	assert.EqualValues(t, 60, bed.Delete("visits", "at_time < '1990-01-01'"))
	for _, name := range []string{"visits", "stored.s", "stored.short", "stored.daily"} {
		assert.Equal(t, []string{"0"}, testbed.Lines(bed.Ask("SELECT count(*) FROM "+name+" WHERE page = 'odd'")), name)
	}
	holdsFrom(t, bed, "daily", "1900-01-01")
}

func TestADistinctCountIsAtMostItsRowsAndUniqExactIsExact(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, visits)
	bed.Load("visits", "SELECT TIMESTAMP '2024-03-30' AS at_time, 'p' || i % 20 AS page, i AS visitor FROM range(20000) t(i)")
	const over = "SELECT count(*) > 0 FROM (SELECT page FROM stored.daily WHERE hll_estimate(visitor_hll) > row_count)"
	assert.Equal(t, []string{"true"}, testbed.Lines(bed.Ask(over)))
	a := bed.Ask("SELECT count(DISTINCT visitor) AS n FROM visits GROUP BY page")
	assert.Equal(t, answer.Rollup, a.Route.Kind)
	for i, in := range a.Bounds[0] {
		assert.True(t, in.Low < in.Value && in.Value <= in.High && in.High <= 1000 && a.Rows.Columns[0].Float(i) == in.Value, "%+v", in)
	}
	assert.Len(t, a.Bounds[0], 20)

	a = bed.Ask("SELECT uniqExact(visitor) FROM visits")
	assert.True(t, a.Exact)
	assert.Equal(t, []string{"20000"}, testbed.Lines(a))
	assert.Equal(t, answer.Rollup, bed.Ask("SELECT uniqExact(page) FROM visits").Route.Kind)
}

func TestAGroupOfDistinctRowsMeetsTheContract(t *testing.T) {
	bed := visitsBed(t, visits)
	const sql = "SELECT at_time::DATE, page, count(DISTINCT visitor) FROM visits GROUP BY ALL"
	a := bed.Ask(sql + " WITH ERROR 0.01 BEHAVIOR 'strict'")
	assert.Equal(t, answer.Rollup, a.Route.Kind)
	assert.ElementsMatch(t, testbed.Lines(bed.Truth(t.Context(), sql)), testbed.Lines(a))
}

func TestAShareMayBeADouble(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, visits)
	bed.Load("visits", "SELECT TIMESTAMP '2024-03-30' AS at_time, i AS ms FROM range(100) t(i)")
	for call, route := range map[string]answer.Kind{
		"round(percentile_cont(CAST('0.95' AS DOUBLE)) WITHIN GROUP (ORDER BY ms), 6)": answer.Rollup,
		"round(quantile_cont(ms, 0.95::FLOAT8), 6)":                                    answer.Rollup,
		"quantile_disc(ms, 0.56)":                                                      answer.Rollup,
		"quantile_disc(ms, 0.56::DOUBLE)":                                              answer.Base,
		"quantile_disc(ms, 56e-2)":                                                     answer.Base,
	} {
		sql := "SELECT " + call + " FROM visits"
		a := bed.Ask(sql)
		assert.Equal(t, route, a.Route.Kind, call)
		assert.Equal(t, testbed.Lines(bed.Truth(t.Context(), sql)), testbed.Lines(a), call)
	}
}

func TestAFallbackNamesWhatAnUnfilteredRollupLacks(t *testing.T) {
	bed := visitsBed(t, visits+"\n  - {name: slow, table: visits, where: ms > 100, group_by: [page]}")
	assert.Equal(t, "rollup daily: it does not keep sum(visitor)", bed.Ask("SELECT sum(visitor) FROM visits").Route.Reason)
}

// Its groups fill many blocks, and are shared among workers.
func TestALargeRollupAnswersAsTheTableDoes(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, `
tables: [{name: hits, topic: hits, columns: {at_time: timestamp, page: string, visitor: int, ms: int, size: double}}]
rollups: [{name: fine, table: hits, group_by: ["date_trunc('day', at_time) AS day", page, visitor, ms], totals: [size]}]`)
	bed.Load("hits", `SELECT TIMESTAMP '2024-01-01' + to_seconds(i * 20) AS at_time, nullif('p' || hash(i) % 40, 'p7') AS page,
		hash(i, 1) % 5000 AS visitor, nullif(hash(i, 2) % 120, 9) AS ms, nullif(hash(i, 3) % 64, 1) / 4 AS size
		FROM range(150000) t(i)`)
	const aggregates = `count(*), sum(ms), count(ms), min(page), max(ms), min(ms), count(DISTINCT ms), quantile_disc(ms, 0.5),
		sum(size), max(size), count(*) FILTER (ms > 50 AND page < 'p3')`
	for _, keys := range []string{"", "page,", "visitor % 9, at_time::DATE,", "visitor, page,"} {
		for _, filter := range []string{"true", "visitor < 70 AND ms <> 3", "at_time > '2024-01-09 12:00'", "ms < 0"} {
			sql := fmt.Sprintf("SELECT %s %s FROM hits WHERE %s GROUP BY ALL", keys, aggregates, filter)
			a := bed.Ask(sql)
			assert.Equal(t, "fine", a.Route.Name, a.Route.Reason)
			want := testbed.Lines(bed.Truth(t.Context(), sql))
			assert.True(t, slices.Equal(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(testbed.Lines(a)))), sql)
		}
	}
}

func TestBandsOfATotalledColumnSettleTheRangesThatEndBetweenThem(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, `
tables: [{name: hits, topic: hits, columns: {page: string, ms: int}}]
rollups: [{name: banded, table: hits, group_by: [page, "least(ms // 10, 50) AS band"], totals: [ms]}]`)
	bed.Load("hits", `SELECT 'p' || i % 3 AS page, nullif(i % 700, 9) AS ms FROM range(5000) t(i)`)
	// The last band has NULLs beside its values.
	for filter, route := range map[string]answer.Kind{
		"ms < 200": answer.Rollup, "ms BETWEEN 30 AND 119 AND page = 'p1'": answer.Rollup,
		"ms < 40 OR (page = 'p2' AND ms < 90)": answer.Rollup,
		"ms > 699":                             answer.Rollup, "ms < 205": answer.Base, "ms >= 200": answer.Base,
		"ms IS NULL": answer.Base, "ms IS NOT NULL": answer.Base,
	} {
		sql := "SELECT page, count(*), sum(ms) FROM hits WHERE " + filter + " GROUP BY 1"
		a := bed.Ask(sql)
		assert.Equal(t, route, a.Route.Kind, "%s: %s", filter, a.Route.Reason)
		assert.ElementsMatch(t, testbed.Lines(bed.Truth(t.Context(), sql)), testbed.Lines(a), filter)
	}
}

func TestARollupOfNoColumnIsBuiltFromRowsThatAreThere(t *testing.T) {
	bed := visitsBed(t, visits)
	require.NoError(t, bed.Reconfigure(visits+"\n  - {name: whole, table: visits, group_by: []}"))
	bed.Settle()
	assert.Equal(t, []string{"4320"}, testbed.Lines(bed.Ask("SELECT count(*) FROM whole")))
	assert.Empty(t, bed.Differences())
}
