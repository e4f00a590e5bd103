//go:build interop

package clickhouse_test

import (
	"bytes"
	"testing"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const dailyVisits = `
tables: [{name: visits, topic: visits, base: clickhouse, columns: {id: bigint, day: date}}]
rollups: [{name: daily, table: visits, group_by: [day], totals: [id]}]`

func visitsOn(t *testing.T, b *testbed.Bed, day string) *row.Batch {
	rows, err := b.Oracle.Query(t.Context(), "SELECT range AS id, DATE '"+day+"' AS day FROM range(10)")
	require.NoError(t, err)
	return rows
}

func TestHistoryIsTakenOnce(t *testing.T) {
	t.Parallel()
	yaml := dailyVisits + newFront(t, currentEngine(t)).section("")
	b, run := testbed.New(t, yaml), api.LoadRun{LoadFile: api.LoadFile{Content: "a", Place: "b"}}
	for _, after := range []int64{0, 0, 5, 5} {
		run.After = after
		load, err := b.LoadRows(t.Context(), "visits", run, visitsOn(t, b, "1850-01-01"))
		require.NoError(t, err)
		assert.Equal(t, after+10, load.Rows)
		b.Restart(yaml)
	}
	assert.Equal(t, []string{"15 | 80"}, testbed.Lines(b.Ask("SELECT count(DISTINCT _offset), sum(id) FROM visits")))
	assert.Empty(t, b.Differences())
}

func TestAShortCalendarTakesNoOtherDates(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	f.adapt = func(r *request) { r.body = bytes.ReplaceAll(r.body, []byte("'0001-01-01'"), []byte("'1900-01-01'")) }
	b, run := testbed.New(t, dailyVisits+f.section("")), api.LoadRun{LoadFile: api.LoadFile{Content: "a", Place: "b"}, DryRun: true}
	for day, fits := range map[string]bool{"1899-12-31": false, "1900-01-01": true, "2299-12-31": true, "2300-01-01": false} {
		_, err := b.LoadRows(t.Context(), "visits", run, visitsOn(t, b, day))
		assert.Equal(t, fits, err == nil, "%s: %v", day, err)
	}
	require.ErrorContains(t, b.TryFeed("visits", visitsOn(t, b, "9999-12-31")), "outside the years 1900 to 2299")
}
