//go:build interop

package backup_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const read = `
import duckdb, sys
base = duckdb.connect(sys.argv[1], read_only=True)
print(duckdb.__version__, *base.sql("SELECT count(*), sum(id) FROM data.events").fetchall()[0], sep=",", end="")`

func TestTheOldestDuckDBThatTheManualNamesOpensABackup(t *testing.T) {
	s := testbed.NewStream(t)
	s.Start()
	require.NoError(t, s.Send(1000))
	s.Check()
	backup := filepath.Join(s.Dir, "backup")
	_, stderr, exit := s.Command("backup", backup)
	require.Zero(t, exit, stderr)

	python := exec.CommandContext(t.Context(), testbed.Tool(t, "python/bin/python"), "-c", read, backup+"/base.duckdb")
	output, err := python.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, "2.0.0,"+s.Value("SELECT count(*), sum(id) FROM events"), string(output))
}
