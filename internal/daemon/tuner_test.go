package daemon_test

import (
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/internal/testutil/testbed/trials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const visitsTable = "tables: [{name: visits, topic: visits, columns: " + trials.VisitColumns + "}]\n"

func loadedVisits(t *testing.T, yaml string) *testbed.Bed {
	b := testbed.New(t, visitsTable+yaml)
	b.Load("visits", trials.VisitRows)
	return b
}

func selfBuilt(b *testbed.Bed) (built []api.SynopsisStatus) {
	status := b.Status()
	for _, s := range status.Samples {
		built = append(built, s.SynopsisStatus)
	}
	for _, r := range status.Rollups {
		built = append(built, r.SynopsisStatus)
	}
	return built
}

func TestRepeatedScansGetASynopsisThatStaysRight(t *testing.T) {
	t.Parallel()
	b := loadedVisits(t, "")
	panel := func(turn int) string {
		return fmt.Sprintf(`SELECT date_trunc('day', seen), sum(price * items), avg((items > 3)::INT) FROM visits
			WHERE shop = 's%d' AND seen >= TIMESTAMP '2026-01-%02d' GROUP BY 1`, turn%8, 1+turn%20)
	}
	got := trials.Learned(t, b, panel)
	assert.Equal(t, answer.Rollup, got.Route.Kind)
	assert.True(t, got.Exact)

	b.Load("visits", trials.LaterVisits)
	assert.Equal(t, got.Route.Name, trials.Checked(t, b, panel(3)).Route.Name)
	assert.Empty(t, b.Differences())

	b.Restart(visitsTable)
	before := selfBuilt(b)
	for turn := range 20 {
		assert.Equal(t, got.Route.Name, trials.Checked(t, b, panel(turn)).Route.Name)
		require.NoError(t, b.Tune(t.Context()))
	}
	after := selfBuilt(b)
	require.Len(t, after, 1)
	assert.Equal(t, before[0].Builds, after[0].Builds, "a steady workload builds nothing")
	assert.True(t, after[0].Auto)
	assert.Positive(t, after[0].SavedSeconds)

	b.Restart(visitsTable + "auto: off")
	require.NoError(t, b.Tune(t.Context()))
	assert.Equal(t, answer.Base, trials.Checked(t, b, panel(0)).Route.Kind)
	assert.Empty(t, selfBuilt(b))
}

func TestAFilterOnManyValuesGetsASample(t *testing.T) {
	t.Parallel()
	b := loadedVisits(t, "")
	query := func(turn int) string {
		return fmt.Sprintf("SELECT shop, avg(items), median(price) FROM visits WHERE price > %d.5432 GROUP BY 1", 10+turn%30)
	}
	assert.Equal(t, answer.Sample, trials.Learned(t, b, query).Route.Kind)
	assert.Empty(t, b.Differences())
	// Nobody declared it, so it gives no answer without the promise, and refuses none.
	assert.Equal(t, answer.Base, b.Ask(query(0)+" WITH ERROR 0.1 BEHAVIOR 'do_nothing'").Route.Kind)
	assert.Equal(t, answer.Base, b.Ask(query(0)+" WITH ERROR 0.00001 BEHAVIOR 'strict'").Route.Kind)
}

func TestRoundLimitsOnManyValuesGetAnExactRollup(t *testing.T) {
	t.Parallel()
	b := loadedVisits(t, "")
	query := func(turn int) string {
		operator := []string{">", ">=", "<", "<="}[turn%4]
		return fmt.Sprintf("SELECT shop, count(*), max(price) FROM visits WHERE price %s %d.%d GROUP BY 1", operator, 11+turn, 1+turn%9)
	}
	name := trials.Learned(t, b, query).Route.Name
	const odd = "unnest([NULL, 'nan', 'inf', '-inf', '-1e300', '0', '11.1', '12.2'])::DOUBLE"
	b.Load("visits", "SELECT * REPLACE ("+odd+" AS price) FROM ("+trials.LaterVisits+")")
	b.Restart(visitsTable)
	for turn := range 40 {
		got := b.Ask(query(turn))
		assert.Equal(t, name, got.Route.Name, got.Route.Reason)
		assert.ElementsMatch(t, testbed.Lines(b.Truth(t.Context(), query(turn))), testbed.Lines(got))
		require.NoError(t, b.Tune(t.Context()))
	}
	assert.Len(t, selfBuilt(b), 1)
	assert.Empty(t, b.Differences())
	assert.NotEqual(t, name, trials.Checked(t, b, "SELECT shop, count(*) FROM visits WHERE price > 20.05 GROUP BY 1").Route.Name)
}

func TestADefinitionTakesNoValueFromAQuery(t *testing.T) {
	t.Parallel()
	b := loadedVisits(t, "")
	trials.Learned(t, b, func(int) string {
		return "SELECT shop, sum(CASE WHEN email = 'u17' THEN price END), count(*) FILTER (email = 'u17') FROM visits GROUP BY 1 HAVING count(*) > 0"
	})
	assert.NotContains(t, fmt.Sprint(b.Status()), "u17")
	for _, test := range []string{"BETWEEN 1234567 AND 1234567", "IS NOT DISTINCT FROM 1234567", "- 1234567 = 0"} {
		trials.Learned(t, b, func(int) string {
			return "SELECT date_trunc('day', seen), count(*) FILTER (items " + test + ") FROM visits GROUP BY 1"
		})
		assert.NotContains(t, fmt.Sprint(b.Status()), "1234567", test)
	}
}

func TestNothingIsBuiltPastTheLimit(t *testing.T) {
	t.Parallel()
	b := loadedVisits(t, "auto: {memory_limit: 1MB}")
	for _, keys := range []string{"shop", "email || shop", "date_trunc('hour', seen)", "id % 9000", "id % 9001", "id % 9002"} {
		for range 30 {
			trials.Checked(t, b, "SELECT "+keys+", min(price), max(items) FROM visits GROUP BY 1")
			require.NoError(t, b.Tune(t.Context()))
			b.Settle()
		}
		var bytes int64
		for _, r := range b.Status().Rollups {
			bytes += r.Bytes
		}
		assert.LessOrEqual(t, bytes, int64(1e6), keys)
	}
	assert.NotEmpty(t, selfBuilt(b))
}

func TestAnExternalTableGetsSynopsesToo(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	b := testbed.New(t, fmt.Sprintf("tables: [{name: visits, files: [%q], columns: %s}]", dir+"/*.parquet", trials.VisitColumns))
	add := func(name, rows string) {
		require.NoError(t, b.Oracle.Exec(t.Context(), fmt.Sprintf("COPY (%s) TO '%s/%s.parquet'", rows, dir, name)))
		require.NoError(t, b.Oracle.Exec(t.Context(), "CREATE OR REPLACE TABLE visits AS FROM '"+dir+"/*.parquet'"))
		b.Run("refresh")
	}
	add("first", trials.VisitRows)
	trials.SelfBuilt(t, b, func() { add("later", trials.LaterVisits) })
}

func TestQueriesThatNeverRepeatGetARollupByTheirColumns(t *testing.T) {
	t.Parallel()
	b := loadedVisits(t, "")
	for _, keys := range []string{"shop", "email", "items"} {
		for _, aggregate := range []string{"sum(price)", "count(*)", "max(id)", "avg(items)", "min(price), max(price)"} {
			for _, filter := range []string{"true", "items > 1", "shop <> 's1'"} {
				trials.Checked(t, b, fmt.Sprintf("SELECT %s, %s FROM visits WHERE %s GROUP BY 1", keys, aggregate, filter))
			}
		}
	}
	require.NoError(t, b.Tune(t.Context()))
	b.Settle()
	const unseen = "SELECT shop, avg(price), median(items) FROM visits WHERE email > 'u2' AND items < 5 GROUP BY 1"
	assert.Equal(t, answer.Rollup, trials.Checked(t, b, unseen).Route.Kind)
}

func TestLocalDaysAndWeeksGetARollup(t *testing.T) {
	t.Parallel()
	b := loadedVisits(t, "")
	for _, zone := range []string{"America/New_York", "Asia/Kathmandu"} {
		got := trials.Learned(t, b, func(turn int) string {
			return fmt.Sprintf("SELECT date_trunc('%s', seen AT TIME ZONE 'UTC' AT TIME ZONE '%s'), sum(items) FROM visits GROUP BY 1",
				[]string{"day", "week"}[turn%2], zone)
		})
		assert.Equal(t, answer.Rollup, got.Route.Kind, zone)
	}
}
