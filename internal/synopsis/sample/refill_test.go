package sample_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// countingBase counts the scans that count cells.
type countingBase struct {
	basetable.Reader
	counts int
}

func (c *countingBase) Count(ctx context.Context, upTo basetable.Batch, cells basetable.Cells, limit int) (*row.Batch, error) {
	c.counts++
	return c.Reader.Count(ctx, upTo, cells, limit)
}

func TestARefillMatchesABuildAndCountsOnlyForNewBands(t *testing.T) {
	b := testbed.New(t, withSamples(`{name: same_bands, table: flights, qcs: [destination], fraction: 0.1, min_rows: 0, measures: [delay]},
		{name: finer_bands, table: flights, qcs: [origin], fraction: 0.05, min_rows: 0, measures: [delay]}`))
	b.Load("flights", "FROM "+madeUpFlights(10_000))
	b.Settle()
	table := b.Table("flights")
	early := table.Keeper.Snapshot()
	b.Load("flights", "SELECT * REPLACE ('D0' AS destination) FROM "+madeUpFlights(40_000))
	at := table.Keeper.Snapshot().Position
	for i, wantCounts := range []int{0, 1} {
		def, base := early.Members[i].Definition, &countingBase{Reader: table.Base}
		live, err := def.Build(t.Context(), table.Base, early.Position)
		require.NoError(t, err)
		require.NoError(t, base.Scan(t.Context(), early.Batch, at.Batch, func(rows *row.Batch) error { return live.Fold(t.Context(), rows) }))
		require.NotEmpty(t, live.Stale().Reason)

		refilled, err := live.View().(*sample.View).Refill(t.Context(), base, at)
		require.NoError(t, err)
		assert.Equal(t, wantCounts, base.counts, def.Name())
		assert.Zero(t, refilled.Stale())
		got := refilled.View().(*sample.View)
		differences, err := got.Verify(t.Context(), table.Base, at.Batch)
		require.NoError(t, err)
		assert.Empty(t, differences)

		built, err := def.Build(t.Context(), table.Base, at)
		require.NoError(t, err)
		want, kept := built.View().(*sample.View), map[string]int64{}
		assert.Equal(t, [2]int64{want.Kept, int64(len(want.Cells))}, [2]int64{got.Kept, int64(len(got.Cells))})
		for _, s := range got.Strata() {
			kept[s.Label] = s.Kept
		}
		for _, s := range want.Strata() {
			assert.InDelta(t, s.Kept, kept[s.Label], 1, "%s: shares are rounded in the order of the strata", s.Label)
		}
	}
}

// drawingBase keeps how many draws each pair of scans has served.
type drawingBase struct {
	basetable.Reader
	served []int
}

func (d *drawingBase) Draw(ctx context.Context, upTo basetable.Batch, draws ...basetable.Draw) error {
	d.served = append(d.served, len(draws))
	return d.Reader.Draw(ctx, upTo, draws...)
}

func TestRefillsShareTheirScans(t *testing.T) {
	b := testbed.New(t, withSamples(`{name: a, table: flights, qcs: [destination], fraction: 0.1, min_rows: 0, measures: [delay]},
		{name: b, table: flights, qcs: [origin, "hour(date)"], fraction: 0.2, min_rows: 0, measures: []},
		{name: c, table: flights, qcs: [destination], fraction: 0.05, min_rows: 0, measures: ["delay * 2"]}`))
	b.Load("flights", "FROM "+madeUpFlights(10_000))
	b.Settle()
	table := b.Table("flights")
	store, err := state.Open(t.TempDir(), 0, testbed.Log(t))
	require.NoError(t, err)
	defer store.Close()
	base := &drawingBase{Reader: table.Base}
	keeper, err := synopsis.NewKeeper(t.Context(), "flights", base, store, testbed.Log(t))
	require.NoError(t, err)
	var defs []synopsis.Definition
	for _, m := range table.Keeper.Snapshot().Members {
		defs = append(defs, m.Definition)
	}
	keeper.Define(defs)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { keeper.Run(ctx, time.Hour) })
	_, err = keeper.Await(ctx, (*synopsis.Snapshot).Settled)
	require.NoError(t, err)

	// The new rows all fall into one stratum, which leaves each sample far under its budget.
	b.Load("flights", "SELECT * REPLACE ('D0' AS destination) FROM "+madeUpFlights(40_000))
	base.served = nil
	_, err = keeper.Sync(ctx)
	require.NoError(t, err)
	settled, err := keeper.Await(ctx, (*synopsis.Snapshot).Settled)
	require.NoError(t, err)
	assert.Equal(t, []int{3}, base.served)
	for _, m := range settled.Members {
		differences, err := m.View.Verify(ctx, table.Base, settled.Batch)
		require.NoError(t, err)
		assert.Empty(t, differences, m.Definition.Name())
	}
}
