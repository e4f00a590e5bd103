package duckdb_test

import (
	"path/filepath"
	"testing"

	"github.com/stratad/stratad/basetable/duckdb"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// filled returns a store whose table t has the ids from 0 in order, with NULL in any other column, and a way to ask it.
func filled(t *testing.T, keys string) (*duckdb.Store, func(sql string) string) {
	store, err := duckdb.Open(t.Context(), filepath.Join(t.TempDir(), "base.duckdb"), engine.Options{})
	require.NoError(t, err)
	t.Cleanup(store.Close)
	define(t, store, keys)
	require.NoError(t, store.Engine().Exec(t.Context(), `INSERT INTO base.data.t BY NAME
		SELECT i AS id, i AS _offset, 1 + i // 1000 AS _batch FROM range(300000) r(i)`))
	return store, func(sql string) string {
		b, err := store.Engine().Query(t.Context(), "SELECT ("+sql+")::VARCHAR")
		require.NoError(t, err)
		return b.Columns[0].Text(0)
	}
}

func define(t *testing.T, store *duckdb.Store, keys string) {
	c, err := config.Parse("/f.yaml", []byte("kafka: {brokers: ['127.0.0.1:9092']}\ntables: [{name: t, topic: t, "+keys+"}]"))
	require.NoError(t, err)
	_, err = store.Table(t.Context(), c.Tables[0])
	require.NoError(t, err)
}

func TestARewriteKeepsTheLayoutAndTheOrder(t *testing.T) {
	store, ask := filled(t, "sample_key: [id], columns: {id: bigint}")
	const layout = `SELECT list((table_name, column_name, data_type, comment, is_nullable, column_default) ORDER BY
		table_name, column_index) FROM duckdb_columns() WHERE database_name = 'base'`
	before := ask(layout)
	require.ErrorIs(t, store.Rewrite(t.Context(), 1<<60), datadir.ErrFull)
	require.NoError(t, store.Rewrite(t.Context(), 0))
	assert.Equal(t, before, ask(layout))
	assert.Equal(t, "300000", ask("SELECT count(*) FROM base.data.t WHERE rowid = id"))
	assert.Equal(t, "v2.0.0+", ask("SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = 'base'"),
		"docs/storage.md names it")
}

func TestTheComputedColumnsOfFormat1AreMendedAndLoseNoValue(t *testing.T) {
	const keys = `columns: {id: bigint, twice: {expr: "nullif(id, 7) * 2"}}`
	store, ask := filled(t, keys)
	require.NoError(t, store.Engine().Exec(t.Context(), "DELETE FROM base.stratad.terms; UPDATE base.data.t SET twice = -1 WHERE id < 10"))
	define(t, store, keys)
	assert.Equal(t, "[(7, -1)]", ask("SELECT list((id, twice)) FROM base.data.t WHERE twice IS DISTINCT FROM id * 2"))
}
