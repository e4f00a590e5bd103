package rollup_test

import (
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/answer"
	"github.com/stratad/stratad/internal/testbed"
	"github.com/stretchr/testify/assert"
)

func TestADistinctCountIsTheSameOverAnyRangeThatHoldsItsRows(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, visits)
	bed.Load("visits", "SELECT TIMESTAMP '2024-03-30' + to_seconds(i * 8) AS at_time, 'p' || i % 7 AS page, i % 100 AS visitor FROM range(10000) t(i)")
	for _, days := range []int{1, 30, 90} {
		for _, count := range []string{"count(DISTINCT visitor)", "approx_count_distinct(visitor)"} {
			a := bed.Ask(fmt.Sprintf("SELECT %s FROM visits WHERE at_time >= DATE '2024-03-31' - %d AND at_time < '2024-03-31'", count, days))
			assert.Equal(t, answer.Rollup, a.Route.Kind)
			assert.Equal(t, []string{"100"}, testbed.Lines(a))
		}
	}
}

func TestEdgesCountTowardTheScanLimit(t *testing.T) {
	bed := visitsBed(t, visits+"\nengine: {max_scan_rows: 100}")
	const sql = "SELECT count(*) FROM visits WHERE at_time > '2024-01-10 12:00'"
	assert.Equal(t, answer.Mixed, bed.Ask(sql).Route.Kind)
	_, err := bed.Router().Session().Execute(t.Context(), sql+" AND at_time < '2024-02-10 12:00'")
	assert.ErrorContains(t, err, "144 rows")
}
