package querylog

import (
	"slices"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Cause is why an aggregation read its base table.
type Cause string

// The causes.
const (
	// Edges is a rollup whose buckets the filter cuts through. Thin is a sample that had too few rows of some groups.
	Edges Cause = "edges"
	Thin  Cause = "thin"
	// Exact is a contract that allows no error, and Missed one that an estimate did not meet.
	Exact  Cause = "exact"
	Missed Cause = "missed"
	// Uncovered is the lack of any synopsis that suits.
	Uncovered Cause = "uncovered"
)

// Scan tells of the aggregation of a statement that read a base table for longest. It is zero if none did.
type Scan struct {
	Cause Cause  `json:"cause"`
	Table string `json:"table"`
	// Keys has the columns by which it groups or filters.
	Keys []string `json:"keys,omitempty"`
}

func scanOf(statement *answer.Event) Scan {
	var longest *answer.Event
	for _, e := range statement.Aggregations() {
		scanned := e.Aggregation != nil && e.Answer != nil && e.Answer.Route.ReadsBase()
		if scanned && (longest == nil || e.Elapsed > longest.Elapsed) {
			longest = e
		}
	}
	if longest == nil {
		return Scan{}
	}
	keys := slices.Concat(longest.Aggregation.Groups, longest.Aggregation.Filter.Conjuncts())
	return Scan{Cause: causeOf(longest), Table: longest.Table, Keys: ast.Fn("", keys...).Columns()}
}

func causeOf(e *answer.Event) Cause {
	switch mixed := e.Answer.Route.Kind == answer.Mixed; {
	case mixed && e.LookedUp:
		return Thin
	case mixed:
		return Edges
	case e.Contract.Exact():
		return Exact
	case e.Missed:
		return Missed
	}
	return Uncovered
}
