//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

// server is the real binary, with a feed of its own and a client on its socket.
type server struct {
	*testbed.Process
	s    *suite
	work work
	feed *feed
	conn *pgconn.PgConn
	// startup is the time from its start until every synopsis was ready.
	startup time.Duration
}

func configuration(w work, f *feed, dataDir, more string) string {
	if !w.auto {
		more += "\nauto: off"
	}
	return fmt.Sprintf(`data_dir: %q
kafka: {brokers: [%q]}
router: {http: $HTTP, socket: .s.PGSQL.5433}
tables: [{name: %s, topic: %s, columns: %s}]
%s
%s`, dataDir, f.broker.ListenAddrs()[0], w.name, f.topic, strings.Join(strings.Fields(w.columns), " "), w.synopses, more)
}

// serve starts a daemon on a data folder, with more YAML, and waits for its synopses.
func (s *suite) serve(w work, dataDir, more string) *server {
	d := &server{s: s, work: w, feed: s.newFeed()}
	d.Process = testbed.NewProcess(s, configuration(w, d.feed, dataDir, more))
	testbed.Binary(s)
	started := time.Now()
	d.Start()
	d.settle()
	d.startup, d.conn = time.Since(started), s.connect(d.Dir)
	// A loaded folder was filled from another topic, and waits for consent.
	_, err := d.Resume(s.Context(), w.name, api.Resume{})
	require.NoError(s, err)
	return d
}

func (s *suite) connect(socketDir string) *pgconn.PgConn {
	conn, err := pgconn.Connect(s.Context(), "port=5433 user=bench host="+socketDir)
	require.NoError(s, err)
	return conn
}

func (d *server) stop() {
	require.NoError(d.s, d.conn.Close(d.s.Context()))
	d.Stop()
	d.feed.close()
}

func settled(status api.Status, rows int64) bool {
	return status.Tables[0].Rows+status.Tables[0].Rejected >= rows &&
		!slices.ContainsFunc(status.Samples, func(s api.SampleStatus) bool { return s.State != "ready" }) &&
		!slices.ContainsFunc(status.Rollups, func(r api.RollupStatus) bool { return r.State != "ready" })
}

// await returns the first status that done accepts.
func (d *server) await(done func(api.Status) bool) api.Status {
	// Status costs the daemon CPU time, so it is not asked for often.
	for deadline := time.Now().Add(20 * time.Minute); ; time.Sleep(25 * time.Millisecond) {
		status, err := d.Status(d.s.Context())
		require.NoError(d.s, err)
		require.Zero(d.s, status.Tables[0].Rejected)
		require.True(d.s, time.Now().Before(deadline), "gave up waiting: %+v", status)
		if done(status) {
			return status
		}
	}
}

// settle waits until nothing is building or refilling. It returns the table's rows.
func (d *server) settle() int64 {
	return d.await(func(status api.Status) bool { return settled(status, 0) }).Tables[0].Rows
}

// ingestRate is rows per second of the daemon's CPU time, refills included, and of the clock until the last is visible.
type ingestRate struct{ cpu, wall float64 }

// ingest has the daemon take in a backlog of a tenth of the rows, and counts all its work until its synopses are ready.
func (d *server) ingest() ingestRate { return d.ingestOf(d.s.messages(d.work)) }

func (d *server) ingestOf(lots [][][]byte) ingestRate {
	_, err := d.Pause(d.s.Context(), d.work.name)
	require.NoError(d.s, err)
	had, rows := d.settle(), d.s.rows/10
	for _, lot := range lots {
		d.feed.send(lot)
	}
	started, spent := time.Now(), d.cpuSeconds()
	_, err = d.Resume(d.s.Context(), d.work.name, api.Resume{})
	require.NoError(d.s, err)
	d.await(func(status api.Status) bool { return status.Tables[0].Rows >= had+rows })
	wall := time.Since(started).Seconds()
	require.Equal(d.s, had+rows, d.settle())
	rate := ingestRate{cpu: float64(rows) / (d.cpuSeconds() - spent), wall: float64(rows) / wall}
	d.feed.trim(d.feed.ends)
	return rate
}

// loaded is the flights as a daemon has taken them from Kafka, a tenth at a time.
type loaded struct {
	// whole is its data folder, and tenth that folder after the first round.
	whole, tenth string
	rounds       []ingestRate
}

func (s *suite) load() *loaded {
	if s.loaded == nil {
		defer progress("loading stratad")()
		l := &loaded{whole: s.TempDir()}
		add := func(rounds int) {
			d := s.serve(s.flights(), l.whole, "")
			defer d.stop()
			for range rounds {
				l.rounds = append(l.rounds, d.ingest())
			}
			_, err := d.RunJob(s.Context(), "compact")
			require.NoError(s, err)
		}
		add(1)
		l.tenth = s.copyOf(l.whole)
		add(9)
		s.loaded = l
	}
	return s.loaded
}

func (s *suite) copyOf(from string) string {
	dir := filepath.Join(s.TempDir(), "data")
	require.NoError(s, os.CopyFS(dir, os.DirFS(from)))
	syscall.Sync() // or the daemon's first commit would wait for the whole copy to reach the disk
	return dir
}

// bare returns a data folder of a work's whole table, with no synopsis and no query yet, which a part may change.
func (s *suite) bare(w work) string {
	w.synopses, w.auto = "", false
	return s.copyOf(s.prepared("stratad-"+w.name, w.columns+s.tenfold(w), func(dir string) {
		d := s.serve(w, dir, "")
		defer d.stop()
		for round := range 10 {
			d.ingestOf(s.round(w, round))
		}
		_, err := d.RunJob(s.Context(), "compact")
		require.NoError(s, err)
	}))
}

// undeclared starts a daemon of a work's whole table with no sample or rollup, and every setting at its default.
func (s *suite) undeclared(w work) *server {
	w.synopses, w.auto = "", true
	return s.serve(w, s.bare(w), "")
}

// whole returns a data folder of all the flights, which a part may change.
func (s *suite) whole() string { return s.copyOf(s.load().whole) }

// stratad returns the daemon of the whole table that the parts which only ask share.
func (s *suite) stratad() *server {
	if s.ours == nil {
		s.ours = s.serve(s.flights(), s.whole(), "")
	}
	return s.ours
}

// ask returns an answer's rows as the client has them, and how long that took.
func (s *suite) ask(conn *pgconn.PgConn, sql string) ([][][]byte, time.Duration) {
	started := time.Now()
	results, err := conn.Exec(s.Context(), sql).ReadAll()
	took := time.Since(started)
	require.NoError(s, err, sql)
	return results[0].Rows, took
}

// time gives a query's typical time through the socket, and its route.
func (d *server) time(q query, from, clause string) (took time.Duration, kind, name string) {
	took = typical(func(n int) time.Duration {
		_, took := d.s.ask(d.conn, q.sql(from, n)+" "+clause)
		return took
	})
	a, err := d.Query(d.s.Context(), q.sql(from, 1)+" "+clause)
	require.NoError(d.s, err)
	return took, string(a.Route.Kind), a.Route.Name
}

// visible returns the offsets up to which answers have the feed's rows.
func (d *server) visible(conn *pgconn.PgConn) (offsets [devbroker.Partitions]int64) {
	rows, _ := d.s.ask(conn, "SELECT partition, next_offset FROM stratad.partitions")
	for _, r := range rows {
		offsets[int(number(d.s, string(r[0])))] = int64(number(d.s, string(r[1])))
	}
	return offsets
}

func number(t testing.TB, text string) float64 {
	v, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return v
}

// procField returns the value of a "key: value" line in one of Linux's /proc files, or nothing.
func procField(t testing.TB, path, key string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// resident returns the daemon's memory in bytes, now and at its peak.
func (d *server) resident() (now, peak int64) {
	read := func(key string) int64 {
		return 1024 * int64(number(d.s, strings.TrimSuffix(procField(d.s, fmt.Sprintf("/proc/%d/status", d.Pid()), key), " kB")))
	}
	return read("VmRSS"), read("VmHWM")
}

func (d *server) cpuSeconds() float64 { return testbed.CPUSeconds(d.s, d.Pid()) }
