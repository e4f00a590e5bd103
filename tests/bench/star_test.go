//go:build bench

package bench

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

// The star's queries are asked in rounds, each with other parameters. The daemon learns from the first ones.
const learningRounds, timedRounds = 5, 5

func starVariables(round int) *strings.Replacer {
	pick := func(values []string) string { return ast.Text(values[round%len(values)]) }
	date := func(month, day int) string {
		return "DATE " + ast.Text(time.Date(2011, time.Month(month), day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly))
	}
	return strings.NewReplacer(
		"$MARKET", pick(busyMarkets), "$PRODUCT", pick(busyProducts), "$CATEGORY", fmt.Sprintf("'category %d'", round),
		"$PRICE", strconv.Itoa(3+round), "$SUPPLIER", strconv.Itoa(round), "$FROM", date(1, 3+11*round),
		"$BEFORE", date(1+round, 1), "$MONTH", date(2+round, 1), "$NEXT", date(3+round, 1),
	)
}

// starAsking is one query of one round.
type starAsking struct {
	starQuery
	rows       [][][]byte
	ours, duck time.Duration
	route      string
}

func (s *suite) star() {
	w := s.retail()
	peer := s.openDuck("ATTACH "+ast.Text(filepath.Join(s.copyOf(s.duckOf(w).dir), "peer.duckdb")),
		"RESET GLOBAL scheduler_process_partial", "CREATE VIEW retail AS FROM peer.retail",
		"CREATE VIEW lines AS FROM "+ast.Text(testbed.DataFile(s, "retail.parquet")))
	defer peer.Close()
	dir, declared := s.TempDir(), "tables:"
	for _, t := range starTables {
		file := filepath.Join(dir, t.name+".parquet")
		create := fmt.Sprintf("CREATE TABLE %s AS %s; COPY %[1]s TO %[3]s", t.name, t.rows, ast.Text(file))
		require.NoError(s, peer.Exec(s.Context(), create))
		declared += fmt.Sprintf("\n  - {name: %s, files: %q, columns: %s}", t.name, file, t.columns)
	}
	included := filepath.Join(dir, "star.yaml")
	require.NoError(s, os.WriteFile(included, []byte(declared), 0o600))
	w.synopses, w.auto = "", true
	d := s.serve(w, s.bare(w), fmt.Sprintf("include: [%q]", included))
	rounds := make([][]starAsking, learningRounds+timedRounds)
	for round := range rounds {
		rounds[round] = d.starRound(round)
	}
	d.listBuilt("What the daemon built for the star schema")
	d.stop()

	off := 0
	for _, round := range rounds {
		for i := range round {
			if (&duckPeer{s: s, db: peer}).checkStar(&round[i]) > defaultError {
				off++
			}
		}
	}
	s.reportStar(rounds, off)
}

// starRound asks each query. Rounds begin as far apart as a dashboard's refreshes do.
func (d *server) starRound(round int) (askings []starAsking) {
	started := time.Now()
	for _, q := range starQueries {
		a := starAsking{starQuery: q}
		a.sql = starVariables(round).Replace(q.sql)
		a.rows, a.ours = d.s.ask(d.conn, a.sql)
		askings = append(askings, a)
	}
	logged, _ := d.s.ask(d.conn,
		"SELECT route, reason FROM stratad.queries ORDER BY id DESC LIMIT "+strconv.Itoa(len(askings)))
	for i, entry := range logged {
		askings[len(askings)-1-i].route = string(entry[0]) + ": " + string(entry[1])
	}
	time.Sleep(time.Until(started.Add(refreshEvery)))
	return askings
}

// checkStar times DuckDB on a query, and returns our largest relative error. Wrong rows fail the run.
func (p *duckPeer) checkStar(a *starAsking) (worst float64) {
	started := time.Now()
	truth := p.query(a.sql)
	a.duck = time.Since(started)
	require.Len(p.s, a.rows, truth.Len(), a.sql)
	if limitClause.MatchString(a.sql) {
		truth = p.query(limitClause.ReplaceAllString(a.sql, ""))
	}
	left := map[string]int{}
	for i := range truth.Len() {
		left[fmt.Sprintf("%q", cellsOf(truth, i)[:a.keys])] = i
	}
	weakest := math.Inf(1)
	for _, cells := range a.rows {
		key := fmt.Sprintf("%q", cells[:a.keys])
		i, found := left[key]
		require.True(p.s, found, "%s\nhas no such row as %s, or not twice", a.sql, key)
		delete(left, key)
		weakest = min(weakest, truth.Columns[a.keys].Float(i))
		for column := a.keys; column < len(cells); column++ {
			want := &truth.Columns[column]
			require.Equal(p.s, want.IsNull(i), cells[column] == nil, "%s\nat %s", a.sql, key)
			if !want.IsNull(i) {
				worst = max(worst, math.Abs(number(p.s, string(cells[column]))-want.Float(i))/max(math.Abs(want.Float(i)), 1e-9))
			}
		}
	}
	bar := weakest + defaultError*math.Abs(weakest)
	for key, i := range left {
		require.LessOrEqual(p.s, truth.Columns[a.keys].Float(i), bar, "%s\nlacks %s", a.sql, key)
	}
	return worst
}

// cellsOf gives a row as the protocol does, where its columns are texts, dates and whole numbers.
func cellsOf(b *row.Batch, i int) [][]byte {
	cells := make([][]byte, len(b.Columns))
	for column, c := range b.Columns {
		if !c.IsNull(i) {
			cells[column] = []byte(c.Text(i))
		}
	}
	return cells
}

func (s *suite) reportStar(rounds [][]starAsking, off int) {
	t := s.detail("The star schema, with only the tables declared",
		"Query", "Route", "First round", "After five", "DuckDB", "Speed")
	var ours, duck []time.Duration
	var routes strings.Builder
	spared := 0
	for i, q := range starQueries {
		var own, other []time.Duration
		scans, kind := false, ""
		for n, round := range rounds {
			a := round[i]
			fmt.Fprintf(&routes, "%s\t%d\t%s\t%s\t%s\n", q.name, n+1, ms(a.ours), ms(a.duck), a.route)
			if n >= learningRounds {
				kind, _, _ = strings.Cut(a.route, ":")
				own, other, scans = append(own, a.ours), append(other, a.duck), scans || kind == "base" || kind == "mixed"
			}
		}
		if !scans {
			spared++
		}
		o, d := percentile(own, 0.5), percentile(other, 0.5)
		ours, duck = append(ours, o), append(duck, d)
		t.add(q.name, kind, ms(rounds[0][i].ours), ms(o), ms(d), times(ratio(d, o)))
	}
	require.NoError(s, os.WriteFile(filepath.Join(*dirFlag, "star.tsv"), []byte(routes.String()), 0o600))
	s.measures.add("Star-schema queries that never scan the fact table after five rounds",
		fmt.Sprintf("%d of %d answers have a value off by over 10%%", off, len(rounds)*len(starQueries)),
		fmt.Sprintf("%d of %d", spared, len(starQueries)), "≥ 18", verdicts[spared >= 18])
	o, d := geometricMean(ours), geometricMean(duck)
	s.atLeast(30, ratio(d, o), "All 20 against DuckDB, geometric mean", versus(ms(o), ms(d)))
}
