//go:build interop

package postgres

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// transcript returns all that a client learns from a statement: its rows and tag, or its SQLSTATE.
func transcript(t *testing.T, conn *pgconn.PgConn, sql string) string {
	var out bytes.Buffer
	var err error
	if strings.HasPrefix(sql, "COPY") {
		var tag pgconn.CommandTag
		tag, err = conn.CopyTo(t.Context(), &out, sql)
		out.WriteString(tag.String())
	} else {
		var results []*pgconn.Result
		results, err = conn.Exec(t.Context(), sql).ReadAll()
		for _, result := range results {
			fmt.Fprintf(&out, "%q %s\n", result.Rows, result.CommandTag)
		}
	}
	if reported, ok := errors.AsType[*pgconn.PgError](err); ok {
		return reported.Code
	}
	require.NoError(t, err, sql)
	return out.String()
}

const (
	awkwardRows = `SELECT * FROM (VALUES (1, 'plain'), (2, ''), (3, NULL), (4, 'a,b|c'), (5, 'say "hi"'), (6, 'back\slash'),
		(7, 'two' || chr(10) || 'lines' || chr(13)), (8, chr(9) || chr(8) || chr(11) || chr(12) || chr(1)), (9, '\.'),
		(10, '\N'), (11, 'NULL'), (12, ' é '' ')) AS t(id, "the, text") ORDER BY id`
	typedRow = `SELECT true, 1::smallint, 2, 3::bigint, 0.5::real, 0.1::float8, -12.50::numeric(6,2), 0::numeric(6,2),
		100000::numeric(9,0), DATE '1969-12-31', TIME '01:02:03', TIMESTAMP '2001-02-03 04:05:06.7',
		TIMESTAMPTZ '2001-02-03 04:05:06Z', INTERVAL '1 day 02:00:00', NULL::int`
	fiveRows = "SELECT i FROM generate_series(1, 5) AS t(i) ORDER BY i"
)

func copyStatements() (statements []string) {
	for _, options := range []string{
		"", "(FORMAT text, HEADER)", "(DELIMITER '|', NULL 'NULL')", "(FORMAT csv)", "(FORMAT csv, HEADER true, NULL 'NULL')",
		`(FORMAT csv, DELIMITER E'\t', QUOTE '''', ESCAPE '\')`, "(FORMAT csv, FORCE_QUOTE *, HEADER)", "(FORMAT binary)",
		"WITH CSV HEADER", "BINARY", "WITH DELIMITER AS ';' NULL AS '-' CSV QUOTE AS '$'", "(FORMAT 'csv', HEADER off)",
		"(FORMAT xml)", "(FORMAT binary, HEADER)", "(QUOTE 'x')", "(DELIMITER 'ab')", "(DELIMITER 'a')", "(COLOUR 'red')",
		"(FORMAT csv, FORMAT csv)", "(FORMAT csv, FORCE_QUOTE (id))", "CSV FORCE QUOTE id", "(ENCODING 'UTF8')",
	} {
		for _, query := range []string{awkwardRows, awkwardRows + " LIMIT 0", `SELECT '\.' AS id`} {
			statements = append(statements, "COPY ("+query+") TO STDOUT "+options)
		}
	}
	return append(statements, "COPY ("+typedRow+") TO STDOUT", "COPY ("+typedRow+") TO STDOUT BINARY")
}

// movements returns a seeded walk of cursors, which often stops at their ends.
func movements() (statements []string) {
	random := rand.New(rand.NewPCG(1, 2))
	directions := []string{
		"", "NEXT", "PRIOR", "FIRST", "LAST", "ALL", "FORWARD", "BACKWARD", "FORWARD ALL", "BACKWARD ALL",
		"#", "ABSOLUTE #", "RELATIVE #", "FORWARD #", "BACKWARD #", "#", "ABSOLUTE #", "RELATIVE #",
	}
	for _, query := range []string{fiveRows, fiveRows + " LIMIT 0"} {
		statements = append(statements, "BEGIN", "DECLARE c SCROLL CURSOR FOR "+query)
		for range 300 {
			direction := strings.Replace(directions[random.IntN(len(directions))], "#", fmt.Sprint(random.IntN(15)-7), 1)
			statements = append(statements, []string{"FETCH ", "MOVE "}[random.IntN(2)]+direction+" FROM c")
		}
		statements = append(statements, "COMMIT")
	}
	return statements
}

var lifetimes = strings.Split(strings.ReplaceAll(`DECLARE c CURSOR FOR @
BEGIN; DECLARE c NO SCROLL CURSOR FOR @; FETCH 2 c; FETCH RELATIVE 2 c; FETCH ALL c; FETCH c
FETCH PRIOR c
FETCH c
ROLLBACK
BEGIN; DECLARE held CURSOR WITH HOLD FOR @; DECLARE c CURSOR FOR @; FETCH held; COMMIT; FETCH held
FETCH c
DECLARE held CURSOR WITH HOLD FOR @
BEGIN; DECLARE lost CURSOR WITH HOLD FOR @; ROLLBACK; FETCH held
FETCH lost
BEGIN; DECLARE a CURSOR FOR @; SAVEPOINT s; DECLARE b CURSOR FOR @; FETCH a; ROLLBACK TO s; FETCH a
FETCH b
ROLLBACK
CLOSE held
CLOSE held
DECLARE "B" BINARY CURSOR FOR SELECT 7, 'x'::text; FETCH "B"; CLOSE ALL
PREPARE p (int, text) AS SELECT $1 + 1, upper($2); EXECUTE p(-3, 'it''s'); EXECUTE p(1 + 1, NULL); EXECUTE p('4', 'a' || 'b')
PREPARE p AS SELECT 1
EXECUTE p(1)
PREPARE q AS SELECT i FROM (@) AS s WHERE i = ANY($1) ORDER BY i; EXECUTE q('{2,4}'); EXECUTE q(ARRAY[1, 5])
PREPARE r (numeric, date, bigint[]) AS SELECT $1, $2 + 1, 2 = ANY($3); EXECUTE r(1.25, '2001-01-31', '{1,2}')
PREPARE bad AS SELECT * FROM nothing_here
EXECUTE bad
DEALLOCATE p
EXECUTE p(1, 'a')
DECLARE held CURSOR WITH HOLD FOR @
DISCARD PLANS
DISCARD ALL
EXECUTE q('{}')
FETCH held`, "@", fiveRows), "\n")

func TestCopyCursorsAndPrepareAgreeWithPostgreSQL(t *testing.T) {
	t.Parallel()
	theirs, ours := connect(t, testbed.StartPostgres(t)), connect(t, testbed.Serve(t, "").DSN())
	for _, statements := range [][]string{copyStatements(), movements(), lifetimes} {
		for _, sql := range statements {
			assert.Equal(t, transcript(t, theirs, sql), transcript(t, ours, sql), strings.ReplaceAll(sql, awkwardRows, "..."))
		}
	}
}
