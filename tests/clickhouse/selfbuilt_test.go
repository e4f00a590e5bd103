//go:build interop

package clickhouse_test

import (
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed/trials"
)

func TestSynopsesBuildThemselvesInClickHouse(t *testing.T) {
	t.Parallel()
	bed := open(t, "tables: [{name: visits, topic: visits, columns: "+trials.VisitColumns+"}]\n")
	bed.Load("visits", trials.VisitRows)
	trials.SelfBuilt(t, bed, func() { bed.Load("visits", trials.LaterVisits) })
}
