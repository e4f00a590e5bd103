// Package audit checks the answers that samples and sketches have given, against the base table as of the same batch.
//
// It judges the very answers that clients were shown. Of each it counts the intervals that held the truth. One
// that was given under the promise is also judged whole: its groups, and all its values at once. If it
// was wrong, the synopsis is barred from such queries until a later run finds it mended.
package audit

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/internal/synopsis"
)

const (
	// maxWaiting is for each sample, so that a busy one cannot crowd out the rest.
	maxWaiting  = 100
	maxFindings = 10_000
)

// Auditor is safe for concurrent use.
type Auditor struct {
	findings *state.Journal[Finding]
	// seen holds the answers that were offered. One given again would be counted twice, and tell nothing new.
	seen *lru.Cache[answerKey, struct{}]

	mu      sync.Mutex
	waiting map[sampleKey]*queue
	bars    map[sampleKey][]Bar
	// anyBars spares a query the lock and the checksums.
	anyBars atomic.Bool
}

// sampleKey tells a sample from an earlier one of its name.
type sampleKey struct {
	name       string
	definition uint32
}

func keyOf(def synopsis.Definition) sampleKey {
	return sampleKey{def.Name(), crc32.ChecksumIEEE([]byte(def.Fingerprint()))}
}

type answerKey struct {
	// The definition is the keeper's own, so it is cheap to compare.
	sample     synopsis.Definition
	sql        uint32
	block      int
	zone       string
	batch      int64
	confidence float64
}

// queue is a uniform choice among the answers that one sample has given since the last run.
type queue struct {
	offered int
	claims  []*claim
}

// Open reads the findings that the store holds.
func Open(store *state.Store) (*Auditor, error) {
	findings, err := state.OpenJournal[Finding](store, "audits", maxFindings)
	seen, _ := lru.New[answerKey, struct{}](4096) // fails only for a size below 1
	if err != nil {
		return nil, err
	}
	a := &Auditor{findings: findings, seen: seen, waiting: map[sampleKey]*queue{}, bars: map[sampleKey][]Bar{}}
	for _, f := range findings.Records() {
		a.setBars(sampleKey{f.Sample, f.Definition}, f.Bars)
	}
	return a, nil
}

// Offer keeps, by chance, an estimated answer, or those of a statement's blocks. id is its own in the query log.
func (a *Auditor) Offer(statement *answer.Event, id int64, listing *catalog.Listing) {
	for block := range statement.Aggregations() {
		a.offer(statement, block, id, listing)
	}
}

func (a *Auditor) offer(statement *answer.Event, block int, id int64, listing *catalog.Listing) {
	e := statement.Aggregations()[block]
	if e.Answer.Exact || e.Answer.Keys == nil {
		return
	}
	entry := listing.Find([]string{e.Table})
	if entry == nil || entry.Table == nil {
		return
	}
	m, ok := entry.Table.Keeper.Snapshot().Member(e.Answer.Route.Name)
	if !ok {
		return
	}
	sql := crc32.ChecksumIEEE([]byte(e.SQL))
	key := answerKey{m.Definition, sql, block, e.Zone, int64(e.Answer.AsOf.Batch), e.Answer.Confidence}
	if again, _ := a.seen.ContainsOrAdd(key, struct{}{}); again {
		return
	}
	if c := newClaim(e, id); c != nil {
		c.asked = statement.Contract
		a.enqueue(keyOf(m.Definition), c)
	}
}

func (a *Auditor) enqueue(sample sampleKey, c *claim) {
	a.mu.Lock()
	defer a.mu.Unlock()
	q := a.waiting[sample]
	if q == nil {
		q = &queue{}
		a.waiting[sample] = q
	}
	if q.offered++; len(q.claims) < maxWaiting {
		q.claims = append(q.claims, c)
	} else if i := rand.IntN(q.offered); i < maxWaiting {
		q.claims[i] = c
	}
}

// Run is what one run of the audit works with.
type Run struct {
	Limits  config.Audit
	Listing *catalog.Listing
	// Base is the engine that reads the base tables.
	Base *engine.DB
	// Retry answers a query as if nothing were barred. Logged returns a query of the log, or nil if it is gone.
	Retry  func(context.Context, answer.Question) (*answer.Event, error)
	Logged func(id int64) *answer.Question
}

// Run reruns a share of the answers given since the last run, one at a time, and records a finding for each synopsis.
func (a *Auditor) Run(ctx context.Context, r *Run) (failures error) {
	a.mu.Lock()
	waiting := a.waiting
	a.waiting = map[sampleKey]*queue{}
	a.mu.Unlock()
	for _, t := range r.Listing.Tables {
		for _, m := range t.Keeper.Snapshot().Members {
			sample := keyOf(m.Definition)
			f := Finding{Time: time.Now(), Sample: sample.name, Definition: sample.definition, Table: t.Config.Name}
			before := a.barsOn(sample)
			var err error
			f.Bars, err = r.unmended(ctx, t, before)
			failures = errors.Join(failures, err)
			readable := func(at basetable.Position) bool { return t.Keeper.Readable(at, t.Keeper.Snapshot().Position) }
			for _, c := range waiting[sample].choose(r.Limits, readable) {
				found, err := c.check(ctx, r)
				if err != nil {
					failures = errors.Join(failures, fmt.Errorf("query %d: %w", c.id, err))
				}
				f.add(c, found)
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			// A bar is recorded at each run, so that it outlives the oldest findings.
			if f.Queries > 0 || before != nil {
				a.setBars(sample, f.Bars)
				a.findings.Append(func(int64) Finding { return f })
			}
		}
	}
	return errors.Join(failures, a.findings.Flush())
}

// choose returns the claims to check, of those whose rows can still be read. The queue may be nil.
func (q *queue) choose(limits config.Audit, readable func(basetable.Position) bool) []*claim {
	if q == nil {
		return nil
	}
	// The latest answers are no likelier to be chosen than the first.
	rand.Shuffle(len(q.claims), func(i, j int) { q.claims[i], q.claims[j] = q.claims[j], q.claims[i] })
	claims := slices.DeleteFunc(q.claims, func(c *claim) bool { return !readable(c.asOf) })
	share := int(math.Ceil(limits.Share * float64(q.offered)))
	return claims[:min(len(claims), share, limits.MaxQueries)]
}
