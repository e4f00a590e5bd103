//go:build interop

package clickhouse_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/internal/testutil/testbed/trials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
)

var seeds = flag.Int("seeds", 0, "how many samples the accuracy suite draws of each data set; it is made for 20")

func TestTheAccuracySuite(t *testing.T) {
	if *seeds == 0 {
		t.Skip("it takes minutes: give -seeds 20")
	}
	trials.Accuracy(t, open, 1, *seeds)
}

// flightsInKafka returns the start of a configuration that reads them.
func flightsInKafka(t testing.TB) string {
	broker, err := devbroker.Start("127.0.0.1:0", kfake.SeedTopics(devbroker.Partitions, "flights"))
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	_, stderr, exit := testbed.Command(t, "produce", "--brokers", broker.ListenAddrs()[0], "--topic", "flights", testbed.DataFile(t, "flights.parquet"))
	require.Zero(t, exit, stderr)
	return fmt.Sprintf("kafka: {brokers: [%q]}\nrouter: {http: $HTTP}\n", broker.ListenAddrs()[0])
}

const flights = "tables: [" + testbed.Flights + "]\nsamples: [{name: by_origin, table: flights, qcs: [origin], fraction: 0.01, measures: [delay]}]"

func rowsOf(t testing.TB, d *testbed.Process, sql string) string {
	text, err := d.QueryJSON(t.Context(), sql)
	require.NoError(t, err, sql)
	var a struct{ Rows json.RawMessage }
	require.NoError(t, json.Unmarshal(text, &a))
	return string(a.Rows)
}

func TestTheFlightsArriveThroughKillsAndAnOutage(t *testing.T) {
	kafka, f, random := flightsInKafka(t), newFront(t, currentEngine(t)), rand.New(rand.NewPCG(1, 1))
	d := testbed.NewProcess(t, kafka+onClickHouse(flights)+f.section(""))
	await := func(rows int64) api.TableStatus {
		return d.AwaitStatus("rows", func(s api.Status) bool { return s.Tables[0].Rows >= rows }).Tables[0]
	}
	d.Start()
	for kill := range int64(4) {
		t.Log("killed at", await(1+kill*500_000).Rows)
		time.Sleep(time.Duration(random.Int64N(int64(200 * time.Millisecond))))
		d.Kill()
		d.Start()
	}
	f.cutOff()
	paused := d.AwaitStatus("a pause", func(s api.Status) bool { return s.Tables[0].State == "paused" }).Tables[0]
	require.Less(t, paused.Rows, int64(3_000_000))
	time.Sleep(2 * time.Second)
	f.mend()
	await(3_000_000)
	for _, command := range [][]string{{"run", "resample"}, {"verify"}} {
		stdout, stderr, exit := d.Command(command...)
		require.Zero(t, exit, stdout+stderr)
	}
	assert.JSONEq(t, "[[3000000, 3000000, 229]]", rowsOf(t, d, "SELECT count(*), count(DISTINCT _offset * 100 + _partition), count(DISTINCT origin) FROM flights"))
	assert.Less(t, f.received.Load(), int64(3_000_000*30/2), "bytes read back, against half the table's")

	// Priorities come from the messages, so the sample and its intervals are those of the embedded base.
	embedded := testbed.NewProcess(t, kafka+flights)
	embedded.Start()
	embedded.AwaitStatus("rows", func(s api.Status) bool { return s.Tables[0].Rows == 3_000_000 })
	_, err := embedded.RunJob(t.Context(), "resample")
	require.NoError(t, err)
	for _, sql := range []string{
		"SELECT origin, count(*), sum(delay), sum(distance), min(date) FROM stored.by_origin GROUP BY 1 ORDER BY 1",
		"SELECT destination, count(*), sum(delay), median(distance), max(date) FROM flights GROUP BY 1 ORDER BY 1 WITH ERROR 0",
	} {
		assert.JSONEq(t, rowsOf(t, embedded, sql), rowsOf(t, d, sql), sql)
	}
}
