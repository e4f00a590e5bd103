//go:build interop

package postgres

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSuperset(t *testing.T) {
	t.Parallel()
	p := newPair(t, 1, "")
	home, python := t.TempDir(), testbed.Tool(t, "superset/bin/python")
	_, port, _ := net.SplitHostPort(testbed.FreeAddress(t))
	superset := exec.CommandContext(t.Context(), python, "testdata/with_superset.py", port, p.ours, p.theirs)
	settings, err := filepath.Abs("testdata/superset_config.py")
	require.NoError(t, err)
	superset.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "SUPERSET_HOME=" + home, "SUPERSET_CONFIG_PATH=" + settings,
		"PYTHONDONTWRITEBYTECODE=1",
	}
	output, err := superset.CombinedOutput()
	require.NoError(t, err, "%s", output[max(0, len(output)-5000):])

	// Superset gives each chart's row limit to its query, which tells them apart.
	for _, limit := range []string{"5001", "10", "5003"} {
		pattern := "'(?s)GROUP BY.*LIMIT " + limit + "$'"
		routes := testbed.Lines(p.Ask("SELECT route FROM stratad.queries WHERE sql ~ " + pattern + " ORDER BY id"))
		t.Log(limit, routes)
		require.NotEmpty(t, routes)
		assert.Equal(t, "rollup", routes[len(routes)-1], "the chart of %s rows", limit)
	}
}
