package sample_test

import (
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const notesTable = "tables: [{name: notes, topic: notes, columns: {kind: int, size: int, body: string}}]\n"

func notes(rows, width int) string {
	return fmt.Sprintf("SELECT (i %% 7)::INT AS kind, (i %% 100)::INT AS size, repeat('x', %d) AS body FROM range(%d) t(i)", width, rows)
}

func TestASampleStaysWithinItsMemoryAsRowsWiden(t *testing.T) {
	const sample = "samples: [{name: %s, table: notes, qcs: [kind], fraction: 0.5, memory_limit: 1MB}]"
	b := testbed.New(t, notesTable+fmt.Sprintf(sample, "folded"))
	b.BatchRows = 1000
	for _, width := range []int{1, 1, 50, 400, 2000, 10} {
		b.Load("notes", notes(10_000, width))
		assert.LessOrEqual(t, b.Sample("folded").Bytes(), int64(1e6), "with rows of %d bytes", width)
	}
	b.Settle()
	assert.Empty(t, b.Differences())

	b.Restart(notesTable + fmt.Sprintf(sample, "built"))
	built := b.Sample("built")
	assert.InDelta(t, 0.7e6, built.Bytes(), 0.3e6)
	assert.Contains(t, fmt.Sprint(built.Warnings()), "memory_limit (1.0 MB) holds the sample")
	assert.Empty(t, b.Differences())
}

func TestASampleThatCannotFitSaysSo(t *testing.T) {
	b := testbed.New(t, notesTable)
	b.Load("notes", notes(100, 50_000))
	require.NoError(t, b.Reconfigure(notesTable+"samples: [{name: wide, table: notes, qcs: [kind], fraction: 0.5, memory_limit: 200KB}]"))
	testbed.Await(t, "the build's failure", func() bool {
		m, _ := b.Table("notes").Keeper.Snapshot().Member("wide")
		return m.Failed() && assert.Contains(t, m.Reason, "pass its memory_limit of 200 kB; raise the limit")
	})
	assert.Equal(t, []string{"100"}, testbed.Lines(b.Ask("SELECT count(*) FROM notes")))
}
