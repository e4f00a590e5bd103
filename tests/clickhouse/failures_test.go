//go:build interop

package clickhouse_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startStream starts a real daemon whose events are in ClickHouse.
func startStream(t *testing.T, f *front, keys string) *testbed.Stream {
	s := testbed.NewStream(t)
	s.YAML = onClickHouse(s.YAML) + f.section(keys)
	s.Configure(s.YAML)
	s.Start()
	require.NoError(t, s.Send(2000))
	s.Check()
	return s
}

// catch cuts the connection of the next insert into a table, and hands over the means to deliver it.
func (f *front) catch(table string, deliverFirst bool) <-chan func() {
	caught := make(chan func(), 1)
	var done atomic.Bool
	f.suffer(func(r request, deliver func()) bool {
		if !r.inserts(table) || done.Swap(true) {
			return false
		}
		if deliverFirst {
			deliver()
			deliver = func() {}
		}
		caught <- deliver
		return true
	})
	return caught
}

func awaitOffsets(s *testbed.Stream, messages int64) {
	s.AwaitStatus("every message", func(status api.Status) bool { return status.Tables[0].Rows+status.Tables[0].Rejected >= messages })
}

func TestEachRowLandsOnceWhateverBecomesOfAnInsert(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	s, sent := startStream(t, f, ""), int64(2000)
	for _, table := range []string{"events", "events_stratad_rejects", "events_stratad_ledger"} {
		for _, fate := range []string{"its reply is lost", "it lands after the retry", "its reply is lost in a crash", "it lands after a crash"} {
			t.Log(table, fate)
			caught := f.catch(table, strings.Contains(fate, "reply"))
			require.NoError(t, s.Send(100))
			deliver := <-caught
			if sent += 100; strings.Contains(fate, "crash") {
				s.Kill()
				s.Start()
			}
			awaitOffsets(s, sent)
			deliver()
		}
		s.Check()
	}
	assert.NotEqual(t, "0", f.ask("SELECT count() - uniqExact(id) FROM $db.events"), "the late inserts did land")

	_, err := s.RunJob(t.Context(), "retention")
	require.NoError(t, err)
	s.Check()
	assert.Equal(t, "0", s.Value("SELECT count(*) FROM events WHERE id % 10 = 2"))
	_, err = s.RunJob(t.Context(), "compact")
	require.NoError(t, err)
	assert.Equal(t, "0", f.ask("SELECT count() FROM $db.events WHERE id % 10 = 2"), "compact frees the expired rows")
	s.Check()
}

func TestAnInsertThatHangsIsGivenUp(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	s, release, landed := startStream(t, f, "timeout: 3s"), make(chan struct{}), make(chan struct{})
	var done atomic.Bool
	f.suffer(func(r request, deliver func()) bool {
		if !r.inserts("events") || done.Swap(true) {
			return false
		}
		<-release
		deliver()
		close(landed)
		return true
	})
	require.NoError(t, s.Send(100))
	awaitOffsets(s, 2100)
	close(release)
	<-landed
	s.Check()
	assert.Contains(t, s.Log(), "no answer within clickhouse.timeout")
}

func TestSamplesAnswerWhileClickHouseIsDown(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	s := startStream(t, f, "")
	const estimate = "SELECT avg(size) FROM events WHERE id > 100 WITH ERROR"
	before := s.Value(estimate)
	f.cutOff()
	require.NoError(t, s.Send(500))
	table := s.AwaitStatus("a pause", func(status api.Status) bool { return status.Tables[0].State == "paused" }).Tables[0]
	assert.Contains(t, table.Reason, "cannot reach ClickHouse at "+f.URL)
	assert.Equal(t, before, s.Value(estimate))
	assert.Equal(t, "1960", s.Value("SELECT count(*) FROM events"))
	_, err := s.QueryJSON(t.Context(), "SELECT max(id) FROM events WHERE size > 5")
	var problem *api.Problem
	require.ErrorAs(t, err, &problem)
	assert.Contains(t, problem.Message, "cannot reach ClickHouse at "+f.URL)
	assert.Equal(t, "base_unreachable", problem.Code)
	assert.NotEmpty(t, s.Get("/metrics"))
	s.Stop()

	s.Launch()
	testbed.Await(t, "the start to wait", func() bool { return strings.Contains(s.Log(), "waiting for ClickHouse") })
	f.mend()
	testbed.Await(t, "the daemon to answer", func() bool {
		_, err := s.Status(t.Context())
		return err == nil
	})
	s.Check()
	assert.NotContains(t, s.Log(), "s3cret")
}

func TestADaemonWhoseDiskIsLostRebuildsFromClickHouse(t *testing.T) {
	t.Parallel()
	s := startStream(t, newFront(t, currentEngine(t)), "")
	_, err := s.QueryJSON(t.Context(), "CREATE SAMPLE TABLE by_sql ON events OPTIONS (qcs 'id % 3', fraction '0.5')")
	require.NoError(t, err)
	_, err = s.RunJob(t.Context(), "retention")
	require.NoError(t, err)
	s.Kill()
	require.NoError(t, os.RemoveAll(filepath.Join(s.Dir, "data")))
	require.NoError(t, s.Send(500))
	s.Start()
	s.Check()
	assert.Equal(t, "3", s.Value("SELECT count(DISTINCT id % 3) FROM stored.by_sql"))
}

func TestASecondDaemonTakesTheTableOver(t *testing.T) {
	t.Parallel()
	first := startStream(t, newFront(t, currentEngine(t)), "")
	stale := first.Process
	first.Process = testbed.NewProcess(t, first.YAML)
	first.Start()
	require.NoError(t, first.Send(500))
	stale.AwaitStatus("the first to yield", func(s api.Status) bool { return strings.Contains(s.Tables[0].Reason, "another stratad has taken over") })
	first.Check()
}

func TestAStartNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	const yaml = "tables: [{name: t, topic: t, base: clickhouse, columns: {a: int, b: string}}]"
	bed := testbed.New(t, yaml+f.section(""))
	bed.Load("t", "SELECT 1 AS a")
	require.ErrorContains(t, bed.Reconfigure(strings.Replace(yaml, "base: clickhouse,", "", 1)+f.section("")), "its rows are in ClickHouse")
	bed.Stop()
	f.ask("CREATE TABLE $db.theirs (a Int32) ENGINE = MergeTree ORDER BY a")
	refused := func(yaml, message string) { refusesToStart(t, yaml, message) }
	refused(strings.Replace(yaml, "a: int", "a: bigint", 1)+f.section(""), "column a is stored as Nullable(Int32)")
	refused(strings.Replace(yaml, "a: int, ", "", 1)+f.section(""), "column a is stored but not in the configuration")
	refused(strings.Replace(yaml, "topic: t", "topic: t, seed: 4", 1)+f.section(""), "its rows are stored by seed 0")
	refused(strings.Replace(yaml, "name: t", "name: theirs", 1)+f.section(""), "use clickhouse_table")
	refused(strings.Replace(yaml, "name: t", "name: other", 1)+f.section("cluster: nowhere"), `ClickHouse has no cluster "nowhere"`)
	refused(yaml+strings.Replace(f.section(""), "user: ada", "user: eve", 1), "Authentication failed")
}
