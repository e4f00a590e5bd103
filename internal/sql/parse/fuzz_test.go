package parse_test

import (
	"testing"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stretchr/testify/require"
)

// FuzzPrePass requires that any text is refused or parsed without a panic, that tokens and tables
// lie where they say, and that DuckDB finds one SELECT in what the pre-pass lets through.
func FuzzPrePass(f *testing.F) {
	db, err := engine.Open(engine.Options{Threads: 1})
	require.NoError(f, err)
	f.Cleanup(db.Close)
	for _, sql := range []string{
		"SELECT origin, avg(delay) AS d FROM flights GROUP BY 1 WITH ERROR 0.05 ABSOLUTE 1 CONFIDENCE 0.99 BEHAVIOR 'strict';",
		"EXPLAIN SELECT count(), quantile(0.5)(x), toYear(t) FROM a.\"b c\" AS f SAMPLE 1/10 OFFSET 0.5 ORDER BY x LIMIT 1 BY y LIMIT 5",
		"WITH error AS (FROM t SAMPLE 0.1) SELECT 'é;''', $a$;$a$, E'\\';', [1, {'a': .5e-3}] /* ; /* ; */ */ FROM error -- ;",
	} {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		for _, span := range parse.Split(sql) {
			require.True(t, 0 <= span.From && span.From <= span.To && span.To <= len(sql))
		}
		s, err := parse.Scan(sql)
		if err != nil {
			return
		}
		end := 0
		for _, token := range s.Tokens {
			require.True(t, end <= token.From && token.From < token.To && token.To <= len(sql))
			end = token.To
		}
		q, err := s.Parse(t.Context(), db)
		if err != nil {
			require.NotErrorAs(t, err, new(*engine.Error), "the engine's own error gets out: %v", err)
			return
		}
		for _, table := range q.Tables {
			require.True(t, 0 <= table.From && table.From < table.To && table.To <= len(q.Text), "%v in %q", table, q.Text)
		}
		count, err := db.Query(t.Context(), "SELECT json_array_length(json_serialize_sql("+ast.Text(q.Text)+"), '$.statements')")
		require.NoError(t, err)
		require.Equal(t, "1", count.Columns[0].Text(0))
	})
}
