package rollup_test

import (
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
)

const visits = `
tables:
  - {name: visits, topic: visits, columns: {at_time: timestamp, page: string, visitor: int, ms: int}, time_column: at_time, retention: 7d}
rollups:
  - {name: short, table: visits, group_by: [page]}
  - name: daily
    table: visits
    group_by: ["date_trunc('day', at_time) AS day", page]
    totals: [ms]
    distinct: [visitor]
    quantiles: [ms]
    retention: 40d`

// visitsBed has a visit every 20 minutes of January and February 2024.
func visitsBed(t *testing.T, yaml string) *testbed.Bed {
	t.Parallel()
	bed := testbed.New(t, yaml)
	bed.Load("visits", `SELECT TIMESTAMP '2024-01-01' + to_minutes(i * 20) AS at_time, 'p' || hash(i) % 3 AS page,
		hash(i, 1) % 300 AS visitor, hash(i, 2) % 120 AS ms FROM range(60 * 72) t(i)`)
	return bed
}
