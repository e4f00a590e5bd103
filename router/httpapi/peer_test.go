//go:build linux

package httpapi_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// dialAs opens sockets that belong to another user.
func dialAs(uid int) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := unix.Setfsuid(uid); err != nil {
			return nil, err
		}
		defer func() { _ = unix.Setfsuid(0) }()
		return new(net.Dialer).DialContext(ctx, network, address)
	}
}

func TestWithNoUsersTCPAdmitsWhomTheSocketAdmits(t *testing.T) {
	nobody, err := user.Lookup("nobody")
	if err != nil || os.Geteuid() != 0 {
		t.Skip("it takes root to connect as nobody")
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	s := testbed.Serve(t, "")
	send := func(route string) (int, string) {
		method, path, _ := strings.Cut(route, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, "http://"+s.HTTP+path, strings.NewReader(count))
		require.NoError(t, err)
		request.Header.Set("Content-Type", "application/json")
		response, err := (&http.Transport{DialContext: dialAs(uid), DisableKeepAlives: true}).RoundTrip(request)
		require.NoError(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, string(text)
	}
	logIn := func() error {
		settings, err := pgconn.ParseConfig("postgres://root@" + s.Postgres + "/stratad?sslmode=disable")
		require.NoError(t, err)
		settings.DialFunc = dialAs(uid)
		conn, err := pgconn.ConnectConfig(t.Context(), settings)
		if err != nil {
			return err
		}
		return conn.Close(t.Context())
	}

	for _, route := range []string{"GET /healthz", "GET /readyz", "GET /metrics"} {
		status, _ := send(route)
		assert.Equal(t, http.StatusOK, status, route)
	}
	const refusal = "OS user nobody may not use this daemon"
	for _, route := range []string{
		"POST /v1/query", "GET /v1/status", "GET /", "GET /console/strata/by_origin",
		"POST /v1/backup", "POST /v1/tables/flights/delete",
	} {
		status, reply := send(route)
		assert.Equal(t, http.StatusForbidden, status, route)
		assert.Contains(t, reply, refusal)
		assert.Contains(t, reply, "router.users")
	}
	require.ErrorContains(t, logIn(), refusal)

	for _, path := range []string{s.Socket, filepath.Dir(s.Socket), s.Dir} {
		require.NoError(t, os.Chown(path, 0, gid))
	}
	require.NoError(t, os.Chmod(s.Dir, 0o750))
	status, reply := send("POST /v1/query")
	assert.Equal(t, http.StatusOK, status, reply)
	require.NoError(t, logIn())
}
