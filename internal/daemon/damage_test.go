package daemon_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stratad/stratad/internal/daemon"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDamagedCheckpointsAreRebuilt(t *testing.T) {
	b := testbed.New(t, withRollup)
	b.Load("visits", days(0, 5, 4000))
	dir, random := filepath.Join(b.Config.DataDir, "state"), rand.NewChaCha8([32]byte{})
	cut := func(text []byte) []byte { return text[:len(text)/2] }
	noise := func(text []byte) []byte {
		_, _ = random.Read(text) // it cannot fail
		return text
	}
	flip := func(from, to int) func([]byte) []byte {
		return func(text []byte) []byte {
			for i := len(text) * from / 100; i < len(text)*to/100; i += 37 {
				text[i] ^= 0x55
			}
			return text
		}
	}
	for _, damage := range []struct {
		name, files string
		do          func([]byte) []byte
	}{
		{"deleted", "*", nil}, {"deleted", "*.vlog", nil}, {"deleted", "*.sst", nil}, {"deleted", "MANIFEST", nil}, {"noise", "*", noise},
		{"cut", "*.sst", cut}, {"cut", "*.vlog", cut}, {"noise", "*.sst", noise}, {"noise", "*.vlog", noise}, {"noise", "DISCARD", noise},
		{"keys flipped", "*.sst", flip(0, 60)}, {"index flipped", "*.sst", flip(90, 100)}, {"flipped", "*.vlog", flip(10, 100)},
	} {
		t.Log(damage.name, damage.files)
		b.Stop()
		paths, err := filepath.Glob(filepath.Join(dir, damage.files))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, errors.Join(err, os.Remove(path)))
			if damage.do != nil {
				require.NoError(t, os.WriteFile(path, damage.do(text), 0o600))
			}
		}
		b.Restart(withRollup)
		assert.Equal(t, "20000", value(b, "SELECT count(*) FROM by_page"))
		assert.Empty(t, b.Differences())
		b.Run("compact")
	}
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	b := testbed.New(t, visits)
	b.Stop()
	refusedUntouched := func(path string) {
		before, err := os.ReadFile(path)
		require.NoError(t, err)
		_, err = daemon.Open(t.Context(), b.Config, testbed.Log(t))
		require.ErrorContains(t, err, "run a newer stratad")
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(before, after), path)
	}
	require.NoError(t, os.WriteFile(filepath.Join(b.Config.DataDir, "state", "STRATAD_FORMAT"), []byte("99\n"), 0o600))
	refusedUntouched(filepath.Join(b.Config.DataDir, "state", "MANIFEST"))

	require.NoError(t, os.RemoveAll(filepath.Join(b.Config.DataDir, "state")))
	base := filepath.Join(b.Config.DataDir, "base.duckdb")
	require.NoError(t, b.Oracle.Exec(t.Context(), "ATTACH "+ast.Text(base)+" AS base; UPDATE base.stratad.format SET version = 99; DETACH base"))
	refusedUntouched(base)
}
