package sample_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/daemon"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

// madeUpFlights has 40 origins of very different sizes, 20 days and skewed delays.
func madeUpFlights(rows int) string {
	return fmt.Sprintf(`(SELECT TIMESTAMP '2001-01-01' + to_seconds(i * 1728000 // %[1]d) AS date, (exp(hash(i, 1) %% 700 / 100) - 20)::INT AS delay,
		(100 + hash(i, 2) %% 2000)::INT AS distance, 'O' || (4000 // (100 + hash(i, 3) %% 3900)) AS origin, 'D' || hash(i, 4) %% 5 AS destination FROM range(%[1]d) t(i))`, rows)
}

func withSamples(samples string) string {
	return "tables: [" + testbed.Flights + "]\nsamples: [" + samples + "]"
}

func TestTheBudgetHoldsInAnyOrder(t *testing.T) { testbed.HoldsBudget(t, madeUpFlights(100_000), 4096) }

const twoSamples = `{name: by_origin, table: flights, qcs: [origin], fraction: 0.05, min_rows: 0},
	{name: by_hour, table: flights, qcs: [hour(date), destination], fraction: 0.1, min_rows: 0, measures: [delay, distance]}`

func storedRows(b *testbed.Bed) (lines []string) {
	for _, name := range []string{"by_origin", "by_hour"} {
		lines = append(lines, testbed.Lines(b.Ask("FROM stored."+name+" ORDER BY ALL"))...)
	}
	return lines
}

func TestAResampledSampleDependsOnlyOnTheRows(t *testing.T) {
	var outcomes [][]string
	for _, batchRows := range []int{777, 30_000} {
		b := testbed.New(t, withSamples(twoSamples))
		b.BatchRows = batchRows
		b.Load("flights", "FROM "+madeUpFlights(30_000))
		b.Run("resample")
		estimates := b.Ask("SELECT origin, sum(delay) AS s, lower_bound(s) FROM flights WHERE distance > 500 GROUP BY 1 ORDER BY 1 WITH ERROR")
		outcomes = append(outcomes, append(storedRows(b), testbed.Lines(estimates)...))
		assert.Len(t, storedRows(b), 1500+3000)
	}
	assert.Equal(t, outcomes[0], outcomes[1])
}

func TestARestartTakesTheCheckpoint(t *testing.T) {
	b := testbed.New(t, withSamples(twoSamples))
	b.BatchRows = 5000
	b.Load("flights", "FROM "+madeUpFlights(30_000))
	b.Settle()
	before := storedRows(b)
	b.Stop()
	core, logs := observer.New(zap.InfoLevel)
	var err error
	b.Daemon, err = daemon.Open(t.Context(), b.Config, zap.New(core))
	require.NoError(t, err)
	b.Settle()
	assert.Equal(t, before, storedRows(b))
	b.Stop()
	assert.Equal(t, 2, logs.FilterMessage("restored from its checkpoint").Len())
	assert.Zero(t, logs.FilterMessage("built from the base table").Len())
}

func TestASampleAddedLaterIsBuiltWhileRowsCome(t *testing.T) {
	b := testbed.New(t, withSamples(""))
	b.Load("flights", "FROM "+madeUpFlights(100_000))
	b.Stop()
	var err error
	b.Daemon, err = daemon.Open(t.Context(), b.Parse(withSamples(twoSamples)), testbed.Log(t))
	require.NoError(t, err)
	b.BatchRows = 200
	b.Load("flights", "FROM "+madeUpFlights(5000))
	b.Settle()
	assert.Empty(t, b.Differences())
	assert.EqualValues(t, 105_000, b.Sample("by_hour").Rows)
	const query = "SELECT origin, count(*), sum(delay), min(date) FROM flights GROUP BY origin"
	got := b.Ask(query)
	assert.Equal(t, answer.Totals, got.Route.Kind)
	assert.NoError(t, testbed.Compare(got, b.Truth(t.Context(), query), 0))
}

// Verify places rows with SQL, and folding places them in Go.
func TestFoldingAndScanningAgreeOnOddValues(t *testing.T) {
	b := testbed.New(t, `
tables: [{name: t, topic: t, columns: {key: string, f: double, x: double, d: "decimal(30,5)", n: bigint, b: boolean}}]
samples:
  - {name: by_key, table: t, qcs: [key, b], fraction: 0.5, min_rows: 0, measures: [x]}
  - {name: by_float, table: t, qcs: [f], fraction: 0.5, min_rows: 0, measures: [d, n]}`)
	rows := `SELECT [NULL, '', 'a', 'A', 'é', 'a string that is longer than twelve bytes', 'a' || chr(0)][1 + (hash(i, 1) % 7)::INT] AS key,
		[NULL, 0::DOUBLE, '-0'::DOUBLE, 'nan', '-nan', 'inf', 1.5][1 + (hash(i, 2) % 7)::INT] AS f,
		[NULL, 0::DOUBLE, '-0', 'nan', 'inf', '-inf', 5e-324, 1e308, -1e308, 4, 3.9999999999999996, 4.000000000000001, 16, 0.25, -0.25, 1][1 + (hash(i, 3) % 16)::INT] AS x,
		[NULL, 0, 0.00001, 3.99999, 4, -1e24][1 + (hash(i, 4) % 6)::INT]::DECIMAL(30,5) AS d,
		[NULL, 9223372036854775807, -9223372036854775808, 1073741823, 1073741824][1 + (hash(i, 5) % 5)::INT] AS n,
		[NULL, true, false][1 + (hash(i, 6) % 3)::INT] AS b FROM range(10000) t(i)`
	for range 2 {
		b.Load("t", rows)
		b.Settle()
		assert.Empty(t, b.Differences())
	}
	assert.Equal(t, []string{"x"}, b.Sample("by_key").Measures())
	for _, query := range []string{"SELECT key, b, count(*), count(x), sum(n), min(n) FROM t GROUP BY ALL", "SELECT abs(f), count(*), count(d) FROM t GROUP BY ALL"} {
		got := b.Ask(query)
		assert.Equal(t, answer.Totals, got.Route.Kind, query)
		assert.NoError(t, testbed.Compare(got, b.Truth(t.Context(), query), 0), query)
	}
}

func TestRowsOnWhichTheQCSFailsShareTheOverflowStratum(t *testing.T) {
	b := testbed.New(t, withSamples(`{name: s, table: flights, qcs: ["origin::INT + 1", "origin::INT % 2"], fraction: 0.5, min_rows: 0}`))
	b.Load("flights", "SELECT if(i % 10 = 0, 'x', (i % 3)::VARCHAR) AS origin, i AS delay FROM range(1000) t(i)")
	b.Settle()
	assert.Empty(t, b.Differences())
	assert.EqualValues(t, 100, b.Sample("s").OverflowRows())
	assert.Contains(t, strings.Join(b.Sample("s").Warnings(), "\n"), "the QCS fails on 100 rows")
	assert.Equal(t, []string{"1000 | 499500"}, testbed.Lines(b.Ask("SELECT count(*), sum(delay) FROM s")))
}
