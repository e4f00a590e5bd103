//go:build bench

package bench

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// anyError takes whatever estimate the best sample gives, as ClickHouse's SAMPLE does.
const anyError = "WITH ERROR"

func (s *suite) sampleQueries() {
	t := s.detail("Queries on a 1% sample, with the contract off", "Query", "Sample", "stratad", "DuckDB", "ClickHouse", "ClickHouse `SAMPLE 0.01`")
	var ours, duck, clickHouse []time.Duration
	for _, q := range sampled {
		took, kind, name := s.stratad().time(q.bounded(), "flights", anyError)
		if kind != "sample" || name == "capped" {
			// This part is about samples of 1%.
			took, kind, name = s.stratad().time(q.bounded(), "by_origin", anyError)
		}
		require.Equal(s, "sample", kind, q.name)
		d, c := s.duckDB().time(q), s.chdb().time(q, 0.01)
		ours, duck, clickHouse = append(ours, took), append(duck, d), append(clickHouse, c)
		t.add(q.name, name, ms(took), ms(d), ms(s.chdb().time(q, 1)), ms(c))
	}
	o, d, c := geometricMean(ours), geometricMean(duck), geometricMean(clickHouse)
	s.atLeast(20, ratio(d, o), "With the contract off, answers from a 1% sample: speed against DuckDB's exact ones, geometric mean", versus(ms(o), ms(d)))
	s.atLeast(1, ratio(c, o), "The same against ClickHouse `SAMPLE 0.01`", versus(ms(o), ms(c)))
}

var fractions = []float64{0.001, 0.0015, 0.002, 0.003, 0.005, 0.007, 0.01, 0.015, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1}

// timeToAccuracy gives each side its smallest sample that has a mean error of 5% or less.
func (s *suite) timeToAccuracy() {
	truth := s.duckDB().query(lateQuery.sql("peer.flights", 0))
	meanError := func(estimates map[string]float64) float64 {
		var sum float64
		for i := range truth.Len() {
			estimate, found := estimates[truth.Columns[0].Text(i)]
			if want := truth.Columns[1].Float(i); !found {
				sum++
			} else if estimate != want {
				sum += math.Abs(estimate-want) / max(want, 1)
			}
		}
		return sum / float64(truth.Len())
	}
	var ours, theirs time.Duration
	var figures [2]string
	for _, fraction := range fractions {
		s.ask(s.stratad().conn, fmt.Sprintf("CREATE SAMPLE TABLE trial ON flights OPTIONS (qcs 'origin', fraction '%g', measures 'delay')", fraction))
		estimates := map[string]float64{}
		rows, _ := s.ask(s.stratad().conn, lateQuery.sql("trial", 0)+" "+anyError)
		for _, r := range rows {
			estimates[string(r[0])] = number(s, string(r[1]))
		}
		e := meanError(estimates)
		if e <= 0.05 {
			ours, _, _ = s.stratad().time(lateQuery.bounded(), "trial", anyError)
			figures[0] = fmt.Sprintf("%s (`fraction: %g`, error %.3f)", ms(ours), fraction, e)
		}
		if s.ask(s.stratad().conn, "DROP SAMPLE TABLE trial"); e <= 0.05 {
			break
		}
	}
	for _, fraction := range fractions {
		estimates := map[string]float64{}
		for line := range strings.Lines(s.chdb().run("TSV", lateQuery.sql(clickHouseFrom(fraction), 0)).Text) {
			origin, late, _ := strings.Cut(strings.TrimSpace(line), "\t")
			estimates[origin] = number(s, late) / fraction
		}
		if e := meanError(estimates); e <= 0.05 {
			theirs = s.chdb().time(lateQuery, fraction)
			figures[1] = fmt.Sprintf("%s (`SAMPLE %g`, error %.3f)", ms(theirs), fraction, e)
			break
		}
	}
	s.atLeast(10, ratio(theirs, ours), "Speed to a 5% mean error on minutes late by origin, against ClickHouse", versus(figures[0], figures[1]))
}

// besideDuckDB returns the geometric means of queries that must take one of the given routes.
func (s *suite) besideDuckDB(title string, queries []query, routes ...string) (ours, duck time.Duration) {
	t := s.detail(title, "Query", "Route", "stratad", "DuckDB", "Speed")
	var our, their []time.Duration
	for _, q := range queries {
		took, kind, name, _ := s.byDefault(q)
		require.Contains(s, routes, kind, q.name)
		d := s.duckDB().time(q)
		our, their = append(our, took), append(their, d)
		t.add(q.name, kind+" "+name, ms(took), ms(d), times(ratio(d, took)))
	}
	return geometricMean(our), geometricMean(their)
}

func (s *suite) coveredQueries() {
	ours, duck := s.besideDuckDB("Queries on totals and rollups", covered, "totals", "rollup")
	s.atLeast(100, ratio(duck, ours), "Grouped answers from totals and rollups: speed against DuckDB, geometric mean", versus(ms(ours), ms(duck)))
}

func (s *suite) baseQueries() {
	ours, duck := s.besideDuckDB("Queries on the base table", exact, "base")
	s.atMost(1.1, ratio(ours, duck), "A query of the base table: time against plain DuckDB, geometric mean", versus(ms(ours), ms(duck)))
}

func (s *suite) sampleClause() {
	part, _, _ := s.stratad().time(medianQuery, "flights SAMPLE 0.1", "")
	whole, _, _ := s.stratad().time(medianQuery, "flights", "WITH ERROR 0")
	s.atLeast(4.9, ratio(whole, part), "`SAMPLE 0.1` on the median query: speed against our full run", versus(ms(part), ms(whole)))
}

func (s *suite) dashboard() {
	t := s.detail("A dashboard under the default contract", "Panel", "Route", "stratad", "DuckDB", "ClickHouse")
	var ours, duck, clickHouse time.Duration
	avoided := 0
	for _, q := range panels {
		took, kind, name, _ := s.byDefault(q)
		if kind != "base" && kind != "mixed" {
			avoided++
		}
		d, c := s.duckDB().time(q), s.chdb().time(q, 1)
		ours, duck, clickHouse = ours+took, duck+d, clickHouse+c
		t.add(q.name, kind+" "+name, ms(took), ms(d), ms(c))
	}
	t.add("**All**", fmt.Sprintf("%d of %d avoid the base table", avoided, len(panels)), ms(ours), ms(duck), ms(clickHouse))
	s.measures.add(fmt.Sprintf("A dashboard of %d queries, of which %d avoid the base table: speed against DuckDB", len(panels), avoided),
		versus(ms(ours), ms(duck)), times(ratio(duck, ours)), "", "")
}
