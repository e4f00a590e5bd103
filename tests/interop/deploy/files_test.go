//go:build interop

package deploy

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const unitFile = root + "/deploy/stratad.service"

func TestTheUnitIsHardened(t *testing.T) {
	// The threshold is in tenths.
	t.Log(regexp.MustCompile(`Overall.*`).FindString(run(t, "systemd-analyze", "security", "--offline=true", "--threshold=20", unitFile)))
}

func TestTheUnitAgreesWithTheExample(t *testing.T) {
	unit, err := os.ReadFile(unitFile)
	require.NoError(t, err)
	setting := func(name string) string {
		match := regexp.MustCompile(`(?m)^` + name + `=(.*)$`).FindSubmatch(unit)
		require.NotNil(t, match, name)
		return string(match[1])
	}
	c, err := config.Load(root + "/deploy/stratad.yaml")
	require.NoError(t, err)
	assert.Empty(t, c.Warnings)
	assert.Equal(t, "/var/lib/"+setting("StateDirectory"), c.DataDir)
	assert.Equal(t, "/run/"+setting("RuntimeDirectory")+"/.s.PGSQL.5433", c.Router.Socket)
	assert.Equal(t, strconv.FormatInt(2*c.Engine.MemoryLimit/1e9, 10)+"G", setting("MemoryMax"))
}

func TestAlertsFire(t *testing.T) {
	promtool := testbed.Tool(t, "bin/promtool")
	run(t, promtool, "check", "rules", root+"/deploy/alerts.yaml")
	run(t, promtool, "test", "rules", "testdata/alerts_test.yaml")
}

func TestMetricsPassPromtool(t *testing.T) {
	t.Parallel()
	command := exec.CommandContext(t.Context(), testbed.Tool(t, "bin/promtool"), "check", "metrics")
	command.Stdin = strings.NewReader(testbed.Showcase(t).Get("/metrics"))
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
}
