package daemon

import (
	"context"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"go.uber.org/zap"
)

// Replay tries a table's rejected messages again, as it is now configured.
func (d *Daemon) Replay(ctx context.Context, name string) (replayed api.Replayed, err error) {
	err = d.changeTable(ctx, name, func(t *table) error {
		if doubt := t.doubt.Load(); doubt != nil {
			return answer.BadRequest.Fail("%s: %s", t.Config.Name, *doubt)
		}
		done, err := t.ingester.Replay(ctx)
		replayed = api.Replayed(done)
		t.log.Info("replayed rejects", zap.Int64("tried", done.Tried), zap.Int64("accepted", done.Accepted), zap.Error(err))
		return err
	})
	return replayed, err
}
