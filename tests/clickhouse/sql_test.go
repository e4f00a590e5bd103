//go:build interop

package clickhouse_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/answer"
	"github.com/stratad/stratad/internal/querygen"
	"github.com/stratad/stratad/internal/testbed"
	"github.com/stratad/stratad/internal/testbed/trials"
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
	yaml := "tables: [" + table + "]"
	b := bothBases{testbed.New(t, yaml), open(t, yaml)}
	b.embedded.Load("orders", querygen.Rows(3000))
	b.remote.Load("orders", querygen.Rows(3000))
	return b
}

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
	b, generator := openBoth(t), querygen.New(*querySeed, querygen.Everything())
	for range *queries {
		q := generator.Next()
		b.agree(t, "UTC", q.On("orders"), q.Ordered)
	}
}

func TestGeneratedQueriesAgreeOnEveryExactRoute(t *testing.T) {
	trials.ExactRoutesAgree(t, open, *querySeed, *queries/4)
}

func TestGeneratedMixedAnswersHaveEachGroupOnce(t *testing.T) {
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
