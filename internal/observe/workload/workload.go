// Package workload sums the query log up: which queries cost most, why each scanned, and what would spare that.
//
// Statements that differ only in their literals, case and spacing are one [Shape]:
//
//	SELECT count(*) FROM flights WHERE delay > 15
//	select count(*) from flights where delay > 60
//
// A shape is explained by its latest run, since a synopsis may have been built or dropped after the earlier ones.
// The explanation comes from what the log recorded of that run, never from the wording of the router's reason.
package workload

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/observe/querylog"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

// mostShapes is how many a report lists.
const mostShapes = 200

// Report is the logged statements that read a table.
type Report struct {
	Cost
	// Shapes has the costliest first. Omitted counts the others.
	Shapes  []Shape `json:"shapes"`
	Omitted int     `json:"omitted"`
}

// Cost is what some statements took. Scans counts those among them that read a base table.
type Cost struct {
	Runs    int     `json:"runs"`
	Scans   int     `json:"scans"`
	Seconds float64 `json:"seconds"`
}

func (c *Cost) add(e *querylog.Entry) {
	c.Runs++
	c.Seconds += e.Elapsed.Seconds()
	if e.Route.ReadsBase() {
		c.Scans++
	}
}

// Shape is the statements of one form. All but its cost is of the latest.
type Shape struct {
	Cost
	Explanation
	SQL string `json:"sql"`
	// Cut is true where SQL is only the statement's start.
	Cut           bool         `json:"cut"`
	Route         answer.Route `json:"route"`
	LatestSeconds float64      `json:"latest_seconds"`
}

// Summarize takes entries in the order in which they were logged.
func Summarize(entries []querylog.Entry, tuning Tuning) Report {
	type group struct {
		Cost
		latest *querylog.Entry
	}
	var groups []*group
	byText, byShape := map[string]*group{}, map[string]*group{}
	report := Report{Shapes: []Shape{}}
	for i := range entries {
		e := &entries[i]
		if !e.ReadsTable || e.Erased() {
			continue
		}
		if byText[e.SQL] == nil {
			shape := shapeOf(e.SQL)
			if byShape[shape] == nil {
				byShape[shape] = &group{}
				groups = append(groups, byShape[shape])
			}
			byText[e.SQL] = byShape[shape]
		}
		byText[e.SQL].add(e)
		byText[e.SQL].latest = e
		report.add(e)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.Seconds, a.Seconds) })
	report.Omitted = max(0, len(groups)-mostShapes)
	for _, g := range groups[:len(groups)-report.Omitted] {
		report.Shapes = append(report.Shapes, Shape{
			Cost: g.Cost, Explanation: explain(g.latest, g.Cost, tuning),
			SQL: g.latest.SQL, Cut: g.latest.Cut, Route: g.latest.Route, LatestSeconds: g.latest.Elapsed.Seconds(),
		})
	}
	return report
}

// shapeOf leaves a statement's literals out. A list of them, as after IN, is the same whatever its length.
func shapeOf(sql string) string {
	statement, err := parse.Scan(sql)
	if err != nil {
		return sql // it was cut inside a quote
	}
	const literal = "\x00"
	var words []string
	for _, t := range statement.Tokens {
		switch last := len(words) - 1; {
		case t.Kind != parse.StringToken && t.Kind != parse.NumberToken:
			words = append(words, strings.ToLower(t.Value))
		case last > 0 && words[last] == "," && words[last-1] == literal:
			words = words[:last]
		default:
			words = append(words, literal)
		}
	}
	return strings.Join(words, " ")
}
