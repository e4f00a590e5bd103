package router_test

import (
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
)

func bedOfKeys(t *testing.T) *testbed.Bed {
	t.Helper()
	b := testbed.New(t, `tables: [{name: t, topic: t, columns: {k: int, s: string, d: date, n: int}}]
rollups: [{name: r, table: t, group_by: [k, s, d]}]`)
	b.Load("t", `SELECT nullif(i % 7, 6) AS k, nullif('s' || i % 3, 's2') AS s,
		DATE '2026-01-01' + (i % 5)::INT AS d, i AS n FROM range(1000) r(i)`)
	b.Settle()
	return b
}

func TestConstantsAreJoinedAsATableIs(t *testing.T) {
	t.Parallel()
	b := bedOfKeys(t)
	ask := func(sql string) answer.Route {
		got := b.Ask(sql)
		assert.ElementsMatch(t, testbed.Lines(b.Truth(t.Context(), sql)), testbed.Lines(got), sql)
		return got.Route
	}
	for _, sql := range []string{
		"SELECT l, count(*) FROM t JOIN (VALUES (1, 'a'), (2, NULL), (NULL, 'c')) v(k, l) USING (k) GROUP BY 1",
		"SELECT l, count(*) FROM t JOIN (VALUES (1, 'b'), (3, NULL), (NULL, 'c')) v(k, l) USING (k) GROUP BY 1",
		"SELECT l, count(*) FROM (VALUES ('s0', 1.5), ('x', 20)) v(s, l) RIGHT JOIN t USING (s) GROUP BY 1",
		"SELECT l, count(*) FROM (VALUES (1::BIGINT, 'a'), (2, 'b')) v(k, l) JOIN t USING (k) GROUP BY ROLLUP (l)",
		"SELECT l, count(*) FROM t LEFT JOIN (VALUES (DATE '2026-01-02', true)) v(d, l) USING (d) GROUP BY 1",
		"SELECT l, count(*) FROM t LEFT JOIN (VALUES (1, NULL::TEXT)) v(k, l) USING (k) GROUP BY 1",
		"SELECT count(*) FROM t WHERE k IN (VALUES (1), (1), (2))",
		"SELECT count(*) FROM t WHERE k NOT IN (VALUES (1), (NULL))",
		"SELECT count(*) FROM t WHERE (k, s) IN (VALUES (1, 's0'), (2, 's1'))",
		"SELECT count(*) FROM t WHERE k = ANY ([1, 2, 2])",
		"SELECT count(*) FROM t WHERE s NOT IN (SELECT unnest(['s0', 'x']))",
		"SELECT count(*) FROM t WHERE k NOT IN (SELECT unnest([]::INT[]))",
		"SELECT count(*) FROM t WHERE k > (SELECT 2)",
		"WITH p AS (SELECT DATE '2026-01-03' AS since) SELECT k, count(*) FROM t, p WHERE d >= since GROUP BY 1",
		"WITH p AS (SELECT DATE '2026-01-03' AS since) SELECT k, count(*) FROM p, t WHERE d >= since GROUP BY 1",
		"WITH p AS (SELECT 3 AS low) SELECT count(*) FROM t WHERE k >= (SELECT low FROM p)",
		"WITH p AS (SELECT current_date AS today) SELECT count(*) FROM t, p WHERE d <> today + 9999",
		"SELECT x, count(*) FROM t LEFT JOIN (SELECT 1 AS k, 5 AS x) p USING (k) GROUP BY 1",
	} {
		route := ask(sql)
		assert.Equal(t, answer.Rollup, route.Kind, "%s: %s", sql, route.Reason)
	}
	// These repeat rows, drop them all, or depend on the row.
	for _, sql := range []string{
		"SELECT l, count(*) FROM t JOIN (VALUES (1, 'a'), (1, 'b')) v(k, l) USING (k) GROUP BY 1",
		"SELECT count(*) FROM t, (VALUES (1), (2))",
		"SELECT count(*) FROM t, (SELECT unnest([]::INT[]))",
		"SELECT count(*) FROM t, (SELECT 1 WHERE false)",
		"SELECT count(*) FROM t, (SELECT 1 LIMIT 0)",
		"SELECT count(*) FROM t WHERE k = (SELECT 1 WHERE false)",
		"SELECT (SELECT k + 1), count(*) FROM t GROUP BY 1",
		"SELECT (SELECT 1 WHERE k > 2), count(*) FROM t GROUP BY 1",
		"SELECT count(*) FROM t WHERE EXISTS (SELECT 1 WHERE k > 2)",
		"SELECT count(*) FROM t WHERE k NOT IN (SELECT length(s))",
		"SELECT x, count(*) FROM t, LATERAL (SELECT k * 2 AS x) GROUP BY 1",
		"SELECT x, count(*) FROM t LEFT JOIN LATERAL (SELECT k * 2 AS x WHERE k > 2) ON true GROUP BY 1",
		"SELECT x, count(*) FROM t, LATERAL (VALUES (k), (k + 1)) v(x) GROUP BY 1",
		"SELECT x, count(*) FROM t, LATERAL (SELECT unnest([k, 1]) AS x) GROUP BY 1",
		"SELECT l::TEXT, count(*) FROM t JOIN (VALUES (1, [1, 2])) v(k, l) USING (k) GROUP BY 1",
		"SELECT count(*) FROM t WHERE s IN (VALUES ('S0' COLLATE nocase))",
		"SELECT count(*) FROM t WHERE d::TIMESTAMPTZ IN (VALUES (TIMESTAMPTZ '2026-01-02 01:00+01'))",
		"SELECT count(*) FROM (VALUES (1), (2)) a(x) JOIN (VALUES (1)) b(x) USING (x)",
	} {
		ask(sql)
	}
}

func TestASubqueryNamesItsColumnByItsOwnLiterals(t *testing.T) {
	t.Parallel()
	b := bedOfKeys(t)
	for k := range 3 {
		name := fmt.Sprintf("(SELECT count_star() FROM t WHERE (k = %d))", k)
		for _, sql := range []string{"SELECT " + name, "FROM (SELECT " + name + ")"} {
			a := b.Ask(sql)
			assert.Equal(t, answer.Rollup, a.Route.Kind)
			assert.Equal(t, name, a.Columns[0].Name)
		}
	}
}

func TestAScanForExactBlocksIsNotBlamedOnTheContractAlone(t *testing.T) {
	t.Parallel()
	a := bedOfKeys(t).Ask("SELECT k, rank() OVER (ORDER BY sum(n)) FROM t GROUP BY k")
	assert.Contains(t, a.Route.Reason, "the statement needs a block exact")
}
