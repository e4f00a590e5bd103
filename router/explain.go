package router

import (
	"context"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/explain"
	"github.com/stratad/stratad/internal/query/source"
)

// expectGroups returns what EXPLAIN adds of the base table.
func (r *run) expectGroups(ctx context.Context) string {
	if r.aggregation == nil || r.target.Synopsis {
		return ""
	}
	return explain.Forecast(ctx, r.blockQuery(), remedies)
}

func (r *run) explain(chosen answer.Route) *answer.Answer {
	p := explain.Plan{Chosen: chosen, Passed: r.passed[:len(r.passed):len(r.passed)], Forecast: r.forecast}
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
	return p.Answer()
}
