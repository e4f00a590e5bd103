// Package answer holds what the router gives back, whichever protocol carries it.
package answer

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
)

// Kind is what a route reads.
type Kind string

// The kinds.
const (
	Totals Kind = "totals"
	Rollup Kind = "rollup"
	Sample Kind = "sample"
	Base   Kind = "base"
	Mixed  Kind = "mixed"
)

// Route says what gave an answer, and why.
type Route struct {
	Kind   Kind   `json:"kind"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// ReadsBase reports whether the route reads a base table.
func (r Route) ReadsBase() bool { return r.Kind == Base || r.Kind == Mixed }

// Answer is the result of one statement.
type Answer struct {
	// Command names a statement that gives no rows, such as SET. Columns and Rows are then nil.
	Command string
	Columns []engine.Output
	// Rows has text where no column can hold an output's own type.
	Rows *row.Batch
	// Streamed counts rows that went to the client as they came. Rows is then empty.
	Streamed int64
	// Bounds is by column and then by row. It is nil, or nil for a column, where all is exact.
	Bounds [][]contract.Interval
	// Keys has each row's group columns, where the answer rests on estimates. The audit finds the true groups by them.
	Keys *row.Batch

	Route            Route
	Exact, AllGroups bool
	// Promised is true of an estimated answer that was held to the promise.
	Promised     bool
	Confidence   float64
	MissedGroups int
	AsOf         basetable.Position
	Elapsed      time.Duration
}

// Of returns an exact answer that holds the rows.
func Of(rows *row.Batch, route Route) *Answer {
	a := &Answer{Rows: rows, Route: route, Exact: true, AllGroups: true}
	for _, f := range rows.Schema {
		a.Columns = append(a.Columns, engine.Output{Name: f.Name, SQLType: f.Type.String(), Type: f.Type})
	}
	return a
}

// Done returns the answer to a statement that gives no rows.
func Done(command string) *Answer {
	return &Answer{Command: command, Route: Route{Kind: Base, Reason: command + " reads no rows"}, Exact: true, AllGroups: true}
}

// Len returns the number of rows.
func (a *Answer) Len() int {
	if a.Rows == nil {
		return 0
	}
	return a.Rows.Len()
}

// Bound returns what is known of one value.
func (a *Answer) Bound(column, i int) contract.Interval {
	if a.Bounds == nil || a.Bounds[column] == nil {
		return contract.Interval{}
	}
	return a.Bounds[column][i]
}

// Summary says in a line where an answer came from and how wrong it may be.
func (a *Answer) Summary() string {
	text := strings.TrimSpace(fmt.Sprintf("from %s %s", a.Route.Kind, a.Route.Name))
	if a.Exact {
		return "exact answer " + text
	}
	worst, unbounded := 0.0, 0
	for _, column := range a.Bounds {
		for _, in := range column {
			switch in.Certainty {
			case contract.Bounded:
				worst = max(worst, in.Side()/math.Abs(in.Value))
			case contract.Unbounded:
				unbounded++
			case contract.Exact:
			}
		}
	}
	text = "approximate answer " + text
	if worst > 0 {
		text += fmt.Sprintf("; relative error up to %.2g at %g%% confidence", worst, math.Round(a.Confidence*1e8)/1e6)
	}
	if unbounded > 0 {
		text += fmt.Sprintf("; values too thin to bound: %d", unbounded)
	}
	if a.MissedGroups > 0 {
		text += fmt.Sprintf("; groups that miss the contract: %d", a.MissedGroups)
	}
	if !a.AllGroups {
		text += "; groups may be missing"
	}
	return text
}
