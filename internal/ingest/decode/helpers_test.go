package decode

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var binder = sync.OnceValues(func() (*engine.DB, error) { return engine.Open(engine.Options{Threads: 1}) })

// parseTable reads a table's keys, beside files that are given as names and texts in turn.
func parseTable(t testing.TB, keys string, files ...string) (config.Table, error) {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(files[i+1]), 0o600))
	}
	file, err := config.Read(filepath.Join(dir, "stratad.yaml"), fmt.Appendf(nil,
		"kafka: {brokers: ['127.0.0.1:1'], schema_registry: {url: 'http://127.0.0.1:1'}}\ntables: [{name: t, topic: orders, %s}]",
		keys))
	require.NoError(t, err)
	db, err := binder()
	require.NoError(t, err)
	c, err := file.Bind(t.Context(), db)
	if err != nil {
		return config.Table{}, err
	}
	return c.Tables[0], nil
}

func configured(t testing.TB, keys string, files ...string) config.Table {
	table, err := parseTable(t, keys, files...)
	require.NoError(t, err)
	return table
}

// changed is decoded for a message with a key. A deleted row starts with -, a truncate is *, and a kept value is =.
func changed(t testing.TB, d *Decoder, b *row.Batch, m kafka.Message) string {
	before := b.Len()
	rows, err := d.Message(t.Context(), &m, b.Columns)
	if err != nil {
		b.Truncate(before)
		return "!" + err.Error()
	}
	values := make([][]string, rows)
	for _, c := range b.Columns {
		require.Equal(t, before+rows, c.Len())
		for i := range values {
			values[i] = append(values[i], c.Text(before+i))
		}
	}
	for _, mark := range d.Marks() {
		switch mark.Kind {
		case row.Deleted:
			values[mark.Row][0] = "-" + values[mark.Row][0]
		case row.Truncated:
			values[mark.Row] = []string{"*"}
		case row.Unchanged:
			values[mark.Row][mark.Column] = "="
		}
	}
	var lines []string
	for _, line := range values {
		lines = append(lines, strings.Join(line, "|"))
	}
	return strings.Join(lines, ";")
}

// expectChanges takes a key, a value and what they give in turn. An empty key or value is null.
func expectChanges(t *testing.T, table config.Table, registry *Registry, cases ...string) {
	t.Helper()
	d, b := New(table, registry), row.NewBatch(table.Schema())
	for i := 0; i < len(cases); i += 3 {
		m := kafka.Message{Key: append([]byte(nil), cases[i]...), Value: append([]byte(nil), cases[i+1]...)}
		got := changed(t, d, b, m)
		if part, rejected := strings.CutPrefix(cases[i+2], "!"); rejected && strings.HasPrefix(got, "!") {
			assert.Contains(t, got, part, "%q", cases[i:i+2])
		} else {
			assert.Equal(t, cases[i+2], got, "%q", cases[i:i+2])
		}
	}
}
