//go:build interop

package testbed

import (
	"net"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// PostgresPrograms is where Debian has them.
const PostgresPrograms = "/usr/lib/postgresql/15/bin/"

// StartPostgres runs Debian's server on loopback, with settings given as name=value, and returns its URL.
func StartPostgres(t *testing.T, settings ...string) string {
	dir := Dir(t)
	attributes := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		// It refuses to run as root.
		account, err := user.Lookup("postgres")
		require.NoError(t, err)
		uid, _ := strconv.Atoi(account.Uid)
		gid, _ := strconv.Atoi(account.Gid)
		require.NoError(t, os.Chown(dir, uid, gid))
		attributes.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	program := func(name string, args ...string) *exec.Cmd {
		c := exec.CommandContext(t.Context(), PostgresPrograms+name, append(args, "-D", dir)...)
		c.Dir, c.SysProcAttr = dir, attributes
		c.Cancel = func() error { return c.Process.Signal(syscall.SIGQUIT) }
		return c
	}
	initdb := program("initdb", "--no-sync", "--auth=trust", "--locale=C.UTF-8", "--username=analyst")
	output, err := initdb.CombinedOutput()
	require.NoError(t, err, "%s", output)
	address := FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	args := []string{"-h", host, "-p", port, "-k", "", "-F"}
	for _, setting := range append(settings, "TimeZone=UTC", "jit=off") {
		args = append(args, "-c", setting)
	}
	server := program("postgres", args...)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	url := "postgresql://analyst@" + address + "/postgres?sslmode=disable"
	Await(t, "PostgreSQL to answer", func() bool {
		conn, err := pgconn.Connect(t.Context(), url)
		return err == nil && conn.Close(t.Context()) == nil
	})
	return url
}
