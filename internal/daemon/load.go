package daemon

import (
	"context"
	"errors"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/ingest"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
)

// BeginLoad tells how a file is to be read for a table, and how far it has been loaded.
func (d *Daemon) BeginLoad(ctx context.Context, name string, file api.LoadFile) (load api.Load, err error) {
	err = d.loading(ctx, name, func(t *table) error {
		load.Columns = t.Config.ReadColumns()
		load.Rows, err = t.ingester.Loaded(ctx, ingest.HistoryFile(file))
		return err
	})
	return load, err
}

// LoadRows adds a run of a file's rows to a table.
func (d *Daemon) LoadRows(ctx context.Context, name string, run api.LoadRun, rows *row.Batch) (load api.Load, err error) {
	err = d.loading(ctx, name, func(t *table) error {
		if run.DryRun {
			_, err = t.ingester.HistoryRows(ctx, ingest.HistoryFile(run.LoadFile), run.After, rows)
		} else {
			load.Rows, err = t.ingester.Load(ctx, ingest.HistoryFile(run.LoadFile), run.After, rows)
		}
		return err
	})
	return load, err
}

func (d *Daemon) loading(ctx context.Context, name string, work func(*table) error) error {
	return d.changeTable(ctx, name, func(t *table) error {
		if doubt := t.doubt.Load(); doubt != nil {
			return answer.BadRequest.Fail("%s: %s", t.Config.Name, *doubt)
		}
		err := work(t)
		if errors.As(err, new(ingest.Unloadable)) {
			return answer.BadRequest.Fail("%v", err)
		}
		return err
	})
}
