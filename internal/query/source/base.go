package source

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/eval"
	"github.com/stratad/stratad/internal/sql/plan"
)

// Base returns the base table as a source. It has an offer for some groups only where that beats a scan for all.
func (q *Query) Base() Source { return &base{query: q} }

type base struct {
	query *Query
	// within is what the last offer knew of where its groups' rows lie.
	within *ast.Expr
}

func (q *Query) relation() string {
	if q.Joined != nil {
		return q.Joined.Relation()
	}
	return q.Fact.Base.Relation(q.Snapshot.Batch, nil)
}

func (b *base) Route() answer.Route {
	return answer.Route{Kind: answer.Base, Name: b.query.Fact.Config.Name}
}

// mostKeys keeps a look-up's statement quick to plan.
const mostKeys = 2000

func (b *base) Offer(ctx context.Context, want *contract.Want) (time.Duration, error) {
	q := b.query
	if want == nil {
		return q.scanOf(float64(q.Snapshot.Rows)).whole(), nil
	}
	if want.Unlisted {
		return 0, errNoBetter
	}
	cost, narrowing, ok := q.lookUp(ctx, want.Box, want.Inside, want.Matching)
	if !ok {
		return 0, errNoBetter
	}
	b.within = narrowing.Condition
	return cost, nil
}

// lookUp prices the look-up of a box that has so many of the matching rows. It reports false if a whole scan is better.
func (q *Query) lookUp(ctx context.Context, box contract.Box, inside, matching float64) (time.Duration, estimate.Narrowing, bool) {
	narrowing := estimate.Narrowing{Share: 1}
	unfit := func(values *row.Column) bool { return values.Len() > mostKeys || values.Type.Kind == row.Blob }
	if len(box) == 0 || slices.ContainsFunc(box, unfit) {
		return 0, narrowing, false
	}
	if len(q.estimating) > 0 {
		narrowing = q.estimating[len(q.estimating)-1].Narrow(ctx, box)
	}
	s := q.scanOf(matching)
	cost := s.lookUp(q.Groups, box, inside, narrowing)
	return cost, narrowing, s.worthLookingUp(cost, inside)
}

func (b *base) Read(ctx context.Context, want *contract.Want) (*contract.Partial, error) {
	q, filter := b.query, b.query.Filter
	if want != nil {
		filter = ast.And(filter, b.within)
		for i, values := range want.Box {
			filter = ast.And(filter, among(q.Groups[i], values))
		}
	}
	if err := q.Scans.LookUp(ctx); err != nil {
		return nil, err
	}
	groups, err := q.BaseEngine.Query(ctx, "FROM "+plan.GroupSQL(q.relation(), filter, q.Groups, q.Aggregates))
	if err != nil {
		return nil, err
	}
	p := contract.ExactPartial(groups, len(q.Groups))
	if want == nil {
		return p, nil
	}
	if p.Len() < want.Seen {
		return nil, errors.New("the base table lacks a group that was looked up")
	}
	p.Covers = want.Box
	return p, nil
}

// among returns the condition that a key has one of some values.
func among(key *ast.Expr, values *row.Column) *ast.Expr {
	in, alternatives := &ast.Expr{Kind: ast.In, Args: []*ast.Expr{key}}, []*ast.Expr(nil)
	for i := range values.Len() {
		if values.IsNull(i) {
			alternatives = append(alternatives, &ast.Expr{Kind: ast.Postfix, Name: "IS NULL", Args: []*ast.Expr{key}})
		} else {
			in.Args = append(in.Args, eval.Literal(values, i))
		}
	}
	if len(in.Args) > 1 {
		alternatives = append(alternatives, in)
	}
	return ast.Op("OR", alternatives...)
}
