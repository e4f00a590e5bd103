//go:build bench

// Package bench measures stratad beside DuckDB and ClickHouse, on the same rows in the same run.
// docs/performance.md gives the method. Run it with `make bench`.
package bench

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/require"
)

var (
	rowsFlag       = flag.Int64("rows", 30_000_000, "the table's size; the other sizes follow from it")
	onlyFlag       = flag.String("only", "", "the parts to run, with commas between; all if empty")
	dataFlag       = flag.String("data", "flights,events,retail", "the tables of the parts auto and exploring")
	seedFlag       = flag.Uint64("seed", 1, "which queries exploring draws")
	clickHouseFlag = flag.Bool("clickhouse", true, "whether the parts auto and exploring time ClickHouse too")
	dirFlag        = flag.String("dir", filepath.Join(os.TempDir(), "stratad-bench"), "where the peers' tables and the profiles are kept")
	soakFlag       = flag.Duration("soak", 20*time.Minute, "the length of the soak")
)

// parts run in this order. Each adds its rows to the table of measures.
var parts = []struct {
	name string
	run  func(*suite)
}{
	{"auto", (*suite).autoDashboards}, {"exploring", (*suite).autoExploring}, {"changing", (*suite).changing},
	{"promise", (*suite).promised}, {"overhead", (*suite).overhead},
	{"sample", (*suite).sampleQueries}, {"accuracy", (*suite).timeToAccuracy}, {"totals", (*suite).coveredQueries},
	{"clause", (*suite).sampleClause}, {"base", (*suite).baseQueries}, {"dashboard", (*suite).dashboard},
	{"external", (*suite).externalScans}, {"star", (*suite).star},
	{"ingest", (*suite).ingestRates}, {"strata", (*suite).manyStrata}, {"growth", (*suite).growth},
	{"changes", (*suite).changes},
	{"latency", (*suite).latency}, {"restart", (*suite).restart}, {"memory", (*suite).memory}, {"stages", (*suite).stages},
}

// suite is one run. It starts peers and daemons when a part first needs them.
type suite struct {
	*testing.B
	rows     int64
	measures table
	details  []*table

	ours       *server
	ducks      map[string]*duckPeer
	clickHouse map[string]*clickHousePeer
	rates      map[string]ingestRate
	lots       map[string][][][]byte
	loaded     *loaded
}

func newSuite(b *testing.B) *suite {
	s := &suite{B: b, rows: *rowsFlag / 10 * 10, rates: map[string]ingestRate{}, lots: map[string][][][]byte{}}
	s.ducks, s.clickHouse = map[string]*duckPeer{}, map[string]*clickHousePeer{}
	s.measures = table{title: "Measures", header: []string{"Measure", "Figures", "Result", "Reach", "Met"}}
	require.GreaterOrEqual(b, s.rows, int64(100_000), "-rows")
	require.NoError(b, os.MkdirAll(*dirFlag, 0o750))
	started := time.Now()
	// What was measured is printed even if a later part fails.
	b.Cleanup(func() {
		fmt.Printf("\n%s rows; %d cores of %s; %s; the run took %s.\n", humanize.Comma(s.rows), runtime.NumCPU(),
			procField(b, "/proc/cpuinfo", "model name"), runtime.Version(), time.Since(started).Round(time.Second))
		for _, t := range append([]*table{&s.measures}, s.details...) {
			fmt.Print(t.markdown())
		}
	})
	return s
}

func BenchmarkTable(b *testing.B) {
	s, chosen := newSuite(b), map[string]bool{}
	for name := range strings.FieldsFuncSeq(*onlyFlag, func(r rune) bool { return r == ',' }) {
		chosen[name] = true
	}
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	require.Subset(b, names, slices.Collect(maps.Keys(chosen)), "-only")
	for _, p := range parts {
		if len(chosen) == 0 || chosen[p.name] {
			done := progress(p.name)
			p.run(s)
			done()
		}
	}
}

// works returns those that -data names.
func (s *suite) works() (chosen []work) {
	all := []work{s.flights(), events, s.retail()}
	for name := range strings.SplitSeq(*dataFlag, ",") {
		i := slices.IndexFunc(all, func(w work) bool { return w.name == name })
		require.GreaterOrEqual(s, i, 0, "-data: no table %q", name)
		chosen = append(chosen, all[i])
	}
	return chosen
}

func progress(what string) (done func()) {
	started := time.Now()
	return func() { fmt.Fprintf(os.Stderr, "%s: %s\n", what, time.Since(started).Round(100*time.Millisecond)) }
}

// prepared returns a folder that fill has completed, in this run or an earlier one of the same size and recipe.
func (s *suite) prepared(name, recipe string, fill func(dir string)) string {
	dir := filepath.Join(*dirFlag, fmt.Sprintf("%s-%d", name, s.rows))
	dir, err := filepath.Abs(dir)
	require.NoError(s, err)
	if done, _ := os.ReadFile(dir + ".recipe"); string(done) == recipe {
		return dir
	}
	defer progress("preparing " + dir)()
	require.NoError(s, os.RemoveAll(dir+".recipe"))
	require.NoError(s, os.RemoveAll(dir))
	require.NoError(s, os.Mkdir(dir, 0o750))
	fill(dir)
	require.NoError(s, os.WriteFile(dir+".recipe", []byte(recipe), 0o600))
	return dir
}
