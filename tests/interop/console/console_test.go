//go:build interop

// Package console uses the console in headless Chromium: at a desk with a mouse, and on a phone by touch.
//
// main.mjs runs the steps of the other scripts in order, on one page.
package console

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

// events is enough for the daemon to build synopses by itself.
const events, rejects = 120_000, 60

const configuration = `
kafka: {brokers: [%q]}
router: {http: $HTTP}
storage: {min_free: 1kB, commit_interval: 20ms}
tables:
  - name: events
    topic: events
    columns: {id: bigint, seen: timestamp, kind: string, shop: int, size: double, Unit Price: double}
views: [{name: large, sql: "SELECT kind AS sort, size FROM events WHERE size > 900"}]
samples: [{name: by_kind, table: events, qcs: [kind], fraction: 0.05, min_rows: 0, measures: [size]}]
rollups: [{name: kinds, table: events, group_by: [kind], totals: [size]}]`

// messages has 30 days of events. Their kinds are k00 to k59, and markup, which is the rarest.
func messages() []byte {
	var text strings.Builder
	for i := range rejects {
		fmt.Fprintf(&text, `{"id": %q, "n": %d, "more": "%sthe end"}`+"\n", testbed.Markup, i, strings.Repeat("x", 400))
	}
	for id := range events {
		kind := fmt.Sprintf("k%02d", id%3)
		switch {
		case id%6000 == 0:
			kind = testbed.Markup
		case id%7 == 0:
			kind = fmt.Sprintf("k%02d", id/7%60)
		}
		seen := time.Date(2026, 1, 1+id*30/events, id%24, 0, 0, 0, time.UTC).Format(time.RFC3339)
		fmt.Fprintf(&text, `{"id": %d, "seen": %q, "kind": %q, "shop": %d, "size": %d, "Unit Price": 0.1}`+"\n",
			id, seen, kind, id%11, id*id%997)
	}
	return []byte(text.String())
}

// setting is what the scripts are told.
type setting struct {
	Device  string `json:"device"`
	Address string `json:"address"`
	Markup  string `json:"markup"`
	Binary  string `json:"binary"`
	Broker  string `json:"broker"`
	Config  string `json:"config"`
	Pid     int    `json:"pid"`
}

func start(t *testing.T, device string) setting {
	broker, err := devbroker.Start("127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	brokerAddress := broker.ListenAddrs()[0]
	daemon := testbed.NewProcess(t, fmt.Sprintf(configuration, brokerAddress))
	path := filepath.Join(daemon.Dir, "events.jsonl")
	require.NoError(t, os.WriteFile(path, messages(), 0o600))
	_, stderr, exit := testbed.Command(t, "produce", "--brokers", brokerAddress, "--topic", "events", path)
	require.Zero(t, exit, stderr)
	daemon.Start()
	daemon.AwaitStatus("every row", func(s api.Status) bool {
		stored := s.Tables[0].Rows == events && s.Tables[0].Rejected == rejects
		return stored && s.Samples[0].State == "ready" && s.Rollups[0].State == "ready"
	})
	_, err = daemon.Query(t.Context(), "SELECT kind, avg(size) FROM events WHERE id % 5 > 2 GROUP BY kind WITH ERROR")
	require.NoError(t, err)
	_, err = daemon.RunJob(t.Context(), "audit")
	require.NoError(t, err)
	return setting{
		Device: device, Address: daemon.HTTP, Markup: testbed.Markup, Binary: testbed.Binary(t),
		Broker: brokerAddress, Config: daemon.ConfigFile, Pid: daemon.Pid(),
	}
}

func TestInABrowser(t *testing.T) {
	testbed.Tool(t, "node/node_modules/playwright-core")
	for _, device := range []string{"desktop", "phone"} {
		t.Run(device, func(t *testing.T) {
			t.Parallel()
			told, err := json.Marshal(start(t, device))
			require.NoError(t, err)
			output, err := exec.CommandContext(t.Context(), "node", "main.mjs", string(told)).CombinedOutput()
			require.NoError(t, err, "%s", output)
			t.Logf("%s", output)
		})
	}
}
