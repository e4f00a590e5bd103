package router

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stratad/stratad/internal/synopsis/sample"
)

// What DuckDB's hash table takes, roughly: for a group, for each of its keys and
// aggregates, and for each value of an aggregate that keeps them all.
const (
	groupBytes = 32
	partBytes  = 16
	valueBytes = 12
)

var holistic = []string{"median", "quantile_cont", "quantile_disc", "mad", "mode", "list", "array_agg", "string_agg"}

// expectGroups says, for EXPLAIN, how many groups the base table would have and whether they fit in memory.
// It says nothing where nothing is known.
func (r *run) expectGroups(ctx context.Context, listing *catalog.Listing) (forecast string) {
	a := r.aggregation
	if a == nil || r.target.Synopsis {
		return ""
	}
	groups, rows := int64(1), r.snapshots[r.target.Table].Rows
	if len(a.Groups) > 0 {
		var source answer.Route
		if groups, source = r.listedGroups(ctx, listing, a.Filter); groups >= 0 {
			forecast = fmt.Sprintf("; expected groups: %d, from %s %s", groups, source.Kind, source.Name)
		} else if groups, source = r.listedGroups(ctx, listing, nil); groups >= 0 {
			forecast = fmt.Sprintf("; expected groups: at most %d, from %s %s", groups, source.Kind, source.Name)
		}
	}
	perGroup, perRow := int64(groupBytes+partBytes*(len(a.Groups)+len(a.Aggregates))), int64(0)
	for _, call := range a.Aggregates {
		if call.Is(ast.Call, holistic...) {
			perRow += valueBytes
		}
	}
	memory := r.router.options.Base.QueryMemory()
	if rows*(perGroup+perRow) <= memory {
		return forecast
	}
	if guessed, passing, ok := r.guessGroups(ctx); ok {
		if rows = passing; groups < 0 {
			groups = guessed
		}
	}
	if need := max(groups, 0)*perGroup + rows*perRow; need > memory {
		forecast += fmt.Sprintf("; warning: there it is likely to spill to disk, since it needs about %s and engine.memory_limit leaves a query %s: %s",
			humanize.Bytes(uint64(need)), humanize.Bytes(uint64(memory)), remedies)
	}
	return forecast
}

// listedGroups has the totals or a rollup list the query's groups. It returns -1 if none can.
func (r *run) listedGroups(ctx context.Context, listing *catalog.Listing, filter *ast.Expr) (int64, answer.Route) {
	// One row is left of the last group, so that a count of any size is within the result's limits.
	a := &plan.Aggregation{
		Block:   plan.Block{Table: r.aggregation.Table, Filter: filter, Groups: r.aggregation.Groups, Aggregates: []*ast.Expr{ast.Fn("count_star")}},
		Steps:   []plan.Step{{Limit: &ast.Expr{Kind: ast.Number, Name: "1"}}},
		Outputs: []*ast.Expr{{Kind: ast.Keyword, Name: "count(*) OVER ()"}},
	}
	statement, err := parse.Scan("SELECT count(*) FROM " + r.target.SQL())
	if err != nil {
		return -1, answer.Route{}
	}
	counting := *r
	defer func() { r.leave = counting.leave }() // heavy edges trade the turn for another
	if counting.boundQuery, err = r.router.bind(ctx, statement, listing); err != nil {
		return -1, answer.Route{}
	}
	counting.aggregation = a
	for _, c := range counting.candidates() {
		if c.try == nil || (c.Kind != answer.Totals && c.Kind != answer.Rollup) {
			continue
		}
		if counted, err := c.try(ctx); err == nil && counted.Len() == 0 {
			return 0, c.Route
		} else if err == nil {
			return counted.Rows.Columns[0].Int64(0), c.Route
		}
	}
	return -1, answer.Route{}
}

// guessGroups estimates the groups and the matching rows from the largest sample. The groups are Haas and
// Stokes's first-order jackknife, which is good enough to tell thousands from millions and no more.
func (r *run) guessGroups(ctx context.Context) (groups, rows int64, ok bool) {
	var largest *sample.View
	for _, m := range r.snapshots[r.target.Table].Members {
		if v, ok := m.View.(*sample.View); ok && (largest == nil || v.Kept > largest.Kept) {
			largest = v
		}
	}
	if largest == nil {
		return 0, 0, false
	}
	in := engine.NewInput(largest.Definition.StoredSchema(), largest.Stored()...)
	defer in.Release()
	sizes := plan.GroupSQL(in.SQL(), r.aggregation.Filter, r.aggregation.Groups,
		[]*ast.Expr{ast.Fn("count_star"), ast.Fn("sum", ast.Col("_sample_factor"))})
	guess, err := r.router.options.Compute.Query(ctx, strings.NewReplacer("SEEN", ast.Ident(plan.AggregateColumn(0)), "WEIGHT", ast.Ident(plan.AggregateColumn(1))).Replace(
		"SELECT sum(SEEN) * count(*) / (sum(SEEN) - count_if(SEEN = 1) * (1 - sum(SEEN) / sum(WEIGHT))), sum(WEIGHT) FROM ")+sizes)
	if err != nil {
		return 0, 0, false
	}
	return int64(guess.Columns[0].Float(0)), int64(guess.Columns[1].Float(0)), true
}
