package config_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualNamesEveryKey(t *testing.T) {
	page, err := os.ReadFile("../docs/configuration.md")
	require.NoError(t, err)
	sources, err := filepath.Glob("*.go")
	require.NoError(t, err)
	keys := 0
	for _, path := range sources {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`\.(?:get|secret)\("(\w+)"\)`).FindAllSubmatch(text, -1) {
			keys++
			if !strings.Contains(string(page), "`"+string(match[1])+"`") {
				t.Errorf("docs/configuration.md lacks the key %s, which %s reads", match[1], path)
			}
		}
	}
	assert.Greater(t, keys, 50)
}
