package parse_test

import (
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func nested(before, after string, depth int) string {
	return "SELECT " + strings.Repeat(before+" ", depth) + "x" + strings.Repeat(after, depth)
}

func TestNestingThatCopiesOperandsIsBounded(t *testing.T) {
	for before, after := range map[string]string{
		"(": ") BETWEEN true AND true", "abs(": ") NOT BETWEEN 1 AND 2", "nullif(": ", 1)", "CASE": " WHEN 1 THEN 1 WHEN 2 THEN 2 END",
	} {
		_, err := parse.Scan(nested(before, after, 8))
		require.NoError(t, err, before)
		_, err = parse.Scan(nested(before, after, 9))
		require.ErrorContains(t, err, "repeat", before)
	}
	_, err := parse.Scan(nested("CASE ", strings.Repeat(" WHEN 1 THEN 1", 5000)+" END", 2))
	require.ErrorContains(t, err, "long operand")
	for _, sql := range []string{
		nested("CASE y WHEN 1 THEN 1 WHEN 2 THEN 2 ELSE ", " END", 50),
		nested("CASE WHEN a THEN 1 WHEN b THEN ", " END", 50),
		"SELECT nullif(CASE x" + strings.Repeat(" WHEN 1 THEN 1", 1000) + " END, 0)",
	} {
		_, err := parse.Scan(sql)
		assert.NoError(t, err)
	}
}

func TestDepthAndLookalikeNames(t *testing.T) {
	db, err := engine.Open(engine.Options{Threads: 1})
	require.NoError(t, err)
	defer db.Close()
	read := func(sql string) (*parse.Query, error) {
		s, err := parse.Scan(sql)
		require.NoError(t, err)
		return s.Parse(t.Context(), db)
	}
	for _, sql := range []string{nested("NOT ", "", 3000), nested("1+", "", 3000), nested("CASE WHEN true THEN ", " END", 3000)} {
		_, err := read(sql)
		var mistake *parse.Error
		require.ErrorAs(t, err, &mistake)
		assert.Equal(t, parse.TooLarge, mistake.Fault)
	}
	for cte, tables := range map[string]int{"SQLITE_master": 0, "sqlİte_master": 1, "ſqlite_master": 1} {
		q, err := read(`WITH "` + cte + `" AS (SELECT 1) SELECT * FROM sqlite_master`)
		require.NoError(t, err)
		assert.Len(t, q.Tables, tables, cte)
	}
}
