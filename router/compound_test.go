package router_test

import (
	"fmt"
	"io"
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

func TestAStatementOfBlocksIsHeldToTheLimitsOnWhatItStillReads(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, `engine: {max_scan_rows: 500}
tables: [{name: t, topic: t, columns: {k: int}}, {name: few, topic: few, columns: {k: int}}, {name: more, topic: more, columns: {k: int}}]
rollups: [{name: r, table: t, group_by: [k]}]`)
	for table, rows := range map[string]int{"t": 3000, "few": 10, "more": 600} {
		b.Load(table, fmt.Sprintf("SELECT i %% 10 AS k FROM range(%d) r(i)", rows))
	}
	b.Settle()
	const counts = "(SELECT k, count(*) AS n FROM t GROUP BY k)"
	assert.Equal(t, 10, b.Ask("FROM few JOIN "+counts+" USING (k)").Len())
	_, err := b.Router().Session().Execute(t.Context(), "FROM more JOIN "+counts+" USING (k) LIMIT 1")
	require.ErrorContains(t, err, "engine.max_scan_rows")

	// Many rows stream, as those of a scan do.
	result, err := b.Router().Session().Open(t.Context(), "FROM "+counts+", range(100000)", false)
	require.NoError(t, err)
	defer result.Close()
	assert.Equal(t, answer.Rollup, result.Route.Kind)
	assert.Zero(t, result.Len(), "rows held in memory")
	for n := int64(0); err == nil; n++ {
		_, _, err = result.Row(t.Context(), n)
	}
	require.ErrorIs(t, err, io.EOF)
	assert.EqualValues(t, 1_000_000, result.Count())
}

func TestExplainAnalyzeGivesEachBlocksRows(t *testing.T) {
	t.Parallel()
	b := testbed.New(t, "tables: [{name: t, topic: t, columns: {k: int}}]\nrollups: [{name: r, table: t, group_by: [k]}]")
	b.Load("t", "SELECT i % 10 AS k FROM range(100) r(i)")
	b.Settle()
	a := b.Ask("EXPLAIN ANALYZE SELECT count(*) FROM t GROUP BY k UNION ALL SELECT count(*) FROM t GROUP BY k % 3")
	var rows []string
	for i := range a.Len() {
		if a.Rows.Column("chosen").Text(i) == "true" {
			rows = append(rows, a.Rows.Column("route").Text(i)+" "+a.Rows.Column("rows").Text(i))
		}
	}
	assert.Equal(t, []string{"rollup 13", "rollup 10", "rollup 3"}, rows)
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
