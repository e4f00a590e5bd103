package daemon

import (
	"context"
	"errors"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/synopsis"
	"go.uber.org/zap"
)

// Delete removes the rows that meet a condition from a table, its samples and its rollups.
func (d *Daemon) Delete(ctx context.Context, name string, request api.Delete) (deleted api.Deleted, err error) {
	err = d.changeTable(ctx, name, func(t *table) error {
		where, err := parse.Condition(ctx, d.compute, t.Config.Schema().Ingested().With(row.Field{Name: row.BatchColumn, Type: row.Int64.Type()}), request.Where, time.Now())
		if err != nil {
			return answer.InvalidQuery.Fail("cannot delete from %s: %v", t.Config.Name, err)
		}
		deleted = api.Deleted{Table: t.Config.Name, DryRun: request.DryRun}
		if deleted.OutOfReach, err = d.outOfReach(ctx, t); err != nil {
			return err
		}
		if request.DryRun {
			doomed, err := t.ingester.Base.Doomed(ctx, basetable.Deletion{From: t.Keeper.Snapshot().Position, Where: where})
			deleted.Rows = doomed.Rows
			return err
		}
		// Even if no row meets it: the value may be in rows that have expired, or in the query log.
		if err := datadir.Owe(d.config.DataDir, datadir.Erasure, datadir.Redaction); err != nil {
			return err
		}
		deleted.Rows, err = d.remove(ctx, t, synopsis.Removal{Where: where})
		return err
	})
	return deleted, err
}

func (d *Daemon) remove(ctx context.Context, t *table, removal synopsis.Removal) (int64, error) {
	// This is not called if nothing is to go.
	removal.Between = func(ctx context.Context, change func(basetable.Position) error) error {
		if err := datadir.Owe(d.config.DataDir, datadir.Erasure); err != nil {
			return err
		}
		return t.ingester.Between(ctx, change)
	}
	rows, err := t.Keeper.Delete(ctx, t.ingester.Base, removal)
	if err != nil || rows == 0 {
		return 0, err
	}
	// The condition stays out of the log, since it may quote what was to be forgotten.
	t.log.Info("deleted rows", zap.Int64("rows", rows), zap.Bool("by_retention", removal.Expiry != nil))
	// Without these, the space would not be reused yet.
	saved := t.Keeper.Snapshot().Batch
	if err := errors.Join(t.Keeper.Checkpoint(), t.Keeper.TrimLeavers(ctx, saved), d.baseOf(t.Config).Compact(ctx)); err != nil {
		t.log.Warn("cannot checkpoint after the delete; the compact job will", zap.Error(err))
	}
	return rows, nil
}
