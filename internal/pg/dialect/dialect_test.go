package dialect_test

import (
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/pg/dialect"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScripts(t *testing.T) { testbed.Scripts(t, "testdata") }

// sales is an environment of one table, and no engine.
type sales struct{}

func (sales) TypeOf(string) string          { return "" }
func (sales) Setting(string) (string, bool) { return "UTC", true }
func (sales) Relation(path []string) (dialect.Relation, bool) {
	columns := []dialect.Column{
		{Name: "n", Type: "INTEGER"}, {Name: "x", Type: "DOUBLE"}, {Name: "t", Type: "TIMESTAMP"},
	}
	return dialect.Relation{Columns: columns}, path[0] == "sales"
}

func translate(sql string) (string, error) {
	statement, err := parse.Scan(sql)
	if err == nil {
		statement, err = dialect.Translate(statement, sales{})
	}
	if err != nil {
		return "", err
	}
	return statement.Source, nil
}

func TestWhatIsNotPostgreSQLsPassesThrough(t *testing.T) {
	for sql, want := range map[string]string{
		"EXPLAIN ANALYZE SELECT n / 2 a FROM sales":          `EXPLAIN ANALYZE SELECT "n" // 2 AS "a" FROM sales`,
		"EXPLAIN (ANALYZE) SELECT n FROM sales":              `EXPLAIN (ANALYZE) SELECT "n" FROM sales`,
		"SELECT /*+ error 0.02 */ n FROM sales -- /*+ no */": `/*+ error 0.02 */ SELECT "n" FROM sales`,
		"SELECT n FROM sales s SAMPLE 1/10 OFFSET 1/2":       `SELECT "n" FROM sales AS "s" SAMPLE 1/10 OFFSET 1/2`,
		"SELECT n FROM sales GROUP BY ALL WITH ERROR 5%":     `SELECT "n" FROM sales GROUP BY ALL WITH ERROR 5%`,
		"DELETE FROM sales WHERE n / 2 = 1":                  "DELETE FROM sales WHERE n / 2 = 1",
	} {
		got, err := translate(sql)
		require.NoError(t, err, sql)
		assert.Equal(t, want, got)
	}
}

func TestGrowthIsBounded(t *testing.T) {
	nested := func(before, after string, depth int) string {
		return "SELECT " + strings.Repeat(before, depth) + "x" + strings.Repeat(after, depth) + " FROM sales"
	}
	for _, sql := range []string{
		nested("sqrt(", ")", 90), nested("to_char(", ", '9.9')::float", 90), nested("NOT ", "", 50_000),
		nested("- ", "", 50_000), nested("", "::int::text", 20_000), nested("", "+1", 100_000),
		nested("CASE WHEN true THEN ", " END", 10_000),
		"SELECT " + strings.Repeat("*,", 50_000) + "1 FROM sales" + strings.Repeat(",sales", 20_000),
	} {
		_, err := translate(sql)
		require.Error(t, err, "%.40s", sql)
		assert.Equal(t, answer.TooLarge, answer.Classify(err).Code, "%.40s", sql)
	}
}

// FuzzTranslate requires a translation or a refusal, and no panic. Its seeds are cut short and have words left out.
func FuzzTranslate(f *testing.F) {
	for _, sql := range []string{
		`WITH RECURSIVE r ( a ) AS ( VALUES ( 1 ) UNION SELECT a + 1 FROM r ) SELECT DISTINCT ON ( a ) r . *
			FROM r JOIN sales s USING ( a ) , unnest ( ARRAY [ 1 , '2' ] ) WITH ORDINALITY u
			ORDER BY a DESC FETCH FIRST 2 ROWS ONLY`,
		`SELECT to_char ( t , 'FMDDth Mon' ) , to_date ( '2011-1-2' , 'YYYY-MM-DD' ) ,
			date_bin ( '1 h' , t , '2001-01-01' ) , substring ( 'a' FROM 1 FOR n ) ,
		 trim ( BOTH 'a' FROM 'b' ) , format ( '%s' , x ) , power ( x , n ) FROM sales`,
		`SELECT CASE n WHEN 1 THEN 2 ELSE 3 END :: numeric ( 5 , 2 ) , ( n , x ) < ( 1 , 2 ) , n = ANY ( '{1}' ) ,
			sum ( x ) FILTER ( WHERE n IN ( 1 ) ) OVER ( ORDER BY t ROWS 1 PRECEDING ) , t AT TIME ZONE 'UTC+3' ,
			percentile_cont ( 0.5 ) WITHIN GROUP ( ORDER BY x ) , ( ARRAY [ n ] ) [ '' ] , '{}' :: json -> 'a' ,
			make_interval ( days => 1 ) , INTERVAL '1' DAY FROM sales TABLESAMPLE SYSTEM ( 10 ) GROUP BY ROLLUP ( n )`,
	} {
		words := strings.Fields(sql)
		for i := range words {
			f.Add(strings.Join(words[:i+1], " "))
			f.Add(strings.Join(words[:i], " ") + " " + strings.Join(words[i+1:], " "))
		}
	}
	f.Fuzz(func(t *testing.T, sql string) {
		if _, err := translate(sql); err != nil {
			assert.NotEqual(t, answer.Internal, answer.Classify(err).Code)
		}
	})
}

func BenchmarkTranslate(b *testing.B) {
	for b.Loop() {
		_, err := translate(`SELECT date_trunc('week', t), n / 10, sum(x) FROM sales WHERE n IN (1, 2) AND
			t >= to_timestamp('2011-01-01 00:00:00.000000', 'YYYY-MM-DD HH24:MI:SS.US') GROUP BY 1, 2 ORDER BY 3 DESC`)
		require.NoError(b, err)
	}
}
