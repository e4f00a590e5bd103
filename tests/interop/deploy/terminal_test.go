//go:build interop

package deploy

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALongCommandShowsProgressOnATerminal(t *testing.T) {
	t.Parallel()
	// In place of a daemon, one that answers only once the wait has been shown.
	shown := make(chan struct{})
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		select {
		case <-shown:
			_, _ = io.WriteString(w, `{"reports": [{"name": "by_kind", "table": "events"}]}`)
		case <-time.After(2 * time.Minute):
		}
	}))
	defer slow.Close()
	command := exec.CommandContext(t.Context(), "script", "-qec", testbed.Binary(t)+" verify --addr "+slow.URL, "/dev/null")
	pipe, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	screen := bufio.NewReader(pipe)
	for line := ""; !strings.Contains(line, "stratad verify"); {
		line, err = screen.ReadString('\r')
		require.NoError(t, err)
	}
	close(shown)
	rest, err := io.ReadAll(screen)
	require.NoError(t, err)
	require.NoError(t, command.Wait())
	assert.Regexp(t, `\r +\rby_kind: agrees`, "\r"+string(rest), "the spinner is wiped first")
}
