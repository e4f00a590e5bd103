package daemon_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	orders = "tables: [{name: orders, topic: orders, time_column: t, retention: 180d, columns: {t: timestamp, born: timestamp}}]"
	// An order on each of the last 100 days.
	recentOrders = "SELECT now()::TIMESTAMP - to_hours(24 * i + 12) AS t, TIMESTAMP '1980-01-01' AS born FROM range(100) r(i)"
)

func warnings(b *testbed.Bed) string { return strings.Join(b.Status().Tables[0].Warnings, "\n") }

func TestAChangeThatWouldExpireMostRowsWaitsForConsent(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		lost          int64
	}{
		"shorter":       {orders, edit(orders, "180d", "18d"), 82},
		"first":         {edit(orders, "retention: 180d, ", ""), edit(orders, "180d", "6h"), 100},
		"another clock": {orders, edit(orders, "time_column: t", "time_column: born"), 100},
	} {
		for _, atStart := range []bool{false, true} {
			b := testbed.New(t, c.before)
			b.Load("orders", recentOrders)
			if !atStart {
				require.NoError(t, b.Reconfigure(c.after))
				assert.Contains(t, warnings(b), "of 100 rows", name)
			}
			b.Restart(c.after)
			assert.Contains(t, warnings(b), "`stratad expire orders --accept-loss`", name)
			_, err := b.RunJob(t.Context(), "retention")
			require.ErrorContains(t, err, "of 100 rows", name)
			_, err = b.ExpireTable(t.Context(), "orders", api.Expire{})
			require.ErrorContains(t, err, "--accept-loss", name)
			assert.Equal(t, "100", value(b, "SELECT count(*) FROM orders"), name)

			deleted, err := b.ExpireTable(t.Context(), "orders", api.Expire{AcceptLoss: true})
			require.NoError(t, err)
			assert.Equal(t, c.lost, deleted.Rows, name)
			assert.Empty(t, warnings(b), name)
		}
	}
}

func TestARetentionThatIsMendedOrMildOrInForceNeedsNoConsent(t *testing.T) {
	b := testbed.New(t, orders)
	b.Load("orders", recentOrders)
	require.NoError(t, b.Reconfigure(edit(orders, "180d", "8d")))
	require.NoError(t, b.Reconfigure(edit(orders, "180d", "80d")))
	assert.Empty(t, warnings(b))
	b.Run("retention")
	assert.Equal(t, "80", value(b, "SELECT count(*) FROM orders"))
	b.Expire(time.Now().AddDate(0, 0, 79))
	assert.Equal(t, "1", value(b, "SELECT count(*) FROM orders"))
}

func TestALongerRetentionIsInForceAtOnce(t *testing.T) {
	b := testbed.New(t, edit(orders, "180d", "10d"))
	require.NoError(t, b.Reconfigure(orders))
	b.Load("orders", recentOrders)
	require.NoError(t, b.Reconfigure(edit(orders, "180d", "18d")))
	assert.Contains(t, warnings(b), "82 of 100 rows")
}
