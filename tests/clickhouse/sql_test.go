//go:build interop

package clickhouse_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/querygen"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/internal/testutil/testbed/trials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	queries   = flag.Int("queries", 200, "how many queries each generated test asks")
	querySeed = flag.Uint64("query-seed", 1, "the seed of the generated queries")
)

// bothBases holds the same rows in DuckDB and in ClickHouse, with no sample.
type bothBases struct{ embedded, remote *testbed.Bed }

func openBoth(t *testing.T) bothBases {
	table := strings.Replace(querygen.Table("orders"), "columns:", "sample_key: [customer, shop], time_column: placed, columns:", 1)
	yaml := "tables: [" + table + ", {name: edges, topic: edges, time_column: ts, columns: {id: int, ts: timestamp, d: date, x: double, s: string, n: bigint}}]"
	b := bothBases{testbed.New(t, yaml), open(t, yaml)}
	for _, bed := range []*testbed.Bed{b.embedded, b.remote} {
		bed.Load("orders", querygen.Rows(3000))
		bed.Load("edges", edges)
	}
	return b
}

const edges = `SELECT *, ts::DATE AS d FROM (VALUES
	(1, TIMESTAMP '0001-01-01', 'nan'::DOUBLE, 'ß', 9223372036854775807), (2, '9999-12-31 23:59:59.999999', 'inf', 'İ', -9223372036854775808),
	(3, '1899-12-31 12:00', '-inf', 'ΟΔΟΣ', 0), (4, '2300-01-01', '-0.0', 'ǅ', -1), (5, '1969-12-31 23:59:59.5', 1e308, 'a' || chr(10) || 'b', 1),
	(6, NULL, NULL, NULL, NULL), (7, '2024-11-03 05:30', 0, '%_', 7), (8, '1582-10-10 01:02:03', -2.5, '', -7), (9, '1940-06-01', '-nan', '😀é', 5)) v(id, ts, x, s, n)`

func ask(t *testing.T, bed *testbed.Bed, zone, sql string) (*answer.Answer, error) {
	session := bed.Router().Session()
	_, err := session.Execute(t.Context(), "SET TimeZone = '"+zone+"'")
	require.NoError(t, err)
	return session.Execute(t.Context(), sql)
}

func (b bothBases) agree(t *testing.T, zone, sql string, ordered bool) {
	t.Helper()
	want, err := ask(t, b.embedded, zone, sql)
	require.NoError(t, err, sql)
	got, err := ask(t, b.remote, zone, sql)
	if err == nil {
		want.AllGroups, got.AllGroups = true, true
		err = testbed.Same(got, want, ordered)
	}
	if err != nil {
		t.Errorf("in %s: %s\n%.900v", zone, sql, err)
	}
}

func TestGeneratedQueriesAgreeOnBothBases(t *testing.T) {
	t.Parallel()
	b, generator := openBoth(t), querygen.New(*querySeed, querygen.Everything())
	for range *queries {
		q := generator.Next()
		b.agree(t, "UTC", q.On("orders"), q.Ordered)
	}
}

func TestGeneratedQueriesAgreeOnEveryExactRoute(t *testing.T) {
	t.Parallel()
	trials.ExactRoutesAgree(t, open, *querySeed, *queries/4)
}

func TestBlocksJoinASmallTable(t *testing.T) {
	t.Parallel()
	b := open(t, "tables: ["+querygen.Table("orders")+", "+querygen.ShopsTable+`]
rollups: [{name: r, table: orders, group_by: [shop], totals: [items]}]`)
	b.Load("orders", querygen.Rows(500))
	b.Load("shops", querygen.ShopsRows)
	b.Settle()
	const sold = "(SELECT shop, sum(items) AS n FROM orders GROUP BY 1)"
	for sql, kind := range map[string]answer.Kind{
		"SELECT shop, sum(n) FILTER (n > 50) OVER () FROM " + sold:                      answer.Rollup,
		"SELECT region, n, target FROM shops LEFT JOIN " + sold + " USING (shop)":       answer.Rollup,
		"FROM " + sold + " UNION ALL SELECT channel, sum(items) FROM orders GROUP BY 1": answer.Mixed,
	} {
		got := b.Ask(sql)
		assert.Equal(t, kind, got.Route.Kind, got.Route.Reason)
		assert.NoError(t, testbed.Same(got, b.Truth(t.Context(), sql), false), sql)
	}
}

func TestGeneratedMixedAnswersHaveEachGroupOnce(t *testing.T) {
	t.Parallel()
	trials.MixedAnswersAgree(t, open, *querySeed, *queries/2)
}

func lines(t *testing.T, name string) (lines []string) {
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "--") {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestTheDocumentedSQL(t *testing.T) {
	t.Parallel()
	b := openBoth(t)
	t.Run("expressions", func(t *testing.T) {
		for _, items := range lines(t, "expressions") {
			zones := []string{"UTC"}
			if strings.Contains(items, "TIMESTAMPTZ") {
				zones = append(zones, "America/New_York", "Asia/Kolkata")
			}
			for _, zone := range zones {
				b.agree(t, zone, "SELECT _offset, "+items+" FROM orders ORDER BY 1", true)
			}
		}
	})
	t.Run("queries", func(t *testing.T) {
		for _, sql := range lines(t, "queries") {
			b.agree(t, "UTC", sql, strings.HasSuffix(sql, "-- ordered"))
		}
	})
	t.Run("failures", func(t *testing.T) {
		for _, sql := range lines(t, "failures") {
			for _, bed := range []*testbed.Bed{b.embedded, b.remote} {
				if _, err := ask(t, bed, "UTC", sql); assert.Error(t, err, sql) {
					assert.Equal(t, answer.DataError, answer.Classify(err).Code, "%s\n%v", sql, err)
				}
			}
		}
	})
	t.Run("refusals", func(t *testing.T) {
		for _, line := range lines(t, "refusals") {
			sql, name, _ := strings.Cut(line, " -- ")
			if _, err := ask(t, b.remote, "UTC", sql); assert.ErrorContains(t, err, name, sql) {
				assert.Equal(t, answer.CannotAnswer, answer.Classify(err).Code, sql)
			}
		}
	})
}

func TestNamesAndValuesStayText(t *testing.T) {
	t.Parallel()
	const name, value = "a`b\\ \"c'?", `'x'' \ $1 {a:b} ?' || chr(10) || chr(0)`
	quoted := `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	bed := open(t, "tables: [{name: odd, topic: odd, columns: {'"+strings.ReplaceAll(name, "'", "''")+"': string, tiny: 'decimal(4,1)', wide: 'decimal(38,9)'}}]")
	bed.Load("odd", "SELECT "+value+" AS "+quoted+", -12.5 AS tiny, -12345678901234567890123456.123456789 AS wide UNION ALL SELECT 'y', NULL, NULL")
	sql := "SELECT * FROM odd WHERE " + quoted + " = " + value
	require.Equal(t, 1, bed.Ask(sql).Len())
	require.NoError(t, testbed.Same(bed.Ask(sql), bed.Truth(t.Context(), sql), true))
	require.EqualValues(t, 1, bed.Delete("odd", quoted+" = "+value))
	assert.Equal(t, []string{"y | NULL | NULL"}, testbed.Lines(bed.Ask("FROM odd")))
}
