package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func refused(t *testing.T, want string, args ...string) {
	t.Helper()
	_, stderr, exit := testbed.Command(t, args...)
	assert.Equal(t, 1, exit)
	assert.Contains(t, stderr, want)
}

func TestSIGHUPTakesUpAGoodFileAndOutlivesABadOne(t *testing.T) {
	t.Parallel()
	s := testbed.NewStream(t)
	s.Start()
	require.NoError(t, s.Send(1000))
	outcome, err := s.Reload(s.YAML + "\nsampels: []")
	require.NoError(t, err)
	assert.Contains(t, outcome.Error, "unknown key")
	stdout, _, _ := testbed.Command(t, "status", "--config", s.ConfigFile)
	assert.Regexp(t, `was refused: .*stratad.yaml:\d+: sampels`, stdout)
	s.Check()

	outcome, err = s.Reload(strings.NewReplacer("size: double", "size: double, again: {type: bigint, path: id}", `retention: "off"`, `retention: "@every 1s"`).Replace(s.YAML))
	require.NoError(t, err)
	assert.Empty(t, outcome.Error)
	require.NoError(t, s.Send(1000))
	s.AwaitStatus("retention on its new schedule", func(s api.Status) bool { return s.Tables[0].Rows == 1760 && s.Tables[0].Rejected == 40 })
	s.Check()
	assert.Equal(t, "880,1003", s.Value("SELECT count(again), min(again) FROM events"))

	refused(t, "another stratad is using", "serve", "--config", s.ConfigFile)
	s.Check()
	s.Stop()
}

func TestReloadFailsIfTheDaemonRefuses(t *testing.T) {
	t.Parallel()
	s := testbed.NewStream(t)
	s.Start()
	require.NoError(t, s.Send(100))
	s.Check()
	s.Kill() // which leaves the socket behind
	refused(t, "restart the daemon", "reload", "--config", s.ConfigFile)
	s.Start()
	socket, err := os.Stat(filepath.Join(s.Dir, "data", "reload"))
	require.NoError(t, err)
	assert.Zero(t, socket.Mode()&0o022, "only its owner may connect")

	// Only the daemon can tell that this would lose values.
	s.Configure(strings.Replace(s.YAML, "size: double", "size: int", 1))
	refused(t, "the old configuration goes on", "reload", "--config", s.ConfigFile)
	s.Configure(s.YAML + "\nengine: {threads: 1}")
	stdout, stderr, exit := testbed.Command(t, "reload", "--config", s.ConfigFile)
	require.Zero(t, exit, stderr)
	assert.Equal(t, "reloaded; only a restart changes engine\n", stdout)
	s.Check()
	s.Stop()
}

func TestARestoredBackupGoesOnFromItsOffsets(t *testing.T) {
	t.Parallel()
	s := testbed.NewStream(t)
	data, backup := filepath.Join(s.Dir, "data"), filepath.Join(s.Dir, "backups", "first")
	s.Configure(strings.Replace(s.YAML, "retention: 10d", "retention: 10d, sample_key: [id]", 1))
	s.Start()
	require.NoError(t, s.Send(3000))
	s.Check()
	_, err := s.RunJob(t.Context(), "retention")
	require.NoError(t, err)
	_, err = s.Query(t.Context(), "CREATE SAMPLE TABLE made ON events OPTIONS (qcs 'kind', fraction '0.5')")
	require.NoError(t, err)

	done := make(chan struct{})
	var sender errgroup.Group
	sender.Go(func() (err error) {
		for err == nil {
			select {
			case <-done:
				return s.Send(500)
			case <-time.After(5 * time.Millisecond):
				err = s.Send(10)
			}
		}
		return err
	})
	stdout, stderr, exit := s.Command("backup", backup)
	close(done)
	require.NoError(t, sender.Wait())
	require.Zero(t, exit, stderr)
	assert.Regexp(t, `events: [\d,]+ rows`, stdout)
	refused(t, "is not empty", "backup", backup, "--addr", s.HTTP)
	refused(t, "another stratad is using", "restore", backup, "--config", s.ConfigFile)
	s.Stop()
	refused(t, "is not empty", "restore", backup, "--config", s.ConfigFile)
	require.NoError(t, os.RemoveAll(data))

	damaged := filepath.Join(s.Dir, "damaged")
	require.NoError(t, os.CopyFS(damaged, os.DirFS(backup)))
	require.NoError(t, os.Truncate(filepath.Join(damaged, "base.duckdb"), 100_000))
	refused(t, "has changed since the backup", "restore", damaged, "--config", s.ConfigFile)
	refused(t, "not a backup", "restore", s.Dir, "--config", s.ConfigFile)

	_, stderr, exit = testbed.Command(t, "restore", backup, "--config", s.ConfigFile)
	require.Zero(t, exit, stderr)
	s.Start()
	s.Check()
	assert.Equal(t, "1", s.Value("SELECT count(*) FROM stratad.samples WHERE sample_name = 'made'"))
	assert.Equal(t, "true", s.Value("SELECT bool_and(_sample_key IS NOT DISTINCT FROM sipHash64(id)) FROM events"))
}

func TestABackupNamesTheTablesThatItLeavesOut(t *testing.T) {
	t.Parallel()
	s := testbed.NewStream(t)
	require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "a.csv"), []byte("x\n1\n"), 0o600))
	s.Configure(strings.Replace(s.YAML, "tables: [", "tables: [{name: outside, files: [a.csv], columns: {x: int}}, ", 1))
	s.Start()
	_, stderr, exit := s.Command("backup", filepath.Join(s.Dir, "backup"))
	require.Zero(t, exit, stderr)
	assert.Contains(t, stderr, "outside is not in the backup")
	assert.NotContains(t, stderr, "events")
}
