// Package advise proposes the samples that would take most work off the base tables.
//
// It does not guess what a sample would answer. It draws each candidate, and has the router
// put the logged queries to it under their own contracts.
package advise

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/observe/querylog"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/router"
)

// These bound the work: each trial scans its table a few times, and holds its sample for a moment.
const (
	maxQueries    = 200
	maxCandidates = 5
	maxTrialRows  = 1_000_000
)

// Advisor is what advice is worked out with.
type Advisor struct {
	Config  *config.Config
	Listing *catalog.Listing
	Router  *router.Router
	// Compute and Base are the router's.
	Compute, Base *engine.DB
}

// query is one text under one contract, however often it ran.
type query struct {
	answer.Question
	runs int
	time time.Duration

	table *catalog.Table
	shape shape
}

func timeOf(queries []*query) (total time.Duration) {
	for _, q := range queries {
		total += q.time
	}
	return total
}

// Advise returns proposals, the best first. Each is credited only with the queries that those before it leave.
func (a *Advisor) Advise(ctx context.Context, log []querylog.Entry) (api.Advice, error) {
	advice, queries := api.Advice{Proposals: []api.Proposal{}}, costliest(log)
	for _, q := range queries {
		advice.Queries, advice.Seconds = advice.Queries+q.runs, advice.Seconds+q.time.Seconds()
	}
	queries = slices.DeleteFunc(queries[:min(len(queries), maxQueries)], func(q *query) bool { return !a.study(ctx, q) })
	var trials []*trial
	for _, c := range candidates(queries) {
		t, err := a.try(ctx, c, queries)
		if err != nil {
			return advice, err
		}
		if t != nil {
			trials = append(trials, t)
		}
	}
	for len(trials) > 0 {
		best := slices.MaxFunc(trials, func(a, b *trial) int { return cmp.Compare(timeOf(a.answered), timeOf(b.answered)) })
		p, taken := best.Proposal, slices.Clone(best.answered)
		p.Name, p.Seconds = a.name(p, advice.Proposals), timeOf(taken).Seconds()
		for _, q := range taken {
			p.Queries += q.runs
		}
		advice.Proposals = append(advice.Proposals, p)
		trials = slices.DeleteFunc(trials, func(t *trial) bool {
			t.answered = slices.DeleteFunc(t.answered, func(q *query) bool { return slices.Contains(taken, q) })
			return len(t.answered) == 0
		})
	}
	return advice, context.Cause(ctx)
}

// costliest returns the aggregations that read a base table, by the time that they took.
func costliest(log []querylog.Entry) []*query {
	byQuestion := map[answer.Question]*query{}
	for _, e := range log {
		if e.Table == "" || e.Cut || (e.Route.Kind != answer.Base && e.Route.Kind != answer.Mixed) {
			continue
		}
		key := answer.Question{SQL: e.SQL, Zone: e.Zone, Postgres: e.Postgres, Contract: e.Contract}
		q := cmp.Or(byQuestion[key], &query{Question: key})
		q.runs, q.time, byQuestion[key] = q.runs+1, q.time+e.Elapsed, q
	}
	return slices.SortedFunc(maps.Values(byQuestion), func(a, b *query) int { return cmp.Or(cmp.Compare(b.time, a.time), cmp.Compare(a.SQL, b.SQL)) })
}

// study finds a query's shape. It reports false if the query no longer runs, or no longer needs the base table.
func (a *Advisor) study(ctx context.Context, q *query) bool {
	e, err := a.Router.Rehearse(ctx, q.Question, nil)
	if err != nil || e.Aggregation == nil || spares(e) {
		return false
	}
	entry := a.Listing.Find([]string{e.Table})
	if entry == nil {
		return false
	}
	q.table, q.shape = entry.Table, shapeOf(e.Aggregation, entry.Columns)
	return true
}

func spares(e *answer.Event) bool {
	return e.Answer.Route.Kind != answer.Base && e.Answer.Route.Kind != answer.Mixed
}

var notWord = regexp.MustCompile(`[^a-z0-9]+|date_trunc|cast\(| as `)

// name returns a free name that tells the QCS.
func (a *Advisor) name(p api.Proposal, earlier []api.Proposal) string {
	words := strings.Fields(notWord.ReplaceAllString(strings.ToLower(strings.Join(p.QCS, " ")), " "))
	stem := []rune(p.Table + "_by_" + strings.Join(words, "_"))
	if len(words) == 0 {
		stem = []rune(p.Table + "_uniform")
	}
	stem = stem[:min(len(stem), 56)]
	name := string(stem)
	for n := 2; a.Listing.Find([]string{name}) != nil || slices.ContainsFunc(earlier, func(p api.Proposal) bool { return p.Name == name }); n++ {
		name = fmt.Sprintf("%s_%d", string(stem), n)
	}
	return name
}
