package trials

import (
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// VisitColumns declares the table visits, which is large enough to get synopses of its own with VisitRows.
const (
	VisitColumns = "{id: bigint, seen: timestamp, shop: string, email: string, price: double, items: int}"
	VisitRows    = `SELECT i AS id, TIMESTAMP '2026-01-01' + to_seconds(10 * i) AS seen, 's' || hash(i) % 8 AS shop,
		'u' || hash(i, 3) % 40 AS email, 10 + hash(i, 1) % 900000 / 10000 AS price, (1 + hash(i, 2) % 5)::INT AS items
		FROM range(400000) t(i)`
	// LaterVisits has prices that no earlier visit has.
	LaterVisits = "SELECT * REPLACE (id + 1000000 AS id, 2 * price AS price) FROM (" + VisitRows + ") LIMIT 1000"
)

// Checked asks a query whose first column is its key, and holds the answer to the promise.
func Checked(t *testing.T, b *testbed.Bed, sql string) *answer.Answer {
	got := b.Ask(sql)
	worst, err := testbed.Expected{All: b.Truth(t.Context(), sql), Keys: 1}.Check(got, 0.1)
	require.NoError(t, err, sql)
	require.LessOrEqual(t, worst, 0.1, sql)
	return got
}

// Learned asks a query, with other literals each time, until it scans no more.
func Learned(t *testing.T, b *testbed.Bed, query func(turn int) string) *answer.Answer {
	for turn := range 100 {
		if got := Checked(t, b, query(turn)); got.Route.Kind != answer.Base {
			return got
		}
		require.NoError(t, b.Tune(t.Context()))
		b.Settle()
	}
	require.Fail(t, "it still scans", "%s; status: %+v", query(0), b.Status())
	return nil
}

// SelfBuilt has a table of VisitRows learn rollups, a sample and its top rows, which must take in what grow adds.
func SelfBuilt(t *testing.T, b *testbed.Bed, grow func()) {
	queries := []struct {
		kind answer.Kind
		sql  string
	}{
		{answer.Rollup, "SELECT date_trunc('day', seen), sum(price * items), median(price) FROM visits WHERE shop = 's%d' GROUP BY 1"},
		{answer.Rollup, "SELECT shop, max(items) FROM visits WHERE price >= 1%d.1 AND price <= 70 GROUP BY 1"},
		{answer.Sample, "SELECT shop, avg(items) FROM visits WHERE price > 1%d.5432 GROUP BY 1"},
		{answer.Mixed, "SELECT id, price FROM visits WHERE shop = 's%d' ORDER BY price DESC, id LIMIT 5"},
	}
	for _, q := range queries {
		got := Learned(t, b, func(turn int) string { return fmt.Sprintf(q.sql, turn%8) })
		assert.Equal(t, q.kind, got.Route.Kind, q.sql)
	}
	grow()
	b.Settle()
	for _, q := range queries {
		assert.Equal(t, q.kind, Checked(t, b, fmt.Sprintf(q.sql, 7)).Route.Kind, q.sql)
	}
	assert.Empty(t, b.Differences())
}
