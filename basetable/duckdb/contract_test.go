package duckdb_test

import (
	"path/filepath"
	"sync"
	"testing"

	"github.com/stratad/stratad/basetable/basetest"
	"github.com/stratad/stratad/basetable/duckdb"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stretchr/testify/require"
)

func open(t *testing.T, path string) basetest.Base {
	store, err := duckdb.Open(t.Context(), path, engine.Options{})
	require.NoError(t, err)
	closeOnce := sync.OnceFunc(store.Close)
	t.Cleanup(closeOnce)
	return basetest.Base{Store: store, Engine: store.Engine(), Reopen: func() basetest.Base {
		closeOnce()
		return open(t, path)
	}}
}

func TestContract(t *testing.T) {
	basetest.Run(t, func(t *testing.T) basetest.Base { return open(t, filepath.Join(t.TempDir(), "base.duckdb")) })
}
