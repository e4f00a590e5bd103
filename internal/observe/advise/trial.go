package advise

import (
	"context"
	"fmt"
	"slices"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stratad/stratad/qcs"
)

// trial is a sample that was drawn, and the queries that it kept off the base table.
type trial struct {
	api.Proposal
	answered []*query
}

// try returns the smallest sample of a candidate that does nearly as well as any, or nil if none answers a query.
func (a *Advisor) try(ctx context.Context, c candidate, queries []*query) (best *trial, err error) {
	at, hoped := c.table.Keeper.Snapshot(), timeOf(c.queries)
	var census *qcs.Census
	var budget int64
	for _, fraction := range []float64{0.01, 0.1} {
		p := api.Proposal{Table: c.table.Config.Name, QCS: c.qcs, Fraction: fraction, Measures: c.measures()}
		if fraction*float64(at.Rows) > maxTrialRows {
			p.MaxRows = maxTrialRows
		}
		def, err := a.define(ctx, p)
		if err != nil || def.Policy.Budget(at.Rows) == budget {
			break // a query may group by what no QCS can hold
		}
		if budget = def.Policy.Budget(at.Rows); census == nil {
			counted, err := def.QCS.Census(ctx, a.Base, c.table.Base.Relation(at.Batch, nil))
			if err != nil {
				return nil, err
			}
			census = &counted
		}
		if census.TooFine(budget) || census.Strata > int64(def.MaxStrata) {
			p.QCS = def.QCS.Coarser(*census, min(budget, 10*int64(def.MaxStrata)))
			if def, err = a.define(ctx, p); err != nil {
				return nil, err
			}
		}
		t, err := a.draw(ctx, c.table, at, def, queries)
		if err != nil {
			return nil, err
		}
		p.Rows, p.Strata = t.Rows, t.Strata
		if t.Proposal = p; t.answered != nil && (best == nil || 4*timeOf(t.answered) > 5*timeOf(best.answered)) {
			best = t
		}
		if 5*timeOf(slices.DeleteFunc(slices.Clone(t.answered), func(q *query) bool { return !slices.Contains(c.queries, q) })) >= 4*hoped {
			break
		}
	}
	return best, context.Cause(ctx)
}

func (a *Advisor) define(ctx context.Context, p api.Proposal) (config.Sample, error) {
	options := []config.Option{
		{Key: "qcs", Items: append([]string{}, p.QCS...)}, {Key: "measures", Items: p.Measures}, {Key: "fraction", Value: fmt.Sprint(p.Fraction)},
		{Key: "max_rows", Value: fmt.Sprint(maxTrialRows)},
	}
	def, _, err := a.Config.DefineSample(ctx, a.Compute, a.name(p, nil), p.Table, options)
	return def, err
}

// draw builds a sample, and rehearses the table's queries with it beside the synopses that there are.
func (a *Advisor) draw(ctx context.Context, table *catalog.Table, at *synopsis.Snapshot, c config.Sample, queries []*query) (*trial, error) {
	def := &sample.Definition{Config: c, Schema: table.Config.Schema(), Engine: a.Compute}
	live, err := def.Build(ctx, table.Base, at.Position)
	if err != nil {
		return nil, err
	}
	t, view := &trial{}, live.View()
	if v, ok := view.(*sample.View); ok {
		t.Rows, t.Strata = v.Kept, v.StrataCount()
	}
	with := &synopsis.Snapshot{Position: at.Position, Members: append(slices.Clip(at.Members), synopsis.Member{Definition: def, State: synopsis.Ready, View: view})}
	for _, q := range queries {
		if q.table != table {
			continue
		}
		if e, err := a.Router.Rehearse(ctx, q.Question, with); err == nil && spares(e) {
			t.answered = append(t.answered, q)
		}
	}
	return t, nil
}
