package daemon

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis"
)

// Expire is the retention job, as of a given time.
func (d *Daemon) Expire(ctx context.Context, now time.Time) error {
	return d.exclusively(ctx, func() (failures error) {
		for _, t := range d.allTables() {
			if t.ingester == nil {
				continue
			}
			if _, err := d.expire(ctx, t, now, false); err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s: %w", t.Config.Name, err))
			}
		}
		return failures
	})
}

// ExpireTable runs retention on one table now.
func (d *Daemon) ExpireTable(ctx context.Context, name string, how api.Expire) (deleted api.Deleted, err error) {
	err = d.changeTable(ctx, name, func(t *table) error {
		deleted.Table = t.Config.Name
		deleted.Rows, err = d.expire(ctx, t, time.Now(), how.AcceptLoss)
		return err
	})
	return deleted, err
}

func (d *Daemon) expire(ctx context.Context, t *table, now time.Time, acceptLoss bool) (int64, error) {
	change, err := d.retentionChange(ctx, t)
	if err != nil {
		return 0, err
	}
	var objection string
	if !acceptLoss {
		if objection, err = change.objection(ctx, now); err != nil {
			return 0, err
		}
	}
	t.objection.Store(&objection)
	if objection != "" {
		return 0, answer.BadRequest.Fail("%s", objection)
	}
	if err := change.accept(ctx); err != nil {
		return 0, err
	}
	return d.remove(ctx, t, expired(t.Config, now))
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
	cutoff := "TIMESTAMP " + ast.Text(before.Format("2006-01-02 15:04:05.999999"))
	// The first part names one column, so the engine skips the row groups that its statistics rule out.
	where := strings.NewReplacer("$time", ast.Ident(def.TimeColumn), "$before", cutoff).
		Replace("($time < $before OR $time IS NULL) AND coalesce($time, _kafka_time) < $before")
	return synopsis.Removal{Where: where, Expiry: &synopsis.Expiry{Now: now, Before: before}}
}
