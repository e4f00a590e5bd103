package state

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
)

func TestReplacedCheckpointsDoNotPileUp(t *testing.T) {
	const saves, values = 24, 1 << 15
	dir := t.TempDir()
	s, err := Open(dir, 0, zap.NewNop())
	require.NoError(t, err)
	s.tidyAfter = 4 * 8 * values
	part := func(value int64) Part {
		b := &row.Batch{}
		b.Add("v", row.Of(row.Int64.Type(), slices.Repeat([]int64{value}, values)))
		return NewPart(b)
	}
	lasting := part(-1)
	for i := range int64(saves) {
		require.NoError(t, s.Save("t/s", Header{Batch: i}, Content{Parts: []Part{lasting, part(i)}}))
	}
	_, content, err := s.Load("t/s")
	require.NoError(t, err)
	for i, want := range []int64{-1, saves - 1} {
		assert.Equal(t, want, content.Parts[i].Batch.Columns[0].Int64(values-1))
	}
	require.NoError(t, s.Close())

	logs, err := filepath.Glob(filepath.Join(dir, "*.vlog"))
	require.NoError(t, err)
	var stored int64
	for _, path := range logs {
		info, err := os.Stat(path)
		require.NoError(t, err)
		stored += info.Size()
	}
	assert.Greater(t, stored, int64(2*8*values))
	assert.Less(t, stored, 3*s.tidyAfter)
}
