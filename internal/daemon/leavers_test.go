package daemon_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/reservoir"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const readings = `auto: off
tables: [{name: t, topic: t, columns: {id: int, site: int, x: double}}]
`

func TestAMarkedValueIsNotServedAndIsRepaired(t *testing.T) {
	for name, synopsis := range map[answer.Kind]string{
		answer.Totals: "samples: [{name: s, table: t, qcs: [site], fraction: 1, measures: []}]",
		answer.Rollup: "rollups: [{name: s, table: t, group_by: [site], totals: [x]}]",
	} {
		b := testbed.New(t, readings+synopsis)
		b.Load("t", "SELECT range AS id, range % 2 AS site, if(range = 0, 1e30, range + 0.25) AS x FROM range(100)")
		b.Run("resample")
		b.Delete("t", "id = 0")
		b.Restart(readings + synopsis)
		ask := func(items, where string) answer.Kind {
			sql := fmt.Sprintf("SELECT site, %s FROM t WHERE %s GROUP BY site", items, where)
			a := b.Ask(sql + " WITH ERROR 0")
			require.NoError(t, testbed.Compare(a, b.Truth(t.Context(), sql), 0), sql)
			return a.Route.Kind
		}
		assert.Equal(t, name, ask("count(x), min(x)", "true"))
		assert.Equal(t, name, ask("sum(x), max(x)", "site = 1"))
		assert.Zero(t, b.Table("t").Keeper.Snapshot().Members[0].Builds)
		assert.Equal(t, answer.Base, ask("sum(x)", "true"))
		testbed.Await(t, "the repair", func() bool { return ask("sum(x), max(x)", "true") == name })
	}
}

func TestBoundsAllowForCellsWhoseSampledRowsHaveLeft(t *testing.T) {
	b := testbed.New(t, readings+"samples: [{name: s, table: t, qcs: [site], fraction: 0.01, min_rows: 0, measures: []}]")
	b.Load("t", "SELECT range AS id, range % 500 AS site, 10 + range % 7 AS x FROM range(20000)")
	b.Settle()
	b.Delete("t", "hash(id) % 10 < 6")
	depleted := func() bool {
		return slices.ContainsFunc(b.Sample("s").Cells, func(c reservoir.Cell) bool { return c.Depleted() })
	}
	require.True(t, depleted())
	const sql = "SELECT count(*), sum(x), avg(x) FROM %s WHERE id %% 3 > 0"
	got := b.Ask(fmt.Sprintf(sql, "s"))
	assert.Positive(t, got.Bound(1, 0).Side())
	require.NoError(t, testbed.Compare(got, b.Truth(t.Context(), fmt.Sprintf(sql, "t")), 1))
	testbed.Await(t, "the repair", func() bool { return !depleted() })
	assert.Empty(t, b.Differences())
}
