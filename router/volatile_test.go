package router_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/router"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestQueriesOfChanceShareNoRun(t *testing.T) {
	bed := limitedBed(t, "engine: {max_base_queries: 1, max_queued: 24}")
	for _, sql := range []string{"SELECT uuid() FROM t LIMIT 1", "SELECT sum(hash(x)) FROM t USING SAMPLE 100"} {
		stop := endless(t, bed, 1)
		awaitBaseLoad(t, bed, router.Load{Running: 1})
		var clients sync.WaitGroup
		values := make([]string, 24)
		for i := range values {
			clients.Go(func() {
				a, err := bed.Router().Session().Execute(t.Context(), sql)
				if assert.NoError(t, err) {
					values[i] = testbed.Lines(a)[0]
				}
			})
		}
		awaitBaseLoad(t, bed, router.Load{Running: 1, Queued: len(values)})
		stop()
		clients.Wait()
		distinct := map[string]bool{}
		for _, value := range values {
			distinct[value] = true
		}
		assert.Len(t, distinct, len(values), sql)
	}
}

func TestTheLastHoursAreTheSameInEveryZone(t *testing.T) {
	bed := testbed.New(t, `
tables: [{name: t, topic: t, columns: {ts: timestamp}}]
rollups: [{name: hourly, table: t, group_by: ["date_trunc('hour', ts)"]}]`)
	bed.Load("t", "SELECT now()::TIMESTAMP - to_minutes(60 * i + 30) AS ts FROM range(48) r(i)")
	bed.Settle()
	for _, zone := range []string{"UTC", "America/New_York", "Asia/Tokyo"} {
		session := bed.Router().Session()
		ask := func(sql string) *answer.Answer {
			a, err := session.Execute(t.Context(), sql)
			require.NoError(t, err)
			return a
		}
		ask(fmt.Sprintf("SET TIME ZONE '%s'", zone))
		counted := ask("SELECT count(*) FROM t WHERE ts > now() - INTERVAL 3 HOUR")
		assert.Equal(t, []string{"3"}, testbed.Lines(counted), zone)
		assert.Equal(t, answer.Rollup, counted.Route.Kind, zone)
		assert.Len(t, testbed.Lines(ask("SELECT ts FROM t WHERE current_timestamp - ts < INTERVAL 3 HOUR")), 3, zone)

		// The plan is kept, and its clock is not.
		const clock = "SELECT count(*), epoch_us(now() - INTERVAL 1 HOUR) FROM t"
		first := testbed.Lines(ask(clock))[0]
		assert.Less(t, first, testbed.Lines(ask(clock))[0], zone)
	}
}
