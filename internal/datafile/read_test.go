package datafile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var reading = sync.OnceValues(func() (*engine.DB, error) {
	return engine.Open(engine.Options{ReadFiles: true, MemoryLimit: 256e6, Setup: []string{NoCache}})
})

func open(t *testing.T, path string) *File {
	db, err := reading()
	require.NoError(t, err)
	data, err := os.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, data.Close()) })
	info, err := data.Stat()
	require.NoError(t, err)
	return &File{Engine: db, Data: data, Size: info.Size(), Path: path}
}

func fileOf(t *testing.T, name, text string) *File {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return open(t, path)
}

// tableOf is a table of JSON messages, with columns such as "a: int, b: string".
func tableOf(t *testing.T, columns string) config.Table {
	text := fmt.Sprintf("kafka: {brokers: ['127.0.0.1:9092']}\ntables: [{name: t, topic: t, columns: {%s}}]", columns)
	c, err := config.Parse("s.yaml", []byte(text))
	require.NoError(t, err)
	return c.Tables[0]
}

func linesOf(b *row.Batch) (lines []string) {
	for i := range b.Len() {
		var cells []string
		for _, c := range b.Columns {
			cells = append(cells, c.Text(i))
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

// typed reads a file as an external table does.
func typed(t *testing.T, f *File, table config.Table) (lines []string, report Report, err error) {
	report, err = f.Check(t.Context(), table.Columns)
	if err != nil {
		return nil, report, err
	}
	require.NoError(t, f.Rows(t.Context(), report.Layout, table.Columns, func(b *row.Batch) error {
		lines = append(lines, linesOf(b)...)
		return nil
	}))
	require.Len(t, lines, int(report.Rows))
	return lines, report, nil
}

// messagesOf reads a file as `produce` does.
func messagesOf(t *testing.T, f *File) (messages []string, report Report, err error) {
	report, err = f.Inspect(t.Context(), 1<<20)
	if err != nil {
		return nil, report, err
	}
	require.NoError(t, f.Messages(t.Context(), report.Layout, func(message []byte) error {
		messages = append(messages, string(message))
		return nil
	}))
	require.Len(t, messages, int(report.Rows))
	return messages, report, nil
}

// produced goes on as the table does that reads those messages.
func produced(t *testing.T, f *File, table config.Table) ([]string, Report, error) {
	messages, report, err := messagesOf(t, f)
	rows, decoder := row.NewBatch(table.Schema()), decode.New(table, nil)
	for i := 0; i < len(messages) && err == nil; i++ {
		_, err = decoder.Decode(t.Context(), []byte(messages[i]), rows.Columns)
	}
	if err != nil {
		return nil, report, err
	}
	return linesOf(rows), report, nil
}

var bothWays = map[string]func(*testing.T, *File, config.Table) ([]string, Report, error){
	"typed": typed, "produced": produced,
}

func bothGive(t *testing.T, f *File, table config.Table, want ...string) {
	t.Helper()
	for way, read := range bothWays {
		lines, _, err := read(t, f, table)
		if assert.NoError(t, err, "%s, %s", f.Path, way) {
			assert.Equal(t, want, lines, "%s, %s", f.Path, way)
		}
	}
}

func bothRefuse(t *testing.T, f *File, table config.Table, want string) {
	t.Helper()
	for way, read := range bothWays {
		lines, _, err := read(t, f, table)
		if assert.ErrorContains(t, err, want, "%s gave %.80q", way, lines) {
			assert.NotContains(t, err.Error(), "/dev/fd")
		}
	}
}
