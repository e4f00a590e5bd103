package explain

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/source"
	"github.com/stratad/stratad/internal/sql/ast"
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

// Forecast says how many groups the base table would have, and whether they fit in memory.
// It says nothing where nothing is known. remedies ends a warning.
func Forecast(ctx context.Context, q *source.Query, remedies string) (forecast string) {
	groups, rows := int64(1), q.Snapshot.Rows
	if len(q.Groups) > 0 {
		groups, forecast = listedGroups(ctx, q)
	}
	perGroup, perRow := int64(groupBytes+partBytes*(len(q.Groups)+len(q.Aggregates))), int64(0)
	for _, call := range q.Aggregates {
		if call.Is(ast.Call, source.Holistic...) {
			perRow += valueBytes
		}
	}
	memory := q.BaseEngine.QueryMemory()
	if rows*(perGroup+perRow) <= memory {
		return forecast
	}
	if guessed, passing, ok := guessGroups(ctx, q); ok {
		rows = passing
		if groups < 0 {
			groups = guessed
		}
	}
	if need := max(groups, 0)*perGroup + rows*perRow; need > memory {
		forecast += fmt.Sprintf("; warning: there it is likely to spill to disk, "+
			"since it needs about %s and engine.memory_limit leaves a query %s: %s",
			humanize.Bytes(uint64(need)), humanize.Bytes(uint64(memory)), remedies)
	}
	return forecast
}

// listedGroups has the totals or a rollup count the groups. It returns -1 if none can.
func listedGroups(ctx context.Context, q *source.Query) (count int64, forecast string) {
	if groups, from := q.List(ctx, q.Groups, q.Filter); groups != nil {
		return int64(groups.Len()), fmt.Sprintf("; expected groups: %d, from %s %s", groups.Len(), from.Kind, from.Name)
	}
	if groups, from := q.List(ctx, q.Groups, nil); groups != nil {
		return int64(groups.Len()), fmt.Sprintf("; expected groups: at most %d, from %s %s",
			groups.Len(), from.Kind, from.Name)
	}
	return -1, ""
}

// guessGroups estimates the groups and the matching rows from the largest sample. The groups are Haas and
// Stokes's first-order jackknife, which is good enough to tell thousands from millions and no more.
func guessGroups(ctx context.Context, q *source.Query) (groups, rows int64, ok bool) {
	var largest *sample.View
	for _, m := range q.Snapshot.Members {
		if v, ok := m.View.(*sample.View); ok && (largest == nil || v.Kept > largest.Kept) {
			largest = v
		}
	}
	if largest == nil {
		return 0, 0, false
	}
	in := engine.NewInput(largest.Definition.StoredSchema(), largest.Stored()...)
	defer in.Release()
	sizes := plan.GroupSQL(in.SQL(), q.Filter, q.Groups,
		[]*ast.Expr{ast.Fn("count_star"), ast.Fn("sum", ast.Col("_sample_factor"))})
	seen, weight := ast.Ident(plan.AggregateColumn(0)), ast.Ident(plan.AggregateColumn(1))
	guess, err := q.Compute.Query(ctx, strings.NewReplacer("SEEN", seen, "WEIGHT", weight).Replace(
		"SELECT sum(SEEN) * count(*) / (sum(SEEN) - count_if(SEEN = 1) * (1 - sum(SEEN) / sum(WEIGHT))), "+
			"sum(WEIGHT) FROM ")+sizes)
	if err != nil {
		return 0, 0, false
	}
	return int64(guess.Columns[0].Float(0)), int64(guess.Columns[1].Float(0)), true
}
