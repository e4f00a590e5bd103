package e2e_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/prometheus/procfs"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// promisedMemory is what docs/limits.md adds up to for an idle daemon with a memory_limit of 256MB.
const promisedMemory = 256e6 + 128e6 + 64e6 + 32e6 + 250e6

func peakMemory(t *testing.T, p *testbed.Process) float64 {
	process, err := procfs.NewProc(p.Pid())
	require.NoError(t, err)
	status, err := process.NewStatus()
	require.NoError(t, err)
	return float64(status.VmHWM)
}

// smallDaemon has a table with rows, and returns how to reach it over PostgreSQL's protocol.
func smallDaemon(t *testing.T) (s *testbed.Stream, dsn string) {
	s = testbed.NewStream(t)
	s.Configure(s.YAML + "\nengine: {memory_limit: 256MB, threads: 2}")
	s.Start()
	require.NoError(t, s.Send(1000))
	s.Check()
	return s, "host=" + s.Dir + "/data port=5433"
}

// keepBusy has ingest and small queries go on until stop is called.
func keepBusy(t *testing.T, s *testbed.Stream) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var others errgroup.Group
	others.Go(func() (err error) {
		for ; ctx.Err() == nil && err == nil; time.Sleep(50 * time.Millisecond) {
			_, err = s.Query(t.Context(), "SELECT kind, count(DISTINCT id) FROM events GROUP BY kind")
			err = errors.Join(err, s.Send(10))
		}
		return err
	})
	return func() {
		cancel()
		require.NoError(t, others.Wait())
	}
}

func TestNoQueryTakesTheProcessPastItsBound(t *testing.T) {
	t.Parallel()
	s, dsn := smallDaemon(t)
	stop := keepBusy(t, s)
	for _, sql := range []string{
		"SELECT len(range(100000000))",
		"SELECT len(range(100000000 + id)) FROM events",
		"SELECT generate_series(1, 100000000 + id) FROM events",
		"SELECT length(repeat('x', 2000000000))",
		"SELECT max(length(repeat(kind, 1000000))) FROM events WHERE id % 3 = 0",
		"SELECT length(lpad('x', 2000000000, 'y'))",
		"SELECT length(printf('%2000000000d', 1))",
		"SELECT length(replace(repeat('x', 50000), 'x', repeat('y', 50000)))",
		"SELECT len(string_split(repeat('a,', 30000000), ','))",
		"SELECT len(list_resize([1], 1000000000))",
		"SELECT len(list_transform(range(20000), lambda x: range(20000)))",
		"SELECT json_array_length('[' || repeat('[],', 12000000) || '1]')",
		"SELECT median(hash(i)) FROM range(400000000) t(i)",
		"SELECT length(string_agg(repeat('x', 1000) || i)) FROM range(3000000) t(i)",
		"SELECT relname FROM pg_class WHERE length(repeat(relname, 500000000)) > 0",
		"SELECT repeat('x', 10000000) FROM range(2000)",
		"SELECT " + strings.Repeat("x, ", 500) + "x FROM (SELECT repeat('x', 4e6::INT) x)",
	} {
		name := sql[:min(len(sql), 80)]
		conn, err := pgconn.Connect(t.Context(), dsn)
		require.NoError(t, err)
		err = conn.ExecParams(t.Context(), sql, nil, nil, nil, nil).Read().Err
		if reported := new(pgconn.PgError); assert.ErrorAs(t, err, &reported, name) {
			assert.Equal(t, "53200", reported.Code, "%s: %s", name, reported.Message)
		}
		require.NoError(t, conn.Close(t.Context()))
		require.Less(t, peakMemory(t, s.Process), promisedMemory, name)
	}
	_, err := s.Query(t.Context(), "SELECT len(range(100000000))")
	require.ErrorContains(t, err, "engine.memory_limit (256 MB)")
	stop()
	assert.Equal(t, "1000000", s.Value("SELECT len(range(1000000))"))
	require.NoError(t, s.Send(1000))
	s.Check()
	s.Stop()
}

func TestACommitThatFindsThePoolFullHarmsNothing(t *testing.T) {
	t.Parallel()
	s, _ := smallDaemon(t)
	var sending errgroup.Group
	for range 30 {
		sending.Go(func() (err error) {
			for i := 0; i < 20 && err == nil; i++ {
				time.Sleep(5 * time.Millisecond)
				err = s.Send(10)
			}
			return err
		})
		_, err := s.Query(t.Context(), "SELECT length(string_agg(repeat('x', 1000) || i)) FROM range(3000000) t(i)")
		require.ErrorContains(t, err, "engine.memory_limit")
		require.NoError(t, sending.Wait())
	}
	s.Check()
	s.Stop()
}

func TestClientsThatDoNotReadShareOneBound(t *testing.T) {
	t.Parallel()
	s, dsn := smallDaemon(t)
	const clients = 25
	// Each answer is 15 MB, and no two are the same.
	large := func(n int) string { return fmt.Sprintf("SELECT repeat('x', 1000) || %d FROM range(15000)", n) }
	for n := range clients {
		conn, err := pgconn.Connect(t.Context(), dsn)
		require.NoError(t, err)
		defer conn.Conn().Close()
		conn.Exec(t.Context(), large(n)).NextResult()

		socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.HTTP)
		require.NoError(t, err)
		defer socket.Close()
		body := strings.NewReader(fmt.Sprintf(`{"sql": %q}`, large(clients+n)))
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+s.HTTP+"/v1/query", body)
		require.NoError(t, err)
		request.Header.Set("Content-Type", "application/json")
		require.NoError(t, request.Write(socket))
		status, err := bufio.NewReader(socket).ReadString('\n')
		require.NoError(t, err)
		assert.Regexp(t, "^HTTP/1.1 (200|429)", status)
	}
	assert.Less(t, peakMemory(t, s.Process), promisedMemory)
	assert.Equal(t, "1", s.Value("SELECT 1"))
	testbed.Await(t, "a stalled client to make room", func() bool {
		a, err := s.Query(t.Context(), large(-1))
		return err == nil && len(a.Rows) == 15000
	})
}
