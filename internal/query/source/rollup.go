package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/synopsis/rollup"
)

// rollups offers each one. Those that need no sketch go first, and then those with the fewest groups.
func (q *Query) rollups(views []*rollup.View) []Candidate {
	var candidates []Candidate
	var covering []*rollup.Query
	for _, v := range views {
		covered, why := v.Cover(q.Block, rollup.Scope{Zoned: q.Zoned, Alone: q.Only != ""})
		if why == nil {
			covering = append(covering, covered)
			continue
		}
		// The last reason is the one that a fallback gives, and that of a rollup with a filter says least.
		at := len(candidates)
		if v.Definition.Config.Where.Len() > 0 {
			at = 0
		}
		candidates = slices.Insert(candidates, at, refusing(answer.Rollup, v.Name(), fmt.Errorf("rollup %s: %w", v.Name(), why)))
	}
	slices.SortStableFunc(covering, func(a, b *rollup.Query) int {
		return cmp.Or(cmp.Compare(looseness(a), looseness(b)), cmp.Compare(a.Groups, b.Groups))
	})
	for i, covered := range covering {
		candidates = append(candidates, Candidate{Source: &rolledUp{query: q, Query: covered, later: covering[i+1:]}, SelfBuilt: covered.Definition.SelfBuilt()})
	}
	return candidates
}

func looseness(q *rollup.Query) int {
	if q.Sketched() {
		return 1
	}
	return 0
}

// rolledUp is a rollup that covers the block.
type rolledUp struct {
	*rollup.Query
	query *Query
	// later has the others that do.
	later []*rollup.Query
}

func (r *rolledUp) Route() answer.Route {
	route := answer.Route{Kind: answer.Rollup, Name: r.Name(), Reason: fmt.Sprintf("the groups %s cover the query", r.Definition.Config.GroupBy)}
	if r.Sketched() {
		route.Reason += ", with sketches"
	}
	if r.Edges() > 0 {
		route.Kind = answer.Mixed
		route.Reason += fmt.Sprintf("; buckets that the filter cuts through come from the base table: %d", r.Edges())
	}
	return route
}

func (r *rolledUp) Offer(ctx context.Context, want *contract.Want) (time.Duration, error) {
	if want != nil {
		return 0, errNoBetter
	}
	if r.Sketched() && r.query.Contract.Exact() && r.query.Only == "" {
		return 0, fmt.Errorf("the contract allows no error, and the sketches of %s have some", r.Name())
	}
	if r.Sketched() {
		if why := r.query.barred(r.Definition); why != nil {
			return 0, why
		}
	}
	if err := r.Select(ctx); err != nil {
		return 0, fmt.Errorf("rollup %s: %w", r.Name(), err)
	}
	// A later one's finer buckets may leave less to read from the base table.
	for _, other := range r.later {
		if r.Edges() > 0 && looseness(other) == looseness(r.Query) && other.Select(ctx) == nil && other.Cost() < r.Cost() {
			return 0, fmt.Errorf("rollup %s: %s reads less at the edges of the range", r.Name(), other.Name())
		}
	}
	return time.Duration(r.Cost()) * sampledRow, nil
}

func (r *rolledUp) Read(ctx context.Context, _ *contract.Want) (*contract.Partial, error) {
	q := r.query
	if r.Edges() > 0 {
		if err := q.Scans.Edges(ctx, r.EdgeRows()); err != nil {
			return nil, fmt.Errorf("rollup %s: %w", r.Name(), err)
		}
	}
	return r.Run(ctx, rollup.Base{Engine: q.BaseEngine, Relation: q.relation()}, q.Contract.Confidence)
}
