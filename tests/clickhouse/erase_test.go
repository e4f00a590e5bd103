//go:build interop

package clickhouse_test

import (
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const people = "tables: [{name: t, topic: t, base: clickhouse, columns: {email: string, id: int, twice: {expr: id * 2}}}]"

func TestADeletedValueLeavesTheLedger(t *testing.T) {
	t.Parallel()
	f := newFront(t, currentEngine(t))
	bed := testbed.New(t, people+f.section(""))
	bed.Load("t", "SELECT unnest(['a@example.org', 'b@example.org']) AS email")
	require.EqualValues(t, 1, bed.Delete("t", "email = 'a@example.org'"))
	bed.Run("compact")
	assert.Equal(t, "b@example.org", f.ask("SELECT email FROM $db.t"))
	assert.Equal(t, "0", f.ask("SELECT count() FROM $db.t_stratad_ledger WHERE record LIKE '%example.org%'"))
	bed.Restart(people + f.section(""))
	assert.Equal(t, []string{"1"}, testbed.Lines(bed.Ask("SELECT count(*) FROM t")))
}

func TestAFormulaThatStoredRowsLackIsRefused(t *testing.T) {
	t.Parallel()
	yaml := people + newFront(t, currentEngine(t)).section("")
	bed := testbed.New(t, strings.Replace(yaml, "id * 2", "id * 5", 1))
	require.NoError(t, bed.Reconfigure(yaml), "it has no rows yet")
	bed.Load("t", "SELECT 1 AS id, 2 AS twice")
	require.ErrorContains(t, bed.Reconfigure(strings.Replace(yaml, "id * 2", "id * 3", 1)), "cannot be computed again")
	require.ErrorContains(t, bed.Reconfigure(strings.Replace(yaml, "id: int", "id: int, x: {expr: -id}", 1)), "cannot be filled in")
	require.NoError(t, bed.Reconfigure(strings.Replace(yaml, "id: int", "id: int, x: int", 1)))
	require.NoError(t, bed.Reconfigure(strings.Replace(yaml, "id: int", "id: {type: int, path: key}, x: int", 1)))
	assert.Contains(t, bed.Status().Tables[0].Reason, "column id had the path id")
}
