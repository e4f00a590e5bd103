package daemon_test

import (
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	visitsTable = "tables: [{name: visits, topic: visits, columns: {id: bigint, seen: timestamp, shop: string, email: string, price: double, items: int}}]\n"
	visitRows   = `SELECT i AS id, TIMESTAMP '2026-01-01' + to_seconds(10 * i) AS seen, 's' || hash(i) % 8 AS shop, 'u' || hash(i, 3) % 40 AS email,
		10 + hash(i, 1) % 900000 / 10000 AS price, (1 + hash(i, 2) % 5)::INT AS items FROM range(400000) t(i)`
)

func loadedVisits(t *testing.T, yaml string) *testbed.Bed {
	b := testbed.New(t, visitsTable+yaml)
	b.Load("visits", visitRows)
	return b
}

func checked(t *testing.T, b *testbed.Bed, sql string) *answer.Answer {
	got := b.Ask(sql)
	worst, err := testbed.Expected{All: b.Truth(t.Context(), sql), Keys: 1}.Check(got, 0.1)
	require.NoError(t, err, sql)
	require.LessOrEqual(t, worst, 0.1, sql)
	return got
}

// learned asks a query, with other literals each time, until it scans no more.
func learned(t *testing.T, b *testbed.Bed, query func(turn int) string) *answer.Answer {
	for turn := range 300 {
		if got := checked(t, b, query(turn)); got.Route.Kind != answer.Base {
			return got
		}
		require.NoError(t, b.Tune(t.Context()))
		b.Settle()
	}
	require.Fail(t, "it still scans", "%s; built: %v", query(0), selfBuilt(b))
	return nil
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
	got := learned(t, b, panel)
	assert.Equal(t, answer.Rollup, got.Route.Kind)
	assert.True(t, got.Exact)

	b.Load("visits", "SELECT * REPLACE (id + 1000000 AS id, 2 * price AS price) FROM ("+visitRows+") LIMIT 1000")
	assert.Equal(t, got.Route.Name, checked(t, b, panel(3)).Route.Name)
	assert.Empty(t, b.Differences())

	b.Restart(visitsTable)
	before := selfBuilt(b)
	for turn := range 20 {
		assert.Equal(t, got.Route.Name, checked(t, b, panel(turn)).Route.Name)
		require.NoError(t, b.Tune(t.Context()))
	}
	after := selfBuilt(b)
	require.Len(t, after, 1)
	assert.Equal(t, before[0].Builds, after[0].Builds, "a steady workload builds nothing")
	assert.True(t, after[0].Auto)
	assert.Positive(t, after[0].SavedSeconds)

	b.Restart(visitsTable + "auto: off")
	require.NoError(t, b.Tune(t.Context()))
	assert.Equal(t, answer.Base, checked(t, b, panel(0)).Route.Kind)
	assert.Empty(t, selfBuilt(b))
}

func TestAFilterOnManyValuesGetsASample(t *testing.T) {
	t.Parallel()
	b := loadedVisits(t, "")
	query := func(turn int) string {
		return fmt.Sprintf("SELECT shop, avg(items), median(price) FROM visits WHERE price > %d.5 GROUP BY 1", 10+turn%30)
	}
	assert.Equal(t, answer.Sample, learned(t, b, query).Route.Kind)
	assert.Empty(t, b.Differences())
	// Nobody declared it, so it gives no answer without the promise, and refuses none.
	assert.Equal(t, answer.Base, b.Ask(query(0)+" WITH ERROR 0.1 BEHAVIOR 'do_nothing'").Route.Kind)
	assert.Equal(t, answer.Base, b.Ask(query(0)+" WITH ERROR 0.00001 BEHAVIOR 'strict'").Route.Kind)
}

func TestADefinitionTakesNoValueFromAQuery(t *testing.T) {
	t.Parallel()
	b := loadedVisits(t, "")
	learned(t, b, func(int) string {
		return "SELECT shop, sum(CASE WHEN email = 'u17' THEN price END), count(*) FILTER (email = 'u17') FROM visits GROUP BY 1 HAVING count(*) > 0"
	})
	assert.NotContains(t, fmt.Sprint(b.Status()), "u17")
}

func TestNothingIsBuiltPastTheLimit(t *testing.T) {
	t.Parallel()
	b := loadedVisits(t, "auto: {memory_limit: 1MB}")
	for _, keys := range []string{"shop", "email || shop", "date_trunc('hour', seen)", "id % 9000", "id % 9001", "id % 9002"} {
		for range 30 {
			checked(t, b, "SELECT "+keys+", min(price), max(items) FROM visits GROUP BY 1")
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
