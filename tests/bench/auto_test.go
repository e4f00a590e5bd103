//go:build bench

package bench

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stretchr/testify/require"
)

// asking is one query put to stratad, to be put to DuckDB later, when the two do not share the cores.
type asking struct {
	query
	n          int
	rows       [][][]byte
	ours, duck time.Duration
}

// undeclared starts a daemon of the whole table with no sample or rollup, and every setting at its default.
func (s *suite) undeclared() *server {
	dir := s.whole()
	// The first start drops the synopses that the folder was loaded with.
	s.serve(s.flights().with(""), dir, "").stop()
	w := s.flights().with("")
	w.auto = true
	return s.serve(w, dir, "")
}

func (d *server) put(q query, n int) asking {
	rows, took := d.s.ask(d.conn, q.sql("flights", n))
	return asking{query: q, n: n, rows: rows, ours: took}
}

// replay times DuckDB on a query, and reports whether our answer had all values within the error. Wrong groups fail the run.
func (p *duckPeer) replay(a *asking) bool {
	started := time.Now()
	p.query(a.sql("peer.flights", a.n))
	a.duck = time.Since(started)
	return !strings.Contains(a.items, "(") || p.worstError(a.query, a.n, a.rows) <= defaultError
}

// compared reports the speed of some askings against DuckDB's.
func (s *suite) compared(what string, askings []asking, broken, of int) {
	var ours, duck []time.Duration
	var ourTotal, duckTotal time.Duration
	for _, a := range askings {
		ours, duck, ourTotal, duckTotal = append(ours, a.ours), append(duck, a.duck), ourTotal+a.ours, duckTotal+a.duck
	}
	o, d := geometricMean(ours), geometricMean(duck)
	s.measures.add(what+": speed against DuckDB, geometric mean", versus(ms(o), ms(d)), times(ratio(d, o)), "", "")
	s.measures.add("The same in total time", fmt.Sprintf("%s; %d of %d answers had a value off by over 10%%", versus(ms(ourTotal), ms(duckTotal)), broken, of),
		times(ratio(duckTotal, ourTotal)), "", "")
}

func (d *server) listBuilt(title string) {
	t := d.s.detail(title, "Name", "Memory", "Builds")
	status := d.await(func(api.Status) bool { return true })
	for _, m := range status.Samples {
		t.add(m.Name, size(m.Bytes), fmt.Sprint(m.Builds))
	}
	for _, m := range status.Rollups {
		t.add(m.Name, size(m.Bytes), fmt.Sprint(m.Builds))
	}
}

// autoDashboard refreshes the panels with other literals each time, and has rows arrive before each refresh.
func (s *suite) autoDashboard() {
	const refreshes, warming, every, lotsEach = 10, 4, 5 * time.Second, 5
	d, lots := s.undeclared(), s.messages(s.flights())
	var askings []asking
	rows := s.rows
	for n, started := 0, time.Now(); n < refreshes; n++ {
		for _, lot := range lots[n*lotsEach : (n+1)*lotsEach] {
			d.feed.send(lot)
			rows += int64(len(lot))
		}
		time.Sleep(time.Until(started.Add(time.Duration(n) * every)))
		d.await(func(status api.Status) bool { return status.Tables[0].Rows == rows })
		for _, q := range panels {
			askings = append(askings, d.put(q, n))
		}
	}
	routes, _ := s.ask(d.conn, fmt.Sprintf("SELECT route FROM stratad.queries WHERE sql LIKE '%% FROM flights %%' ORDER BY id DESC LIMIT %d", len(panels)))
	slices.Reverse(routes)
	d.listBuilt("What the daemon built for the dashboard")
	d.stop()

	peer, broken := s.growingPeer(), 0
	defer peer.db.Close()
	for i := range askings {
		if n := askings[i].n; i%len(panels) == 0 {
			peer.insert(slices.Concat(lots[n*lotsEach : (n+1)*lotsEach]...))
		}
		if !peer.replay(&askings[i]) {
			broken++
		}
	}
	warm := askings[warming*len(panels):]
	s.compared("The dashboard with only the table declared, from the fifth refresh on", warm, broken, len(askings))
	t := s.detail("The dashboard with only the table declared", "Panel", "Route", "First refresh", "From the fifth on", "DuckDB")
	for i, q := range panels {
		var ours, duck []time.Duration
		for k := i; k < len(warm); k += len(panels) {
			ours, duck = append(ours, warm[k].ours), append(duck, warm[k].duck)
		}
		t.add(q.name, string(routes[i][0]), ms(askings[i].ours), ms(percentile(ours, 0.5)), ms(percentile(duck, 0.5)))
	}
}

// growingPeer is DuckDB on a copy of its table.
func (s *suite) growingPeer() *duckPeer {
	file := filepath.Join(s.copyOf(s.duckDB().dir), "peer.duckdb")
	return &duckPeer{s: s, db: s.openDuck("ATTACH "+ast.Text(file), "RESET GLOBAL scheduler_process_partial")}
}

func (p *duckPeer) insert(messages [][]byte) {
	var lines strings.Builder
	for _, m := range messages {
		lines.Write(append(slices.Clip(m), '\n'))
	}
	const shape = `{"date": "TIMESTAMP", "delay": "INT", "distance": "INT", "origin": "VARCHAR", "destination": "VARCHAR"}`
	require.NoError(p.s, p.db.Exec(p.s.Context(), fmt.Sprintf(
		"INSERT INTO peer.flights SELECT unnest(from_json(line, '%s')) FROM unnest(string_split(%s, chr(10))) AS t(line) WHERE line <> ''", shape, ast.Text(lines.String()))))
}

// explorations returns queries of which no two have the same keys, aggregates and filtered columns.
func explorations(count int) (queries []query) {
	keys := []string{"", "origin", "destination", "hour(date)", "month(date)", "dayofweek(date)", "date_trunc('day', date)", "distance // 500"}
	aggregates := []string{
		"count(*)", "avg(delay)", "sum(distance)", "avg(distance)", "max(delay)", "sum(greatest(delay, 0))", "median(distance)",
		"avg(CASE WHEN delay > 15 THEN 1 ELSE 0 END)",
	}
	filters := []string{"true", "date >= $DAY", "origin = $ORIGIN", "destination = $ORIGIN", "distance > 300 + $N", "delay > $N // 10"}
	random := rand.New(rand.NewPCG(1, 1))
	// some takes one item, and a second one time in three.
	some := func(from []string) []string {
		taken := []string{from[random.IntN(len(from))]}
		if random.IntN(3) == 0 {
			taken = append(taken, from[random.IntN(len(from))])
		}
		slices.Sort(taken)
		return slices.DeleteFunc(slices.Compact(taken), func(item string) bool { return item == "" })
	}
	for len(queries) < count {
		by, conditions := some(keys), some(filters)
		if len(conditions) > 1 {
			conditions = slices.DeleteFunc(conditions, func(c string) bool { return c == "true" })
		}
		q := query{items: strings.Join(slices.Concat(by, some(aggregates)), ", "), rest: "WHERE " + strings.Join(conditions, " AND ")}
		q.rest += []string{"", " GROUP BY 1", " GROUP BY 1, 2"}[len(by)]
		if !slices.Contains(queries, q) {
			queries = append(queries, q)
		}
	}
	return queries
}

func (s *suite) autoExploring() {
	const count, warming, thinking = 300, 100, 100 * time.Millisecond
	d := s.undeclared()
	var askings []asking
	for n, q := range explorations(count) {
		askings = append(askings, d.put(q, n))
		time.Sleep(thinking)
	}
	d.listBuilt("What the daemon built for exploring")
	d.stop()
	broken := 0
	for i := range askings {
		if !s.duckDB().replay(&askings[i]) {
			broken++
		}
	}
	s.compared("Exploring with only the table declared, the last 200 of 300 queries", askings[warming:], broken, count)
}
