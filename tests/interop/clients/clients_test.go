//go:build interop

// Package clients runs real PostgreSQL clients against a daemon.
package clients

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// command readies a client, with none of the environment that could send it elsewhere. The limit is only to end a hung one.
func command(t *testing.T, name string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	t.Cleanup(cancel)
	c, output := exec.CommandContext(ctx, name, args...), new(bytes.Buffer)
	c.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "LANG=C.UTF-8", "SLOW_QUERY=" + testbed.SlowQuery}
	c.Stdout, c.Stderr = output, output
	return c, output
}

func succeed(t *testing.T, name string, args ...string) string {
	t.Helper()
	c, output := command(t, name, args...)
	require.NoError(t, c.Run(), "%s", output)
	return output.String()
}

// securedURL serves over TLS to users only, and returns the reader's way in.
func securedURL(t *testing.T) string {
	secured, certFile := testbed.Secured(t)
	return fmt.Sprintf("postgresql://%s/stratad?user=rex&password=rex-secret&sslmode=verify-full&sslrootcert=%s", testbed.Serve(t, secured).Postgres, certFile)
}

func TestPsqlLooksAround(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "")
	psql := func(line string) string { return strings.TrimSpace(succeed(t, "psql", "-XAt", s.DSN(), "-c", line)) }
	const columns = "date|timestamp without time zone|||\ndelay|integer|||\ndistance|integer|||\norigin|text|||\ndestination|text|||"
	assert.Equal(t, "public|flights|table|stratad", psql(`\dt`))
	assert.Equal(t, columns, psql(`\d flights`))
	assert.Equal(t, columns, psql(`\d public.by_or*`))
	assert.Empty(t, psql(`\df`))
	for line, want := range map[string]string{
		`\d`: "public|by_origin|view", `\dt+`: "flights", `\d+ flights`: "delay|integer", `\d+ by_origin`: "delay|integer", `\dv+`: "A sample or rollup of flights",
		`\d stored.hourly`: "row_count|bigint", `\dv stratad.*`: "stratad|strata|view", `\dn`: "stored", `\l`: "stratad|stratad|UTF8", `\l+`: "pg_default",
		"SELECT avg(delay) FROM flights WHERE distance > 500": "NOTICE:  approximate answer from sample",
	} {
		assert.Contains(t, psql(line), want, line)
	}
	assert.Contains(t, succeed(t, "psql", "-XAt", securedURL(t), "-c", "SELECT current_user", "-c", `\conninfo`), "SSL connection")
}

func TestPsqlStopsItsQuery(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "")
	for signal, want := range map[os.Signal]string{os.Interrupt: "ERROR:  57014", os.Kill: ""} {
		psql, output := command(t, "psql", "-X", "-v", "VERBOSITY=verbose", s.DSN(), "-c", testbed.SlowQuery)
		require.NoError(t, psql.Start())
		s.AwaitRunning(1)
		require.NoError(t, psql.Process.Signal(signal))
		require.Error(t, psql.Wait())
		assert.Contains(t, output.String(), want)
		s.AwaitRunning(0)
	}
}

func TestPsycopg(t *testing.T) {
	t.Parallel()
	succeed(t, testbed.Tool(t, "python/bin/python"), "testdata/with_psycopg.py", testbed.Serve(t, "").DSN())
}

func TestSQLAlchemyWithPandas(t *testing.T) {
	t.Parallel()
	succeed(t, testbed.Tool(t, "python/bin/python"), "testdata/with_pandas.py", securedURL(t))
}

func TestJDBC(t *testing.T) {
	t.Parallel()
	jar, url := testbed.Tool(t, "postgresql.jar"), "jdbc:"+securedURL(t)
	for _, zone := range []string{"Asia/Kolkata", "GMT+05:30"} {
		succeed(t, "java", "-XX:TieredStopAtLevel=1", "-Duser.timezone="+zone, "-cp", jar, "testdata/WithJdbc.java", url)
	}
}

func TestOtherDrivers(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "")
	for _, driver := range []string{"adbc", "connectorx", "asyncpg", "odbc"} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			succeed(t, testbed.Tool(t, "drivers/bin/python"), "testdata/with_drivers.py", driver, s.Postgres)
		})
	}
}
