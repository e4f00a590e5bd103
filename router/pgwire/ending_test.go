package pgwire_test

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/router/pgwire"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAQueryStops(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "")
	c := connect(t, s.DSN())
	result := c.background(testbed.SlowQuery)
	s.AwaitRunning(1)
	require.NoError(t, c.PgConn().CancelRequest(t.Context()))
	assert.Equal(t, "57014", result())
	assert.Equal(t, "57014", c.text("SET statement_timeout = '20ms'; "+testbed.SlowQuery))
	assert.Equal(t, "1", c.text("RESET statement_timeout; SELECT 1"))

	// pgx would ask to cancel if it saw its socket fail, so it is not reading.
	s.AwaitRunning(0)
	c.PgConn().Frontend().Send(&pgproto3.Query{String: testbed.SlowQuery})
	require.NoError(t, c.PgConn().Frontend().Flush())
	s.AwaitRunning(1)
	require.NoError(t, c.PgConn().Conn().Close())
	s.AwaitRunning(0)
}

// farewell returns the SQLSTATE with which the server ends a connection.
func (c *client) farewell() string {
	_, err := c.PgConn().ReceiveMessage(c.t.Context())
	return stateOf(err)
}

// listen serves the bed's router once more, until stop is called. That returns what waits for the end.
func listen(t *testing.T, s *testbed.Served, drain time.Duration) (dsn string, stop func() (wait func() error)) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ended, gate := make(chan error, 1), access.NewGate(access.Policy{MaxConnections: 10, IdleTimeout: time.Hour})
	go func() { ended <- pgwire.Serve(ctx, listener, s.Router(), gate, drain, testbed.Log(t)) }()
	return "postgres://" + listener.Addr().String(), func() func() error {
		cancel()
		return func() error { return <-ended }
	}
}

func TestShutdownDrains(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "")
	dsn, stop := listen(t, s, time.Hour)
	idle, busy := connect(t, dsn), connect(t, dsn)
	// The answer is more than a socket holds, so the query is in flight until it is read.
	rows := busy.PgConn().ExecParams(t.Context(), "SELECT repeat('x', 1000) FROM flights", nil, nil, nil, nil)
	wait := stop()
	assert.Equal(t, "57P01", idle.farewell())
	result := rows.Read()
	require.NoError(t, result.Err)
	assert.Len(t, result.Rows, testbed.ServedRows)
	assert.Equal(t, "57P01", busy.farewell())
	require.NoError(t, wait())

	dsn, stop = listen(t, s, time.Millisecond)
	slow := connect(t, dsn).background(testbed.SlowQuery)
	s.AwaitRunning(1)
	require.NoError(t, stop()())
	assert.Equal(t, "57P01", slow())
}

func TestLimitsOnConnections(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "max_connections: 1")
	c := connect(t, s.DSN())
	assert.Equal(t, "53300", refusal(t, s.DSN()))
	result := c.background(testbed.SlowQuery)
	s.AwaitRunning(1)
	require.NoError(t, c.PgConn().CancelRequest(t.Context()), "a full listener still takes this")
	assert.Equal(t, "57014", result())

	// The length alone is enough to refuse a message.
	message, err := (&pgproto3.Query{String: strings.Repeat(" ", 3<<20)}).Encode(nil)
	require.NoError(t, err)
	_, err = c.PgConn().Conn().Write(message[:100])
	require.NoError(t, err)
	assert.Equal(t, "54000", c.farewell())
	testbed.Await(t, "the place to be free", func() bool { return refusal(t, s.DSN()) == "" })
}

func TestAnIdleConnectionIsClosed(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "57P05", connect(t, testbed.Serve(t, "idle_timeout: 1s").DSN()).farewell())
}
