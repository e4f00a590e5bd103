package router

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/outer"
	"github.com/stratad/stratad/internal/query/source"
	"github.com/stratad/stratad/internal/row"
)

// promised improves a partial from the first of the candidates until it keeps the promise.
func (r *run) promised(ctx context.Context, q *source.Query, p *contract.Partial, candidates []source.Candidate) (*answer.Answer, error) {
	route, base := candidates[0].Route(), q.Base()
	var sources []source.Source
	for _, c := range candidates {
		sources = append(sources, c.Source)
	}
	if q.Contract.Behavior == contract.PartialRunOnBaseTable {
		sources = append(sources, base)
	}
	for {
		o, err := outer.Over(ctx, q.Compute, r.aggregation, q.Contract, p)
		if err != nil {
			return nil, err
		}
		claims, err := o.Claims(ctx)
		if err != nil {
			return nil, err
		}
		verdict := q.Contract.Judge(p, claims)
		if verdict.Want == nil {
			return r.finishPromised(ctx, o, verdict, route)
		}
		next := cheapest(ctx, sources, verdict.Want)
		if next == nil {
			return nil, &miss{route, verdict.Miss}
		}
		if next == base {
			route.Kind, route.Reason = answer.Mixed, fmt.Sprintf("%s; %v, and come from the base table", route.Reason, verdict.Miss)
			r.lookedUp = true
			sources = nil // a second scan would cost more than the whole answer
		}
		if next == base && r.Explain {
			return &answer.Answer{Route: route}, nil
		}
		better, err := r.read(ctx, next, verdict.Want)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(row.Types(better.Groups.Columns), row.Types(p.Groups.Columns)) {
			return nil, fmt.Errorf("%s would give other types than %s", next.Route().Name, route.Name)
		}
		p = p.Merge(better)
	}
}

// cheapest returns the source that offers the wanted groups soonest, or nil. A later sample is asked only where the earlier have no offer.
func cheapest(ctx context.Context, sources []source.Source, want *contract.Want) (best source.Source) {
	var least time.Duration
	for _, s := range sources {
		if best != nil && s.Route().Kind != answer.Base {
			continue
		}
		if cost, err := s.Offer(ctx, want); err == nil && (best == nil || cost < least) {
			best, least = s, cost
		}
	}
	return best
}

func (r *run) finishPromised(ctx context.Context, o *outer.Query, verdict contract.Verdict, route answer.Route) (*answer.Answer, error) {
	a, err := r.finishEstimates(ctx, o, verdict.Chosen, route)
	if err != nil {
		return nil, err
	}
	a.Exact, a.Promised = verdict.Certain, !verdict.Certain
	if a.Exact {
		a.Bounds = nil
	}
	return a, nil
}

// tallied answers under a contract that makes no promise: with the estimates as they are, and a count of the groups that miss it.
func (r *run) tallied(ctx context.Context, q *source.Query, p *contract.Partial, route answer.Route) (*answer.Answer, error) {
	o, err := outer.Over(ctx, q.Compute, r.aggregation, q.Contract, p)
	if err != nil {
		return nil, err
	}
	values, choosing, err := o.Values()
	if err != nil {
		return nil, err
	}
	seen := p.Seen()
	complete := len(seen) == p.Len()
	exact := complete && len(values) == 0
	if r.Clause != nil && q.Contract.Exact() && !exact {
		return nil, errors.New("the contract allows no error")
	}
	short := q.Contract.Tally(p, values)
	if !q.Contract.Tolerates(short) {
		return nil, &miss{route, short}
	}
	if short != nil {
		route.Reason += "; " + short.Error()
	}
	a, err := r.finishEstimates(ctx, o, seen, route)
	if err != nil {
		return nil, err
	}
	if short != nil {
		a.MissedGroups = short.Groups
	}
	a.Exact, a.AllGroups = exact, complete && (!choosing || a.Len() == len(seen))
	return a, nil
}
