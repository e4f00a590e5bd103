package e2e_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
)

// eventsDaemon is a daemon with one table and two samples, and the broker that it reads.
type eventsDaemon struct {
	*testbed.Process
	broker string
	sent   int64
}

func newEventsDaemon(t *testing.T) *eventsDaemon {
	broker, err := devbroker.Start("127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	return &eventsDaemon{broker: broker.ListenAddrs()[0], Process: testbed.NewProcess(t, fmt.Sprintf(`
kafka: {brokers: [%q]}
router: {http: $HTTP}
storage: {min_free: 0, commit_interval: 5ms, checkpoint_interval: 20ms}
tables: [{name: events, topic: events, columns: {id: bigint, kind: string, size: double}}]
samples:
  - {name: by_kind, table: events, qcs: [kind], fraction: 0.05, min_rows: 0, measures: [size]}
  - {name: by_digit, table: events, qcs: [id %% 10], fraction: 0.1, min_rows: 0}`, broker.ListenAddrs()[0]))}
}

// send produces rows whose ids go on from the last.
func (d *eventsDaemon) send(rows int) {
	var text strings.Builder
	for range rows {
		d.sent++
		fmt.Fprintf(&text, `{"id": %d, "kind": "k%d", "size": %d.5}`+"\n", d.sent, 1000/(50+d.sent%950), d.sent*d.sent%997)
	}
	path := filepath.Join(d.Dir, "events.jsonl")
	require.NoError(d.T, os.WriteFile(path, []byte(text.String()), 0o600))
	_, stderr, exit := testbed.Command(d.T, "produce", "--brokers", d.broker, "--topic", "events", path)
	require.Zero(d.T, exit, stderr)
}

func (d *eventsDaemon) awaitAll() {
	d.AwaitStatus("every row", func(s api.Status) bool {
		return s.Tables[0].Rows >= d.sent && s.Tables[0].Lags(0) && s.Samples[0].State == "ready" && s.Samples[1].State == "ready"
	})
}

func (d *eventsDaemon) csv(sql string) string {
	stdout, stderr, exit := d.Command("query", "--format", "csv", sql)
	require.Zero(d.T, exit, stderr)
	return stdout
}

func TestEveryRowIsThereOnceAfterKills(t *testing.T) {
	d, random := newEventsDaemon(t), rand.New(rand.NewPCG(1, 2))
	d.send(400_000)
	for range 5 {
		d.Start()
		before := d.AwaitStatus("a status", func(api.Status) bool { return true }).Tables[0].Rows
		d.AwaitStatus("ingest", func(s api.Status) bool { return s.Tables[0].Rows > before || before == d.sent })
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond) // the point at which to kill
		d.Kill()
		d.send(50_000)
	}
	d.Start()
	d.awaitAll()
	assert.Equal(t, "n,ids,last\n650000,650000,650000\n", d.csv("SELECT count(*) AS n, count(DISTINCT id) AS ids, max(id) AS last FROM events"))
	stdout, _, exit := d.Command("verify")
	assert.Zero(t, exit, stdout)
	d.Stop()
}

func TestVerifyFailsOnATamperedSample(t *testing.T) {
	d := newEventsDaemon(t)
	d.send(5000)
	d.Start()
	d.awaitAll()
	// A checkpoint's parts are the strata, the cells and then the rows.
	for want, tamper := range map[string]func(parts []state.Part){
		"has another size in the sample": func(parts []state.Part) { row.Values[float64](parts[2].Batch.Column("size"))[0]++ },
		"is missing from the sample":     func(parts []state.Part) { parts[2].Batch.Truncate(parts[2].Batch.Len() - 1) },
		"in the totals and":              func(parts []state.Part) { row.Values[int64](parts[1].Batch.Column("#rows"))[0]++ },
	} {
		d.Stop()
		store, err := state.Open(filepath.Join(d.Dir, "data", "state"), 0, zap.NewNop())
		require.NoError(t, err)
		header, content, err := store.Load("events/by_kind")
		require.NoError(t, err)
		tamper(content.Parts)
		for i, part := range content.Parts {
			content.Parts[i] = state.NewPart(part.Batch)
		}
		require.NoError(t, store.Save("events/by_kind", header, content))
		require.NoError(t, store.Close())

		d.Start()
		stdout, _, exit := d.Command("verify")
		assert.Equal(t, 1, exit)
		assert.Contains(t, stdout, want)
		assert.Contains(t, stdout, "by_digit: agrees")
		_, stderr, exit := d.Command("run", "resample")
		require.Zero(t, exit, stderr)
		stdout, _, exit = d.Command("verify")
		require.Zero(t, exit, stdout)
	}
}

func TestAnAnswerHasTheFixedShape(t *testing.T) {
	d := newEventsDaemon(t)
	d.Start()
	d.send(100_000)
	d.awaitAll()
	stdout, stderr, exit := d.Command("query", "--format", "json",
		"SELECT kind, avg(size) AS s, 9007199254740993 AS big FROM events WHERE kind = 'k1' AND id % 3 = 0 GROUP BY kind WITH ERROR")
	require.Zero(t, exit, stderr)
	var fields map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(stdout), &fields))
	for name, want := range map[string]string{
		"columns": `^\[{"name":"kind","type":"VARCHAR"},{"name":"s","type":"DOUBLE"},{"name":"big","type":"BIGINT"}\]$`,
		"rows":    `^\[\["k1",[\d.]+,9007199254740993\]\]$`, "bounds": `^\[\[null,\[[\d.]+,[\d.]+\],null\]\]$`,
		"route": `^{"kind":"sample","name":"by_kind","reason":".+"}$`, "exact": "false", "all_groups": "true", "confidence": "0.95",
		"missed_groups": "^0$", "as_of_batch": `^[1-9]\d*$`, "as_of_time": `^"\d{4}-\d\d-\d\dT.+Z"$`, "elapsed_ms": `^[\d.]+$`,
	} {
		assert.Regexp(t, want, string(fields[name]), name)
	}
	stdout, _, _ = d.Command("status")
	assert.Regexp(t, `events\W+running\W+100,000`, stdout)
	_, stderr, exit = d.Command("run", "compact")
	assert.Zero(t, exit, stderr)

	stdout, stderr, exit = d.Command("query", "SELECT count(*) FROM evnts")
	assert.Equal(t, 1, exit)
	assert.Empty(t, stdout)
	assert.Contains(t, stderr, `did you mean "events"?`)
}

func TestExitCodes(t *testing.T) {
	d := newEventsDaemon(t)
	for line, want := range map[string]int{
		"check --config " + d.ConfigFile: 0, "check --config " + d.LogFile: 1, "status --addr " + d.HTTP: 1,
		"check": 2, "frobnicate": 2, "query": 2, "run nothing": 2, "demo --rows 0": 2,
	} {
		_, stderr, exit := testbed.Command(t, strings.Fields(line)...)
		assert.Equal(t, want, exit, "%s: %s", line, stderr)
	}
}

func TestTheDemoShowsRatesEstimatesAndExactAnswers(t *testing.T) {
	stdout, stderr, exit := testbed.Command(t, "demo", "--rows", "100000")
	require.Zero(t, exit, stderr)
	for _, want := range []string{`shop-01\W+\d+\W+\d+\W+0\.0\d+`, `web\W+\d+\W+\d+ to \d+\W+\d+`, `route: sample by_shop, [\d.]+ ms; base table: [\d.]+ ms`, `route: totals`, `asking 1: base`} {
		assert.Regexp(t, want, stdout)
	}
}
