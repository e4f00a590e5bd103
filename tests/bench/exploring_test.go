//go:build bench

package bench

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// vocabulary is what an analyst who explores a table draws on.
type vocabulary struct{ keys, aggregates, filters []string }

var (
	flightsVocabulary = vocabulary{
		keys: []string{
			"origin", "destination", "hour(date)", "month(date)", "dayofweek(date)", "date_trunc('day', date)", "floor(distance / 500)",
		},
		aggregates: []string{
			"count(*)", "avg(delay)", "sum(distance)", "avg(distance)", "max(delay)", "sum(greatest(delay, 0))", "median(distance)",
			"avg(CASE WHEN delay > 15 THEN 1 ELSE 0 END)",
		},
		filters: []string{"date >= $DAY", "origin = $ORIGIN", "destination = $ORIGIN", "distance > 300 + $N", "delay > $TENS"},
	}
	eventsVocabulary = vocabulary{
		keys: []string{"country", "endpoint", "method", "status", "hour(time)", "date_trunc('day', time)", "shard"},
		aggregates: []string{
			"count(*)", "avg(latency)", "sum(bytes)", "sum(amount)", "max(latency)", "avg(amount)", "median(latency)",
			"avg(CASE WHEN status >= 500 THEN 1 ELSE 0 END)",
		},
		filters: []string{"time >= $HOUR", "country = $COUNTRY", "endpoint = $ENDPOINT", "bytes > 300 + $N", "latency > 5 + $TENS"},
	}
	retailVocabulary = vocabulary{
		keys: []string{
			"country", "stock_code", "hour(invoice_date)", "month(invoice_date)", "dayofweek(invoice_date)",
			"date_trunc('day', invoice_date)", "floor(unit_price / 10)",
		},
		aggregates: []string{
			"count(*)", "sum(amount)", "avg(amount)", "sum(quantity)", "max(amount)", "avg(unit_price)", "median(unit_price)",
			"avg(CASE WHEN quantity < 0 THEN 1 ELSE 0 END)",
		},
		filters: []string{
			"invoice_date >= $SINCE", "country = $MARKET", "stock_code = $PRODUCT", "quantity > $TENS", "unit_price > $HUNDREDS",
		},
	}
)

// explorations returns queries of which no two have the same keys, aggregates and filtered columns.
func (v vocabulary) explorations(count int, seed uint64) (queries []query) {
	random := rand.New(rand.NewPCG(seed, 1))
	// some takes one item, and a second one time in three. An empty one stands for none.
	some := func(from []string) []string {
		taken := []string{from[random.IntN(len(from))]}
		if random.IntN(3) == 0 {
			taken = append(taken, from[random.IntN(len(from))])
		}
		slices.Sort(taken)
		return slices.DeleteFunc(slices.Compact(taken), func(item string) bool { return item == "" })
	}
	orNone := func(items []string) []string { return append([]string{""}, items...) }
	for len(queries) < count {
		by, conditions := some(orNone(v.keys)), some(orNone(v.filters))
		q := query{items: strings.Join(slices.Concat(by, some(v.aggregates)), ", ")}
		if len(conditions) > 0 {
			q.rest = "WHERE " + strings.Join(conditions, " AND ")
		}
		q.rest += []string{"", " GROUP BY 1", " GROUP BY 1, 2"}[len(by)]
		if !slices.Contains(queries, q) {
			queries = append(queries, q)
		}
	}
	return queries
}

// thinking is the pause between an analyst's queries.
const thinking = 100 * time.Millisecond

func (s *suite) autoExploring() {
	const count, warming = 300, 100
	for _, w := range s.works() {
		d := s.undeclared(w)
		var askings []asking
		for n, q := range w.exploring.explorations(count, *seedFlag) {
			time.Sleep(thinking)
			askings = append(askings, d.put(q, n))
			if n >= warming {
				askings[n].pause = thinking
			}
		}
		d.annotate(askings)
		d.listBuilt("What the daemon built for exploring " + w.name)
		d.stopAfterIngest("exploring " + w.name)
		for i := range askings {
			s.duckOf(w).replay(&askings[i])
		}
		s.timeClickHouse(w, askings[warming:])
		s.compared("Exploring "+w.name+", the last 200 of 300 queries", askings[warming:], askings)
		s.keepAskings("exploring-"+w.name, w, askings)
	}
}
