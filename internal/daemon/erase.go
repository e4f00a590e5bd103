package daemon

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/datadir"
	"go.uber.org/zap"
)

// erase rids the data folder of what deletes, expiries and purges have left in it, if there were any.
// That takes a copy of the folder, so it is the compact job's work, and serves many deletes at once.
func (d *Daemon) erase(ctx context.Context) error {
	dir := d.config.DataDir
	if !datadir.Owes(dir, datadir.Erasure) {
		return nil
	}
	return d.exclusively(ctx, func() (err error) {
		if datadir.Owes(dir, datadir.Redaction) {
			err = d.history.queries.Redact()
		}
		for _, t := range d.allTables() {
			err = errors.Join(err, t.Keeper.Erase(ctx))
		}
		if d.remote != nil {
			err = errors.Join(err, d.remote.Compact(ctx))
		}
		err = errors.Join(err, d.state.Rewrite(), d.store.Rewrite(ctx, d.current.Load().Storage.MinFree))
		if err != nil {
			return fmt.Errorf("deleted values are not yet erased: %w", err)
		}
		d.log.Info("erased the deleted values")
		return errors.Join(datadir.Settle(dir, datadir.Redaction), datadir.Settle(dir, datadir.Erasure))
	})
}

// outOfReach lists the places that may hold a table's deleted values even after erase.
func (d *Daemon) outOfReach(ctx context.Context, t *table) (places []string, err error) {
	name := t.Config.Name
	rejects, err := t.ingester.Base.Rejects(ctx, basetable.Reject{}, 1)
	if err != nil {
		return nil, err
	}
	// ClickHouse only marks a replayed one as gone.
	if len(rejects) > 0 || t.Config.ClickHouse != nil {
		places = append(places, fmt.Sprintf("rejected messages, until `stratad rejects purge %s`", name))
	}
	archives, err := t.ingester.Base.Archives(ctx)
	if err != nil {
		return nil, err
	}
	for _, a := range archives {
		places = append(places, fmt.Sprintf("the %s buckets of rollup %s that have outlived their rows",
			humanize.Comma(int64(a.Rows.Len())), a.Name))
	}
	if t.Config.ClickHouse != nil {
		places = append(places, "ClickHouse's own logs and list of mutations, and its old parts until it drops them")
		embedded, err := d.store.Stored(ctx, name)
		if err != nil {
			return nil, err
		}
		if embedded.Rows > 0 {
			places = append(places, "the table's old copy in the data folder, until `stratad migrate --drop`")
		}
	}
	return append(places, "backups", "the Kafka topic "+t.Config.Topic), nil
}

// PurgeRejects removes all of a table's rejected messages.
func (d *Daemon) PurgeRejects(ctx context.Context, name string) (purged api.Purged, err error) {
	err = d.changeTable(ctx, name, func(t *table) error {
		if err := datadir.Owe(d.config.DataDir, datadir.Erasure, datadir.Redaction); err != nil {
			return err
		}
		return t.ingester.Between(ctx, func(basetable.Position) error {
			purged.Table = t.Config.Name
			purged.Messages, err = t.ingester.Base.PurgeRejects(ctx)
			t.log.Info("purged rejects", zap.Int64("messages", purged.Messages), zap.Error(err))
			return err
		})
	})
	return purged, err
}
