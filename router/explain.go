package router

import (
	"context"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/explain"
	"github.com/stratad/stratad/internal/query/source"
)

// expectGroups returns what EXPLAIN adds of the base table.
func (r *run) expectGroups(ctx context.Context) string {
	if r.aggregation == nil || r.target.Synopsis || r.aggregation.Joins != nil {
		return ""
	}
	return explain.Forecast(ctx, r.blockQuery(), remedies)
}

func (r *run) explain(chosen answer.Route) *answer.Answer {
	if r.blocks == nil {
		return r.explanation(chosen).Answer()
	}
	p := explain.Plan{Chosen: chosen, Analyzed: r.Analyze, Work: r.work}
	for _, b := range r.blocks {
		own := b.explanation(b.answer.Route)
		own.Subject = b.aggregation.Summary()
		p.Blocks = append(p.Blocks, own)
	}
	return p.Answer()
}

func (r *run) explanation(chosen answer.Route) explain.Plan {
	p := explain.Plan{Chosen: chosen, Passed: r.passed[:len(r.passed):len(r.passed)], Forecast: r.forecast, Analyzed: r.Analyze, Work: r.work}
	for _, e := range r.entries {
		if r.aggregation != nil || e.Table == nil || e.Synopsis {
			continue
		}
		for _, m := range r.snapshots[e.Table].Members {
			p.Passed = append(p.Passed, answer.Route{Kind: source.KindOf(m.Definition), Name: m.Definition.Name(), Reason: chosen.Reason})
		}
	}
	if !chosen.ReadsBase() {
		p.Passed = append(p.Passed, answer.Route{Kind: answer.Base, Name: r.target.Table.Config.Name, Reason: "it is the last resort"})
	}
	if chosen.Kind == answer.Mixed && slices.ContainsFunc(r.work, func(w explain.Work) bool { return w.Kind == answer.Base }) {
		p.Passed = append(p.Passed, answer.Route{Kind: answer.Base, Name: r.target.Table.Config.Name, Reason: "it gave the groups that missed"})
	}
	return p
}

// noteWork records, for EXPLAIN ANALYZE, a use of a source that began at a time.
func (r *run) noteWork(route answer.Route, rows int, started time.Time) {
	if r.Analyze {
		r.work = append(r.work, explain.Work{Route: route, Rows: rows, Elapsed: time.Since(started)})
	}
}

// read is a source's Read, with its work noted.
func (r *run) read(ctx context.Context, s source.Source, want *contract.Want) (*contract.Partial, error) {
	started := time.Now()
	p, err := s.Read(ctx, want)
	groups := 0
	if err == nil && r.Analyze {
		groups = len(p.Seen())
	}
	r.noteWork(s.Route(), groups, started)
	return p, err
}
