//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/devbroker"
	"github.com/stratad/stratad/internal/testbed"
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
	d.settle(0)
	d.startup, d.conn = time.Since(started), s.connect(d.Dir)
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

// settle waits until the table has so many rows and nothing is building or refilling. It returns the table's rows.
func (d *server) settle(rows int64) int64 {
	// Status costs the daemon CPU time, so it is not asked for often.
	for deadline := time.Now().Add(20 * time.Minute); ; time.Sleep(25 * time.Millisecond) {
		status, err := d.Status(d.s.Context())
		require.NoError(d.s, err)
		require.Zero(d.s, status.Tables[0].Rejected)
		require.True(d.s, time.Now().Before(deadline), "gave up waiting for %d rows: %+v", rows, status)
		if settled(status, rows) {
			return status.Tables[0].Rows
		}
	}
}

// ingestRate is rows per second of the daemon's CPU time and of the clock.
type ingestRate struct{ cpu, wall float64 }

// ingest has the daemon take in a backlog of messages, and counts all its work until its synopses are ready.
func (d *server) ingest(lots [][][]byte) ingestRate {
	_, err := d.Pause(d.s.Context(), d.work.name)
	require.NoError(d.s, err)
	had, rows := d.settle(0), int64(0)
	for _, lot := range lots {
		d.feed.send(lot)
		rows += int64(len(lot))
	}
	started, spent := time.Now(), d.cpuSeconds()
	_, err = d.Resume(d.s.Context(), d.work.name, api.Resume{})
	require.NoError(d.s, err)
	require.Equal(d.s, had+rows, d.settle(had+rows))
	rate := ingestRate{cpu: float64(rows) / (d.cpuSeconds() - spent), wall: float64(rows) / time.Since(started).Seconds()}
	d.feed.trim(d.feed.ends)
	return rate
}

// table returns the data folder of a daemon that has taken so many flights from Kafka.
func (s *suite) table(rows int64) string {
	w := s.flights()
	return s.prepared(fmt.Sprintf("stratad-%d-of", rows), w.synopses+w.source(rows), func(dir string) {
		d := s.serve(w, dir, "")
		defer d.stop()
		lots := s.messages(w, min(rows, flightsInFile))
		for left := rows; left > 0; left -= flightsInFile {
			if left < min(rows, flightsInFile) {
				lots = s.messages(w, left)
			}
			d.ingest(lots)
		}
		_, err := d.RunJob(s.Context(), "compact")
		require.NoError(s, err)
	})
}

// copyOf returns a data folder that a part may change.
func (s *suite) copyOf(rows int64) string {
	from, dir := s.table(rows), filepath.Join(s.TempDir(), "data")
	require.NoError(s, os.CopyFS(dir, os.DirFS(from)))
	return dir
}

// stratad returns the daemon of the whole table that the parts which only ask share.
func (s *suite) stratad() *server {
	if s.ours == nil {
		s.ours = s.serve(s.flights(), s.copyOf(s.rows), "")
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

func (d *server) cpuSeconds() float64 {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", d.Pid()))
	require.NoError(d.s, err)
	const user, system, ticks = 13, 14, 100
	fields := strings.Fields(string(text))
	return (number(d.s, fields[user]) + number(d.s, fields[system])) / ticks
}
