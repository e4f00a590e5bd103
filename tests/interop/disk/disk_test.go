//go:build interop

// Package disk fills a real disk: a small tmpfs, in a mount namespace of the test's own.
package disk

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestAFullDisk(t *testing.T) {
	const inside = "STRATAD_TEST_HAS_OWN_MOUNTS"
	if os.Getenv(inside) == "" {
		command := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", os.Args[0], "-test.run", "^"+t.Name()+"$")
		command.Env = append(os.Environ(), inside+"=1")
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}
	s := testbed.NewStream(t)
	data := filepath.Join(s.Dir, "data")
	require.NoError(t, os.Mkdir(data, 0o750))
	require.NoError(t, unix.Mount("tmpfs", data, "tmpfs", 0, "size=64m"))
	t.Cleanup(func() { require.NoError(t, unix.Unmount(data, unix.MNT_DETACH)) })
	ballast, err := os.Create(filepath.Join(data, "ballast"))
	require.NoError(t, err)
	defer ballast.Close()
	leave := func(bytes int64) {
		require.NoError(t, ballast.Truncate(0))
		testbed.Await(t, "the disk to fill", func() bool {
			free, err := datadir.Free(data)
			require.NoError(t, err)
			return unix.Fallocate(int(ballast.Fd()), 0, 0, free-bytes) == nil // the daemon may write meanwhile
		})
	}
	awaitHold := func() api.TableStatus {
		return s.AwaitStatus("the hold", func(s api.Status) bool {
			return s.Tables[0].State == "paused" && strings.Contains(s.Tables[0].Reason, "the disk is nearly full")
		}).Tables[0]
	}
	s.Configure(strings.Replace(s.YAML, "min_free: 0", "min_free: 30MB", 1))
	s.Start()
	require.NoError(t, s.Send(5000))
	s.Check()

	leave(15e6)
	assert.Contains(t, awaitHold().Reason, "storage.min_free")
	require.NoError(t, s.Send(10))
	s.AwaitStatus("the lag", func(s api.Status) bool { return s.Tables[0].Lags(10) })
	assert.Equal(t, "4900", s.Value("SELECT count(DISTINCT id) FROM events WITH ERROR 0"))
	_, err = s.RunJob(t.Context(), "retention")
	require.NoError(t, err)
	assert.Equal(t, "4400", s.Value("SELECT count(*) FROM events"))
	_, stderr, exit := s.Command("backup", filepath.Join(s.Dir, "backup"))
	require.Zero(t, exit, stderr)
	s.Stop()
	s.Start()
	assert.EqualValues(t, 4400, awaitHold().Rows)
	require.NoError(t, ballast.Truncate(0))
	s.Check()

	// With no byte left a delete cannot be stored, but it must do no harm.
	leave(0)
	awaitHold()
	require.NoError(t, s.Send(10))
	_, err = s.Delete(t.Context(), "events", api.Delete{Where: "true"})
	require.ErrorContains(t, err, syscall.ENOSPC.Error()[1:])
	assert.Equal(t, "4409", s.Value("SELECT count(DISTINCT id) FROM events WITH ERROR 0"))
	require.NoError(t, ballast.Truncate(0))
	s.Check()

	leave(15e6)
	awaitHold()
	stdout, stderr, _ := s.Command("delete", "events", "--where", "id > 5000")
	assert.Equal(t, "deleted 19 rows from events\n", stdout, stderr)
	stdout, _, exit = s.Command("verify")
	assert.Zero(t, exit, stdout)
}
