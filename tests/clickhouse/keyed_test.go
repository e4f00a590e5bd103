//go:build interop

package clickhouse_test

import (
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAKeyedTableIsMigratedAndGoesOnThroughFailedCommits(t *testing.T) {
	t.Parallel()
	f, s := newFront(t, currentEngine(t)), testbed.NewStream(t).AddOrders()
	s.Start()
	require.NoError(t, s.Send(1500))
	s.Check()
	require.NoError(t, s.Send(500))
	s.Check()
	s.Stop()

	s.Configure(strings.Replace(s.YAML, "key: id,", "key: id, base: clickhouse,", 1) + f.section(""))
	_, stderr, exit := testbed.Command(t, "migrate", "--config", s.ConfigFile)
	require.Zero(t, exit, stderr)
	assert.NotEqual(t, "0", f.ask("SELECT count() FROM $db.orders_stratad_tombstones"))
	s.Start()
	s.Check()

	// The old versions are listed as leavers, and then the commit's rows are held back.
	caught := f.catch("orders", false)
	require.NoError(t, s.Send(500))
	deliver := <-caught
	s.Kill()
	require.NoError(t, s.Send(500))
	s.Start()
	s.Check()
	deliver()
	require.NoError(t, s.Send(500))
	s.Check()

	assert.NotEqual(t, "0", f.ask("SELECT count() FROM $db.orders_stratad_leavers"))
}
