package daemon

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/synopsis/tune"
	"go.uber.org/zap"
)

const (
	tuneEvery = 500 * time.Millisecond
	// reviewEvery is how often the choice is made again when no query has scanned.
	reviewEvery = 10 * time.Second
	// Past eventBacklog, queries go unobserved until the tuner has caught up.
	eventBacklog = 4096
	// A synopsis is built only for a table of leastRows, a repeated demand, and a saving of leastSaving.
	leastRows, leastAsked, leastSaving = 100_000, 2, 20 * time.Millisecond
	// One that has not answered for unusedFor is dropped. One that proved unfit is not tried again for unfitFor.
	unusedFor, unfitFor = 7 * 24 * time.Hour, 6 * time.Hour
)

// tuner feeds package tune with queries, and holds what it has chosen.
type tuner struct {
	events chan observed
	opened time.Time

	mu    sync.Mutex
	built []selfBuilt

	// choosing is held for the rest.
	choosing sync.Mutex
	tables   map[string]*tunedTable
	unfit    map[string]time.Time
	recalled bool
	chosenAt time.Time
}

// observed is an aggregation that has been answered.
type observed struct {
	tune.Query
	table   string
	route   answer.Route
	elapsed time.Duration
}

func observedOf(e *answer.Event) observed {
	o := observed{table: e.Table, route: e.Answer.Route, elapsed: e.Elapsed}
	o.Query = tune.Query{Block: &e.Aggregation.Block, At: e.Started, Tolerant: e.Contract.Promises() && !e.Contract.Exact()}
	if o.route.Kind == answer.Base || (o.route.Kind == answer.Mixed && e.LookedUp) {
		o.Scan, o.LookedUp = max(e.Elapsed, 1), o.route.Kind == answer.Mixed
	}
	return o
}

func (t *tuner) observe(e *answer.Event) {
	if e.Aggregation == nil || e.Answer == nil || e.Named {
		return
	}
	select {
	case t.events <- observedOf(e):
	default:
	}
}

func (t *tuner) list() []selfBuilt {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.built)
}

func (t *tuner) update(change func(*[]selfBuilt)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.built)
}

func (t *tuner) savedBy(name string) time.Duration {
	for _, b := range t.list() {
		if b.name == name {
			return b.Saved
		}
	}
	return 0
}

func (d *Daemon) keepTuning(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(tuneEvery):
		}
		if err := d.Tune(ctx); err != nil && ctx.Err() == nil {
			d.log.Warn("cannot choose synopses", zap.Error(err))
		}
	}
}

// Tune takes in the queries since it last ran, and starts to build and drop synopses to suit them. A daemon that serves does so by itself.
func (d *Daemon) Tune(ctx context.Context) error {
	t := &d.tuner
	t.choosing.Lock()
	defer t.choosing.Unlock()
	limit := d.current.Load().Auto.MemoryLimit
	built, settled := d.reviewSelfBuilt()
	scanned := d.takeQueries(ctx)
	if limit == 0 {
		return d.keepSelfBuilt(ctx, nil)
	}
	var bytes int64
	for _, b := range built {
		bytes += b.Bytes
	}
	if !scanned && settled && bytes <= limit && len(built) == len(t.list()) && time.Since(t.chosenAt) < reviewEvery {
		return nil
	}
	t.chosenAt = time.Now()
	choices := d.choose(ctx, built, tune.Budget{Bytes: limit, LeastSaving: leastSaving}, leastRows, leastAsked)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return d.keepSelfBuilt(ctx, withLingering(choices, built, limit))
}

// withLingering returns the chosen specs, and those that they replace for as long as any is still being built.
func withLingering(choices []tune.Choice, built []tune.Built, limit int64) (specs []tune.Spec) {
	building := false
	for _, c := range choices {
		c.MemoryLimit = min(c.MemoryLimit, limit)
		specs, limit = append(specs, c.Spec), limit-c.Bytes
		building = building || !slices.ContainsFunc(built, func(b tune.Built) bool { return b.Name() == c.Name() && b.Bytes > 0 })
	}
	for _, b := range built {
		chosen := slices.ContainsFunc(choices, func(c tune.Choice) bool { return c.Name() == b.Name() })
		if building && !chosen && b.Bytes > 0 && b.Bytes <= limit {
			specs, limit = append(specs, b.Spec), limit-b.Bytes
		}
	}
	return specs
}

// reviewSelfBuilt measures the synopses, and leaves out those that are of no more use. settled is true if none has become ready since the last time.
func (d *Daemon) reviewSelfBuilt() (built []tune.Built, settled bool) {
	t, now := &d.tuner, time.Now()
	maps.DeleteFunc(t.unfit, func(_ string, since time.Time) bool { return now.Sub(since) > unfitFor })
	d.followTables()
	settled = true
	for i, b := range t.list() {
		table := t.tables[b.Table]
		if table == nil || now.Sub(b.Used) > unusedFor {
			continue
		}
		m, defined := table.Keeper.Snapshot().Member(b.name)
		size, fit := measured(b.Spec, m)
		if !defined || !fit || !m.Definition.SelfBuilt() {
			t.unfit[b.name] = now
			continue
		}
		if !table.workload.Knows(b.Spec) {
			table.workload.Restore(b.Spec, blockOf(m.Definition))
		}
		if m.View != nil && b.ready.IsZero() {
			t.update(func(built *[]selfBuilt) { (*built)[i].ready = now })
			settled = false
		}
		built = append(built, size)
	}
	return built, settled
}

// takeQueries gives the observed queries to their tables' workloads, and reports whether any has scanned.
func (d *Daemon) takeQueries(ctx context.Context) (scanned bool) {
	if !d.tuner.recalled {
		d.tuner.recalled = true
		for _, o := range d.recall(ctx) {
			scanned = d.take(o, false) || scanned
		}
	}
	for range len(d.tuner.events) {
		scanned = d.take(<-d.tuner.events, true) || scanned
	}
	return scanned
}

// take passes over a query that a declared synopsis has answered. fresh is false for one from before the start.
func (d *Daemon) take(o observed, fresh bool) (scanned bool) {
	t, built := &d.tuner, d.tuner.list()
	table := t.tables[o.table]
	used := slices.IndexFunc(built, func(b selfBuilt) bool { return b.name == o.route.Name })
	if table == nil || (o.Scan == 0 && used < 0) {
		return false
	}
	var ready []tune.Spec
	for _, b := range built {
		if b.Table == o.table && !b.ready.IsZero() && b.ready.Before(o.At) {
			ready = append(ready, b.Spec)
		}
	}
	scan := table.workload.Add(o.Query, ready)
	if used >= 0 && fresh {
		t.update(func(built *[]selfBuilt) {
			b := &(*built)[used]
			b.Saved, b.Used = b.Saved+max(scan-o.elapsed, 0), o.At
		})
	}
	return o.Scan > 0
}

// recall returns the latest aggregations that scanned before the start, but for those that a declared synopsis now answers.
func (d *Daemon) recall(ctx context.Context) (recalled []observed) {
	const most = 200
	tried := 0
	for _, e := range slices.Backward(d.history.queries.Records()) {
		if e.Table == "" || e.Cut || !e.Route.ReadsBase() || e.Started.After(d.tuner.opened) {
			continue
		}
		if tried++; tried > most {
			break
		}
		now, err := d.router.Rehearse(ctx, answer.Question{SQL: e.SQL, Zone: e.Zone, Postgres: e.Postgres, Contract: e.Contract})
		if err != nil || now.Aggregation == nil || now.Named {
			continue
		}
		if route := now.Answer.Route; route.Kind == answer.Base || slices.ContainsFunc(d.tuner.list(), func(b selfBuilt) bool { return b.name == route.Name }) {
			o := observedOf(now)
			o.At, o.Scan = e.Started, max(e.Elapsed, 1)
			recalled = append(recalled, o)
		}
	}
	slices.Reverse(recalled)
	return recalled
}
