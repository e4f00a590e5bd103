package router

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/admit"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/spool"
)

const remedies = "filter first, group more coarsely, or use a rollup"

// limiter holds queries to the limits. Each starts in the quick lane, and gives up its turn
// there when it comes to scan a base table, so that scans never keep a quick answer waiting.
type limiter struct {
	config.Engine
	quick, base *admit.Lane
	unread      *admit.Budget
	space       *spool.Space
	flights     admit.Flights[flightKey, outcome]
	// exhausted counts the queries that have run out of memory.
	exhausted atomic.Int64
}

func newLimiter(limits config.Engine, minFree int64) *limiter {
	return &limiter{
		Engine: limits,
		quick:  admit.NewLane(limits.MaxQueries, limits.MaxQueued),
		base:   admit.NewLane(limits.MaxBaseQueries, limits.MaxQueued),
		unread: admit.NewBudget(limits.MaxUnreadSize, stallTime),
		// Results stop well short of the free space at which ingest would pause.
		space: &spool.Space{Dir: limits.SpillDir, Limit: limits.MaxSpill, MinFree: 2 * minFree},
	}
}

// Load counts the queries of one kind.
type Load struct{ Running, Queued int }

// Load returns the queries that scan base tables, and the others.
func (r *Router) Load() (base, quick Load) {
	base.Running, base.Queued = r.limiter.base.Load()
	quick.Running, quick.Queued = r.limiter.quick.Load()
	return base, quick
}

// timed starts a query's clock.
func (l *limiter) timed(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, l.QueryTimeout, answer.TimedOut.Fail("the query passed engine.query_timeout (%s); %s", l.QueryTimeout, remedies))
}

// flightKey is all that an answer depends on. With the batches in it, sharing never makes an answer older.
type flightKey struct {
	sql, zone, batches string
	contract           contract.Contract
	listing            *catalog.Listing
	// streams is true where the limits on a result are those of a stream.
	streams bool
}

type outcome struct {
	run    run
	answer answer.Answer
}

// admitted routes the query when its turn comes, or waits for an identical one that is under way.
func (r *run) admitted(ctx context.Context, listing *catalog.Listing) (*answer.Answer, error) {
	l := r.router.limiter
	work := func() (o outcome, err error) {
		if r.leave, err = l.enter(ctx, l.quick, "max_queries", l.MaxQueries); err != nil {
			return o, err
		}
		defer func() { r.leave() }()
		a, err := r.route(ctx, listing)
		if err != nil {
			return o, l.nameLimit(err)
		}
		r.learnShape(a.Route, listing)
		if r.Explain {
			r.forecast = r.expectGroups(ctx)
		}
		return outcome{*r, *a}, nil
	}
	key := flightKey{sql: r.Source, zone: r.session.zone, contract: r.contract, listing: listing}
	shared := repeatable(r.Query) && !r.session.rehearsing
	for _, e := range r.entries {
		if e.Table == nil {
			shared = false // a view changes with no batch, and may differ by user
			break
		}
		key.batches += fmt.Sprintln(r.snapshots[e.Table].Generation, r.snapshots[e.Table].Batch)
	}
	if !shared {
		o, err := work()
		return &o.answer, err
	}
	if out := streamOf(ctx); out != nil {
		key.streams = true
		out.alone = func() { l.flights.Disband(key) }
	}
	o, err := l.flights.Do(ctx, key, work)
	if err == nil {
		o.run.session = r.session
		*r = o.run
	}
	return &o.answer, err
}

func (l *limiter) enter(ctx context.Context, lane *admit.Lane, setting string, running int) (leave func(), err error) {
	leave, err = lane.Enter(ctx)
	switch failure, _ := errors.AsType[*answer.Failure](err); {
	case errors.Is(err, admit.ErrFull):
		return nil, answer.Busy.Fail("too many queries: engine.%s (%d) are running and engine.max_queued (%d) are waiting; try again, or make them cheaper: %s",
			setting, running, l.MaxQueued, remedies)
	case failure != nil && failure.Code == answer.TimedOut:
		return nil, answer.TimedOut.Fail("the query waited for all of engine.query_timeout (%s) behind engine.%s (%d) others; try again, or make them cheaper: %s",
			l.QueryTimeout, setting, running, remedies)
	}
	return leave, err
}

// queueAsScan trades the query's turn for one among those that scan base tables.
func (r *run) queueAsScan(ctx context.Context) error {
	l := r.router.limiter
	r.leave()
	leave, err := l.enter(ctx, l.base, "max_base_queries", l.MaxBaseQueries)
	if err == nil {
		r.leave = leave
	}
	return err
}

// limited returns the context in which a route's last statement runs, once that may start.
func (r *run) limited(ctx context.Context, db *engine.DB, route answer.Route) (context.Context, error) {
	l := r.router.limiter
	scans := db == r.router.options.Base && (route.Kind == answer.Base || route.Kind == answer.Mixed) &&
		slices.ContainsFunc(r.entries, func(e *catalog.Entry) bool { return e.Schema == catalog.MainSchema })
	if scans {
		if err := r.queueAsScan(ctx); err != nil {
			return nil, err
		}
		if err := r.checkScan(ctx, route); err != nil {
			return nil, err
		}
	}
	return engine.WithResultLimit(ctx, l.resultLimit()), nil
}

func (l *limiter) resultLimit() engine.ResultLimit {
	return engine.ResultLimit{Rows: l.MaxResultRows, Bytes: int(l.MaxResultSize)}
}

// nameLimit words the engine's report of a limit in terms of the setting behind it.
func (l *limiter) nameLimit(err error) error {
	size := func(bytes int64) string { return humanize.Bytes(uint64(bytes)) }
	switch reported, _ := errors.AsType[*engine.Error](err); {
	case errors.Is(err, engine.ErrTooManyRows):
		return answer.TooLarge.Fail("the result has more rows than engine.max_result_rows (%d); add a LIMIT, %s", l.MaxResultRows, remedies)
	case errors.Is(err, engine.ErrTooLarge):
		return answer.TooLarge.Fail("the result is larger than engine.max_result_size (%s); add a LIMIT, %s", size(l.MaxResultSize), remedies)
	case errors.Is(err, engine.ErrSpillDiskFull):
		return answer.DiskFull.Fail("the query spilled to disk until %s had less free than storage.min_free; %s", l.SpillDir, remedies)
	case reported == nil || reported.Class() != "Out of Memory":
		return err
	case strings.Contains(reported.Message, "max_temp_directory_size"):
		return answer.OutOfMemory.Fail("the query needs more than engine.memory_limit (%s) and engine.max_spill (%s) allow; %s", size(l.MemoryLimit), size(l.MaxSpill), remedies)
	}
	return answer.OutOfMemory.Fail("the query needs more than engine.memory_limit (%s) for work that cannot spill to disk; %s", size(l.MemoryLimit), remedies)
}
