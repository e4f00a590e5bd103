package router

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/rollup"
)

func kindOf(def synopsis.Definition) answer.Kind {
	if _, ok := def.(*rollup.Definition); ok {
		return answer.Rollup
	}
	return answer.Sample
}

// rollupCandidates offers each rollup. Those that need no sketch go first, and then those with the fewest groups.
func (r *run) rollupCandidates(views []synopsis.View) []candidate {
	var candidates []candidate
	var covering []*rollup.Query
	for _, view := range views {
		v, ok := view.(*rollup.View)
		if !ok {
			continue
		}
		q, why := v.Cover(r.aggregation, rollup.Scope{Zoned: r.zoned, Alone: r.target.Synopsis})
		if why == nil {
			covering = append(covering, q)
			continue
		}
		// The last reason is the one that a fallback gives, and that of a rollup with a filter says least.
		at := len(candidates)
		if v.Definition.Config.Where.Len() > 0 {
			at = 0
		}
		candidates = slices.Insert(candidates, at, candidate{
			Route: answer.Route{Kind: answer.Rollup, Name: v.Name()},
			try:   func(context.Context) (*answer.Answer, error) { return nil, fmt.Errorf("rollup %s: %w", v.Name(), why) },
		})
	}
	slices.SortStableFunc(covering, func(a, b *rollup.Query) int {
		return cmp.Or(cmp.Compare(looseness(a), looseness(b)), cmp.Compare(a.Groups, b.Groups))
	})
	for i, q := range covering {
		route := answer.Route{Kind: answer.Rollup, Name: q.Name(), Reason: fmt.Sprintf("the groups %s cover the query", q.Definition.Config.GroupBy)}
		candidates = append(candidates, candidate{Route: route, try: func(ctx context.Context) (*answer.Answer, error) {
			if q.Sketched() && r.contract.Exact() && !r.target.Synopsis {
				return nil, fmt.Errorf("the contract allows no error, and the sketches of %s have some", q.Name())
			}
			if err := selectRollup(ctx, q, covering[i+1:]); err != nil {
				return nil, fmt.Errorf("rollup %s: %w", q.Name(), err)
			}
			return r.fromRollup(ctx, q, route)
		}})
	}
	return candidates
}

func looseness(q *rollup.Query) int {
	if q.Sketched() {
		return 1
	}
	return 0
}

// selectRollup gives way to a later rollup whose finer buckets leave less to read from the base table.
func selectRollup(ctx context.Context, q *rollup.Query, later []*rollup.Query) error {
	if err := q.Select(ctx); err != nil {
		return err
	}
	for _, other := range later {
		if q.Edges() > 0 && looseness(other) == looseness(q) && other.Select(ctx) == nil && other.Cost() < q.Cost() {
			return fmt.Errorf("%s reads less at the edges of the range", other.Name())
		}
	}
	return nil
}

func (r *run) fromRollup(ctx context.Context, q *rollup.Query, route answer.Route) (*answer.Answer, error) {
	if q.Sketched() {
		route.Reason += ", with sketches"
	}
	if q.Edges() > 0 {
		route.Kind = answer.Mixed
		route.Reason += fmt.Sprintf("; buckets that the filter cuts through come from the base table: %d", q.Edges())
	}
	if err := r.admitEdges(ctx, q); err != nil {
		return nil, err
	}
	table := r.target.Table
	result, err := q.Run(ctx, rollup.Base{Engine: r.router.options.Base, Relation: table.Base.Relation(r.snapshots[table].Batch, nil)}, r.contract.Confidence)
	if err != nil {
		return nil, err
	}
	if q.Sketched() {
		return r.enforce(ctx, result, route)
	}
	return r.finishGroups(ctx, result.Groups, r.aggregation.Steps, r.aggregation.Outputs, route)
}

// admitEdges holds the reading of a range's edges to the limits on scans.
func (r *run) admitEdges(ctx context.Context, q *rollup.Query) error {
	l := r.router.limiter
	if l.MaxScanRows > 0 && q.EdgeRows() > l.MaxScanRows {
		return fmt.Errorf("rollup %s: the buckets that the filter cuts through have %d rows, which is over engine.max_scan_rows", q.Name(), q.EdgeRows())
	}
	if !q.Heavy() {
		return nil
	}
	return r.queueAsScan(ctx)
}
