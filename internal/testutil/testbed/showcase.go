package testbed

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stretchr/testify/require"
)

// Markup is text that a page must not take for HTML.
const Markup = "<img src=x onerror=alert(1)>"

// Showcase starts a daemon that has something of everything to show: 20,000 events of six kinds, the rarest
// of which is Markup; one reject; the sample by_kind, audited after one approximate answer; and the rollup kinds.
func Showcase(t testing.TB) *Process {
	broker, err := devbroker.Start("127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	p := NewProcess(t, fmt.Sprintf(`
kafka: {brokers: [%q]}
router: {http: $HTTP}
storage: {min_free: 1kB, commit_interval: 20ms}
tables: [{name: events, topic: events, columns: {id: bigint, kind: string, size: double}}]
samples: [{name: by_kind, table: events, qcs: [kind], fraction: 0.1, min_rows: 0, measures: [size]}]
rollups: [{name: kinds, table: events, group_by: [kind], totals: [size]}]`, broker.ListenAddrs()[0]))
	var text strings.Builder
	fmt.Fprintf(&text, `{"id": %q}`+"\n", Markup)
	for id := range 20_000 {
		kind := fmt.Sprint("k", min(4, 100/(21+id%99)))
		if id%1000 == 0 {
			kind = Markup
		}
		fmt.Fprintf(&text, `{"id": %d, "kind": %q, "size": %d}`+"\n", id, kind, id*id%997)
	}
	path := filepath.Join(p.Dir, "events.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(text.String()), 0o600))
	_, stderr, exit := Command(t, "produce", "--brokers", broker.ListenAddrs()[0], "--topic", "events", path)
	require.Zero(t, exit, stderr)
	p.Start()
	p.AwaitStatus("every row", func(s api.Status) bool {
		return s.Tables[0].Rows == 20_000 && s.Tables[0].Rejected == 1 && s.Samples[0].State == "ready" && s.Rollups[0].State == "ready"
	})
	_, err = p.Query(t.Context(), "SELECT kind, avg(size) FROM events WHERE id % 7 > 2 GROUP BY kind WITH ERROR")
	require.NoError(t, err)
	_, err = p.RunJob(t.Context(), "audit")
	require.NoError(t, err)
	return p
}

// Get returns the body of one of the daemon's pages, which must be there.
func (p *Process) Get(path string) string {
	request, err := http.NewRequestWithContext(p.T.Context(), http.MethodGet, "http://"+p.HTTP+path, nil)
	require.NoError(p.T, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(p.T, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(p.T, err)
	require.Equal(p.T, http.StatusOK, response.StatusCode, "%s", body)
	return string(body)
}
