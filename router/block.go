package router

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/outer"
	"github.com/stratad/stratad/internal/query/source"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/rollup"
)

// blockQuery returns the query's block as its sources take it.
func (r *run) blockQuery() *source.Query {
	o, table := r.router.options, r.target.Table
	q := &source.Query{
		Block: &r.aggregation.Block, Contract: r.contract, Zoned: r.zoned, Selective: outer.Selective(r.aggregation),
		Fact: table, Snapshot: r.snapshots[table], Compute: o.Compute, BaseEngine: o.Base, Scans: scans{r}, Joined: r.joined,
		Disorders: r.router.disorders,
	}
	if o.Barred != nil && !r.session.auditing {
		q.Barred = func(def synopsis.Definition) error { return o.Barred(def, q.Block) }
	}
	if r.target.Synopsis {
		q.Only = r.target.Name
		// A synopsis that is named answers whatever its error, unless the query itself asks for a refusal.
		if q.Contract.Behavior != contract.LocalOmit && (q.Contract.Behavior != contract.Strict || r.Clause == nil) {
			q.Contract.Behavior = contract.DoNothing
		}
	}
	return q
}

// miss is an estimate's falling short of the contract.
type miss struct {
	route answer.Route
	why   error
}

func (m *miss) Error() string { return fmt.Sprintf("on %s, %v", m.route.Name, m.why) }

// fromSynopses returns the first answer that a synopsis gives, or else the reason that says most about why there is none.
func (r *run) fromSynopses(ctx context.Context) (a *answer.Answer, why error) {
	if r.aggregation.Joins != nil {
		return r.fromJoined(ctx)
	}
	return r.fromBlock(ctx)
}

func (r *run) fromBlock(ctx context.Context) (a *answer.Answer, why error) {
	q := r.blockQuery()
	defer q.Release()
	why = fmt.Errorf("%s has no sample", r.target.Table.Config.Name)
	candidates := q.Candidates()
	var missed *miss
	sampleRead := false
	for i, c := range candidates {
		route := c.Route()
		switch {
		case c.Outranked != "" && (a != nil || sampleRead):
			route.Reason = c.Outranked
		case a != nil:
			route.Reason = fmt.Sprintf("%s %s comes first", a.Route.Kind, a.Route.Name)
		default:
			started := time.Now()
			_, err := c.Offer(ctx, nil)
			r.noteWork(route, 0, started)
			if err == nil {
				sampleRead = route.Kind == answer.Sample
				a, err = r.fromSource(ctx, q, candidates[i:])
			}
			if err == nil {
				continue
			}
			if errors.As(err, new(source.Futile)) {
				err = &miss{route, err}
			}
			err = withoutText(err)
			if ctx.Err() != nil || errors.As(err, new(*answer.Failure)) {
				return nil, err
			}
			route.Reason = err.Error()
			if i == 0 || c.Outranked == "" {
				why = err
			}
			if c.Outranked == "" && !c.SelfBuilt {
				errors.As(err, &missed)
			}
		}
		r.passed = append(r.passed, route)
	}
	if a != nil {
		return a, nil
	}
	r.missed = missed != nil
	if r.missed && q.Contract.Behavior == contract.Strict {
		return r.refuse(missed)
	}
	return nil, why
}

// refuse is what the strict behaviour makes of a miss.
func (r *run) refuse(m *miss) (*answer.Answer, error) {
	if r.Explain {
		m.route.Reason += "; " + m.why.Error()
		return &answer.Answer{Route: m.route}, nil
	}
	return nil, answer.ContractMissed.Fail("%v; allow more error, or use BEHAVIOR 'run_on_full_table'", m)
}

// fromSource answers from the first of the candidates, which has made an offer. The others may finish what it leaves.
func (r *run) fromSource(ctx context.Context, q *source.Query, candidates []source.Candidate) (*answer.Answer, error) {
	first := candidates[0]
	p, err := r.read(ctx, first, nil)
	switch {
	case err != nil:
		return nil, err
	case !p.Estimated():
		return r.finishGroups(ctx, p.Groups, r.aggregation.Steps, r.aggregation.Outputs, first.Route())
	case q.Contract.Promises() && !q.Contract.Exact():
		return r.promised(ctx, q, p, candidates)
	}
	return r.tallied(ctx, q, p, first.Route())
}

// finishEstimates runs the outer query over the chosen groups.
func (r *run) finishEstimates(ctx context.Context, o *outer.Query, chosen []int32, route answer.Route) (*answer.Answer, error) {
	a, err := r.finishGroups(ctx, o.Groups.Take(chosen), o.Steps, o.Outputs, route, outer.Number)
	if err == nil {
		a.Keys = o.Keys(a.Rows)
		a.Rows, a.Bounds = o.Bounds(a.Rows)
	}
	return a, err
}

// scans holds a run's sources to the limits.
type scans struct{ *run }

func (s scans) Edges(ctx context.Context, rows int64) error {
	if limit := s.router.limiter.MaxScanRows; limit > 0 && rows > limit {
		return fmt.Errorf("the buckets that the filter cuts through have %d rows, which is over engine.max_scan_rows", rows)
	}
	if rows <= rollup.CheapEdgeRows {
		return nil
	}
	return s.queueAsScan(ctx)
}

func (s scans) LookUp(ctx context.Context) error {
	if err := s.queueAsScan(ctx); err != nil {
		return err
	}
	return s.checkScan(ctx, answer.Route{Reason: "some groups miss the contract"})
}
