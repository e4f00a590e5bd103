package daemon_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const visits = `
tables: [{name: visits, topic: visits, time_column: t, retention: 10d, columns: {t: timestamp, page: string, ms: int}}]
samples:
  - {name: by_page, table: visits, qcs: [page], fraction: 0.1, min_rows: 0}
  - {name: by_day, table: visits, qcs: ["t::date"], fraction: 0.1, min_rows: 0}`

// days returns a query of n visits on each of some days, which count from 2001-01-01.
func days(from, to, n int) string {
	return fmt.Sprintf(`SELECT TIMESTAMP '2001-01-01' + to_days(d::INT) + to_seconds(i %% 86400) AS t, 'p' || i %% 7 AS page, hash(d, i) %% 1000000 AS ms
		FROM range(%d, %d) a(d), range(%d) b(i) ORDER BY t`, from, to, n)
}

func day(n int) time.Time { return time.Date(2001, 1, 1+n, 0, 0, 0, 0, time.UTC) }

func value(b *testbed.Bed, sql string) string { return strings.Join(testbed.Lines(b.Ask(sql)), "\n") }

func TestDeleteRepairsTheSamples(t *testing.T) {
	b := testbed.New(t, visits)
	b.Load("visits", days(0, 5, 1000))
	b.Load("visits", "SELECT TIMESTAMP '1970-01-01' AS t, 'odd' AS page, -1 AS ms UNION ALL SELECT NULL, NULL, NULL")
	b.Settle()

	counted, err := b.Daemon.Delete(t.Context(), "VISITS", api.Delete{Where: "t < '1990-01-01'", DryRun: true})
	require.NoError(t, err)
	assert.Equal(t, api.Deleted{Table: "visits", Rows: 1, DryRun: true, OutOfReach: []string{"backups", "the Kafka topic visits"}}, counted)
	assert.Equal(t, "5002", value(b, "SELECT count(*) FROM visits"))

	assert.EqualValues(t, 1, b.Delete("visits", "t < '1990-01-01'"), "a NULL does not meet the condition")
	const totals = "SELECT page, count(*), min(ms), min(t) FROM visits GROUP BY page"
	for range 2 {
		a := b.Ask(totals)
		assert.Equal(t, answer.Totals, a.Route.Kind)
		require.NoError(t, testbed.Compare(a, b.Truth(t.Context(), totals), 0))
		assert.Empty(t, b.Differences())
		b.Restart(visits)
	}
	assert.EqualValues(t, 5001, b.Delete("visits", "true"))
	b.Load("visits", days(0, 1, 100))
	assert.Equal(t, "100", value(b, "SELECT count(*) FROM visits"))
	assert.Empty(t, b.Differences())
}

func TestConditionsOfADelete(t *testing.T) {
	b := testbed.New(t, visits)
	b.Load("visits", days(0, 2, 70))
	for where, want := range map[string]int64{
		"WHERE Page = 'p1';": 20, "page = 'p1' -- why": 20, "_offset < 5 AND _partition = 0 AND _batch = 1": 5, "page = 'now()'": 0,
		"t < now() - INTERVAL 1 DAY": 140, "t > CURRENT_TIMESTAMP OR t > today()": 0, "t < current_date": 140,
	} {
		counted, err := b.Daemon.Delete(t.Context(), "visits", api.Delete{Where: where, DryRun: true})
		require.NoError(t, err, where)
		assert.Equal(t, want, counted.Rows, where)
	}
	for where, want := range map[string]string{
		"": "give a condition", "ms": "not a condition", "pgae = 'p1'": `did you mean "page"`, "random() < 0.5": "another result each time",
		"false) OR (true": "syntax error", "true; SELECT 1": "one statement", "ms IN (SELECT 1)": "no subquery", "page::INT = 1": "Could not convert",
		"true LIMIT 1": "syntax error", "true WHERE false": "syntax error", "ms > avg(ms)": "many rows",
	} {
		_, err := b.Daemon.Delete(t.Context(), "visits", api.Delete{Where: where})
		require.ErrorContains(t, err, want, where)
		assert.Equal(t, 400, answer.Classify(err).Status, where)
	}
	_, err := b.Daemon.Delete(t.Context(), "vists", api.Delete{Where: "true"})
	require.ErrorContains(t, err, `did you mean "visits"`)
	assert.Equal(t, "140", value(b, "SELECT count(*) FROM visits WITH ERROR 0"))
}

func TestRetentionFreesStrataAndAgesNullTimesByKafka(t *testing.T) {
	b := testbed.New(t, visits)
	b.Load("visits", days(0, 15, 200))
	b.Load("visits", "SELECT 'no time' AS page")
	b.Expire(day(15))
	assert.Equal(t, "2001 | 2001-01-06 00:00:00", value(b, "SELECT count(*), min(t) FROM visits"))
	assert.Equal(t, 11, b.Sample("by_day").StrataCount())
	assert.Empty(t, b.Differences())

	batch := b.Table("visits").Keeper.Snapshot().Batch
	b.Expire(day(15))
	assert.Equal(t, batch, b.Table("visits").Keeper.Snapshot().Batch, "with nothing to drop, nothing is committed")

	b.Run("retention")
	assert.Equal(t, "no time", value(b, "SELECT page FROM visits"))
	b.Expire(time.Now().Add(11 * 24 * time.Hour))
	assert.Equal(t, "0", value(b, "SELECT count(*) FROM visits"))
}

func TestRetentionKeepsADateWhileAnyOfItsDayIsKept(t *testing.T) {
	b := testbed.New(t, strings.Replace(visits, "t: timestamp", "t: date", 1))
	b.Load("visits", days(0, 5, 1))
	b.Expire(day(12).Add(23 * time.Hour))
	assert.Equal(t, "2001-01-03", value(b, "SELECT min(t) FROM visits"))
}

func TestRetentionReusesTheSpace(t *testing.T) {
	b := testbed.New(t, "tables: [{name: visits, topic: visits, time_column: t, retention: 2d, columns: {t: timestamp, page: string, ms: int}}]")
	var sizes []int64
	for d := range 14 {
		b.Load("visits", days(d, d+1, 80_000))
		b.Expire(day(d + 1))
		info, err := os.Stat(filepath.Join(b.Config.DataDir, "base.duckdb"))
		require.NoError(t, err)
		sizes = append(sizes, info.Size())
	}
	t.Log(sizes)
	assert.Equal(t, "160000", value(b, "SELECT count(*) FROM visits"))
	assert.Less(t, sizes[13], 3*max(sizes[2], sizes[3])/2, "11 more days have passed through")
}
