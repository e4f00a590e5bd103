//go:build interop

// Package tpch_test holds TPC-H's queries to the promise, against plain DuckDB on the same files.
package tpch_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	scale  = flag.Float64("scale", 0.03, "the scale factor; from 3 on, queries 1, 6, 12 and 14 must come to avoid their scan")
	rounds = flag.Int("rounds", 5, "how many rounds the daemon learns from")
	only   = flag.String("only", "", "the numbers of the queries to ask, with commas")
	data   = flag.String("data", "", "a folder that has the tables at that scale, which are otherwise generated")
	seed   = flag.Uint64("seed", 1, "the seed of the parameters")
)

var tables = []string{"lineitem", "orders", "partsupp", "part", "customer", "supplier", "nation", "region"}

// open starts a daemon with the tables declared as files, and any more YAML.
func open(t *testing.T, more string) *testbed.Bed {
	dir := *data
	if dir == "" {
		dir = testbed.Dir(t)
		generator := testbed.Tool(t, "tpch/bin/tpchgen-cli")
		generate := exec.CommandContext(t.Context(), generator, "parquet", "-s", fmt.Sprint(*scale), "--output-dir", dir)
		out, err := generate.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	reader, err := engine.Open(engine.Options{ReadFiles: true})
	require.NoError(t, err)
	defer reader.Close()
	yaml, views := "tables:\n", ""
	for _, name := range tables {
		file := filepath.Join(dir, name+".parquet")
		rows := "FROM read_parquet(" + ast.Text(file) + ")"
		described, err := reader.Describe(t.Context(), rows)
		require.NoError(t, err)
		var columns []string
		for _, c := range described {
			columns = append(columns, fmt.Sprintf("%s: %q", c.Name, c.SQLType))
		}
		yaml += fmt.Sprintf("  - {name: %s, files: [%q], columns: {%s}}\n", name, file, strings.Join(columns, ", "))
		views += "CREATE VIEW " + name + " AS " + rows + ";"
	}
	bed := testbed.New(t, yaml+more)
	require.NoError(t, bed.Oracle.Exec(t.Context(), views))
	bed.Run("refresh")
	bed.Settle()
	return bed
}

// round asks each query with new parameters, and returns the answers by its number. The daemon learns as it goes.
func round(t *testing.T, bed *testbed.Bed, d draw, checksScans bool) map[int]*answer.Answer {
	queries, answers := readQueries(t), map[int]*answer.Answer{}
	for _, n := range slices.Sorted(maps.Keys(queries)) {
		if *only != "" && !slices.Contains(strings.Split(*only, ","), strconv.Itoa(n)) {
			continue
		}
		sql := d.vary(t, n, queries[n])
		got := bed.Ask(sql)
		t.Logf("%2d %8s %s", n, got.Elapsed.Round(time.Millisecond), got.Route)
		if checksScans || got.Route.Kind != answer.Base {
			require.NoError(t, keepsPromise(bed, sql, got), "query %d, from %+v\n%s", n, got.Route, sql)
		}
		answers[n] = got
		require.NoError(t, bed.Tune(t.Context()))
	}
	bed.Settle()
	require.NoError(t, bed.Tune(t.Context()))
	return answers
}

var limit = regexp.MustCompile(` LIMIT \d+$`)

func keepsPromise(bed *testbed.Bed, sql string, got *answer.Answer) error {
	const allowed = 0.1
	truth := bed.Truth(bed.T.Context(), sql)
	if got.Exact {
		return testbed.Same(got, truth, false)
	}
	// Each query that has a LIMIT sorts first by its first estimate, downwards.
	var keys, values []int
	for i, c := range got.Columns {
		if got.Bounds[i] != nil || c.Type.Float() {
			values = append(values, i)
		} else {
			keys = append(keys, i)
		}
	}
	order := slices.Concat(keys, values)
	expected := testbed.Expected{All: reordered(truth, order), Keys: len(keys)}
	if limit.MatchString(sql) {
		all := bed.Truth(bed.T.Context(), limit.ReplaceAllString(sql, ""))
		expected.Kept, expected.All, expected.Top = expected.All, reordered(all, order), true
	}
	worst, err := expected.Check(reordered(got, order), allowed)
	if err == nil && worst > allowed {
		return fmt.Errorf("a value is %.3f off", worst)
	}
	return err
}

func reordered(a *answer.Answer, order []int) *answer.Answer {
	rows, columns := &row.Batch{}, []engine.Output(nil)
	for _, i := range order {
		rows.Add(a.Columns[i].Name, a.Rows.Columns[i])
		columns = append(columns, a.Columns[i])
	}
	return &answer.Answer{Columns: columns, Rows: rows}
}

func TestTheDaemonLearnsTheQueries(t *testing.T) {
	bed, d := open(t, ""), draw{rand.New(rand.NewPCG(*seed, 0))}
	for n := range *rounds {
		t.Log("round ", n+1)
		round(t, bed, d, false)
	}
	for _, view := range []string{"sample_name, bytes FROM stratad.samples", "rollup_name, bytes FROM stratad.rollups"} {
		t.Log(testbed.Lines(bed.Ask("SELECT " + view)))
	}
	spared := []int{1}
	if *scale >= 3 {
		spared = []int{1, 6, 12, 14}
	}
	for n, a := range round(t, bed, d, true) {
		assert.False(t, slices.Contains(spared, n) && a.Route.ReadsBase(), "query %d scans: %s", n, a.Route.Reason)
	}
}

// A small table scans sooner than a sample is read, so this declares a sample and forbids the scan.
func TestJoinsToASampleKeepThePromise(t *testing.T) {
	if *scale >= 1 {
		t.Skip("the daemon builds samples by itself at this scale")
	}
	bed := open(t, "auto: off\nsamples: [{name: most, table: lineitem, qcs: [], fraction: 0.97, measures: []}]")
	var estimated []int
	for n, sql := range readQueries(t) {
		got, err := bed.Router().Session().Execute(t.Context(), sql+" WITH ERROR 0.1 BEHAVIOR 'strict'")
		if err != nil {
			require.Equal(t, answer.ContractMissed, answer.Classify(err).Code, "query %d: %v", n, err)
			continue
		}
		require.NoError(t, keepsPromise(bed, sql, got), "query %d, from %+v", n, got.Route)
		if !got.Exact {
			estimated = append(estimated, n)
		}
	}
	assert.Subset(t, estimated, []int{6, 12, 14})
}
