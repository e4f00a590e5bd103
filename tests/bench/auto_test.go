//go:build bench

package bench

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stretchr/testify/require"
)

// A dashboard is refreshed so often, with other literals each time, while so many rows a second arrive.
const (
	refreshes, warmingRefreshes = 10, 4
	refreshEvery, arrivingRate  = 5 * time.Second, 10_000
)

func (s *suite) autoDashboards() {
	for _, w := range s.works() {
		s.autoDashboard(w)
	}
}

// refresh asks a work's panels so many times.
func (d *server) refresh(times int) (askings []asking) {
	var next time.Time
	for n := range times {
		// One that is late is not made up for by a burst.
		time.Sleep(time.Until(next))
		next = time.Now().Add(refreshEvery)
		for _, q := range d.work.panels {
			askings = append(askings, d.put(q, n))
		}
	}
	return askings
}

// whileRowsArrive runs work beside a steady stream of the lots, and then waits for the last of those.
func (d *server) whileRowsArrive(lots [][][]byte, work func()) {
	ctx, done := context.WithCancel(d.s.Context())
	defer done()
	var producer sync.WaitGroup
	producer.Go(func() { d.feed.pace(ctx, lots, arrivingRate, func(int, int64, time.Time) {}) })
	work()
	done()
	producer.Wait()
	d.await(func(api.Status) bool { return d.visible(d.conn) == d.feed.ends })
}

// arriving returns lots that follow a work's table.
func (s *suite) arriving(w work) [][][]byte { return s.asJSON(w.source(min(s.rows/10, 600_000), 50)) }

func (s *suite) autoDashboard(w work) {
	d, lots := s.undeclared(w), s.arriving(w)
	var askings []asking
	last, _ := s.ask(d.conn, "SELECT max(_batch) FROM "+w.name)
	d.whileRowsArrive(lots, func() { askings = d.refresh(refreshes) })
	d.annotate(askings)
	arrivals := d.arrivals(lots, last[0][0])
	d.listBuilt("What the daemon built for the dashboard of " + w.name)
	d.stopAfterIngest("the dashboard of " + w.name)

	peer := s.growingPeer(w)
	defer peer.db.Close()
	for i := range askings {
		for ; len(arrivals) > 0 && arrivals[0].batch <= askings[i].batch; arrivals = arrivals[1:] {
			peer.insert(arrivals[0].messages)
		}
		peer.replay(&askings[i])
	}
	warm := askings[warmingRefreshes*len(w.panels):]
	s.timeClickHouse(w, warm)
	s.compared("The dashboard of "+w.name+", from the fifth refresh on", warm, askings)
	s.keepAskings("dashboard-"+w.name, w, askings)
	header := []string{"Panel", "Route", "First refresh", "From the fifth on", "DuckDB", "ClickHouse"}
	if w.name == "flights" && *clickHouseFlag {
		s.timeProjections(warm)
		header = append(header, "With projections")
	}
	t := s.detail("The dashboard of "+w.name+", with only the table declared", header...)
	for i, q := range w.panels {
		own := slices.DeleteFunc(slices.Clone(warm), func(a asking) bool { return a.query != q })
		cells := []string{q.name, own[len(own)-1].route, ms(askings[i].took[ours])}
		for engine := range len(header) - len(cells) {
			cells = append(cells, ms(percentile(timesOf(own, peerKind(engine)), 0.5)))
		}
		t.add(cells...)
	}
}

// projections is what an expert would add for the flights' panels. A projection serves only a query that
// spells its keys, so byDay rewrites the panels to suit.
var (
	projections = []string{
		`SELECT toDate(date), origin, count(), avg(delay), sum(distance), sum(greatest(delay, 0)), median(delay),
			avg(delay <= 15), uniqExact(destination) GROUP BY toDate(date), origin`,
		"SELECT toDate(date), count(), avg(delay), sum(distance), avg(delay <= 15) GROUP BY toDate(date)",
		"SELECT toDate(date), destination, count() GROUP BY toDate(date), destination",
		"SELECT toDate(date), floor(distance / 500), count() GROUP BY toDate(date), floor(distance / 500)",
		"SELECT origin, destination, distance, count(), avg(delay), sum(greatest(delay, 0)) GROUP BY origin, destination, distance",
		"SELECT hour(date), delay, count(), avg(delay) GROUP BY hour(date), delay",
	}
	byDay = strings.NewReplacer("date >= $DAY", "toDate(date) >= toDate($DAY)", "', date)", "', toDate(date))",
		"CASE WHEN delay <= 15 THEN 1 ELSE 0 END", "delay <= 15")
)

func (s *suite) timeProjections(askings []asking) {
	var statements []string
	for i, p := range projections {
		statements = append(statements, fmt.Sprintf("ALTER TABLE peer.flights ADD PROJECTION p%d (%s)", i, p),
			fmt.Sprintf("ALTER TABLE peer.flights MATERIALIZE PROJECTION p%d SETTINGS mutations_sync = 1", i))
	}
	peer := s.clickHouseOf(s.flights(), "projections", statements...)
	for i, a := range askings {
		sql := query{items: byDay.Replace(a.items), rest: byDay.Replace(a.rest)}.sql("peer.flights", a.n)
		if a.aggregates() && a.rest != "" {
			// It fails unless a projection is used. The second setting keeps the filter as the projections spell it.
			sql += " SETTINGS force_optimize_projection = 1, optimize_time_filter_with_preimage = 0"
		}
		if a.n == askings[0].n {
			peer.run("Native", sql)
		}
		askings[i].took[projected] = peer.run("Native", sql).Wall
	}
	s.against("The same against ClickHouse with six hand-made projections", askings, projected)
}

// stopAfterIngest measures ingest with all that the daemon has built, and on the same table with nothing.
// The two take turns, since a shared machine's speed drifts.
func (d *server) stopAfterIngest(builtFor string) {
	d.awaitChoice()
	s, plain := d.s, d.work
	plain.auto = false
	bare := s.serve(plain, s.bare(plain), "")
	defer bare.stop()
	defer d.stop()
	seconds := map[*server]float64{}
	for round, turns := range [][]*server{{d, bare}, {bare, d}} {
		lots := s.round(plain, 10+round)
		for _, daemon := range turns {
			seconds[daemon] += 1 / daemon.ingestOf(lots).cpu / 2
		}
	}
	with, without := 1/seconds[d], 1/seconds[bare]
	s.atLeast(0.6, with/without, "Ingest with all that was built for "+builtFor+", against nothing built", perCPUSecond(with, without))
}

// awaitChoice waits until the daemon has built all that the queries so far call for.
func (d *server) awaitChoice() {
	const quiet = 12 * time.Second // it may take ten to look at the last of them
	since := time.Now()
	d.await(func(status api.Status) bool {
		if !settled(status, 0) {
			since = time.Now()
		}
		return time.Since(since) > quiet
	})
}

func (d *server) listBuilt(title string) {
	t := d.s.detail(title, "Name", "Memory", "Builds")
	status, err := d.Status(d.s.Context())
	require.NoError(d.s, err)
	for _, b := range builtOf(status) {
		t.add(b.name, size(b.bytes), fmt.Sprint(b.builds))
	}
}

// built is a sample or a rollup in a status.
type built struct {
	name          string
	bytes, builds int64
}

func builtOf(status api.Status) (all []built) {
	for _, m := range status.Samples {
		all = append(all, built{m.Name, m.Bytes, m.Builds})
	}
	for _, m := range status.Rollups {
		all = append(all, built{m.Name, m.Bytes, m.Builds})
	}
	return all
}
