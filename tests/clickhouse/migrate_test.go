//go:build interop

package clickhouse_test

import (
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestIngestGoesOnAfterAMigration(t *testing.T) {
	t.Parallel()
	f, s := newFront(t, currentEngine(t)), testbed.NewStream(t)
	s.Start()
	require.NoError(t, s.Send(2000))
	s.Check()
	_, err := s.RunJob(t.Context(), "retention")
	require.NoError(t, err)
	s.Configure(onClickHouse(s.YAML) + f.section(""))
	fails := func(command, message string) {
		_, stderr, exit := testbed.Command(t, command, "--config", s.ConfigFile)
		assert.Contains(t, stderr, message)
		assert.NotZero(t, exit)
	}
	fails("migrate", "another")
	s.Stop()
	fails("serve", "run `stratad migrate`")
	f.catch("events_stratad_archives", true)
	fails("migrate", "cannot reach ClickHouse")
	fails("serve", "run `stratad migrate`")

	stdout, stderr, _ := testbed.Command(t, "migrate", "--config", s.ConfigFile)
	require.Contains(t, stdout, "events: its 1,760 rows are in ClickHouse", stderr)
	require.NoError(t, s.Send(500))
	s.Start()
	s.Check()
	s.Stop()
	stdout, stderr, _ = testbed.Command(t, "migrate", "--drop", "--config", s.ConfigFile)
	require.Contains(t, stdout, "are in ClickHouse", stderr)
	s.Start()
	s.Check()
}

func TestAnOldCopyThatWasUsedAgainIsNotTakenForMigrated(t *testing.T) {
	t.Parallel()
	const yaml = "tables: [{name: t, topic: t, columns: {id: int}}]"
	f, bed := newFront(t, currentEngine(t)), testbed.New(t, yaml)
	bed.Load("t", "SELECT 1 AS id")
	bed.Stop()
	p := testbed.NewProcess(t, fmt.Sprintf("data_dir: %s\nkafka: {brokers: [never-dialled.invalid:9092]}\nrouter: {http: $HTTP}\n%s", filepath.Join(bed.Dir, "data"), onClickHouse(yaml)+f.section("")))
	_, stderr, exit := testbed.Command(t, "migrate", "--config", p.ConfigFile)
	require.Zero(t, exit, stderr)
	bed.Restart(yaml)
	bed.Load("t", "SELECT 2 AS id")
	bed.Stop()
	for _, command := range [][]string{{"migrate", "--drop"}, {"serve"}} {
		_, stderr, _ = testbed.Command(t, append(command, "--config", p.ConfigFile)...)
		require.Contains(t, stderr, "has changed since it was migrated")
	}
}

func TestAMigrationGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	const yaml, rows = "tables: [{name: t, topic: t, columns: {id: int}}]\nsamples: [{name: s, table: t, qcs: [id % 7], fraction: 0.01}]", 1_200_000
	f, bed := newFront(t, currentEngine(t)), testbed.New(t, yaml)
	bed.Load("t", fmt.Sprintf("SELECT range AS id FROM range(%d)", rows))
	bed.Stop()
	moved := onClickHouse(yaml) + f.section("")
	p := testbed.NewProcess(t, fmt.Sprintf("data_dir: %s\nkafka: {brokers: [never-dialled.invalid:9092]}\n%s", filepath.Join(bed.Dir, "data"), moved))

	var sent atomic.Int64
	f.suffer(func(r request, _ func()) bool { return r.inserts("t") && sent.Add(int64(len(r.body))) > 30e6 })
	_, stderr, _ := testbed.Command(t, "migrate", "--config", p.ConfigFile)
	require.Contains(t, stderr, "cannot reach ClickHouse")
	first := f.ask("SELECT min(_stratad_epoch) FROM $db.t")
	f.mend()
	stdout, stderr, _ := testbed.Command(t, "migrate", "--config", p.ConfigFile)
	require.Contains(t, stdout, "its 1,200,000 rows are in ClickHouse", stderr)
	assert.Equal(t, first, f.ask("SELECT max(_stratad_epoch) FROM $db.t WHERE id < 400000"), "the first rows were sent once")

	bed.Restart(moved)
	const sql = "SELECT count(*), count(DISTINCT id), sum(id) FROM t"
	require.NoError(t, testbed.Same(bed.Ask(sql), bed.Truth(t.Context(), sql), true))
	assert.Empty(t, bed.Differences())
}
