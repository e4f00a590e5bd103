package pgwire_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveUsers serves the admin ada, and the readers rex, who may read flights, and nil, who may read no table.
func serveUsers(t *testing.T) (s *testbed.Served, as func(user string) *client) {
	hash, err := access.HashPassword("secret")
	require.NoError(t, err)
	s = testbed.Serve(t, fmt.Sprintf(`users: [{name: ada, role: admin, password_hash: %[1]q},
  {name: rex, tables: [Flights], error: 0, password_hash: %[1]q}, {name: nil, tables: [], password_hash: %[1]q}]`, hash))
	return s, func(user string) *client { return connect(t, s.DSN()+" password=secret user="+user) }
}

// overHTTP returns a reply's status and body.
func overHTTP(t *testing.T, s *testbed.Served, user, path, sql string) string {
	method := http.MethodGet
	if sql != "" {
		method = http.MethodPost
	}
	url := "http://" + user + ":secret@" + s.HTTP + path
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(fmt.Sprintf(`{"sql": %q}`, sql)))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return fmt.Sprint(reply.StatusCode, " ", string(body))
}

func TestAUserHasTheirOwnContractAndTables(t *testing.T) {
	t.Parallel()
	s, as := serveUsers(t)
	ada, rex, none := as("ada"), as("rex"), as("nil")
	assert.Equal(t, "0.1", ada.text("SHOW stratad.error"))
	assert.Equal(t, "0", rex.text("SET stratad.error = 0.5; RESET ALL; SHOW stratad.error"))
	assert.Contains(t, overHTTP(t, s, "ada", "/v1/query", estimated), `"exact":false`)
	assert.Contains(t, overHTTP(t, s, "rex", "/v1/query", estimated), `"exact":true`)

	for _, sql := range []string{
		"SELECT count(*) FROM flights", "SELECT (SELECT count(*) FROM public.FLIGHTS)", "SELECT count(*) FROM by_origin",
		"SELECT count(*) FROM stored.hourly", "DESCRIBE flights", "EXPLAIN SELECT count(*) FROM flights",
		"PREPARE p AS SELECT delay FROM flights", "DECLARE c CURSOR WITH HOLD FOR SELECT delay FROM flights",
	} {
		assert.NotEqual(t, "42501", rex.text(sql), sql)
		assert.Equal(t, "42501", none.text(sql), sql)
	}
	for _, sql := range []string{"COPY flights TO STDOUT", "SHOW TABLES", "SELECT dela FROM flights", "SELECT * FROM hourly"} {
		assert.Equal(t, "42501", none.text(sql), sql)
	}
	assert.Regexp(t, "^403 ", overHTTP(t, s, "nil", "/v1/query", estimated))
	assert.NotContains(t, overHTTP(t, s, "nil", "/v1/query", "FROM flight"), "flights")

	for _, from := range []string{
		"stratad.samples", "stratad.strata", "stratad.rollups", "pg_class WHERE relname IN ('flights', 'hourly')",
		"pg_attribute WHERE attname = 'delay'", "information_schema.columns WHERE column_name = 'delay'",
		"stratad.queries WHERE table_name = 'flights'", "pg_tables WHERE to_regclass('flights') IS NOT NULL",
	} {
		assert.Equal(t, "t", rex.text("SELECT count(*) > 0 FROM "+from), from)
		assert.Equal(t, "f", none.text("SELECT count(*) > 0 FROM "+from), from)
	}
	for _, path := range []string{
		"/v1/status", "/console/overview", "/console/workload", "/console/strata/by_origin", "/console/strata/by_origin/list",
	} {
		assert.Regexp(t, "flights|ORD", overHTTP(t, s, "rex", path, ""), path)
		assert.NotRegexp(t, "flights|ORD", overHTTP(t, s, "nil", path, ""), path)
	}
	assert.Regexp(t, "^403 ", overHTTP(t, s, "nil", "/metrics", ""))
}

func TestOneClientSeesAndStopsAnother(t *testing.T) {
	t.Parallel()
	s, as := serveUsers(t)
	ada, rex, other := as("ada"), as("rex"), as("nil")
	pid := rex.text("SELECT pg_backend_pid()")
	assert.Equal(t, fmt.Sprint(rex.PgConn().PID()), pid)
	rex.text("SET application_name = 'chart'; BEGIN")
	seen := "SELECT usename, application_name, state, query FROM pg_stat_activity WHERE pid = " + pid
	assert.Equal(t, "rex|chart|idle in transaction|SET application_name = 'chart'; BEGIN", ada.text(seen))

	ended := rex.background(testbed.SlowQuery)
	s.AwaitRunning(1)
	assert.Equal(t, "rex|chart|active|"+testbed.SlowQuery, ada.text(seen+" AND query_start > now() - INTERVAL '1 hour'"))
	assert.Equal(t, "rex|||<insufficient privilege>", other.text(seen))
	assert.Equal(t, "42501", other.text("SELECT pg_cancel_backend("+pid+")"))
	assert.Equal(t, "f", ada.text("SELECT pg_cancel_backend(999999)"))
	assert.Equal(t, "t", as("rex").text("SELECT pg_cancel_backend("+pid+")"))
	assert.Equal(t, "57014", ended())

	assert.Equal(t, "t", ada.text("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid='"+pid+"'"))
	testbed.Await(t, "the connection to end", func() bool { return ada.text(seen) == "" })
	assert.Equal(t, "1", other.text("SELECT 1"))

	var canceller sync.WaitGroup
	canceller.Go(func() {
		s.AwaitRunning(1)
		assert.Equal(t, "t", ada.text("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE application_name = 'HTTP'"))
	})
	assert.Contains(t, overHTTP(t, s, "rex", "/v1/query", testbed.SlowQuery), `"canceled"`)
	canceller.Wait()
}

func TestAZoneMayBeAnyOffset(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, "").DSN()+" TimeZone=GMT-05:30")
	const show = "SELECT t, extract(minute FROM t)::int, t::text FROM (SELECT TIMESTAMPTZ '2001-01-01 00:00:00Z' AS t) AS s"
	const india = "2001-01-01 05:30:00+05:30|30|2001-01-01 05:30:00+05:30"
	assert.Equal(t, india, c.text(show))
	assert.Equal(t, "2000-12-31 20:15:00-03:45|15|2000-12-31 20:15:00-03:45", c.text("SET TIME ZONE -3.75; "+show))
	assert.Equal(t, "GMT-05:30\n"+india, c.text("RESET ALL; SHOW TimeZone; "+show))
}
