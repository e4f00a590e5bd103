//go:build interop

package clickhouse_test

import (
	"context"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/basetable/basetest"
	"github.com/stratad/stratad/basetable/clickhouse"
	"github.com/stratad/stratad/basetable/duckdb"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stretchr/testify/require"
)

// placing puts the contract's tables in ClickHouse.
type placing struct{ *clickhouse.Store }

func placed(def config.Table) config.Table {
	def.ClickHouse = &config.ClickHouseTable{}
	return def
}

func (p placing) Check(ctx context.Context, def config.Table) ([]*basetable.Archive, error) {
	return p.Store.Check(ctx, placed(def))
}

func (p placing) Table(ctx context.Context, def config.Table) (basetable.Table, error) {
	return p.Store.Table(ctx, placed(def))
}

// openStore has a new data folder each time: ClickHouse alone must hold everything.
func openStore(t *testing.T, f *front) basetest.Base {
	c, err := config.Parse("/stratad.yaml", []byte("tables: [{name: t, files: [t.csv], columns: {a: int}}]"+f.section("")))
	require.NoError(t, err)
	local, err := duckdb.Open(t.Context(), filepath.Join(t.TempDir(), "base.duckdb"), engine.Options{})
	require.NoError(t, err)
	t.Cleanup(local.Close)
	store, err := clickhouse.Open(t.Context(), c.ClickHouse, local)
	require.NoError(t, err)
	closeOnce := sync.OnceFunc(store.Close)
	t.Cleanup(closeOnce)
	return basetest.Base{Store: placing{store}, Engine: local.Engine(), Reopen: func() basetest.Base {
		closeOnce()
		return openStore(t, f)
	}}
}

func TestContract(t *testing.T) {
	t.Parallel()
	basetest.Run(t, func(t *testing.T) basetest.Base { return openStore(t, newFront(t, currentEngine(t))) })
}
