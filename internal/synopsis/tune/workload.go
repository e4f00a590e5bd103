package tune

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
)

const (
	// halfLife is how long a query takes to count half as much.
	halfLife = 30 * time.Minute
	// mostDemands bounds a table's memory and the time to choose. The lightest make way.
	mostDemands = 400
	// mostMisses is how many scans in a row show that a synopsis does not serve a demand after all.
	mostMisses = 2
)

// Query is one aggregation of the table, and what came of it.
type Query struct {
	Block *plan.Block
	At    time.Time
	// Scan is how long it read the base table for. It is 0 if a self-built synopsis spared that.
	Scan time.Duration
	// LookedUp is true if it read the base table only for some of its groups.
	LookedUp bool
	// Tolerant is true if its contract takes estimates that keep the promise.
	Tolerant bool
	// Zoned is true if its time zone is not UTC.
	Zoned bool
}

// demand is the queries that have the same needs.
type demand struct {
	// shape is nil if no rollup can answer, or if the demand is only foreseen.
	shape *shape
	// lifted is its needs as of the last choice. fixed is nil once the literals have been seen to change.
	lifted, fixed *needs
	// strata has the groups alone. It is nil if no sample can answer.
	strata *needs
	// groups counts those, as of the last choice. It is 0 where that is not known.
	groups int64

	// number counts the demands before it.
	number uint64
	asked  int
	weight float64 // as of last
	last   time.Time
	scan   time.Duration
	// misses counts, by synopsis, the scans since that last spared one.
	misses map[string]int
	// sparedBy tells, for each sample that it has met, whether its last query did without a scan.
	sparedBy map[string]bool
	// beyond is the rows of the largest sample with which it has scanned, since it last did not.
	beyond int64
}

func (d *demand) weightAt(now time.Time) float64 {
	return d.weight * math.Exp2(-max(now.Sub(d.last), 0).Seconds()/halfLife.Seconds())
}

// Workload is what has been asked of one table. One goroutine at a time uses it.
type Workload struct {
	table   string
	schema  row.Schema
	demands map[string]*demand
	made    uint64
	// typical is a running mean of the scans' times.
	typical time.Duration
	// outcomes counts, by sample, the queries that it should have spared and the ones that scanned.
	outcomes map[string]*outcomes
	// proposed has what each spec that was proposed keeps, by name.
	proposed map[string]*needs
	// bandings has the bands that the demands' ranges call for.
	bandings []*Bands
}

type outcomes struct{ asked, scanned int }

// NewWorkload returns one with no queries.
func NewWorkload(table string, schema row.Schema) *Workload {
	return &Workload{table: table, schema: schema, demands: map[string]*demand{}, outcomes: map[string]*outcomes{}, proposed: map[string]*needs{}}
}

// Add takes in a query. ready lists the self-built synopses that it could have used. It returns how long its scan takes.
func (w *Workload) Add(q Query, ready []Spec) time.Duration {
	// A reload can have taken a column away since, and no synopsis keeps the hidden ones.
	for _, e := range slices.Concat(q.Block.Groups, q.Block.Aggregates, q.Block.Filter.Conjuncts()) {
		if slices.ContainsFunc(e.Columns(), func(name string) bool { return w.schema.Index(name) < 0 }) {
			return q.Scan
		}
	}
	rolled := q.Block
	if factored := rolled.Factor(); factored != nil {
		rolled = &factored.First
	}
	seen := &demand{
		shape: w.shapeOf(rolled, q.Zoned, false), fixed: w.needsOf(rolled, q.Zoned, true),
		last: q.At, misses: map[string]int{}, sparedBy: map[string]bool{},
	}
	seen.lifted = seen.shape.needs(nil)
	if q.Tolerant && estimate.Check(q.Block) == nil {
		// A join's keys that are few enough for strata are few enough for a rollup.
		own := slices.DeleteFunc(slices.Clone(q.Block.Groups), (*ast.Expr).HasJoined)
		seen.strata = w.needsOf(&plan.Block{Groups: own}, q.Zoned, false)
	}
	if !q.Tolerant && seen.lifted != nil && (seen.lifted.sketches() > 0 || slices.ContainsFunc(q.Block.Aggregates, isQuantile)) {
		seen.shape, seen.lifted, seen.fixed = nil, nil, nil // a sketch is not exact
	}
	if q.LookedUp && q.Scan < w.typical/3 {
		q.Scan = 0
	}
	if q.Scan > 0 {
		w.typical += (q.Scan - w.typical) / time.Duration(min(len(w.demands)+1, 16))
	}
	if seen.lifted == nil && seen.strata == nil {
		return q.Scan
	}
	d := w.demandLike(seen)
	if d.fixed.String() != seen.fixed.String() {
		d.fixed = nil
	}
	d.asked, d.weight, d.last = d.asked+1, d.weightAt(q.At)+1, q.At
	if q.Scan > 0 {
		d.scan = (cmp.Or(d.scan, q.Scan) + q.Scan) / 2
	}
	d.scan = cmp.Or(d.scan, w.typical)
	for _, s := range ready {
		w.learn(d, s, q.Scan > 0)
	}
	return d.scan
}

func (w *Workload) demandLike(seen *demand) *demand {
	key := seen.shape.name(w.bandings) + "|" + seen.strata.String()
	if w.demands[key] == nil && len(w.demands) == mostDemands {
		delete(w.demands, slices.MinFunc(slices.Sorted(maps.Keys(w.demands)), func(a, b string) int {
			return cmp.Compare(w.demands[a].weightAt(seen.last), w.demands[b].weightAt(seen.last))
		}))
	}
	if w.demands[key] == nil {
		w.demands[key], seen.number = seen, w.made
		w.made++
	}
	return w.demands[key]
}

// learn notes whether a query that a synopsis was meant for has scanned all the same.
func (w *Workload) learn(d *demand, s Spec, scanned bool) {
	name := s.Name()
	if !suits(w.proposed[name], s.Rollup, d) {
		return
	}
	if scanned {
		d.misses[name]++
	} else {
		delete(d.misses, name)
	}
	if s.Rollup {
		return
	}
	d.sparedBy[name], d.beyond = !scanned, max(d.beyond, s.Rows)
	if !scanned {
		d.beyond = 0
	}
	o := cmp.Or(w.outcomes[name], &outcomes{})
	w.outcomes[name] = o
	o.asked++
	if scanned {
		o.scanned++
	}
}

// suits reports whether a rollup or a sample has what a demand needs. kept is nil where that is not known.
func suits(kept *needs, rollup bool, d *demand) bool {
	switch {
	case kept == nil:
		return false
	case rollup:
		return kept.covers(d.lifted) || kept.covers(d.fixed)
	}
	uniform := len(kept.keys)+len(kept.buckets) == 0
	return d.strata != nil && (kept.groupsAsFinely(d.strata) || (uniform && d.groups > 0 && d.groups <= mostEvenGroups))
}

// sorted returns the demands in an order that does not change.
func (w *Workload) sorted() (demands []*demand) {
	for _, key := range slices.Sorted(maps.Keys(w.demands)) {
		demands = append(demands, w.demands[key])
	}
	return demands
}

// Restore tells it of a synopsis that was chosen before a restart, by a block of all that it keeps.
func (w *Workload) Restore(s Spec, keeps *plan.Block) {
	others := *keeps
	others.Groups = nil
	banded := newNeeds()
	for i, e := range keeps.Groups {
		k := slices.IndexFunc(s.Bands, func(b Bands) bool { return b.key() == s.Keys[i] })
		if k < 0 {
			others.Groups = append(others.Groups, e)
			continue
		}
		w.bandsLike(s.Bands[k])
		banded.keys[s.Keys[i]] = newTerm(e.Columns(), 0)
	}
	if kept := w.needsOf(&others, false, true); kept != nil {
		w.proposed[s.Name()] = kept.withGroupsOf(banded).withValuesOf(kept)
	}
}

// Knows reports whether Restore is not needed for a spec.
func (w *Workload) Knows(s Spec) bool { return w.proposed[s.Name()] != nil }

// Idle reports whether nothing has been asked that a synopsis could answer.
func (w *Workload) Idle() bool { return len(w.demands) == 0 }
