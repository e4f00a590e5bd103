package router_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const scoresTable = "tables: [{name: scores, topic: scores, columns: {id: bigint, seen: timestamp, team: string, points: int, ratio: double}}]\n"

// scores has many ties in points, NULL in team, and NaN and both zeros in ratio.
func scores(from, to int) string {
	return fmt.Sprintf(`SELECT i AS id, TIMESTAMP '2026-01-01' + to_seconds(i) AS seen, nullif('t' || hash(i) %% 300, 't0') AS team,
		nullif(hash(i, 1) %% 400, 7)::INT AS points,
		CASE hash(i, 2) %% 200 WHEN 0 THEN 'nan'::DOUBLE WHEN 1 THEN -0.0::DOUBLE WHEN 2 THEN 0 ELSE hash(i, 3) %% 9973 / 7 END AS ratio
		FROM range(%d, %d) t(i)`, from, to)
}

func TestTopRowsAreThoseOfTheBaseTable(t *testing.T) {
	t.Parallel()
	b, rows := testbed.New(t, scoresTable), 110_000
	b.Load("scores", scores(0, rows))
	random, spared := rand.New(rand.NewPCG(1, 2)), 0
	for _, order := range []string{
		"points DESC", "points NULLS FIRST", "ratio DESC", "ratio", "seen DESC", "team DESC NULLS FIRST", "points - ratio",
	} {
		for turn := range 12 {
			filter := []string{"true", "id % 3 = 1", "points > 200", "team = 't17'", "seen < '2026-01-01 09:00'"}[random.IntN(5)]
			sql := fmt.Sprintf("SELECT id, team, points + 1 AS next FROM scores WHERE %s ORDER BY %s, id LIMIT %d OFFSET %d",
				filter, order, 1+random.IntN(30), random.IntN(3))
			got := b.Ask(sql)
			require.NoError(t, testbed.Same(got, b.Truth(t.Context(), sql), true), sql)
			if got.Route.Kind == answer.Mixed {
				spared++
			}
			require.NoError(t, b.Tune(t.Context()))
			if more := []int{0, 10, 5000}[turn%3]; more > 0 {
				b.Load("scores", scores(rows, rows+more))
				rows += more
			}
		}
	}
	assert.Greater(t, spared, 35, "of 84 queries")
}

func TestTopRowsLoseWhatIsDeleted(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, scoresTable)
	b.Load("scores", scores(0, 110_000))
	const latest = "SELECT id FROM scores ORDER BY seen DESC LIMIT 2"
	for range 2 {
		b.Ask(latest)
	}
	require.NoError(t, b.Tune(t.Context()))
	require.Equal(t, answer.Mixed, b.Ask(latest).Route.Kind)
	b.Delete("scores", "id = 109999")
	assert.Equal(t, []string{"109998", "109997"}, testbed.Lines(b.Ask(latest)))

	b.Restart(scoresTable + "auto: off")
	for range 3 {
		assert.Equal(t, answer.Base, b.Ask(latest).Route.Kind)
		require.NoError(t, b.Tune(t.Context()))
	}
}
