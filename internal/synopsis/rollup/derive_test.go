package rollup_test

import (
	"testing"

	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/rollup"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const derivable = `
tables:
  - {name: visits, topic: visits, columns: {at_time: timestamp, page: string, visitor: int, ms: int}}
rollups:
  - name: fine
    table: visits
    group_by: [page, "date_trunc('day', at_time)", "visitor % 7"]
    totals: [visitor, "ms / 3", ms]
    distinct: [ms, visitor]
    quantiles: [ms]
  - {name: daily, table: visits, group_by: ["date_trunc('day', at_time) AS day"], totals: [ms, "ms / 3"], distinct: [visitor]}
  - {name: pages, table: visits, group_by: ["visitor % 7", page], quantiles: [ms]}
  - {name: other_key, table: visits, group_by: ["visitor % 5"]}
  - {name: other_total, table: visits, group_by: [page], totals: ["ms / 4"]}
  - {name: other_sketch, table: visits, group_by: [page], quantiles: [visitor]}
  - {name: other_rows, table: visits, group_by: [page], where: ms > 3}`

// derived returns what one of the bed's rollups would be if it were self-built from the finest, or nil.
func derived(t *testing.T, bed *testbed.Bed, name string) synopsis.View {
	snapshot := bed.Table("visits").Keeper.Snapshot()
	fine, _ := snapshot.Member("fine")
	m, _ := snapshot.Member(name)
	def := *m.Definition.(*rollup.Definition)
	def.Config.SelfBuilt = true
	derive := def.Derivation([]synopsis.View{fine.View})
	if derive == nil {
		return nil
	}
	live, err := derive(t.Context())
	require.NoError(t, err)
	return live.View()
}

func TestARollupIsMadeOnlyFromOneThatHoldsAllItNeeds(t *testing.T) {
	bed := visitsBed(t, derivable)
	bed.Load("visits", "FROM (VALUES (NULL, NULL, NULL, NULL), (NULL, 'p1', 3, 4)) t(at_time, page, visitor, ms)")
	table := bed.Table("visits")
	for _, name := range []string{"daily", "pages"} {
		view := derived(t, bed, name)
		require.NotNil(t, view, name)
		differences, err := view.Verify(t.Context(), table.Base, table.Keeper.Snapshot().Batch)
		require.NoError(t, err)
		assert.Empty(t, differences, name)
	}
	for _, name := range []string{"other_key", "other_total", "other_sketch", "other_rows"} {
		assert.Nil(t, derived(t, bed, name), name)
	}
}
