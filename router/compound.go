package router

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/outer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/bound"
	"github.com/stratad/stratad/internal/sql/compound"
	"github.com/stratad/stratad/internal/sql/plan"
)

// planBlocks looks for blocks in a query of tables that is no single aggregation.
func (q *boundQuery) planBlocks(root *bound.Operator, zoned bool) {
	noTable := func(e *catalog.Entry) bool { return e.Schema != catalog.MainSchema }
	if q.Draws || slices.ContainsFunc(q.entries, noTable) {
		return
	}
	var why plan.Unplannable
	if q.compound, why = compound.Build(root, zoned); why != "" && q.planned.Why != "" {
		q.planned.Why = why
	}
}

// mostTightening is how many times narrower than at first the blocks' estimates are asked to be, before exact ones.
const mostTightening = 4

// tooWide says how many times too wide a statement's intervals came out. It is infinite where that is unknown.
type tooWide float64

func (tooWide) Error() string { return "the blocks' estimates leave the answer outside the contract" }

// fromBlocks answers a compound statement, or says why the base table should run it whole.
// It tries estimates, then tighter ones if they came close, and then exact blocks.
func (r *run) fromBlocks(ctx context.Context, listing *catalog.Listing) (a *answer.Answer, err error) {
	defer func() {
		if err != nil {
			scanAll(r.blocks, err)
		}
	}()
	// The behaviours that make no promise judge each value alone, which says nothing of what is made from many.
	whole := r.contract
	whole.Error = min(whole.Error, 1)
	if whole.Behavior != contract.PartialRunOnBaseTable {
		whole.Behavior = contract.RunOnFullTable
	}
	s := r.compound.For(r.values())
	exact := contract.Contract{Confidence: whole.Confidence, Behavior: contract.RunOnFullTable}
	attempt := func(terms contract.Contract) (*answer.Answer, error) {
		assembly := &assembly{run: r, ctx: ctx, listing: listing, statement: s, terms: terms, exact: exact, spared: -1}
		defer assembly.release()
		return assembly.answer(whole)
	}
	if s.Estimable == 0 || whole.Exact() {
		return attempt(exact)
	}
	var wide tooWide
	a, err = attempt(whole.Share(s.Estimable, s.Gain, s.Decides))
	lookedUp := slices.ContainsFunc(r.blocks, func(b *block) bool { return b.lookedUp })
	if errors.As(err, &wide) && wide <= mostTightening && !lookedUp {
		tighter := whole.Share(s.Estimable, s.Gain*float64(wide)*1.1, s.Decides)
		tighter.Behavior = contract.RunOnFullTable
		a, err = attempt(tighter)
	}
	if errors.As(err, &wide) {
		r.missed = true
		a, err = attempt(exact)
	}
	return a, err
}

// smallRows is the size up to which reading a table beside the blocks does not count as a scan.
const smallRows = 1 << 20

// answer runs the statement over what the blocks give under the assembly's terms.
func (s *assembly) answer(whole contract.Contract) (*answer.Answer, error) {
	written, err := s.statement.Write(s, s.values())
	switch {
	case s.failure != nil:
		return nil, s.failure
	case err != nil && s.estimated:
		return nil, tooWide(math.Inf(1))
	case err != nil:
		return nil, err
	case s.spared < 0:
		return nil, s.firstReason()
	case s.largestRead() > s.spared:
		return nil, fmt.Errorf("it reads more rows of %s than its blocks could spare", s.largest.Name)
	case s.scans() && s.estimated:
		// A scan could not be taken back if the estimates then proved too wide.
		return nil, tooWide(math.Inf(1))
	}
	route := s.route()
	if s.Explain && (!s.estimated || s.unfinished) {
		return &answer.Answer{Route: route}, nil
	}
	started := time.Now()
	a, err := s.finishOver(written, route)
	s.chargeScan(started)
	switch {
	case s.estimated && errors.As(err, new(*engine.Error)):
		return nil, tooWide(math.Inf(1))
	case err != nil:
		return nil, withoutText(err)
	case s.estimated:
		if shortfall := outer.TakeEnds(a, written.Estimated, whole); shortfall > 1 {
			return nil, tooWide(shortfall)
		}
		a.Exact, a.Promised = false, true
	}
	s.noteWork(route, a.Len(), started)
	return a, nil
}

// finishOver runs the last statement, under the limits of one that names only the tables which it still reads.
func (s *assembly) finishOver(written *compound.Rows, route answer.Route) (*answer.Answer, error) {
	s.joinsTables = s.read != nil
	last, query := *s.run, *s.boundQuery
	query.entries, query.planned = s.read, &plan.Query{}
	last.boundQuery, last.streams = &query, !s.estimated
	defer func() { s.leave = last.leave }()
	if s.read != nil && !s.scans() {
		if err := last.checkScan(s.ctx, route); err != nil {
			return nil, err
		}
	}
	var ends []engine.Output
	for _, estimated := range written.Estimated {
		if estimated {
			ends = append(ends, slices.Repeat([]engine.Output{{Type: row.Float64.Type()}}, compound.Ends)...)
		}
	}
	db := s.router.options.Compute
	if s.read != nil || s.statement.Expands {
		db = s.router.options.Base
	}
	a, err := last.finish(s.ctx, db, written.SQL, route, ends...)
	if out := streamOf(s.ctx); err != nil && out != nil && out.spool != nil {
		return nil, answer.Classify(err) // rows have left, so no other route may be tried
	}
	return a, err
}

// route sums up those of the blocks. It is of the kind of the costliest.
func (s *assembly) route() answer.Route {
	kinds := []answer.Kind{answer.Totals, answer.Rollup, answer.Sample, answer.Mixed}
	route := answer.Route{Kind: answer.Totals}
	var names, reasons []string
	for i, b := range s.blocks {
		own := b.answer.Route
		if slices.Index(kinds, own.Kind) > slices.Index(kinds, route.Kind) {
			route.Kind = own.Kind
		}
		if own.Kind != answer.Base && !slices.Contains(names, own.Name) {
			names = append(names, own.Name)
		}
		reasons = append(reasons, fmt.Sprintf("block %d from %s %s", i+1, own.Kind, own.Name))
	}
	if s.scans() {
		route.Kind, reasons = answer.Mixed, append(reasons, "the rest scans "+s.largest.Name)
	}
	route.Name, route.Reason = strings.Join(names, ", "), strings.Join(reasons, "; ")
	return route
}

// firstReason says why the first block that has no answer has none.
func (s *assembly) firstReason() error {
	if at := slices.IndexFunc(s.blocks, func(b *block) bool { return b.why != nil && !b.spareable }); at >= 0 {
		b := s.blocks[at]
		if b.contract.Exact() && !s.contract.Exact() {
			return fmt.Errorf("the statement needs a block exact: %w", b.why)
		}
		return b.why
	}
	return s.planned.Why
}

// chargeScan shares the time since a statement began among the blocks that it had to compute, by their tables' sizes.
func (r *run) chargeScan(started time.Time) {
	var all float64
	scanned := slices.DeleteFunc(slices.Clone(r.blocks), func(b *block) bool { return b.why == nil })
	for _, b := range scanned {
		all += float64(b.rows() + 1)
	}
	for _, b := range scanned {
		b.elapsed = time.Duration(float64(time.Since(started)) * float64(b.rows()+1) / all)
	}
}
