package ddl_test

import (
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/ddl"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stretchr/testify/require"
)

func scan(t *testing.T, sql string) *parse.Statement {
	t.Helper()
	statement, err := parse.Scan(sql)
	require.NoError(t, err)
	return statement
}

// FuzzDefinition requires that a refusal is the user's mistake, that what is stored reads the same at the next start,
// and that a sample can be dropped by the name that it was given.
func FuzzDefinition(f *testing.F) {
	for _, sql := range []string{
		ddl.Example,
		`CREATE SAMPLE TABLE IF NOT EXISTS app."a b" OPTIONS (baseTable 't', qcs 'f(a, b), "c"', fraction = 0.1,
			measures '"x", y', strataReservoirSize 50) AS (SELECT * FROM t);`,
		`CREATE EXTERNAL TABLE e (a INT, b DECIMAL(9, 2) NOT NULL) USING csv OPTIONS (path 's3a://k:s@b/p', sep ';')`,
		`CREATE TABLE s USING column_sample OPTIONS (qcs 'a', fraction '0.1') AS SELECT * FROM t`,
		`DROP SAMPLE TABLE IF EXISTS main.s`,
	} {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		statement, err := parse.Scan(sql)
		if err != nil {
			return
		}
		if _, err := ddl.ParseDrop(statement); err != nil {
			require.NotEqual(t, answer.Internal, answer.Classify(err).Code)
		}
		create, err := ddl.ParseCreate(statement)
		if err != nil {
			require.NotEqual(t, answer.Internal, answer.Classify(err).Code)
		}
		if create == nil {
			return
		}
		again, err := ddl.ParseCreate(scan(t, create.SQL))
		require.NoError(t, err)
		require.Equal(t, create, again)
		drop, err := ddl.ParseDrop(scan(t, "DROP SAMPLE TABLE "+ast.Ident(create.Name)))
		require.NoError(t, err)
		require.Equal(t, create.Name, drop.Name)
	})
}
