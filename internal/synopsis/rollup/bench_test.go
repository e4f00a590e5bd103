//go:build bench

package rollup_test

import (
	"flag"
	"math"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

var copies = flag.Int("copies", 10, "how many times over the 3 million flights are loaded")

func flightsBed(b *testing.B, copies int) *testbed.Bed {
	bed := testbed.New(b, "tables:\n  - "+testbed.Flights+`
rollups:
  - name: daily
    table: flights
    group_by: ["date_trunc('day', date) AS day", origin]
    totals: [delay, distance]
    distinct: [destination]
    quantiles: [delay]`)
	bed.BatchRows = 122_880
	for range copies {
		bed.Load("flights", "FROM "+ast.Text(testbed.DataFile(b, "flights.parquet")))
		require.NoError(b, bed.Oracle.Exec(b.Context(), "DROP TABLE flights")) // the base table is the peer
	}
	bed.Run("compact")
	return bed
}

// In each, ? is a date that no earlier run has used.
var coveredQueries = []struct{ name, sql string }{
	{"by_origin", "SELECT origin, count(*), avg(delay) FROM flights GROUP BY origin"},
	{"by_month", "SELECT date_trunc('month', date), sum(distance), max(delay) FROM flights GROUP BY 1"},
	{"by_origin_and_month", "SELECT origin, month(date), count(*), avg(delay) FROM flights GROUP BY 1, 2"},
	{"top_origins", "SELECT origin, sum(delay) AS d FROM flights GROUP BY 1 ORDER BY d DESC LIMIT 10"},
	{"changing_range", "SELECT origin, avg(delay), avg(distance) FROM flights WHERE date >= '?' GROUP BY 1"},
	{"distinct", "SELECT origin, count(DISTINCT destination) FROM flights GROUP BY 1"},
	{"percentiles", "SELECT origin, median(delay), quantile_disc(delay, 0.99) FROM flights GROUP BY 1"},
}

// cpuTime is the process's so far. Unlike the clock, it means something on a busy machine.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkCoveredQueries sets the rollup's median time against the base table's, through the same router.
func BenchmarkCoveredQueries(b *testing.B) {
	bed := flightsBed(b, *copies)
	median := func(sql string, runs int, kind answer.Kind) (wall, cpu float64) {
		times, before := make([]time.Duration, runs), cpuTime(b)
		for i := range times {
			started := time.Now()
			a := bed.Ask(strings.ReplaceAll(sql, "?", time.Date(2001, 1, 1-i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)))
			times[i] = time.Since(started)
			require.Equal(b, kind, a.Route.Kind, a.Route.Reason)
		}
		slices.Sort(times)
		return times[runs/2].Seconds() * 1000, (cpuTime(b) - before).Seconds() * 1000 / float64(runs)
	}
	for b.Loop() {
		var logs, cpuLogs float64
		for _, q := range coveredQueries {
			// Naming _sample_factor makes a query exact.
			base, baseCPU := median(strings.Replace(q.sql, "flights", "(FROM flights WHERE _sample_factor = 1)", 1), 5, answer.Base)
			rollup, rollupCPU := median(q.sql, 201, answer.Rollup)
			b.Logf("%-20s base %8.1f ms (CPU %8.1f)   rollup %6.2f ms (CPU %6.2f)   %5.0f times", q.name, base, baseCPU, rollup, rollupCPU, base/rollup)
			logs, cpuLogs = logs+math.Log(base/rollup), cpuLogs+math.Log(baseCPU/rollupCPU)
		}
		b.ReportMetric(math.Exp(logs/float64(len(coveredQueries))), "times-faster")
		b.ReportMetric(math.Exp(cpuLogs/float64(len(coveredQueries))), "times-less-CPU")
	}
}

// BenchmarkFold measures what a row costs ingest, with a view published after each batch.
func BenchmarkFold(b *testing.B) {
	table := flightsBed(b, 1).Table("daily")
	snapshot := table.Keeper.Snapshot()
	var batches []*row.Batch
	require.NoError(b, table.Base.Scan(b.Context(), 0, snapshot.Batch, func(rows *row.Batch) error {
		batches = append(batches, rows)
		return nil
	}))
	b.ReportAllocs()
	before := cpuTime(b)
	for b.Loop() {
		live, err := snapshot.Members[0].Definition.Build(b.Context(), table.Base, basetable.Position{})
		require.NoError(b, err)
		for _, rows := range batches {
			require.NoError(b, live.Fold(b.Context(), rows))
			live.View()
		}
	}
	b.ReportMetric(float64(cpuTime(b)-before)/float64(b.N)/float64(snapshot.Rows), "CPU-ns/row")
}
