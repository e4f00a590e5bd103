package daemon

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/synopsis"
	"go.uber.org/zap"
)

// Delete removes the rows that meet a condition from a table, its samples and its rollups.
func (d *Daemon) Delete(ctx context.Context, name string, request api.Delete) (deleted api.Deleted, err error) {
	err = d.changeTable(ctx, name, func(t *table) error {
		where, err := parse.ParseCondition(ctx, d.compute, t.Config.Schema().Ingested().With(row.Field{Name: row.BatchColumn, Type: row.Int64.Type()}), request.Where, time.Now())
		if err != nil {
			return answer.InvalidQuery.Fail("cannot delete from %s: %v", t.Config.Name, err)
		}
		deleted = api.Deleted{Table: t.Config.Name, DryRun: request.DryRun}
		if request.DryRun {
			split, err := t.ingester.Base.Split(ctx, basetable.Deletion{From: t.Keeper.Snapshot().Position, Where: where})
			deleted.Rows = split.Rows
			return err
		}
		deleted.Rows, err = d.remove(ctx, t, synopsis.Removal{Where: where})
		return err
	})
	return deleted, err
}

// Expire is the retention job, as of a given time.
func (d *Daemon) Expire(ctx context.Context, now time.Time) error {
	return d.exclusively(ctx, func() (failures error) {
		for _, t := range d.allTables() {
			if t.ingester == nil {
				continue
			}
			if _, err := d.remove(ctx, t, expired(t.Config, now)); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", t.Config.Name, err))
			}
		}
		return failures
	})
}

// expired chooses a table's old rows. One with no time is as old as its Kafka message.
func expired(def config.Table, now time.Time) synopsis.Removal {
	if def.Retention == 0 {
		// Its rollups may still have old buckets of their own to drop.
		return synopsis.Removal{Where: "false", Expiry: &synopsis.Expiry{Now: now}}
	}
	before, schema := now.Add(-def.Retention).UTC().Truncate(time.Microsecond), def.Schema()
	if schema[schema.Index(def.TimeColumn)].Type.Kind == row.Date {
		before = before.Truncate(24 * time.Hour) // a date is kept while any of its day is
	}
	where := strings.NewReplacer("$time", ast.Ident(def.TimeColumn), "$before", "TIMESTAMP "+ast.Text(before.Format("2006-01-02 15:04:05.999999"))).
		Replace("$time < $before OR ($time IS NULL AND _kafka_time < $before)")
	return synopsis.Removal{Where: where, Expiry: &synopsis.Expiry{Now: now, Before: before}}
}

func (d *Daemon) remove(ctx context.Context, t *table, removal synopsis.Removal) (int64, error) {
	removal.Between = t.ingester.Between
	rows, err := t.Keeper.Delete(ctx, t.ingester.Base, removal)
	if err != nil || rows == 0 {
		return 0, err
	}
	t.log.Info("deleted rows", zap.Int64("rows", rows), zap.String("where", removal.Where))
	// Without these, a restart would rebuild the synopses, and the space would not be reused yet.
	if err := errors.Join(d.baseOf(t.Config).Compact(ctx), t.Keeper.Checkpoint()); err != nil {
		t.log.Warn("cannot checkpoint after the delete; the compact job will", zap.Error(err))
	}
	return rows, nil
}
