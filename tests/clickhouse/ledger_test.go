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

func TestADeleteMeansTheSameBeforeAndAfterItsPurge(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	bed := testbed.New(t, "tables: [{name: t, topic: t, base: clickhouse, columns: {ts: timestamp}}]"+f.section(""))
	bed.Load("t", "SELECT TIMESTAMP '1969-12-31' + to_hours(range) AS ts FROM range(72)")
	f.suffer(func(r request, _ func()) bool { return bytes.HasPrefix(r.body, []byte("ALTER")) })
	require.EqualValues(t, 12, bed.Delete("t", "ts >= TIMESTAMPTZ '1970-01-02 12:00:00+00'"))
	require.EqualValues(t, 24, bed.Delete("t", "date_trunc('month', ts) + INTERVAL 1 DAY = '1969-12-02'"))
	left, err := ask(t, bed, "Asia/Tokyo", "SELECT count(DISTINCT ts) FROM t")
	require.NoError(t, err)
	assert.Equal(t, []string{"36"}, testbed.Lines(left))

	f.mend()
	bed.Run("compact")
	assert.Equal(t, "36", f.ask("SELECT count() FROM $db.t"))
}

func TestATakeoverEndsAnEpochThatOpensMeanwhile(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	yaml := "tables: [{name: t, topic: t, base: clickhouse, columns: {id: int}}]" + f.section("")
	first := testbed.New(t, yaml)
	first.Load("t", "SELECT 1 AS id")
	rows := first.Rows("t")
	f.catch("t", false)
	require.Error(t, first.TryFeed("t", rows))

	// Just after the second daemon has read the ledger for the last time, the first opens an epoch and commits in it.
	var reads atomic.Int64
	read, resume := make(chan struct{}), make(chan struct{})
	second := newFront(t, f.backend)
	second.database = f.database
	second.answered = func(r request) {
		if bytes.Contains(r.body, []byte("ORDER BY epoch DESC")) && reads.Add(1) == 4 {
			close(read)
			<-resume
		}
	}
	go func() {
		defer close(resume)
		<-read
		testbed.Await(t, "the first to commit", func() bool { return first.TryFeed("t", rows) == nil })
	}()
	bed := testbed.New(t, "tables: [{name: t, topic: t, base: clickhouse, columns: {id: int}}]"+second.section(""))
	require.EqualValues(t, 4, reads.Load())
	require.Equal(t, "2", f.ask("SELECT count() FROM $db.t"))
	bed.Feed("t", rows)
	assert.Equal(t, []string{"2"}, testbed.Lines(bed.Ask("SELECT count(*) FROM t WHERE id > 0")))
}
