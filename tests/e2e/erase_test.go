package e2e_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
)

// holders returns the top-level names under dir of the files that hold a text.
func holders(t *testing.T, dir, text string) map[string]bool {
	found := map[string]bool{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		// The daemon may remove a file meanwhile.
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(filepath.Join(dir, path)); bytes.Contains(content, []byte(text)) {
				found[strings.Split(path, "/")[0]] = true
			}
		}
		return nil
	}))
	return found
}

func TestADeleteAndACompactEraseAValue(t *testing.T) {
	t.Parallel()
	const email = "a@example.org"
	s := testbed.NewStream(t)
	data := filepath.Join(s.Dir, "data")
	s.Configure(strings.Replace(s.YAML, "retention: 10d", "retention: 10d, sample_key: [id]", 1))
	s.Start()
	producer, err := kgo.NewClient(kgo.SeedBrokers(s.Broker.ListenAddrs()...), kgo.DefaultProduceTopic("events"))
	require.NoError(t, err)
	defer producer.Close()
	require.NoError(t, producer.ProduceSync(t.Context(),
		kgo.StringRecord(`{"id": -1, "kind": "`+email+`"}`), kgo.StringRecord(`{"id": "`+email+`"}`)).FirstErr())
	require.NoError(t, s.Send(1000))
	testbed.Await(t, "the messages", func() bool { return s.Value("SELECT sum(next_offset) FROM stratad.partitions") == "1002" })
	run := func(args ...string) string {
		stdout, stderr, exit := s.Command(args...)
		require.Zero(t, exit, stderr)
		return stdout + stderr
	}
	const ask = "SELECT count(*) FROM events WHERE kind = '" + email + "'"
	require.Equal(t, "1", s.Value(ask))
	run("run", "retention")
	run("run", "compact")
	require.Equal(t, map[string]bool{"base.duckdb": true, "state": true}, holders(t, data, email))

	said := run("delete", "events", "--where", "kind = '"+email+"'")
	for _, want := range []string{"deleted 1 row", "stratad rejects purge events", "rollup daily", "backups", "topic events"} {
		assert.Contains(t, said, want)
	}
	require.Equal(t, "0", s.Value(ask))
	assert.Contains(t, run("rejects", "purge", "events"), "purged 21 rejected messages")
	s.Kill() // the erasure is still owed after a crash
	s.Start()
	require.Equal(t, "0", s.Value(ask))
	run("run", "compact")
	// DuckDB's minimums and maximums hold the start of a text.
	assert.Empty(t, holders(t, data, email[:8]))
	assert.NotContains(t, s.Log(), email)
	assert.Equal(t, "0", s.Value("SELECT count(*) FROM stratad.queries WHERE sql LIKE '%example%'"))
	assert.Equal(t, "880,true", s.Value("SELECT count(*), bool_and(_sample_key = sipHash64(id)) FROM events"))
	s.Stop()
	assert.Empty(t, holders(t, data, email[:8]))
}

func TestAnErasureLosesNoRowAndFailsNoQuery(t *testing.T) {
	t.Parallel()
	s := testbed.NewStream(t)
	s.Start()
	done := make(chan struct{})
	var load errgroup.Group
	for _, work := range []func() error{
		func() error { return s.Send(20) },
		func() error {
			_, err := s.Query(t.Context(), "SELECT count(DISTINCT id) FROM events WITH ERROR 0")
			return err
		},
	} {
		load.Go(func() (err error) {
			for err == nil {
				select {
				case <-done:
					return nil
				case <-time.After(5 * time.Millisecond):
					err = work()
				}
			}
			return err
		})
	}
	for range 3 {
		for _, args := range [][]string{{"delete", "events", "--where", "false"}, {"run", "compact"}} {
			_, stderr, exit := s.Command(args...)
			assert.Zero(t, exit, stderr)
		}
	}
	close(done)
	require.NoError(t, load.Wait())
	assert.Equal(t, 3, strings.Count(s.Log(), "erased the deleted values"))
	require.NoError(t, s.Send(100))
	s.Check()
	s.Kill()
	s.Start()
	s.Check()
}

func TestACompactErasesExpiredRowsAndSparesTheQueryLog(t *testing.T) {
	t.Parallel()
	const email = "b@example.org"
	s := testbed.NewStream(t)
	data := filepath.Join(s.Dir, "data")
	withoutRollups, _, _ := strings.Cut(s.YAML, "\nrollups:")
	s.Configure(withoutRollups)
	s.Start()
	producer, err := kgo.NewClient(kgo.SeedBrokers(s.Broker.ListenAddrs()...), kgo.DefaultProduceTopic("events"))
	require.NoError(t, err)
	defer producer.Close()
	old := kgo.StringRecord(`{"id": -1, "kind": "` + email + `"}`)
	old.Timestamp = time.Now().AddDate(-1, 0, 0)
	require.NoError(t, producer.ProduceSync(t.Context(), old, kgo.StringRecord(`{"id": -2, "kind": "new"}`)).FirstErr())
	testbed.Await(t, "the messages", func() bool { return s.Value("SELECT count(*) FROM events WHERE id < -0.5") == "2" })
	run := func(job string) {
		_, err := s.RunJob(t.Context(), job)
		require.NoError(t, err)
	}
	run("compact")
	require.NotEmpty(t, holders(t, data, email))
	run("retention")
	run("compact")
	assert.Empty(t, holders(t, data, email[:8]))
	assert.Equal(t, "-2", s.Value("SELECT id FROM events"))
	assert.NotEqual(t, "0", s.Value("SELECT count(*) FROM stratad.queries WHERE ends_with(sql, '-0.5')"))
	run("retention")
	run("compact")
	assert.Equal(t, 1, strings.Count(s.Log(), "erased the deleted values"), "nothing more has expired")
}
