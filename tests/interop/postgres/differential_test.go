//go:build interop

package postgres

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the generated statements")
	generated = flag.Int("generated", 500, "how many statements to generate")
)

// statementText is a line and the indented ones that follow it.
var statementText = regexp.MustCompile(`(?m)^[^-\s].*(\n[ \t].*)*`)

func statementsIn(t *testing.T, files ...string) (statements []string) {
	for _, file := range files {
		text, err := os.ReadFile("testdata/" + file)
		require.NoError(t, err)
		statements = append(statements, statementText.FindAllString(string(text), -1)...)
	}
	return statements
}

// tally puts statements to both servers.
type tally struct {
	t            *testing.T
	ours, theirs *pgconn.PgConn
	// valid counts the statements that PostgreSQL answers, and answered those of them that stratad does.
	sent, valid, answered int
}

// put fails the test if stratad answers otherwise than PostgreSQL. It may refuse.
func (y *tally) put(sql string, compareValues bool) (answered bool) {
	truth, got := ask(y.t, y.theirs, sql), ask(y.t, y.ours, sql)
	y.sent++
	switch {
	case got.failure != nil && got.failure.Code == "XX000":
		y.t.Errorf("%s\n\tfails with a fault: %s", sql, got.failure.Message)
	case truth.failure != nil && !strings.HasPrefix(truth.failure.Code, "22"):
		y.t.Errorf("%s\n\tis not PostgreSQL's: %s", sql, truth.failure.Message)
	case truth.failure != nil && got.failure == nil:
		y.t.Errorf("%s\n\tis answered, where PostgreSQL says: %s", sql, truth.failure.Message)
	case truth.failure != nil:
	case got.failure != nil:
		y.valid++
		y.t.Logf("%s\n\tis refused: %.200s", sql, got.failure.Message)
	default:
		y.valid++
		y.answered++
		if !slices.Equal(got.names, truth.names) {
			y.t.Errorf("%s\n\thas the columns %q, and not %q", sql, got.names, truth.names)
		} else if difference := got.difference(truth, isOrdered(sql)); difference != "" && compareValues {
			y.t.Errorf("%s\n\t%s", sql, difference)
		}
	}
	return got.failure == nil
}

func (y *tally) putAll(sqls []string) {
	for _, sql := range sqls {
		y.put(sql, true)
	}
	y.t.Logf("of %d statements PostgreSQL answers %d, and stratad %d of those", y.sent, y.valid, y.answered)
	assert.GreaterOrEqual(y.t, 100*y.answered, 95*y.valid, "the share that is answered")
}

func TestStatementsMeanTheSame(t *testing.T) {
	t.Parallel()
	p := newPair(t, 250, synopsesYAML)
	run := func(name, settings string, test func(*tally)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			y := &tally{t: t, ours: connect(t, p.ours), theirs: connect(t, p.theirs)}
			execute(t, y.ours, "SET stratad.error = 0;"+settings)
			execute(t, y.theirs, settings)
			test(y)
		})
	}
	run("written", "", func(y *tally) {
		y.putAll(statementsIn(y.t, "values.sql", "times.sql", "queries.sql"))
	})
	run("generated", "", func(y *tally) { y.putAll(generate(*seed, *generated)) })
	// These name no table, since a stored time is UTC in every zone.
	run("zoned", "SET TIME ZONE 'America/New_York'", func(y *tally) { y.putAll(statementsIn(y.t, "times.sql")) })
	// A tool needs every one of its queries answered. The two catalogs hold different things.
	run("tools", "", func(y *tally) {
		for _, sql := range statementsIn(y.t, "charts.sql") {
			assert.True(y.t, y.put(sql, true), sql)
		}
		for _, sql := range statementsIn(y.t, "catalog.sql") {
			assert.True(y.t, y.put(sql, false), sql)
		}
	})
}
