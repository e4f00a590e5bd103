package router

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/outer"
	"github.com/stratad/stratad/internal/sql/compound"
	"github.com/stratad/stratad/internal/sql/plan"
)

// block is one part of a compound statement, which is routed as a query of its own on the statement's snapshots.
type block struct {
	run
	part *compound.Part
	// answer has only a route where the base table computes the block, and why is then set.
	answer  *answer.Answer
	why     error
	elapsed time.Duration
	// spareable is true where the base table computes it only along with others.
	spareable bool
}

func (b *block) rows() int64 { return b.snapshots[b.target.Table].Rows }

func (b *block) scan(why error) {
	route := answer.Route{Kind: answer.Base, Name: b.target.Table.Config.Name, Reason: why.Error()}
	b.why, b.answer = why, &answer.Answer{Route: route, Exact: true, AllGroups: true}
}

// scanAll leaves some blocks to the base table, though they may have had an answer.
func scanAll(blocks []*block, why error) {
	for _, b := range blocks {
		if b.why == nil {
			b.spareable = true
			b.scan(why)
		}
	}
}

// assembly is one try at a compound statement. It gives the statement's writer the blocks' rows and the tables.
type assembly struct {
	*run
	ctx       context.Context //nolint:containedctx // the writer calls back within one call
	listing   *catalog.Listing
	statement *compound.Statement
	// terms is the contract of the blocks that may be estimated, and exact that of the others.
	terms, exact contract.Contract

	routed []*compound.Part
	inputs []*engine.Input
	// estimated is true once a block is. unfinished is true once EXPLAIN has left one without its rows.
	estimated, unfinished bool
	// spared counts the rows of the largest table whose block has an answer. It is negative while none has.
	spared int64
	// read lists the tables that the statement still reads, of which largest has the most rows.
	read    []*catalog.Entry
	largest *catalog.Entry
	failure error
}

func (s *assembly) release() {
	for _, in := range s.inputs {
		in.Release()
	}
}

// largestRead is negative where no table is read.
func (s *assembly) largestRead() int64 {
	if s.largest == nil {
		return -1
	}
	return s.snapshots[s.largest.Table].Rows
}

// scans reports whether the statement still reads a table that is not small beside those of its blocks.
func (s *assembly) scans() bool { return s.largestRead() >= min(s.spared, smallRows) }

func (s *assembly) Table(path []string) string {
	e := s.listing.Find(path)
	if e.Synopsis {
		s.failure = cmp.Or(s.failure, s.firstReason())
	}
	if s.snapshots[e.Table].Rows > s.largestRead() {
		s.largest = e
	}
	s.read = append(s.read, e)
	return s.baseRelation(e.Table, nil).SQL
}

func (s *assembly) Parts(parts ...*compound.Part) (rows []*compound.Rows) {
	var blocks []*block
	for _, p := range parts {
		blocks = append(blocks, s.block(p, len(parts) > 1))
	}
	if s.failure != nil || slices.Contains(blocks, nil) {
		return nil
	}
	if slices.ContainsFunc(blocks, func(b *block) bool { return b.why != nil }) {
		scanAll(blocks, errors.New("the scan for another of the grouping sets gives it too"))
		return nil
	}
	for _, b := range blocks {
		rows = append(rows, s.rowsOf(b))
	}
	return rows
}

func (s *assembly) rowsOf(b *block) *compound.Rows {
	s.spared = max(s.spared, b.rows())
	if b.answer.Rows == nil {
		s.unfinished = true
		return &compound.Rows{}
	}
	s.estimated = s.estimated || !b.answer.Exact
	rows, estimated := outer.WithEnds(b.answer, b.contract)
	s.inputs = append(s.inputs, engine.InputOf(rows))
	return &compound.Rows{SQL: s.inputs[len(s.inputs)-1].SQL(), Estimated: estimated}
}

// block routes a part, unless an earlier try has found its exact answer, or that it has none.
// It returns nil on failure.
func (s *assembly) block(p *compound.Part, sharesScan bool) *block {
	at := slices.IndexFunc(s.blocks, func(b *block) bool { return b.part == p })
	switch {
	case s.failure != nil:
		return nil
	case at >= 0 && (s.blocks[at].answer.Exact || slices.Contains(s.routed, p)):
		return s.blocks[at]
	}
	b := s.newBlock(p)
	if sharesScan {
		b.contract.Behavior = contract.RunOnFullTable // a look-up for each would cost more than that scan
	}
	s.routed = append(s.routed, p)
	started := time.Now()
	s.failure = b.route(s.ctx, s.listing)
	b.elapsed, s.leave, s.missed = time.Since(started), b.leave, s.missed || b.missed
	switch {
	case errors.As(s.failure, new(plan.Unplannable)):
		s.failure = nil // it joins a larger subquery, whose own blocks may have answers
		return nil
	case s.failure != nil:
		return nil
	case at >= 0:
		s.blocks[at] = b
	default:
		s.blocks = append(s.blocks, b)
	}
	return b
}

func (s *assembly) newBlock(p *compound.Part) *block {
	query := *s.boundQuery
	query.planned, query.compound, query.outputs = p.Query, nil, nil
	for _, t := range p.Columns {
		query.outputs = append(query.outputs, engine.Output{Name: "a block's column", SQLType: t.String(), Type: t})
	}
	b := &block{part: p, run: run{
		boundQuery: &query, session: s.session, router: s.router, zoned: s.zoned, now: s.now,
		snapshots: s.snapshots, leave: s.leave, contract: s.exact,
	}}
	if s.statement.MayEstimate(p) {
		b.contract = s.terms
	}
	return b
}

// route gives the block its answer from a synopsis, or else leaves it to the base table.
func (b *block) route(ctx context.Context, listing *catalog.Listing) (err error) {
	if b.aggregation, b.target, err = b.plan(ctx, listing); err != nil {
		return err
	}
	a, why := b.fromSynopses(ctx)
	failure, failed := errors.AsType[*answer.Failure](why)
	switch {
	// The limit on a result's size is no limit on a block's.
	case ctx.Err() != nil || basetable.Changed(why) || (failed && failure.Code != answer.TooLarge):
		return cmp.Or(why, context.Cause(ctx))
	case a == nil:
		b.scan(why)
	case a.Rows != nil && !a.Promised && (!a.Exact || !a.AllGroups):
		b.scan(errors.New("the statement needs it exact"))
	default:
		a.AsOf, a.Confidence = b.snapshots[b.target.Table].Position, b.contract.Confidence
		b.answer = a
	}
	return nil
}
