package e2e_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func assertPrivate(t *testing.T, dir string) {
	require.FileExists(t, filepath.Join(dir, "base.duckdb"))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			assert.Zero(t, info.Mode()&0o007, "%s is %s", entry.Name(), info.Mode())
		}
	}
}

func TestOthersCannotReadFilesInFoldersMadeBeforehand(t *testing.T) {
	defer unix.Umask(unix.Umask(0))
	s := testbed.NewStream(t)
	data, backup := filepath.Join(s.Dir, "data"), filepath.Join(s.Dir, "backup")
	const open fs.FileMode = 0o755
	require.NoError(t, os.Mkdir(data, open))
	require.NoError(t, os.Mkdir(backup, open))
	s.Start()
	require.NoError(t, s.Send(100))
	s.Check()
	_, stderr, exit := s.Command("backup", backup)
	require.Zero(t, exit, stderr)
	assertPrivate(t, data)
	assertPrivate(t, backup)

	s.Stop()
	require.NoError(t, os.Chmod(filepath.Join(data, "base.duckdb"), open))
	s.Start()
	assertPrivate(t, data)
}
