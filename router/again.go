package router

import (
	"context"
	"errors"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

var errOvertaken = errors.New("a delete or a reload came while the query ran; try again")

// query answers from one state of the tables. A delete or a reload seldom comes
// during a query, so nothing is locked unless one has: then the query runs again.
func (s *Session) query(ctx context.Context, statement *parse.Statement) (*answer.Answer, error) {
	catalog := s.router.options.Catalog
	listing := catalog.Listing()
	a, err := s.queryAmongOthers(ctx, statement)
	if err == nil || ctx.Err() != nil || (!errors.Is(err, errOvertaken) && catalog.Settled() == listing) {
		return a, err
	}
	for _, t := range catalog.Settled().Tables {
		release, err := t.Keeper.HoldDeletes(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	return s.queryOnce(ctx, statement)
}

// queryAmongOthers tries again a query that ran out of memory beside others, since one of those may have taken it all.
func (s *Session) queryAmongOthers(ctx context.Context, statement *parse.Statement) (*answer.Answer, error) {
	const mostTries, patience, pause = 4, 2 * time.Second, 20 * time.Millisecond
	l := s.router.limiter
	scanning := func() bool { running, _ := l.base.Load(); return running > 0 }
	for tries := 1; ; tries++ {
		exhausted := l.exhausted.Load()
		a, err := s.queryOnce(ctx, statement)
		if failure, _ := errors.AsType[*answer.Failure](err); failure == nil || failure.Code != answer.OutOfMemory {
			return a, err
		}
		ours := l.exhausted.Add(1)
		if tries == mostTries || (ours == exhausted+1 && !scanning()) {
			return a, err
		}
		for since := time.Now(); scanning() && l.exhausted.Load() == ours && time.Since(since) < patience && ctx.Err() == nil; {
			time.Sleep(pause)
		}
	}
}

// checkOvertaken fails if an answer may mix a snapshot from before a delete with base rows from after it.
func (r *run) checkOvertaken(ctx context.Context, a *answer.Answer) error {
	if a.Streamed > 0 {
		return nil // it was checked before its first row left
	}
	for t, snapshot := range r.snapshots {
		if (a.Route.ReadsBase() || r.joinsTables) && t.Keeper.Overtaken(ctx, snapshot) {
			return errOvertaken
		}
	}
	return nil
}
