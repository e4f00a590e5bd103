package router

import (
	"context"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
)

// admittedAfresh runs a query. If that finds an external table changed, it runs once more on the table as it now is.
func (r *run) admittedAfresh(ctx context.Context, listing *catalog.Listing) (*answer.Answer, error) {
	for t, snapshot := range r.snapshots {
		// Its synopses would answer as if it were empty.
		if t.External != nil && snapshot.Batch == 0 {
			return nil, answer.CannotAnswer.Fail("%s has not been read yet: %s", t.Config.Name, t.External.Reason())
		}
	}
	again := *r
	a, err := r.admitted(ctx, listing)
	if !basetable.Changed(err) {
		return a, err
	}
	*r = again
	for t := range r.snapshots {
		if t.External == nil {
			continue
		}
		if err := t.External.Refresh(ctx); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			return nil, answer.DataError.Fail("%s has changed, and cannot be read: %v", t.Config.Name, err)
		}
		r.snapshots[t] = t.Keeper.Snapshot()
	}
	return r.admitted(ctx, listing)
}
