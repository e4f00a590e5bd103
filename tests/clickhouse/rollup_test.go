//go:build interop

package clickhouse_test

import (
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Verify sets what the daemon folded, row by row, against what ClickHouse grouped.
func TestRollupsAreBuiltAndVerifiedInClickHouse(t *testing.T) {
	t.Parallel()
	const rows = 100_000
	const yaml = `tables: [{name: t, topic: t, base: clickhouse, time_column: ts, columns: {ts: timestamp, shop: string, n: int, x: double}}]
rollups:
  - {name: daily, table: t, group_by: ["date_trunc('day', ts) AS day", shop], totals: [n, x], distinct: [n], quantiles: [x]}
  - {name: failing, table: t, where: "10 // n > 1", group_by: ["7 // (n - 1) AS k"], totals: [x], distinct: [shop]}
`
	f := newFront(t, currentEngine(t))
	bed := testbed.New(t, yaml+f.section(""))
	bed.Load("t", `SELECT CASE WHEN i % 97 > 0 THEN TIMESTAMP '2024-01-01' + to_seconds(i * 4) END AS ts, nullif('s' || i % 3, 's0') AS shop,
		nullif(i % 11, 10) AS n, nullif(i % 13, 12) * 0.5 - 2 AS x FROM range(100000) r(i)`)
	before := f.received.Load()
	assert.Empty(t, bed.Differences())
	deleted := bed.Delete("t", "shop = 's1' AND n = 3")
	require.Positive(t, deleted)
	const rowBytes = 36 // the rows that leave come back, to be subtracted
	assert.Less(t, f.received.Load()-before-rowBytes*deleted, int64(rows), "other bytes read back by a verify and a delete")
	assert.Empty(t, bed.Differences())

	const unaligned = "SELECT shop, count(*), sum(n), max(x) FROM t WHERE ts >= '2024-01-01 23:50' AND ts < '2024-01-04 00:10' GROUP BY shop"
	got := bed.Ask(unaligned)
	assert.Equal(t, "daily", got.Route.Name)
	require.NoError(t, testbed.Same(got, bed.Truth(t.Context(), unaligned), false))

	require.NoError(t, bed.Reconfigure(yaml+`  - {name: untranslated, table: t, group_by: ["reverse(shop) AS pohs"]}`+f.section("")))
	bed.Settle()
	require.NoError(t, testbed.Same(bed.Ask("SELECT reverse(shop) AS pohs, count(*) FROM untranslated GROUP BY 1"),
		bed.Truth(t.Context(), "SELECT reverse(shop) AS pohs, count(*) FROM t GROUP BY 1"), false))
}
