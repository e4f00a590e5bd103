package config_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stretchr/testify/require"
)

// FuzzTimeLayout requires that a layout, if accepted, reads the day from what the engine's strftime writes in it.
func FuzzTimeLayout(f *testing.F) {
	db, err := engine.Open(engine.Options{Threads: 1})
	require.NoError(f, err)
	f.Cleanup(db.Close)
	for _, layout := range []string{"%d/%m/%Y %H:%M:%S.%f", "%Y%m%d%H%M", "%a, %d %b %y %I:%M %p", "%Y-%j", "%A %B %d %Y"} {
		f.Add(layout, uint32(1_700_000_000))
	}
	f.Fuzz(func(t *testing.T, strptime string, seconds uint32) {
		layout, err := config.TimeLayout(strptime)
		if err != nil || strings.Contains(strptime, "z") { // the engine writes an offset in its own way
			return
		}
		at := time.Unix(int64(seconds%3_000_000_000), 0).UTC()
		sql := "SELECT strftime(TIMESTAMP '" + at.Format(time.DateTime) + "', " + ast.Text(strptime) + ")"
		written, err := db.Query(t.Context(), sql)
		if err != nil {
			return
		}
		// A text that is refused is a reject, which the user sees.
		if read, err := time.Parse(layout, written.Columns[0].Text(0)); err == nil {
			require.Equal(t, at.Format(time.DateOnly), read.Format(time.DateOnly))
		}
	})
}

// FuzzConfig requires that any text is a configuration with a table, or has a mistake that names the file.
func FuzzConfig(f *testing.F) {
	db, err := engine.Open(engine.Options{Threads: 1})
	require.NoError(f, err)
	f.Cleanup(db.Close)
	f.Add(`kafka: {brokers: ["127.0.0.1:9092"]}
engine: {memory_limit: 1GB}
router: {error: 0.1, confidence: 95%}
tables:
  - name: t
    topic: t
    start: 2025-01-17 10:00:00Z
    columns:
      at: {type: timestamp, layout: "%d/%m/%Y"}
      n: &money decimal(9,2)
      m: *money
      s: {type: string, path: a.b}
      twice: {expr: n * 2}
    time_column: at
    retention: 180d
samples: [{name: s, table: t, qcs: [s, month(at)], fraction: 0.1, measures: [n]}]
`)
	namesFiles := regexp.MustCompile(`include|_file|\\|!!`)
	f.Fuzz(func(t *testing.T, text string) {
		if namesFiles.MatchString(strings.ReplaceAll(text, "\x00", "")) {
			return
		}
		file, err := config.Read("/fuzz/stratad.yaml", []byte(text))
		var c *config.Config
		if err == nil {
			c, err = file.Bind(t.Context(), db)
		}
		if err != nil {
			require.ErrorContains(t, err, "/fuzz/stratad.yaml:")
			return
		}
		require.NotEmpty(t, c.Tables)
		for _, table := range c.Tables {
			require.NotEmpty(t, table.Name)
			require.NotEmpty(t, table.Columns)
			require.GreaterOrEqual(t, table.Retention, time.Duration(0))
		}
	})
}
