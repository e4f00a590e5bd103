//go:build bench

package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/pprof/profile"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/daemon"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

// stage is the CPU time under the functions that match. Of several, the innermost call decides.
// Reading stages off a profile costs the daemon nothing, and misses nothing.
type stage struct {
	name      string
	functions *regexp.Regexp
}

func stageOf(name, functions string) stage { return stage{name, regexp.MustCompile(functions)} }

var (
	// notOurs is the broker and the client, which share the process.
	notOurs = regexp.MustCompile(`pkg/kfake|pgx/v5/pgconn|tests/bench\.\(\*suite\)\.ask|runtime/pprof`)
	shared  = []stage{stageOf("DuckDB's own threads", `^runtime\._ExternalCode`), stageOf("collect garbage", `^runtime\.(gcBgMarkWorker|bgsweep|bgscavenge)`)}

	rowStages = append([]stage{
		stageOf("fetch", `internal/ingest/kafka\.|segmentio/kafka-go`), stageOf("decode", `internal/ingest/decode\.`), stageOf("priority and batching", `internal/ingest\.`),
		stageOf("commit", `basetable/duckdb\..*Commit`), stageOf("fold samples", `internal/synopsis/sample\..*(Fold|View)$`), stageOf("fold rollups", `internal/synopsis/rollup\..*(Fold|View)$`),
		stageOf("refill", `internal/synopsis/(sample|rollup)\..*(Build|Refill)$`), stageOf("checkpoint", `Checkpoint$|dgraph-io/badger`),
	}, shared...)
	queryStages = append([]stage{
		stageOf("parse and bind", `router\.\(\*Router\)\.bind$|sql/ast\.Scan$`), stageOf("plan and route", `stratad/router\.\(\*Session\)`),
		stageOf("evaluate", `internal/sql/eval\.|engine\.\(\*DB\)\.Query$`), stageOf("estimate and merge", `internal/query/(estimate|contract)\.|internal/synopsis/rollup\.`), stageOf("protocol", `router/pgwire\.`),
	}, shared...)
)

// profiled runs work under the profiler, keeps the profile, and returns the CPU time of each stage, of the rest and of all.
func (s *suite) profiled(name string, stages []stage, work func()) []time.Duration {
	var recorded bytes.Buffer
	require.NoError(s, pprof.StartCPUProfile(&recorded))
	func() {
		defer pprof.StopCPUProfile()
		work()
	}()
	require.NoError(s, os.WriteFile(filepath.Join(*dirFlag, strings.ReplaceAll(name, " ", "-")+".pprof"), recorded.Bytes(), 0o600))
	p, err := profile.Parse(&recorded)
	require.NoError(s, err)
	spent := make([]time.Duration, len(stages)+2)
	for _, sample := range p.Sample {
		var calls []string
		for _, location := range sample.Location {
			for _, line := range location.Line {
				calls = append(calls, line.Function.Name)
			}
		}
		if !slices.ContainsFunc(calls, notOurs.MatchString) {
			spent[stageIn(calls, stages)] += time.Duration(sample.Value[1])
			spent[len(stages)+1] += time.Duration(sample.Value[1])
		}
	}
	return spent
}

func stageIn(calls []string, stages []stage) int {
	if slices.ContainsFunc(calls, stages[0].functions.MatchString) {
		return 0 // whatever it calls: parsing runs in the engine
	}
	for _, call := range calls {
		if i := slices.IndexFunc(stages, func(s stage) bool { return s.functions.MatchString(call) }); i >= 0 {
			return i
		}
	}
	return len(stages)
}

func (s *suite) stageTable(title, first string, stages []stage) *table {
	header := []string{first}
	for _, st := range stages {
		header = append(header, st.name)
	}
	return s.detail(title, append(header, "other", "all")...)
}

func addStages(t *table, name string, spent []time.Duration, per float64) {
	cells := []string{name}
	for _, d := range spent {
		cells = append(cells, digits(float64(d)/per))
	}
	t.add(cells...)
}

// inProcess opens a daemon where the profiler can see it. It ingests and listens once serve is called.
func (s *suite) inProcess(w work, f *feed, dataDir string, use func(d *daemon.Daemon, dir string, serve func())) {
	dir := testbed.Dir(s)
	c, err := config.Parse(filepath.Join(dir, "stratad.yaml"), []byte(strings.Replace(configuration(w, f, dataDir, ""), "$HTTP", "127.0.0.1:0", 1)))
	require.NoError(s, err)
	d, err := daemon.Open(s.Context(), c, testbed.Log(s))
	require.NoError(s, err)
	ctx, stop := context.WithCancel(s.Context())
	var serving sync.WaitGroup
	defer func() {
		stop()
		serving.Wait()
		require.NoError(s, d.Close())
	}()
	testbed.Await(s, "the synopses", func() bool { return settled(d.Status(), 0) })
	use(d, dir, func() {
		ready := make(chan error, 2)
		serving.Go(func() { ready <- d.Serve(ctx, func(daemon.Addresses) { ready <- nil }) })
		require.NoError(s, <-ready)
	})
}

func (s *suite) stages() {
	perRow := s.stageTable("CPU time per row, in ns", "Table", rowStages)
	for _, w := range []work{s.flights(), events} {
		f := s.newFeed()
		for _, lot := range s.messages(w) {
			f.send(lot)
		}
		clear(s.lots) // or collecting garbage would pay for them
		s.inProcess(w, f, s.TempDir(), func(d *daemon.Daemon, _ string, serve func()) {
			addStages(perRow, w.name, s.profiled("ingest "+w.name, rowStages, func() {
				serve()
				testbed.Await(s, "the rows", func() bool { return settled(d.Status(), s.rows/10) })
			}), float64(s.rows/10))
		})
		f.close()
	}
	s.queryStages()
}

func (s *suite) queryStages() {
	perQuery, f := s.stageTable("CPU time per query, in µs", "Query", queryStages), s.newFeed()
	defer f.close()
	s.inProcess(s.flights(), f, s.whole(), func(_ *daemon.Daemon, dir string, serve func()) {
		serve()
		conn := s.connect(dir)
		defer conn.Close(s.Context())
		for _, asked := range []struct {
			query
			clause string
		}{{simpleQuery.bounded(), anyError}, {sampled[3].bounded(), anyError}, {medianQuery.bounded(), anyError}, {covered[0], ""}, {covered[4], ""}, {covered[5], ""}} {
			n := 0
			spent := s.profiled(asked.name, queryStages, func() {
				for started := time.Now(); time.Since(started) < 2*time.Second; n++ {
					// The blanks keep a text from coming twice.
					s.ask(conn, asked.sql("flights", n)+fmt.Sprintf(" %s%*s", asked.clause, n/400, ""))
				}
			})
			addStages(perQuery, asked.name, spent, 1000*float64(n))
		}
	})
}
