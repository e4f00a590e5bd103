package router_test

import (
	"fmt"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/internal/testutil/testbed/trials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachBlockTeachesTheDaemon(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, "tables: [{name: visits, topic: visits, columns: "+trials.VisitColumns+"}]")
	b.Load("visits", trials.VisitRows)
	query := func(turn int) string {
		return fmt.Sprintf(`SELECT shop, rank() OVER (ORDER BY sum(items), shop) FROM visits WHERE email <> 'u%d' GROUP BY 1
			UNION ALL SELECT month(seen)::TEXT, count(*) FROM visits WHERE items > %d GROUP BY 1`, turn%40, turn%3)
	}
	for turn := 0; trials.Checked(t, b, query(turn)).Route.ReadsBase(); turn++ {
		require.Less(t, turn, 300, "it still scans")
		require.NoError(t, b.Tune(t.Context()))
		b.Settle()
	}
}

func TestTheAuditJudgesEachEstimatedBlock(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, `tables: [{name: t, topic: t, columns: {k: int, g: int}}]
samples: [{name: s, table: t, qcs: [k], fraction: 0.5, min_rows: 0}]
audit: {share: 1}`)
	b.Load("t", "SELECT i % 2 AS k, hash(i) % 3 AS g FROM range(30000) r(i)")
	b.Settle()
	a := b.Ask("SELECT g, count(*) FROM t GROUP BY g UNION ALL SELECT k, count(*) FROM t WHERE g > 0 GROUP BY k")
	require.True(t, a.Promised, a.Route)
	b.Run("audit")
	assert.Equal(t, []string{"2 | 5"}, testbed.Lines(b.Ask("SELECT queries, estimates FROM stratad.audits")))
}

func TestAViewIsForThoseWhoMayReadAllItsTables(t *testing.T) {
	t.Parallel()
	const tables = "tables: [{name: open, topic: a, columns: {n: int}}, {name: closed, topic: b, columns: {n: int}}]\n"
	b := testbed.New(t, tables+`views: [{name: plain, sql: SELECT n + 1 AS m FROM open},
  {name: inner_one, sql: FROM open WHERE n IN (FROM closed)}, {name: outer_one, sql: FROM inner_one}]`)
	b.Load("open", "SELECT 1 AS n")
	s := b.Router().Session()
	s.SetUser(access.User{Name: "rex", Tables: []string{"open"}})
	ask := func(sql string) string {
		a, err := s.Execute(t.Context(), sql)
		if err != nil {
			return answer.Classify(err).Name
		}
		return fmt.Sprint(testbed.Lines(a))
	}
	b.Ask("FROM outer_one") // an admin's plan of it is kept
	assert.Equal(t, "[2]", ask("FROM plain"))
	for _, sql := range []string{"FROM outer_one", "FROM inner_one", "DESCRIBE outer_one"} {
		assert.Equal(t, "not_allowed", ask(sql), sql)
	}
	assert.Equal(t, "[plain]", ask("SELECT viewname FROM pg_views WHERE schemaname = 'public'"))

	next := b.Parse(tables + "views: [{name: plain, sql: FROM closed}, {name: outer_one, sql: SELECT n + 2 FROM open}]")
	require.NoError(t, b.Reload(t.Context(), func() (*config.Config, error) { return next, nil }))
	assert.Equal(t, "not_allowed", ask("FROM plain"))
	assert.Equal(t, "[3]", ask("FROM outer_one"))
	assert.Equal(t, "unknown_table", ask("FROM inner_one"))
}
