package files_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
)

func TestTheFirstReadersManifestHasItsFilesReadAgain(t *testing.T) {
	b, dir := tableOf(t, columns)
	require.NoError(t, os.WriteFile(dir+"/a.csv", []byte(clean), 0o600))
	b.Run("refresh")
	b.Stop()

	// That manifest named no reader, and had no layouts.
	store, err := state.Open(filepath.Join(b.Config.DataDir, "state"), 0, zap.NewNop())
	require.NoError(t, err)
	m, err := state.Get[struct {
		Definition string                       `json:"definition"`
		Position   json.RawMessage              `json:"position"`
		Since      int64                        `json:"since"`
		Files      []map[string]json.RawMessage `json:"files"`
	}](store, "files/t")
	require.NoError(t, err)
	_, m.Definition, _ = strings.Cut(m.Definition, " ")
	delete(m.Files[0], "layout")
	require.NoError(t, state.Put(store, "files/t", m))
	require.NoError(t, store.Close())

	b.Restart(fmt.Sprintf("tables: [{name: t, files: [%q], %s}]", dir+"/**/*", columns))
	assert.Equal(t, cleanRows, testbed.Lines(b.Ask("FROM t ORDER BY 1")))
}
