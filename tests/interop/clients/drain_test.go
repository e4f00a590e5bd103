//go:build interop

package clients

import (
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSIGTERMDrains(t *testing.T) {
	t.Parallel()
	broker, err := devbroker.Start("127.0.0.1:0")
	require.NoError(t, err)
	defer broker.Close()
	d := testbed.NewProcess(t, fmt.Sprintf("kafka: {brokers: [%q]}\nrouter: {http: $HTTP}\nstorage: {min_free: 0}\ntables: [%s]", broker.ListenAddrs()[0], testbed.Flights))
	d.Start()
	dsn := "port=5433 host=" + filepath.Join(d.Dir, "data")
	connect := func() (conn *pgconn.PgConn) {
		testbed.Await(t, "the socket", func() bool {
			conn, err = pgconn.Connect(t.Context(), dsn)
			return err == nil
		})
		t.Cleanup(func() { _ = conn.Conn().Close() })
		return conn
	}
	// Each answer is more than a socket holds, so it is in flight until it is read.
	const large = "SELECT repeat('x', 1000) FROM range(20000)"
	idle, read := connect(), connect().ExecParams(t.Context(), large, nil, nil, nil, nil)
	connect().ExecParams(t.Context(), large, nil, nil, nil, nil) // never read

	signaled := time.Now()
	d.Signal(syscall.SIGTERM)
	_, err = idle.ReceiveMessage(t.Context())
	require.ErrorContains(t, err, "57P01")
	result := read.Read()
	require.NoError(t, result.Err)
	assert.Len(t, result.Rows, 20000)
	d.Wait()
	assert.GreaterOrEqual(t, time.Since(signaled), 10*time.Second, "the stuck client gets the whole drain time")
	t.Logf("exited %s after SIGTERM", time.Since(signaled))
}
