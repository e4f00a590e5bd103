package daemon

import (
	"context"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/ingest"
	"github.com/stratad/stratad/internal/query/answer"
)

// Pause holds a table's ingest until Resume, across restarts too.
func (d *Daemon) Pause(ctx context.Context, name string) (api.TableStatus, error) {
	return d.steer(name, func(t *table) error {
		if err := t.ingester.Base.SetPaused(ctx, true); err != nil {
			return err
		}
		t.ingester.Pause()
		t.log.Info("an operator paused ingest")
		return nil
	})
}

// Resume ends a table's pause, and has a stopped one try again. It is consent to any change of the table's sources.
func (d *Daemon) Resume(ctx context.Context, name string, how api.Resume) (api.TableStatus, error) {
	return d.steer(name, func(t *table) error {
		if !how.AcceptLoss && t.ingester.Status().State == ingest.Stopped {
			if err := t.ingester.CheckGap(ctx); err != nil {
				return answer.BadRequest.Fail("%s stays stopped: %v", t.Config.Name, err)
			}
		}
		if err := t.acceptSources(ctx); err != nil {
			return err
		}
		if err := t.ingester.Base.SetPaused(ctx, false); err != nil {
			return err
		}
		t.ingester.Resume(how.AcceptLoss)
		t.log.Info("an operator resumed ingest")
		return nil
	})
}

// steer acts on a table's ingest while no reload can replace it.
func (d *Daemon) steer(name string, act func(*table) error) (api.TableStatus, error) {
	d.lifecycle.Lock()
	defer d.lifecycle.Unlock()
	t, err := d.ingestedTable(name)
	if err != nil {
		return api.TableStatus{}, err
	}
	if err := act(t); err != nil {
		return api.TableStatus{}, err
	}
	status, snapshot := t.ingestStatus(), t.Keeper.Snapshot()
	status.Rows, status.Rejected = snapshot.Rows, snapshot.Rejected
	return status, nil
}
