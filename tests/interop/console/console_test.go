//go:build interop

// Package console uses the console in headless Chromium.
package console

import (
	"os/exec"
	"strconv"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

func TestInABrowser(t *testing.T) {
	testbed.Tool(t, "node/node_modules/playwright-core")
	daemon := testbed.Showcase(t)
	// For the reload that the script asks for, and the daemon refuses.
	daemon.Configure(strconv.Quote(testbed.Markup) + ": 1")
	output, err := exec.CommandContext(t.Context(), "node", "page.mjs", "http://"+daemon.HTTP+"/", testbed.Markup, strconv.Itoa(daemon.Pid())).CombinedOutput()
	require.NoError(t, err, "%s", output)
}
