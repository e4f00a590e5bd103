package duckdb

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestUpdatesFindRowsThatHaveMovedInTheFile(t *testing.T) {
	for _, name := range []string{"version", "RowID"} {
		ctx := t.Context()
		c, err := config.Parse("/stratad.yaml", fmt.Appendf(nil, `kafka: {brokers: [never-dialled.invalid:9092]}
tables: [{name: t, topic: t, key: id, columns: {id: bigint, %s: bigint}}]`, name))
		require.NoError(t, err)
		def := c.Tables[0]
		store, err := Open(ctx, filepath.Join(t.TempDir(), "base.duckdb"), engine.Options{})
		require.NoError(t, err)
		t.Cleanup(store.Close)
		opened, err := store.Table(ctx, def)
		require.NoError(t, err)
		var at basetable.Position
		write := func(ids string) *row.Batch {
			rows, err := store.db.Query(ctx, fmt.Sprintf(`SELECT i AS id, %d::BIGINT AS %s, 0::UBIGINT AS _priority,
				0 AS _partition, i AS _offset, TIMESTAMP '2026-01-01' AS _kafka_time FROM range(%s) r(i)`,
				at.Batch+1, name, ids))
			require.NoError(t, err)
			*rows.Column(row.PriorityColumn) = basetable.KeyPriorities(def, rows)
			commit := basetable.Commit{After: at.Batch, Rows: rows, Leaving: basetable.KeysOf(def, rows)}
			at, err = opened.Commit(ctx, commit)
			require.NoError(t, err)
			return rows
		}
		guessesHold := func(rows *row.Batch) bool {
			found, err := store.db.Query(ctx, "SELECT rowid FROM base.data.t WHERE id = "+rows.Column("id").Text(0))
			require.NoError(t, err)
			return opened.(*table).index.guesses(prioritiesOf(rows)[:1])[0].id == found.Columns[0].Int64(0)
		}
		write("0, 1000")
		late := write("1000, 2000")
		write("0, 1000, 2")
		plain := name == "version"
		require.Equal(t, plain, guessesHold(late))
		require.NoError(t, store.Rewrite(ctx, 0))
		require.False(t, guessesHold(late), "the copy has closed the gaps")
		write("1001, 2100, 10")
		assert.Equal(t, plain, guessesHold(late))
		write("1, 1000, 2")
		sums, err := store.db.Query(ctx, fmt.Sprintf(
			"SELECT concat_ws(' ', count(*), count(DISTINCT id), sum(%s)) FROM base.data.t", name))
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint("2010 2010 ", 900*2+500*3+110*4+500*5), sums.Columns[0].Text(0))
		assert.EqualValues(t, 2010, at.Rows)

		// An erasure and a checkpoint may both forget the replaced rows.
		var group errgroup.Group
		for range 8 {
			group.Go(func() error { return opened.Forget(ctx, at.Batch) })
		}
		require.NoError(t, group.Wait())
	}
}
