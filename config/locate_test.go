package config_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADaemonIsFoundDespiteMistakes(t *testing.T) {
	const address, hidden = "127.0.0.1:9000", ""
	const router = "router:\n  # ours\n\n  http: " + address + "\n"
	for text, want := range map[string]string{
		valid + router + "sampels: []":               address,
		router + "tables: [{name: t":                 address,
		"kafka:\n\tbrokers: x\n" + router:            address,
		router + "  error: 7\n" + valid:              address,
		router + "\terror: 0.1\n" + valid:            address,
		"router: {http: '" + address + "'}\nx: [":    address,
		"router:\r\n  http: " + address + "\r\nx: [": address,
		valid + "sampels: []":                        config.DefaultHTTP,
		valid + "# http: " + address + "\nx: [":      config.DefaultHTTP,
		"clickhouse: {url: http://host:8123}\nx: [":  config.DefaultHTTP,
		"routr: {http: '" + address + "'}":           hidden,
		"router: {htp: '" + address + "'}":           hidden,
		"router: {http: 9000}":                       hidden,
		"router: {http: '" + address + "'":           hidden,
	} {
		path := filepath.Join(t.TempDir(), "f.yaml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		at, err := config.Locate(path)
		assert.Equal(t, want, at.HTTP, text)
		if want == hidden {
			assert.ErrorContains(t, err, "give --addr", text)
		}
	}
}

func parseTable(keys, more string) (*config.Config, error) {
	return config.Parse("f.yaml", []byte("kafka: {brokers: ['127.0.0.1:9092']}\n"+more+
		"\ntables:\n  - name: t\n    topic: t\n    columns: {ts: timestamp}\n    time_column: ts\n    "+keys))
}

func TestSpellingsOfAStart(t *testing.T) {
	for _, text := range []string{
		"2025-01-17 10:00:00Z", "2025-01-17T10:00:00Z", "2025-01-17 10:00:00", "2025-01-17t10:00:00.000z",
		"2025-01-17 10:00", "2025-01-17 05:00:00-05:00", "2025-01-17 11:00:00+01", "2025-01-17 15:30:00 +0530",
		"2025-01-17 10:00:00 UTC", "2025-01-17T10:00Z",
	} {
		c, err := parseTable("start: "+text, "")
		require.NoError(t, err, text)
		assert.Equal(t, time.Date(2025, 1, 17, 10, 0, 0, 0, time.UTC), c.Tables[0].Messages.Start.Time, text)
	}
	for _, text := range []string{"2025-01-17 10:00:00 CST", "01/02/2025", "2025-02-30"} {
		_, err := parseTable("start: "+text, "")
		require.ErrorContains(t, err, "is not a start", text)
	}
}

func TestAnAgeInMinutesOrMonthsIsRefused(t *testing.T) {
	for _, keys := range []string{
		"retention: 6m", "retention: 6M", "retention: 6 m", "retention: 1.5m", "time_bounds: {past: 6m}",
	} {
		_, err := parseTable(keys, "")
		require.ErrorContains(t, err, "could be minutes or months", keys)
	}
	const rollup = "rollups: [{name: r, table: t, group_by: ['ts::date'], retention: 12m}]"
	_, err := parseTable("retention: 5min", rollup)
	require.ErrorContains(t, err, "12m could be minutes or months")

	for text, want := range map[string]time.Duration{"6min": 6 * time.Minute, "1h30m": 90 * time.Minute} {
		c, err := parseTable("time_bounds: {future: 5m}\n    retention: "+text, "")
		require.NoError(t, err)
		assert.Equal(t, want, c.Tables[0].Retention)
	}
}
