//go:build interop

package clickhouse_test

import (
	"bytes"
	"sync/atomic"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const ids = "tables: [{name: t, topic: t, base: clickhouse, columns: {id: int}}]"

func TestAServerThatLagsChangesNothing(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	// So many of the next reads go to a copy that is a batch behind, after so many that do not.
	var skip, stale atomic.Int64
	f.adapt = func(r *request) {
		if bytes.HasPrefix(r.body, []byte("SELECT")) && bytes.Contains(r.body, []byte("`"+f.database+"`")) &&
			skip.Add(-1) < 0 && stale.Add(-1) >= 0 {
			r.body = bytes.ReplaceAll(r.body, []byte("`"+f.database+"`"), []byte("`"+f.database+"_behind`"))
		}
	}
	bed := testbed.New(t, ids+f.section(""))
	bed.Load("t", "SELECT range AS id FROM range(200)")
	f.ask("CREATE DATABASE $db_behind")
	for _, table := range []string{"t", "t_stratad_ledger", "t_stratad_rejects", "t_stratad_archives"} {
		f.ask("CREATE TABLE $db_behind." + table + " ENGINE = Memory AS SELECT * FROM $db." + table)
	}
	bed.Load("t", "SELECT range AS id FROM range(200, 300)")
	holds := func(rows string) {
		t.Helper()
		assert.Equal(t, []string{rows + " | " + rows},
			testbed.Lines(bed.Ask("SELECT count(*), count(DISTINCT id) FROM t WHERE id % 1 = 0")))
		assert.Equal(t, []string{rows}, testbed.Lines(bed.Ask("SELECT count(*) FROM t")))
		assert.Negative(t, stale.Load(), "the copy was asked")
	}
	stale.Store(1)
	bed.Load("t", "SELECT 300 AS id")
	holds("301")
	stale.Store(2)
	holds("301")
	for read := range int64(7) {
		bed.Stop()
		skip.Store(read)
		stale.Store(1)
		bed.Restart(ids + f.section(""))
		holds("301")
		skip.Store(0)
	}

	// If every server stays behind, nothing is answered or written until they catch up.
	rows := bed.Rows("t")
	stale.Store(1 << 30)
	require.ErrorContains(t, bed.TryFeed("t", rows), "if it was restored from a backup, restart stratad")
	_, err := bed.Router().Session().Execute(t.Context(), "SELECT count(DISTINCT id) FROM t WHERE id % 2 = 0")
	require.ErrorContains(t, err, "lacks commits")
	stale.Store(0)
	bed.Load("t", "SELECT 301 AS id")
	holds("302")
}

func TestAProfileCannotChangeAnAnswer(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	profile := map[string]string{
		"max_rows_to_group_by": "10", "group_by_overflow_mode": "any", "max_rows_in_set": "10", "set_overflow_mode": "break",
		"max_rows_in_join": "10", "join_overflow_mode": "break", "max_rows_to_sort": "10", "sort_overflow_mode": "break",
		"max_rows_in_distinct": "10", "distinct_overflow_mode": "break", "max_result_rows": "10", "result_overflow_mode": "break",
		"limit": "100", "offset": "1", "filter": "0", "additional_result_filter": "0",
		"count_distinct_implementation": "uniqHLL12", "max_block_size": "1000",
	}
	f.adapt = func(r *request) {
		for name, value := range profile {
			if !r.parameters.Has(name) {
				r.parameters.Set(name, value)
			}
		}
	}
	bed := testbed.New(t, ids+f.section(""))
	bed.Load("t", "SELECT range AS id FROM range(30000)")
	for _, sql := range []string{
		"SELECT count(*) FROM (SELECT id FROM t GROUP BY id)",
		"SELECT count(*) FROM t WHERE id IN (SELECT id + 1 FROM t)",
		"SELECT count(*) FROM t a JOIN t b ON a.id = b.id + 1",
		"SELECT id FROM t WHERE id % 15 = 0 ORDER BY -id",
		"SELECT DISTINCT id // 10 FROM t",
		"SELECT count(DISTINCT id) FROM t WHERE id > 1",
	} {
		assert.NoError(t, testbed.Same(bed.Ask(sql), bed.Truth(t.Context(), sql), false), sql)
	}
}

func TestAnOldServerIsRefusedByItsVersion(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	f.version = "24.8.14.39"
	refusesToStart(t, ids+f.section(""), "is version 24.8.14, and stratad needs 24.12 or later")
	f = newFront(t, f.backend)
	f.version = "24.12.1.1"
	f.adapt = func(r *request) { assert.False(t, r.parameters.Has("page"), "a setting that 24.12 lacks") }
	testbed.New(t, ids+f.section("")).Load("t", "SELECT 1 AS id")
}

func refusesToStart(t *testing.T, yaml, message string) {
	p := testbed.NewProcess(t, "kafka: {brokers: [never-dialled.invalid:9092]}\nrouter: {http: $HTTP}\n"+yaml)
	_, stderr, exit := testbed.Command(t, "serve", "--config", p.ConfigFile)
	assert.Contains(t, stderr, message)
	assert.NotZero(t, exit)
}
