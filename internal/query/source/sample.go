package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/reservoir"
)

// samples offers each one's rows, best first.
func (q *Query) samples(samples []ranked) []Candidate {
	unfit := estimate.Check(q.Block)
	if q.Contract.Exact() && q.Only == "" {
		unfit = errors.New("the contract allows no error, and no totals cover the query")
	}
	var candidates []Candidate
	for i, s := range samples {
		c := Candidate{Source: &sampled{ranked: s, query: q}, SelfBuilt: s.Definition.SelfBuilt()}
		if unfit != nil {
			c = refusing(answer.Sample, s.Name(), unfit)
		} else if _, rule := samples[0].compare(s); i > 0 {
			c.Outranked = fmt.Sprintf("%s; %s %s", s.fit(), samples[0].Name(), rule)
		}
		candidates = append(candidates, c)
	}
	return candidates
}

// sampled is a sample's rows. For the promise it reads a few of each family first, and then more of those that need it.
type sampled struct {
	ranked
	query *Query

	prepared *estimate.Query
	families []estimate.Family
	// shares has how much of each family was read. offered is the next reading, which covers a box.
	shares, offered []float64
	covers          contract.Box
	cost            time.Duration
}

func (s *sampled) Route() answer.Route {
	return answer.Route{Kind: answer.Sample, Name: s.Name(), Reason: s.fit()}
}

func (s *sampled) Offer(ctx context.Context, want *contract.Want) (time.Duration, error) {
	// Another sample's groups are worth reading here only if each has its own strata.
	if want != nil && s.prepared == nil && slices.ContainsFunc(s.query.Groups, s.unsettled) {
		return 0, errNoBetter
	}
	if s.prepared == nil {
		if err := s.prepare(ctx); err != nil {
			return 0, err
		}
	}
	if want == nil {
		s.offer(s.firstShares(), nil, 1)
		return s.cost, s.futile(ctx)
	}
	if !s.offerMore(ctx, want) {
		return 0, errNoBetter
	}
	return s.cost, nil
}

func (s *sampled) unsettled(key *ast.Expr) bool {
	_, covered := s.set.Cover(key)
	return !covered
}

func (s *sampled) prepare(ctx context.Context) error {
	q := s.query
	if why := q.barred(s.Definition); why != nil {
		return why
	}
	prepared, err := estimate.Prepare(ctx, s.View, q.Block, estimate.Options{
		Engine: q.Compute, QCS: s.set, Zoned: q.Zoned, Contract: q.Contract, Joined: q.Joined,
		List: func(ctx context.Context, e *ast.Expr) *row.Column {
			if groups, _ := q.List(ctx, []*ast.Expr{e}, nil); groups != nil {
				return &groups.Columns[0]
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	q.measureDisorder(ctx, s.View)
	q.estimating = append(q.estimating, prepared)
	s.prepared, s.families = prepared, prepared.Families()
	s.shares = make([]float64, len(s.families))
	return nil
}

// futile returns why the cells alone show that the sample cannot spare the scan, or nil.
func (s *sampled) futile(ctx context.Context) error {
	q := s.query
	var rows, thin int64
	for _, f := range s.families {
		rows += f.Rows
		if !f.Whole && f.Kept < reservoir.MinEffectiveSize {
			thin += f.Rows
		}
	}
	if !q.Contract.Promises() || !slices.ContainsFunc(s.families, func(f estimate.Family) bool { return !f.Whole }) {
		return nil
	}
	if why := s.prepared.Unbounded(); why != nil {
		return Futile{why}
	}
	switch {
	case q.Selective:
	case 2*thin > rows:
		return Futile{errors.New("most rows are in strata that have too few sampled rows to estimate")}
	case !s.prepared.Lists(ctx):
		unsettled := slices.DeleteFunc(slices.Clone(q.Groups), func(key *ast.Expr) bool { return !s.unsettled(key) })
		return Futile{fmt.Errorf("a group could be missing, since nothing lists the values of %s", ast.Fn("", unsettled...))}
	}
	return nil
}

// offer sets the next reading, of whose rows about a share will pass the filter.
func (s *sampled) offer(shares []float64, covers contract.Box, passing float64) {
	var rows float64
	for family, share := range shares {
		rows += share * float64(s.families[family].Kept)
	}
	s.offered, s.covers = shares, covers
	s.cost = time.Duration(rows*passing)*sampledRow + time.Duration(rows*(1-passing))*droppedRow
}

func (s *sampled) Read(ctx context.Context, _ *contract.Want) (*contract.Partial, error) {
	p, err := s.prepared.Read(ctx, s.offered)
	if err != nil {
		return nil, err
	}
	for family, share := range s.offered {
		s.shares[family] = max(s.shares[family], share)
	}
	s.query.spent += s.cost
	p.Covers = s.covers
	return p, nil
}
