package pgwire_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// many is past the default of max_result_rows, and endless would never end.
const (
	many    = "SELECT i FROM range(1200000) t(i)"
	endless = "SELECT i FROM range(1000000000000) t(i) WHERE i % 100 = 0"
)

// countInOrder returns how many rows a query gives, which must be 0, 1, 2 and so on.
func (c *client) countInOrder(sql string) (rows int, state string) {
	result := c.PgConn().ExecParams(c.t.Context(), sql, nil, nil, nil, nil)
	for ; result.NextRow(); rows++ {
		if got := string(result.Values()[0]); got != strconv.Itoa(rows) {
			return rows, "row " + got + " is out of place"
		}
	}
	_, err := result.Close()
	return rows, stateOf(err)
}

func TestALargeResultStreams(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "")
	// Identical queries cannot share rows that stream.
	results := make(chan string)
	for range 3 {
		c := connect(t, s.DSN())
		go func() { results <- fmt.Sprint(c.countInOrder(many)) }()
	}
	for range 3 {
		assert.Equal(t, "1200000", <-results)
	}
	c := connect(t, s.DSN())
	s.AwaitRunning(0)
	testbed.Await(t, "the log to count the rows", func() bool {
		return c.text("SELECT count(*) FROM stratad.queries WHERE row_count = 1200000") == "3"
	})

	rows, state := c.countInOrder(`SELECT CAST(CASE WHEN i < 200000 THEN i::TEXT ELSE 'x' END AS INT),
		repeat('x', 200) FROM range(300000) t(i)`)
	assert.Positive(t, rows)
	assert.Equal(t, "22P02", state)
	assert.Equal(t, "57014", c.text("SET statement_timeout = 300; "+endless))
	s.AwaitRunning(0)
}

func TestAStreamKeepsToTheLimitsThatAreSet(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.ServeWith(t, "engine: {max_spill: 1MB, max_result_rows: 1200000}", "").DSN())
	assert.Equal(t, "1200000", fmt.Sprint(c.countInOrder(many)), "it goes through less disk than it takes")
	_, state := c.countInOrder("SELECT i FROM range(1200001) t(i)")
	assert.Equal(t, "54000", state)
	assert.Equal(t, "53100", c.text("DECLARE kept CURSOR FOR "+many+"; MOVE ALL kept"))
	assert.Equal(t, "1199999", c.text("DECLARE once NO SCROLL CURSOR FOR "+many+"; FETCH ABSOLUTE 1200000 once"))
}

func TestACursorIsReadWhileItsQueryRuns(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "")
	c := connect(t, s.DSN())
	assert.Equal(t, "0\n100", c.text("BEGIN; DECLARE a CURSOR FOR "+endless+"; FETCH 2 a"))
	assert.Equal(t, "700000\n699999\n1199999", c.text("DECLARE b CURSOR FOR "+many+"; FETCH ABSOLUTE 700001 b; FETCH PRIOR b; FETCH LAST b"))
	assert.Equal(t, "200\n20000", c.text("FETCH a; SELECT count(*) FROM flights"))
	assert.Empty(t, c.text("COMMIT"))
	s.AwaitRunning(0)
	assert.Equal(t, "34000", c.text("FETCH a"))
	assert.Equal(t, "0", c.text("SELECT count(*) FROM stratad.queries WHERE error_code IS NOT NULL"))

	c.text("DECLARE a CURSOR WITH HOLD FOR " + endless)
	require.NoError(t, c.Close(t.Context()))
	s.AwaitRunning(0)
}

func TestCopyAndExecuteAreRoutedAndGuarded(t *testing.T) {
	t.Parallel()
	c := connect(t, testbed.Serve(t, "").DSN())
	var out bytes.Buffer
	tag, err := c.PgConn().CopyTo(t.Context(), &out, "COPY flights (origin) TO STDOUT (FORMAT csv, HEADER)")
	require.NoError(t, err)
	assert.Equal(t, "COPY 20000", tag.String())
	assert.True(t, strings.HasPrefix(out.String(), "origin\nORD\nDFW\n"))

	_, err = c.PgConn().CopyTo(t.Context(), io.Discard, "COPY ("+estimated+") TO STDOUT")
	require.NoError(t, err)
	assert.Len(t, c.notices, 1, "an estimate says so")

	assert.Equal(t, "10000", c.text("PREPARE p AS SELECT count(*) FROM flights WHERE origin = ANY($1); EXECUTE p('{ ORD , \"ATL\", \" DFW\"}')"))
	assert.Equal(t, "totals", c.text("SELECT route FROM stratad.queries ORDER BY id DESC LIMIT 1"))
	for _, array := range []string{"$1::text[]", "CAST($1 AS character varying[])"} {
		count := "SELECT count(*) FROM flights WHERE origin = ANY(" + array + ")"
		assert.Equal(t, [][]any{{int64(10000)}}, c.values(count, []string{"ORD", "ATL"}))
		assert.Equal(t, "totals", c.text("SELECT route FROM stratad.queries ORDER BY id DESC LIMIT 1"))
	}
	for sql, state := range map[string]string{
		"COPY flights TO '/tmp/out.csv'": "42501", "COPY flights TO PROGRAM 'true'": "42501", "COPY flights FROM STDIN": "42501",
		"COPY (FROM read_text('notes.txt')) TO STDOUT": "42501", "COPY (DROP SAMPLE TABLE by_origin) TO STDOUT": "42601",
		"COPY (": "42601", "DECLARE c CURSOR WITH HOLD FOR": "42601", "DECLARE c CURSOR WITH HOLD FOR READ ONLY": "42601", "PREPARE q (": "42601",
		"EXECUTE p": "42601", "FETCH": "42601",
	} {
		assert.Equal(t, state, c.text(sql), sql)
	}
}

func TestAnotherMinorVersionIsNegotiatedDown(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "")
	const v30 = pgproto3.ProtocolVersion30
	for asked, want := range map[uint32]pgproto3.BackendMessage{
		v30:        &pgproto3.AuthenticationOk{},
		v30 + 1:    &pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: v30, UnrecognizedOptions: []string{}},
		v30 + 2:    &pgproto3.AuthenticationOk{},
		v30 + 9999: &pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: v30, UnrecognizedOptions: []string{}},
		4 << 16: &pgproto3.ErrorResponse{
			Severity: "FATAL", SeverityUnlocalized: "FATAL", Code: "0A000", Message: "protocol 4.0 is not served; ask for 3.0",
		},
	} {
		socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.Postgres)
		require.NoError(t, err)
		defer socket.Close()
		frontend := pgproto3.NewFrontend(socket, socket)
		frontend.Send(&pgproto3.StartupMessage{ProtocolVersion: asked, Parameters: map[string]string{"user": "ada"}})
		require.NoError(t, frontend.Flush())
		got, err := frontend.Receive()
		require.NoError(t, err)
		assert.Equal(t, want, got)
		for _, failed := got.(*pgproto3.ErrorResponse); !failed; {
			got, err = frontend.Receive()
			require.NoError(t, err)
			if _, ready := got.(*pgproto3.ReadyForQuery); ready {
				break
			}
		}
	}
}
