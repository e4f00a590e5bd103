package e2e_test

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// scrapeMetrics returns each series' value.
func scrapeMetrics(t *testing.T, d *testbed.Process) map[string]float64 {
	series := map[string]float64{}
	for _, match := range regexp.MustCompile(`(?m)^(\w.*) (\S+)$`).FindAllStringSubmatch(d.Get("/metrics"), -1) {
		value, err := strconv.ParseFloat(match[2], 64)
		require.NoError(t, err)
		series[match[1]] = value
	}
	return series
}

func TestMetricsFollowTheDaemon(t *testing.T) {
	t.Parallel()
	d := testbed.Showcase(t)
	assert.Equal(t, "ok\n", d.Get("/healthz"))
	assert.Equal(t, "ok\n", d.Get("/readyz"))
	before := scrapeMetrics(t, d)
	const estimate = "SELECT avg(size) FROM events WHERE id % 3 = 0 WITH ERROR "
	for _, sql := range []string{
		"SELECT count(*) FROM events", "SELECT 1", "EXPLAIN " + estimate + "0.0001", "SELECT nonsense FROM events", estimate + "0",
		estimate + "0.0001", estimate + "0.0001 BEHAVIOR 'strict'", estimate + "0.0001 BEHAVIOR 'do_nothing'",
	} {
		_, _ = d.Query(t.Context(), sql) // some are meant to fail
	}
	_, err := d.RunJob(t.Context(), "resample")
	require.NoError(t, err)
	_, err = d.Pause(t.Context(), "events")
	require.NoError(t, err)
	status, err := d.Status(t.Context())
	require.NoError(t, err)

	now, sample := scrapeMetrics(t, d), `{sample="by_kind",table="events"}`
	for name, want := range map[string]float64{
		`table_rows{table="events"}`: 20_000, `table_rejected_messages{table="events"}`: 1, `table_lag_messages{table="events"}`: 0,
		`table_state{state="paused",table="events"}`: 1, `table_state{state="running",table="events"}`: 0,
		"sample_budget_rows" + sample: 2000, "sample_strata" + sample: 6, `rollup_groups{rollup="kinds",table="events"}`: 6,
		"audit_coverage_ratio" + sample: status.Samples[0].Audit.Coverage, "audit_confidence_ratio" + sample: 0.95,
		`query_duration_seconds_count{route="totals"}`: 1, `query_duration_seconds_count{route="sample"}`: 2, `query_duration_seconds_count{route="base"}`: 2,
		`contract_misses_total{outcome="rerun"}`: 1, `contract_misses_total{outcome="refused"}`: 1, `contract_misses_total{outcome="returned"}`: 1,
		`query_failures_total{code="contract_missed"}`: 1, `job_failed{name="resample"}`: 0, "disk_min_free_bytes": 1000,
	} {
		require.Contains(t, now, "stratad_"+name)
		assert.InDelta(t, want, now["stratad_"+name], 1e-9, name)
	}
	assert.Greater(t, now["stratad_sample_builds_total"+sample], before["stratad_sample_builds_total"+sample])
	assert.InDelta(t, time.Now().Unix(), now[`stratad_table_last_commit_timestamp_seconds{table="events"}`], 600)
	assert.Positive(t, now["stratad_data_bytes"])

	// The manual and the alerts name only what is exported, and the manual names all of that.
	var exported []string
	for _, match := range regexp.MustCompile(`# TYPE (stratad_\w+)`).FindAllStringSubmatch(d.Get("/metrics"), -1) {
		exported = append(exported, match[1])
	}
	assert.Subset(t, exported, metricsNamedIn(t, "../../deploy/alerts.yaml"))
	assert.Subset(t, exported, metricsNamedIn(t, "../../docs/monitoring.md"))
	assert.Subset(t, metricsNamedIn(t, "../../docs/monitoring.md"), exported)
}

func metricsNamedIn(t *testing.T, path string) (names []string) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`\b(stratad_\w+?)(_count|_bucket|_sum)?\b`).FindAllStringSubmatch(string(text), -1) {
		names = append(names, match[1])
	}
	require.NotEmpty(t, names)
	return names
}

func TestSystemdIsNotified(t *testing.T) {
	t.Parallel()
	d := newEventsDaemon(t)
	path := filepath.Join(d.Dir, "notify")
	socket, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: path})
	require.NoError(t, err)
	defer socket.Close()
	require.NoError(t, socket.SetReadDeadline(time.Now().Add(3*time.Minute)))
	next := func() string {
		message := make([]byte, 4096)
		n, err := socket.Read(message)
		require.NoError(t, err)
		return string(message[:n])
	}
	news := func() string {
		for {
			if message := next(); !strings.HasPrefix(message, "WATCHDOG") {
				return message
			}
		}
	}

	d.Start("NOTIFY_SOCKET="+path, "WATCHDOG_USEC=150000")
	assert.Regexp(t, "^READY=1\nSTATUS=serving on .*"+d.HTTP+"$", next())
	for range 3 {
		assert.Equal(t, "WATCHDOG=1", next())
	}
	d.Signal(syscall.SIGHUP)
	assert.Regexp(t, "^RELOADING=1\nMONOTONIC_USEC=[1-9]\\d*$", news())
	assert.Regexp(t, "^READY=1\nSTATUS=.*"+d.HTTP+"$", news())
	assert.Contains(t, d.Get("/metrics"), "\nstratad_reload_failed 0\n")
	d.Configure("tabels: []")
	d.Signal(syscall.SIGHUP)
	assert.Regexp(t, "^RELOADING=1\n", news())
	assert.Regexp(t, "^READY=1\nSTATUS=.*refused", news())
	assert.Contains(t, d.Get("/metrics"), "\nstratad_reload_failed 1\n")
	d.Signal(syscall.SIGTERM)
	assert.Regexp(t, "^STOPPING=1\n", news())
}
