// Package explain writes the answer to EXPLAIN: the route that a query takes, and why each other one lost.
package explain

import (
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
)

// Plan is what came of routing a query.
type Plan struct {
	Chosen answer.Route
	Passed []answer.Route
	// Forecast is added to the reason of a route that reads the base table.
	Forecast string
}

// Schema has the columns of EXPLAIN.
func Schema() row.Schema {
	text := row.String.Type()
	return row.Schema{{Name: "route", Type: text}, {Name: "name", Type: text}, {Name: "chosen", Type: row.Bool.Type()}, {Name: "reason", Type: text}}
}

// Answer returns a row for each route, the chosen one first.
func (p Plan) Answer() *answer.Answer {
	rows := row.NewBatch(Schema())
	for i, route := range append([]answer.Route{p.Chosen}, p.Passed...) {
		if route.ReadsBase() {
			route.Reason += p.Forecast
		}
		rows.Column("route").AppendString(string(route.Kind))
		rows.Column("name").AppendString(route.Name)
		row.Append(rows.Column("chosen"), i == 0)
		rows.Column("reason").AppendString(route.Reason)
	}
	return answer.Of(rows, p.Chosen)
}
