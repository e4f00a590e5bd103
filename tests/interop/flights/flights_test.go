//go:build interop

package flights_test

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func startBroker(t *testing.T) (address string) {
	broker := exec.CommandContext(t.Context(), testbed.Binary(t), "broker", "--listen", "127.0.0.1:0")
	out, err := broker.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, broker.Start())
	t.Cleanup(func() { _ = broker.Wait() }) // the context has killed it
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(strings.TrimPrefix(line, "listening on"))
}

func TestTheFlightsGoThroughThreeProcesses(t *testing.T) {
	broker := startBroker(t)
	d := testbed.NewProcess(t, fmt.Sprintf(`
kafka: {brokers: [%q]}
router: {http: $HTTP}
tables: [%s]
samples: [{name: by_origin, table: flights, qcs: [origin], fraction: 0.01, measures: [delay]}]`, broker, testbed.Flights))
	d.Start()
	succeed := func(stdout, stderr string, exit int) {
		require.Zero(t, exit, stdout+stderr)
		t.Log("\n" + stdout)
	}
	psql := func(sql string) string {
		out, err := exec.CommandContext(t.Context(), "psql", "-XAt", "-h", filepath.Join(d.Dir, "data"), "-p", "5433", "-c", sql).CombinedOutput()
		require.NoError(t, err, "%s", out)
		t.Logf("%s\n%s", sql, out)
		return strings.TrimSpace(string(out))
	}
	succeed(testbed.Command(t, "produce", "--brokers", broker, "--topic", "flights", testbed.DataFile(t, "flights.parquet")))
	d.AwaitStatus("every row", func(s api.Status) bool { return s.Tables[0].Rows >= 3_000_000 })
	succeed(d.Command("run", "resample"))
	succeed(d.Command("status"))
	succeed(d.Command("verify"))
	assert.Equal(t, "3000000|229", psql("SELECT count(*), count(DISTINCT origin) FROM flights WHERE _batch > 0"))
	assert.Equal(t, "30000|229|0", psql(`SELECT sum(kept), count(*), count(*) FILTER (kept < least(50, n))
		FROM (SELECT origin, count(*) AS kept FROM stored.by_origin GROUP BY 1) JOIN (SELECT origin, count(*) AS n FROM flights GROUP BY 1) USING (origin)`))
	assert.Contains(t, psql("SELECT avg(delay) FROM flights WHERE distance > 500"), "approximate answer from sample by_origin")

	kcat := exec.CommandContext(t.Context(), "kcat", "-P", "-b", broker, "-t", "flights")
	kcat.Stdin = strings.NewReader(`{"origin": "NEW", "delay": 1}` + "\n{bad\n" + `{"origin": "NEW", "delay": 2}` + "\n")
	out, err := kcat.CombinedOutput()
	require.NoError(t, err, "%s", out)
	d.AwaitStatus("kcat's rows", func(s api.Status) bool { return s.Tables[0].Rows == 3_000_002 && s.Tables[0].Rejected == 1 })
	assert.Equal(t, "3", psql("SELECT sum(delay) FROM flights WHERE origin = 'NEW'"))
	assert.Equal(t, "{bad", psql("SELECT decode(message) FROM stratad.rejects"))
	d.Stop()
}
