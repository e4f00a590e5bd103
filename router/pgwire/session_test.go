package pgwire_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSQLStates(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, "").DSN())
	for sql, state := range map[string]string{
		"SELEC 1": "42601", "SELECT * FROM nothing": "42P01", "SELECT dealy FROM flights": "42703", "SELECT nothing(1)": "42883",
		"SELECT origin, count(*) FROM flights": "42803", "SELECT origin::INT FROM flights": "22P02", "SELECT 2147483647::INT + delay FROM flights": "22003",
		"DELETE FROM flights": "42501", "SELECT * FROM read_text('notes.txt')": "42501", "LISTEN news": "0A000",
		"SET nothing = 1": "42704", "SET stratad.error = 2": "22023", "SET TIME ZONE 'Nowhere'": "22023",
		estimated + " WITH ERROR 0.00001 BEHAVIOR 'strict'":                   "P0001",
		"SELECT " + strings.Repeat("(", 101) + "1" + strings.Repeat(")", 101): "54000",
		"SELECT '" + strings.Repeat("x", 256<<10) + "'":                       "54000",
	} {
		assert.Equal(t, state, c.text(sql), "%.80s", sql)
		assert.Equal(t, state, stateOf(c.PgConn().ExecParams(t.Context(), sql, nil, nil, nil, nil).Read().Err), "%.80s", sql)
		require.Equal(t, "1", c.text("SELECT 1"))
	}
	var reported *pgconn.PgError
	_, err := c.PgConn().Exec(t.Context(), "SELECT 'é'; SELECT * FROM nothing").ReadAll()
	require.ErrorAs(t, err, &reported)
	assert.EqualValues(t, 27, reported.Position)
}

func TestLongAndBareNamesOfTables(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, "").DSN())
	const counts = "SELECT origin, count(*) FROM flights WHERE origin < 'E' GROUP BY origin ORDER BY 1"
	const long = `SELECT public.flights.origin, count(*) FROM stratad.public.flights WHERE stratad."public".flights.origin < 'E' GROUP BY"public"."flights"."origin" ORDER BY 1`
	for sql, plain := range map[string]string{
		long: counts, "EXPLAIN " + long: "EXPLAIN " + counts,
		"SELECT public.flights.* FROM public.flights ORDER BY ALL LIMIT 2": "FROM flights ORDER BY ALL LIMIT 2",
		"SELECT stratad.samples.qcs FROM stratad.stratad.samples":          "SELECT qcs FROM stratad.samples",
		"SELECT max(stored.hourly.row_count) FROM stored.hourly":           "SELECT max(row_count) FROM stored.hourly",
		"TABLE flights ORDER BY ALL LIMIT 2":                               "FROM flights ORDER BY ALL LIMIT 2",
		"DESCRIBE flights":                                                 "DESCRIBE SELECT * FROM flights",
		"desc stratad.samples;":                                            "DESCRIBE SELECT * FROM stratad.samples",
		"SUMMARIZE stratad.samples":                                        "SUMMARIZE SELECT * FROM stratad.samples",
	} {
		assert.Equal(t, c.values(plain), c.values(sql), sql)
	}
	assert.Equal(t, "42P01", c.text("DESCRIBE sqlite_master"))
}

func TestTheContractIsASetting(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "error: 0.2")
	exact := func(c *client) bool {
		assert.Contains(t, c.text(estimated), ".")
		return c.notices == nil
	}
	c := connect(t, s.DSN())
	require.False(t, exact(c))
	assert.Regexp(t, `^approximate answer from sample by_\w+; relative error up to 0\.\d+ at 95% confidence`, c.notices[0])
	c.text("SET stratad.confidence TO '0.99'; " + estimated)
	assert.Contains(t, c.notices[0], "at 99% confidence")
	c.text("SET stratad.error = 0")
	assert.True(t, exact(c))
	assert.False(t, exact(connect(t, s.DSN())), "another connection has its own")
	assert.Equal(t, "0.2|0.95", c.text("RESET ALL; SELECT current_setting('stratad.error'), current_setting('stratad.confidence')"))

	assert.True(t, exact(connect(t, s.DSN()+" stratad.error=0")))
	c = connect(t, s.DSN()+" options='-c stratad.error=0.00001 --stratad.behavior=strict'")
	assert.Equal(t, "P0001", c.text(estimated))
	assert.Contains(t, c.text(estimated+" WITH ERROR 0.5"), ".")
	assert.Equal(t, "strict", c.text("SET stratad.behavior = do_nothing; DISCARD ALL; SHOW stratad.behavior"))
	assert.Equal(t, "22023", refusal(t, s.DSN()+" options='-c stratad.confidence=95'"))
	assert.Equal(t, "42704", refusal(t, s.DSN()+" options='-c stratad.eror=0'"))
	assert.Equal(t, "42601", refusal(t, s.DSN()+" options='stratad.error=0'"), "a dropped option would leave answers approximate")
}

func TestTransactionsRollSettingsBack(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, "").DSN())
	for _, step := range []struct {
		script, want string
		status       byte
	}{
		{"BEGIN; SET LOCAL stratad.error = 0; SHOW stratad.error", "0", 'T'},
		{"COMMIT; SHOW stratad.error", "0.1", 'I'},
		{"START TRANSACTION READ ONLY; SET stratad.error = 0.3; ROLLBACK; SHOW stratad.error", "0.1", 'I'},
		{"BEGIN; SET stratad.error = 0.3; SAVEPOINT a; SET stratad.error = 0.4; SELEC", "42601", 'E'},
		{"SELECT 1", "25P02", 'E'},
		{"ROLLBACK TO SAVEPOINT a; RELEASE a; COMMIT; SHOW stratad.error", "0.3", 'I'},
		{"BEGIN; SET LOCAL stratad.error = 0.5; SET stratad.error = 0.5; COMMIT; SHOW stratad.error", "0.5", 'I'},
		{"BEGIN; SET LOCAL stratad.error = 0; SET stratad.confidence = 0.9; COMMIT; SHOW stratad.error; SHOW stratad.confidence", "0.5\n0.9", 'I'},
		{"SAVEPOINT a", "25P01", 'I'},
		{"SET extra_float_digits = 3; SET client_encoding TO 'UTF8'; SET DateStyle = ISO, MDY; SET search_path = \"$user\", public; -- ping", "", 'I'},
	} {
		assert.Equal(t, step.want, c.text(step.script), step.script)
		assert.Equal(t, string(step.status), string(c.PgConn().TxStatus()), step.script)
	}
}

func TestTimeZones(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, "").DSN())
	for zone, want := range map[string]string{
		"'america/new_york'": "2000-12-31 19:00:00-05|19", "2": "2001-01-01 02:00:00+02|2", "'GMT-02:00'": "2001-01-01 02:00:00+02|2",
		"'Asia/Calcutta'": "2001-01-01 05:30:00+05:30|5", "DEFAULT": "2001-01-01 00:00:00+00|0",
	} {
		assert.Equal(t, want, c.text("SET TIME ZONE "+zone+"; SELECT t, hour(t) FROM (SELECT TIMESTAMPTZ '2001-01-01 00:00:00Z' AS t)"), zone)
		assert.Equal(t, c.text("SHOW TIME ZONE"), c.PgConn().ParameterStatus("TimeZone"))
	}
	// A stored time is UTC in any zone.
	const count = "SELECT count(*) FROM flights WHERE date < TIMESTAMPTZ '2001-01-01 01:00:00Z' WITH ERROR 0"
	assert.Equal(t, "360\n360", c.text("SET timezone = 'UTC'; "+count+"; SET timezone = 'Europe/Paris'; "+count))
	// JDBC always sets a zone, which must not cost it the samples.
	assert.Regexp(t, "^sample", c.text("EXPLAIN "+estimated))
	assert.Regexp(t, "^totals", c.text("EXPLAIN SELECT date_trunc('hour', date), count(*) FROM flights WHERE date >= '2001-01-02' GROUP BY 1"))
}
