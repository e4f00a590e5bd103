package daemon

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/toprows"
	"github.com/stratad/stratad/internal/synopsis/tune"
	"go.uber.org/zap"
)

const (
	tuneEvery = 250 * time.Millisecond
	// After a choice the tuner rests so many times as long as that took, up to mostRest.
	resting, mostRest = 8, 2 * time.Second
	// A table has one build under way and one waiting. Later ones are chosen with what has been learnt by then.
	mostPending = 2
	// reviewEvery is how often the choice is made again while queries come, but none is slow.
	reviewEvery = 10 * time.Second
	// An answer that takes slowAnswer may come from a synopsis that is finer than it needs.
	slowAnswer = 10 * time.Millisecond
	// Past eventBacklog, queries go unobserved until the tuner has caught up.
	eventBacklog = 4096
	// A synopsis is built only for a table of leastRows, a repeated demand, and a saving of leastSaving.
	leastRows, leastAsked, leastSaving = 100_000, 2, 20 * time.Millisecond
	// Its queries so far must also have scanned for this share of the time that it takes to build.
	payback = 0.05
	// One that has not answered for unusedFor is dropped. One that proved unfit is not tried again for unfitFor.
	unusedFor, unfitFor = 7 * 24 * time.Hour, 6 * time.Hour
)

// tuner feeds package tune with queries, and holds what it has chosen.
type tuner struct {
	events  chan observed
	opened  time.Time
	topRows toprows.Lists

	mu    sync.Mutex
	built []selfBuilt

	// choosing is held for the rest.
	choosing sync.Mutex
	tables   map[string]*tunedTable
	unfit    map[string]time.Time
	recalled bool
	// chosenAt is when the last choice ended, and choice how long that took. due is true if another is called for.
	chosenAt time.Time
	choice   time.Duration
	due      bool
	// asked is true once a query has come since, or what is built has grown too slow to fold.
	asked bool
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
	o.Query = tune.Query{Block: &e.Aggregation.Block, At: e.Started, Zoned: e.Zone != "", Tolerant: e.Contract.Promises() && !e.Contract.Exact()}
	if o.route.Kind == answer.Base || (o.route.Kind == answer.Mixed && e.LookedUp) {
		o.Scan, o.LookedUp = max(e.Elapsed, 1), o.route.Kind == answer.Mixed
	}
	return o
}

func (t *tuner) observe(e *answer.Event) {
	for _, block := range e.Aggregations() {
		if block.Named || block.Spareable {
			continue
		}
		select {
		case t.events <- observedOf(block):
		default:
		}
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

// rest returns how much longer the tuner should leave the processors to others.
func (t *tuner) rest() time.Duration {
	t.choosing.Lock()
	defer t.choosing.Unlock()
	return max(time.Until(t.chosenAt.Add(min(resting*t.choice, mostRest)-tuneEvery)), 0)
}

func (d *Daemon) keepTuning(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(tuneEvery + d.tuner.rest()):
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
	t.due = d.takeQueries(ctx) || !settled || t.due
	// What is left over takes the growth of the synopses until the next look.
	room := limit - limit/20 - d.tendTopRows(ctx, limit/20)
	if limit == 0 {
		return d.keepSelfBuilt(ctx, nil)
	}
	var bytes int64
	folding := t.foldingBudgets()
	for _, b := range built {
		bytes, folding[b.Table] = bytes+b.Bytes, folding[b.Table]-b.Folding()
		t.asked = t.asked || folding[b.Table] < 0
	}
	sound := bytes <= room && len(built) == len(t.list())
	if sound && (t.busy(built) || (!t.due && (!t.asked || time.Since(t.chosenAt) < reviewEvery))) {
		return nil
	}
	started := time.Now()
	budget := tune.Budget{Bytes: room, Folding: t.foldingBudgets(), LeastSaving: leastSaving, Payback: payback}
	choices := d.choose(ctx, built, budget, leastRows, leastAsked)
	t.chosenAt, t.choice, t.due, t.asked = time.Now(), time.Since(started), false, false
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return d.keepSelfBuilt(ctx, nextSpecs(choices, built, budget))
}

func (d *Daemon) tendTopRows(ctx context.Context, bytes int64) (taken int64) {
	positions := map[basetable.Reader]basetable.Position{}
	for _, t := range d.tuner.tables {
		if at := t.Keeper.Snapshot().Position; at.Rows >= leastRows {
			positions[t.Base] = at
		}
	}
	return d.tuner.topRows.Tend(ctx, toprows.Engines{Base: d.store.Engine(), Compute: d.compute}, positions, bytes)
}

// busy reports whether no table that is asked of could start another build.
func (t *tuner) busy(built []tune.Built) bool {
	pending := pendingOf(built)
	for name, table := range t.tables {
		if !table.workload.Idle() && pending[name] < mostPending {
			return false
		}
	}
	return len(pending) > 0
}

// pendingOf counts, by table, the synopses that are not ready.
func pendingOf(built []tune.Built) map[string]int {
	pending := map[string]int{}
	for _, b := range built {
		if b.Bytes == 0 {
			pending[b.Table]++
		}
	}
	return pending
}

// nextSpecs returns the chosen specs that exist or may start now, and those that they replace until all are ready.
func nextSpecs(choices []tune.Choice, built []tune.Built, budget tune.Budget) (specs []tune.Spec) {
	room, folding := budget.Bytes, maps.Clone(budget.Folding)
	left := map[string]tune.Built{}
	for _, b := range built {
		left[b.Name()] = b
	}
	pending, unfinished := pendingOf(built), map[string]bool{}
	for _, c := range choices {
		b, exists := left[c.Name()]
		delete(left, c.Name())
		unfinished[c.Table] = unfinished[c.Table] || b.Bytes == 0
		if !exists && pending[c.Table] >= mostPending {
			continue
		}
		if !exists {
			pending[c.Table]++
		}
		specs, room = append(specs, c.Spec), room-c.Bytes
		folding[c.Table] -= c.Folding
	}
	for _, b := range built {
		_, replaced := left[b.Name()]
		if replaced && unfinished[b.Table] && b.Bytes > 0 && b.Bytes <= room && b.Folding() <= folding[b.Table] {
			specs, room = append(specs, b.Spec), room-b.Bytes
			folding[b.Table] -= b.Folding()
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

// takeQueries gives the observed queries to their tables' workloads, and reports whether any has been slow.
func (d *Daemon) takeQueries(ctx context.Context) (slow bool) {
	if !d.tuner.recalled {
		d.tuner.recalled = true
		for _, o := range d.recall(ctx) {
			slow = d.take(o, false) || slow
		}
	}
	for range len(d.tuner.events) {
		slow = d.take(<-d.tuner.events, true) || slow
	}
	return slow
}

// take passes over a query that a declared synopsis has answered. fresh is false for one from before the start.
func (d *Daemon) take(o observed, fresh bool) (slow bool) {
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
	t.asked = true
	if used >= 0 && fresh {
		t.update(func(built *[]selfBuilt) {
			b := &(*built)[used]
			b.Saved, b.Used = b.Saved+max(scan-o.elapsed, 0), o.At
		})
	}
	return o.Scan > 0 || o.elapsed > slowAnswer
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
		if err != nil {
			continue
		}
		for _, block := range now.Aggregations() {
			route := block.Answer.Route
			selfBuilt := slices.ContainsFunc(d.tuner.list(), func(b selfBuilt) bool { return b.name == route.Name })
			if !block.Named && (route.Kind == answer.Base || selfBuilt) {
				o := observedOf(block)
				o.At, o.Scan = e.Started, max(e.Elapsed/time.Duration(len(now.Aggregations())), 1)
				recalled = append(recalled, o)
			}
		}
	}
	slices.Reverse(recalled)
	return recalled
}
