package router_test

import (
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
)

func TestASampleOfWideRowsGoesOnAfterADelete(t *testing.T) {
	bed := testbed.New(t, `
engine: {memory_limit: 512MB}
tables: [{name: t, topic: t, columns: {k: int, x: bigint, body: string}}]
samples: [{name: s, table: t, qcs: [k], fraction: 0.3}]`)
	for from := 0; from < 12000; from += 1000 {
		bed.Load("t", fmt.Sprintf(
			"SELECT i %% 4 AS k, i AS x, repeat(md5(i::VARCHAR), 1500) AS body FROM range(%d, %d) r(i)", from, from+1000))
	}
	assert.EqualValues(t, 120, bed.Delete("t", "x % 100 = 0"))
	bed.Settle()
	a := bed.Ask("SELECT avg(x) FROM t WHERE x % 3 = 0 WITH ERROR")
	assert.Equal(t, answer.Sample, a.Route.Kind, a.Route.Reason)
	assert.Empty(t, bed.Differences())
}
