package router_test

import (
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExplainAnalyzeGivesEachRoutesRowsAndTime(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, `tables: [{name: t, topic: t, columns: {k: int, x: int}}]
samples: [{name: s, table: t, qcs: [], fraction: 0.2, min_rows: 0}]`)
	bed.Load("t", "SELECT if(i = 1, 3, i % 3) AS k, i % 100 AS x FROM range(30000) r(i)")
	bed.Settle()
	work := func(sql string) map[string]string {
		described, err := bed.Router().Session().Describe(t.Context(), sql)
		require.NoError(t, err)
		a, rows := bed.Ask(sql), map[string]string{}
		assert.Equal(t, a.Columns, described)
		for i := range a.Len() {
			rows[a.Rows.Column("route").Text(i)] = a.Rows.Column("rows").Text(i)
			assert.Equal(t, a.Rows.Column("rows").IsNull(i), a.Rows.Column("elapsed_ms").IsNull(i))
		}
		assert.Positive(t, a.Rows.Column("elapsed_ms").Float(0))
		return rows
	}
	assert.Equal(t, map[string]string{"mixed": "3", "totals": "0", "base": "1"}, work("EXPLAIN ANALYZE SELECT k, count(*) FROM t WHERE x < 90 GROUP BY k"))
	assert.Equal(t, map[string]string{"base": "300", "sample": "NULL"}, work("EXPLAIN (ANALYZE, COSTS OFF) SELECT * FROM t WHERE x = 7"))
	assert.Len(t, bed.Ask("EXPLAIN (ANALYZE false) SELECT * FROM t").Columns, 4)
	assert.Len(t, bed.Ask("EXPLAIN (SELECT * FROM t)").Columns, 4)
}
