package e2e_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// offered returns what the shell would complete a command line with.
func offered(t *testing.T, words ...string) []string {
	stdout, stderr, exit := testbed.Command(t, append([]string{"__completeNoDesc"}, append(words, "")...)...)
	require.Zero(t, exit, stderr)
	return regexp.MustCompile(`(?m)^[a-z][\w-]*$`).FindAllString(stdout, -1)
}

func TestHelpCompletionAndVersion(t *testing.T) {
	t.Parallel()
	commands := offered(t)
	require.Subset(t, commands, []string{"serve", "query", "completion"})
	for _, name := range commands {
		if name != "help" && name != "completion" {
			stdout, _, _ := testbed.Command(t, name, "--help")
			assert.Regexp(t, `Examples:\n(.+\n)*.*stratad `+name, stdout)
		}
	}
	assert.Equal(t, []string{"table", "csv", "json"}, offered(t, "query", "--format"))
	stdout, _, _ := testbed.Command(t, "--version")
	assert.Regexp(t, `^stratad version \S+\n$`, stdout)
}

func TestQuerySaysHowToGiveItsStatement(t *testing.T) {
	t.Parallel()
	for remedy, args := range map[string][]string{"in quotes": {"query", "SELECT", "1"}, "put -- before it": {"query", "-- a note\nSELECT 1"}} {
		_, stderr, exit := testbed.Command(t, args...)
		assert.Equal(t, 2, exit)
		assert.Contains(t, stderr, remedy)
	}
}

func TestQueryReadsStandardInput(t *testing.T) {
	t.Parallel()
	d := newEventsDaemon(t)
	d.Start()
	command := exec.CommandContext(t.Context(), testbed.Binary(t), "query", "--addr", d.HTTP, "--format", "csv", "-")
	command.Stdin = strings.NewReader("\ufeff-- saved on Windows\r\nSELECT '=1' AS a,\r\n  -1 AS b;\r\n")
	stdout, err := command.Output()
	require.NoError(t, err)
	assert.Equal(t, "a,b\n'=1,-1\n", string(stdout))
	_, stderr, _ := d.Command("query", "SET stratad.error = 0")
	assert.Contains(t, stderr, "a setting ends with this command")
}
