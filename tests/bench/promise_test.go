//go:build bench

package bench

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

// defaultError is that of a query with no clause.
const defaultError = 0.1

var (
	groupBy = regexp.MustCompile(`GROUP BY (.*?)( ORDER BY|$)`)
	topN    = regexp.MustCompile(` ORDER BY v DESC LIMIT \d+$`)
)

// worstError holds our answer under the default contract to the promise, and returns the largest error.
// exact is DuckDB's answer.
func (p *duckPeer) worstError(q query, n int, rows [][][]byte, exact *row.Batch) float64 {
	s := p.s
	var expected testbed.Expected
	if match := groupBy.FindStringSubmatch(q.rest); match != nil {
		expected.Keys = 1 + strings.Count(match[1], ",")
	}
	truth := func(rows *row.Batch) *answer.Answer {
		return s.asNumbers(rows.Len(), len(rows.Columns), expected.Keys, func(i, column int) string { return rows.Columns[column].Text(i) })
	}
	sql := q.sql(p.table, n)
	expected.All, expected.Top = truth(exact), topN.MatchString(sql)
	if expected.Top {
		expected.Kept, expected.All = expected.All, truth(p.query(topN.ReplaceAllString(sql, "")))
	}
	got := s.asNumbers(len(rows), len(expected.All.Columns), expected.Keys, func(i, column int) string {
		if rows[i][column] == nil {
			return "NULL"
		}
		return string(rows[i][column])
	})
	worst, err := expected.Check(got, defaultError)
	require.NoError(s, err, sql)
	return worst
}

// asNumbers makes an answer of text, with the keys as they are and the rest as doubles.
func (s *suite) asNumbers(count, columns, keys int, text func(i, column int) string) *answer.Answer {
	rows := &row.Batch{}
	for column := range columns {
		values := row.Column{Type: row.Float64.Type()}
		if column < keys {
			values.Type = row.String.Type()
		}
		for i := range count {
			switch value := text(i, column); {
			case column < keys:
				values.AppendString(value)
			case value == "NULL":
				values.AppendNull()
			default:
				row.Append(&values, number(s, value))
			}
		}
		rows.Add(fmt.Sprint(column), values)
	}
	return answer.Of(rows, answer.Route{})
}

// byDefault times a query under the default contract, and checks its answer unless that is the base table's own.
func (s *suite) byDefault(q query) (took time.Duration, kind, name, worst string) {
	took, kind, name = s.stratad().time(q, "flights", "")
	if kind == "base" {
		return took, kind, name, "0"
	}
	rows, _ := s.ask(s.stratad().conn, q.sql("flights", 1))
	exact := s.duckDB().query(q.sql("peer.flights", 1))
	return took, kind, name, fmt.Sprintf("%.3f", s.duckDB().worstError(q, 1, rows, exact))
}

// promised asks plain queries that no totals or rollup cover, so that each comes from a sample or falls back.
func (s *suite) promised() {
	t := s.detail("Plain queries that only a sample could spare", "Query", "Route", "Worst error", "stratad", "DuckDB", "Speed")
	var ours, duck, spared, sparedDuck []time.Duration
	for _, q := range sampled {
		took, kind, name, worst := s.byDefault(q)
		d := s.duckDB().time(q)
		ours, duck = append(ours, took), append(duck, d)
		if kind != "base" {
			spared, sparedDuck = append(spared, took), append(sparedDuck, d)
		}
		t.add(q.name, kind+" "+name, worst, ms(took), ms(d), times(ratio(d, took)))
	}
	report := func(what string, ours, duck []time.Duration) {
		o, d := geometricMean(ours), geometricMean(duck)
		s.measures.add(fmt.Sprintf(what+": speed against DuckDB, geometric mean", len(ours)), versus(ms(o), ms(d)), times(ratio(d, o)), "", "")
	}
	report("%d plain queries that no totals or rollup cover", ours, duck)
	report("The %d of them that a sample answers", spared, sparedDuck)
}

// overhead finds the query that trying a sample costs most. SAMPLE 1 gives the base table's own time.
func (s *suite) overhead() {
	const allowance, pairs = 2 * time.Millisecond, 15
	t := s.detail("Queries that read the base table after all", "Query", "Route", "By default", "Base table alone", "Ratio")
	var worst float64
	var figures string
	for _, q := range append(append(sampled[:len(sampled):len(sampled)], panels...), fallbacks...) {
		a, err := s.stratad().Query(s.Context(), q.sql("flights", 1))
		require.NoError(s, err)
		if !a.Route.ReadsBase() {
			continue
		}
		// The two take turns, so that the machine's moods fall on both.
		var ours, alone []time.Duration
		for n, started := 0, time.Now(); n < pairs && (n < 5 || time.Since(started) < 3*time.Second); n++ {
			_, took := s.ask(s.stratad().conn, q.sql("flights", n))
			_, own := s.ask(s.stratad().conn, q.sql("flights SAMPLE 1", n))
			ours, alone = append(ours, took), append(alone, own)
		}
		o, own := percentile(ours, 0.5), percentile(alone, 0.5)
		t.add(q.name, string(a.Route.Kind), ms(o), ms(own), times(ratio(o, own)))
		if r := ratio(o-allowance, own); r > worst {
			worst, figures = r, versus(ms(o), ms(own))
		}
	}
	s.atMost(1.15, worst, "The worst query under the default contract: time less 2 ms, against the base table alone", figures)
}
