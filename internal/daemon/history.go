package daemon

import (
	"context"

	"github.com/stratad/stratad/internal/observe/audit"
	"github.com/stratad/stratad/internal/observe/querylog"
	"github.com/stratad/stratad/internal/query/answer"
)

// history is what the daemon remembers of its queries.
type history struct {
	queries *querylog.Log
	auditor *audit.Auditor
	// stop stores the rest of the query log.
	stop func()
}

func (d *Daemon) openHistory(ctx context.Context) (err error) {
	if d.history.auditor, err = audit.Open(d.state); err != nil {
		return err
	}
	if d.history.queries, err = querylog.Open(d.state); err != nil {
		return err
	}
	d.history.stop = background(context.WithoutCancel(ctx), func(ctx context.Context) { d.history.queries.Run(ctx, d.log) })
	return nil
}

func (h *history) close() {
	if h.stop != nil {
		h.stop()
	}
}

func (d *Daemon) remember(e *answer.Event) {
	d.history.auditor.Offer(e, d.history.queries.Add(e), d.catalog.Listing())
	d.tuner.observe(e)
}

func (d *Daemon) audit(ctx context.Context) error {
	return d.history.auditor.Run(ctx, &audit.Run{
		Limits: d.current.Load().Audit, Listing: d.catalog.Listing(), Base: d.store.Engine(), Retry: d.router.Retry, Logged: d.history.logged,
	})
}

// logged returns a query of the log, or nil if its whole text is no longer there.
func (h *history) logged(id int64) *answer.Question {
	for _, e := range h.queries.Records() {
		if e.ID == id && !e.Cut {
			return &answer.Question{SQL: e.SQL, Zone: e.Zone, Postgres: e.Postgres, Contract: e.Contract}
		}
	}
	return nil
}
