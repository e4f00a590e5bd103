//go:build interop

package dashboard_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	clients = 50
	// checkedClients have every value set against the truth, which takes a full scan for each.
	checkedClients = 4
	rows           = 500_000
	day            = 24 * time.Hour
)

// With max_scan_rows at a hundredth of the table, a full scan would be an error.
const configuration = `
kafka: {brokers: [%q]}
router: {http: $HTTP}
storage: {min_free: 0}
engine: {max_scan_rows: 5000}
tables:
  - {name: requests, topic: requests, columns: {ts: timestamp, endpoint: string, status: int, latency: double, user_id: bigint, country: string}}
rollups:
  - {name: by_endpoint, table: requests, group_by: ["date_trunc('hour', ts) AS hour", endpoint, "status >= 500 AS failed"], quantiles: [latency]}
  - {name: by_country, table: requests, group_by: ["date_trunc('hour', ts) AS hour", country], distinct: [user_id]}`

// traffic has a request every 6 seconds, for 35 days up to a given time.
const traffic = `CREATE MACRO u(i, k) AS (hash(i * 8 + k) %% 1000000 + 0.5) / 1000000;
CREATE TABLE requests AS SELECT %s - to_seconds(6 * (%d - i)) AS ts, '/api/' || (20 ^ u(i, 0))::INT AS endpoint,
	if(u(i, 1) < 0.97, 200, 503) AS status, round(5 / u(i, 2) ^ 0.7, 3) AS latency, (200000 * u(i, 3) ^ 2)::BIGINT AS user_id,
	'C' || (30 ^ u(i, 4))::INT AS country FROM range(%[2]d) t(i);
COPY requests TO %s`

// Each panel gives a label and a number, which may be off by its tolerance.
var panels = []struct {
	sql       string
	tolerance float64
}{
	{"SELECT strftime(date_trunc('hour', ts), '%%m-%%d %%H'), count(*) FROM requests WHERE %s GROUP BY 1 ORDER BY 1", 0},
	{"SELECT 'errors', count(*) FILTER (WHERE status >= 500) / count(*) FROM requests WHERE %s", 1e-12},
	{"SELECT endpoint, percentile_cont(0.95) WITHIN GROUP (ORDER BY latency) FROM requests WHERE %s GROUP BY 1 ORDER BY 1", 1.0 / 128},
	{"SELECT country, count(DISTINCT user_id) FROM requests WHERE %s GROUP BY 1 ORDER BY 1", 5 * 0.01625},
}

func timestamp(t time.Time) string { return "TIMESTAMP " + ast.Text(t.Format(time.DateTime)) }

type asked struct {
	sql       string
	tolerance float64
	api.Answer
}

// refresh asks for every panel over every range. No two clients' ranges end alike, so none share a run.
func refresh(t *testing.T, d *testbed.Process, end time.Time) (all []asked) {
	for _, span := range []time.Duration{time.Hour, day, 30 * day} {
		for _, p := range panels {
			sql := fmt.Sprintf(p.sql, fmt.Sprintf("ts >= %s AND ts < %s", timestamp(end.Add(-span)), timestamp(end)))
			a, err := d.Query(t.Context(), sql)
			if err != nil {
				t.Errorf("%s: %v", sql, err)
				continue
			}
			assert.Contains(t, []answer.Kind{answer.Mixed, answer.Rollup}, a.Route.Kind, sql)
			assert.Zero(t, a.MissedGroups, sql)
			all = append(all, asked{sql, p.tolerance, a})
		}
	}
	return all
}

func (a asked) check(t *testing.T, oracle *engine.DB) {
	truth, err := oracle.Query(t.Context(), a.sql)
	require.NoError(t, err)
	require.Len(t, a.Rows, truth.Len(), a.sql)
	for i, values := range a.Rows {
		var value float64
		require.NoError(t, json.Unmarshal(values[1], &value))
		require.JSONEq(t, fmt.Sprintf("%q", truth.Columns[0].Text(i)), string(values[0]), a.sql)
		require.InDelta(t, truth.Columns[1].Float(i), value, a.tolerance*truth.Columns[1].Float(i), a.sql)
	}
}

func TestFiftyClientsNeedNoFullScan(t *testing.T) {
	broker, err := devbroker.Start("127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	oracle, err := engine.Open(engine.Options{ReadFiles: true})
	require.NoError(t, err)
	t.Cleanup(oracle.Close)
	d, now := testbed.NewProcess(t, fmt.Sprintf(configuration, broker.ListenAddrs()[0])), time.Now().UTC()
	file := filepath.Join(d.Dir, "requests.parquet")
	require.NoError(t, oracle.Exec(t.Context(), fmt.Sprintf(traffic, timestamp(now), rows, ast.Text(file))))
	_, stderr, exit := testbed.Command(t, "produce", "--brokers", broker.ListenAddrs()[0], "--topic", "requests", file)
	require.Zero(t, exit, stderr)
	d.Start()
	d.AwaitStatus("every row", func(s api.Status) bool {
		return s.Tables[0].Rows == rows && s.Rollups[0].State == "ready" && s.Rollups[1].State == "ready"
	})

	answers := make([][]asked, clients)
	var running sync.WaitGroup
	for i := range answers {
		running.Go(func() { answers[i] = refresh(t, d, now.Add(-time.Duration(i)*67*time.Second)) })
	}
	running.Wait()
	kinds := map[answer.Kind]int{}
	for _, a := range slices.Concat(answers...) {
		kinds[a.Route.Kind]++
	}
	t.Log(kinds)
	for _, a := range slices.Concat(answers[:checkedClients]...) {
		a.check(t, oracle)
	}

	for _, p := range panels {
		a, err := d.Query(t.Context(), fmt.Sprintf(p.sql, "ts > now() - INTERVAL 30 DAY"))
		require.NoError(t, err)
		assert.Contains(t, []answer.Kind{answer.Mixed, answer.Rollup}, a.Route.Kind)
	}
	_, err = d.Query(t.Context(), "SELECT max(latency) FROM requests")
	assert.ErrorContains(t, err, "max_scan_rows")
}
