// Package explain writes the answer to EXPLAIN: the route that a query takes, and why each other one lost.
package explain

import (
	"fmt"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
)

// Plan is what came of routing a query.
type Plan struct {
	Chosen answer.Route
	Passed []answer.Route
	// Forecast is added to the reason of a route that reads the base table.
	Forecast string
	// Analyzed is true if the query was run. Work then has each use of a source.
	Analyzed bool
	Work     []Work
	// Blocks has the plans of a compound statement's blocks. Subject says what one of those computes.
	Blocks  []Plan
	Subject string
}

// Work is one use of a source.
type Work struct {
	answer.Route
	// Rows counts the groups or the rows that it gave.
	Rows    int
	Elapsed time.Duration
}

// Answer returns a row for each route, the chosen one first. Those of any blocks follow in the same way.
func (p Plan) Answer() *answer.Answer {
	text := row.String.Type()
	rows := row.NewBatch(row.Schema{
		{Name: "route", Type: text}, {Name: "name", Type: text},
		{Name: "chosen", Type: row.Bool.Type()}, {Name: "reason", Type: text},
	})
	if p.Analyzed {
		rows.Add("rows", row.Column{Type: row.Int64.Type()})
		rows.Add("elapsed_ms", row.Column{Type: row.Float64.Type()})
	}
	p.addRoutes(rows)
	for i, block := range p.Blocks {
		block.Chosen.Reason = fmt.Sprintf("block %d, %s: %s", i+1, block.Subject, block.Chosen.Reason)
		block.Passed = slices.Clone(block.Passed)
		for j := range block.Passed {
			block.Passed[j].Reason = fmt.Sprintf("block %d: %s", i+1, block.Passed[j].Reason)
		}
		block.addRoutes(rows)
	}
	return answer.Of(rows, p.Chosen)
}

func (p Plan) addRoutes(rows *row.Batch) {
	for i, route := range append([]answer.Route{p.Chosen}, p.Passed...) {
		if route.ReadsBase() {
			route.Reason += p.Forecast
		}
		rows.Column("route").AppendString(string(route.Kind))
		rows.Column("name").AppendString(route.Name)
		row.Append(rows.Column("chosen"), i == 0)
		rows.Column("reason").AppendString(route.Reason)
		if p.Analyzed {
			p.addWork(rows, route)
		}
	}
}

// addWork leaves NULL for a route that was not tried. A mixed route has the work of its sample or rollup.
func (p Plan) addWork(rows *row.Batch, route answer.Route) {
	var sum Work
	for _, w := range p.Work {
		mixed := route.Kind == answer.Mixed && w.Kind != answer.Totals && w.Kind != answer.Base
		if w.Name == route.Name && (w.Kind == route.Kind || mixed) {
			sum = Work{Route: w.Route, Rows: sum.Rows + w.Rows, Elapsed: sum.Elapsed + w.Elapsed}
		}
	}
	if sum.Kind == "" {
		rows.Column("rows").AppendNull()
		rows.Column("elapsed_ms").AppendNull()
		return
	}
	row.Append(rows.Column("rows"), int64(sum.Rows))
	row.Append(rows.Column("elapsed_ms"), float64(sum.Elapsed.Microseconds())/1000)
}
