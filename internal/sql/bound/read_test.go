package bound_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	rounds = flag.Int("rounds", 400, "how many expressions to set against the engine")
	seed   = flag.Uint64("seed", 1, "their seed")
)

const table = `CREATE TABLE t AS SELECT n, (n * 9 - 100)::TINYINT AS tiny, nullif(n * 77 - 900, 24)::INT AS i, n * 7000000001 AS l,
	(n - 9)::HUGEINT AS h, (n * 1.37 - 9)::DECIMAL(10, 2) AS d, (n / 7)::DECIMAL(18, 6) AS e, (n - 8) / 8 AS f, (n / 3)::FLOAT AS r,
	['5', '2001-03-04', NULL][1 + n % 3] AS s, TIMESTAMP '2001-03-04' + to_hours(5 * n) AS ts, ts::DATE AS day FROM range(20) r(n)`

// grammar has, for each sort of value, its leaves and then its forms, in which a capital after $ is a sort.
var grammar = map[byte][2][]string{
	'N': {
		strings.Fields("tiny i i l h d d e f r 0 1 -3 100 200 5000000000 -2147483648 0.5 .25 -1.250 00.10 1e2 -0e0 NULL '5' (1+2) (1.5*2)"),
		strings.Split(`$N + $N;$N - $N;$N * $N;$N * $N;$N / $N;$N // $N;$N % $N;-$N;abs($N);round($N, 1);pow($N, 2);greatest($N, $N);`+
			`coalesce($N, $N, $N);nullif($N, $N);CASE WHEN $B THEN $N END;if($B, $N, $N);$N::SMALLINT;$N::INT;$N::BIGINT;$N::HUGEINT;`+
			`$N::DOUBLE;$N::FLOAT;$N::DECIMAL;$N::DECIMAL(38, 4);$N::DECIMAL(12, 0);TRY_CAST($N AS TINYINT);epoch($T);year($T);`+
			`length(concat(s, $N));len([$N, $N]);length(substr(s, $N::INT))`, ";"),
	},
	'B': {
		{"i > 0", "true", "NULL"},
		strings.Split(`$N < $N;$N = $N;$N >= $N;$N IN ($N, $N);$N BETWEEN $N AND $N;$N IS DISTINCT FROM $N;$T < $T;$T = $T;`+
			`$T BETWEEN $T AND $T;$T IN ($T, $T);$B AND $B;NOT $B;s = '5';s IN ('5', NULL);list_contains([1, 100], $N)`, ";"),
	},
	'T': {
		{"ts", "ts", "day", "'2001-03-05'", "'2001-03-05 06:00'", "DATE '2001-03-06'", "TIMESTAMPTZ '2001-03-05 01:00+03'", "NULL"},
		strings.Split(`$T::DATE;$T::TIMESTAMP;$T::TIMESTAMPTZ;date_trunc('Days', $T);date_trunc('hour', $T);least($T, $T);coalesce($T, $T);`+
			`$T + INTERVAL 90 MINUTE;$T - INTERVAL '1 month -2 days 0.5 seconds';if($B, $T, $T)`, ";"),
	},
}

type generator struct{ *rand.Rand }

func (g generator) one(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) expand(form string, depth int) string {
	before, after, found := strings.Cut(form, "$")
	if !found {
		return form
	}
	choices := grammar[after[0]][1]
	if depth <= 0 || g.IntN(5) == 0 {
		choices = grammar[after[0]][0]
	}
	return before + "(" + g.expand(g.one(choices...), depth-1) + ")" + g.expand(after[1:], depth)
}

func open(t *testing.T) *engine.DB {
	db, err := engine.Open(engine.Options{Threads: 1, Setup: []string{table}})
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}

func TestWhatIsReadHasTheTypeAndValuesOfWhatWasWritten(t *testing.T) {
	db, g, compared := open(t), generator{rand.New(rand.NewPCG(*seed, 0))}, 0
	for range *rounds {
		ctx := engine.WithZone(t.Context(), g.one("", "", "Asia/Tokyo"))
		// Each group has one row, so that no sum depends on its order.
		form := g.one("$N", "$N", "$B", "$B", "$T", "sum($N)", "avg($N)", "min($N)", "count($N)", "max($T)", "quantile_disc($N, 0.3)")
		written := "SELECT " + g.expand(form, 1+g.IntN(3)) + " AS v FROM t GROUP BY n, tiny, i, l, h, d, e, f, r, s, ts, day ORDER BY n"
		const shown = "SELECT any_value(typeof(#1)) || list(#1)::VARCHAR FROM ("
		want, err := db.Query(ctx, shown+written+")")
		if err != nil {
			continue
		}
		root, err := bound.Bind(ctx, db, written)
		require.NoError(t, err, written)
		a, err := plan.Build(root, engine.Zoned(ctx)).At(plan.Values{})
		if errors.Is(err, plan.Unplannable("it has a constant that is not a number")) {
			continue
		}
		require.NoError(t, err, written)
		read := plan.FinishSQL(plan.GroupSQL("t", a.Filter, a.Groups, a.Aggregates), a.Steps, a.Outputs)
		got, err := db.Query(ctx, shown+read+")")
		if assert.NoError(t, err, written) {
			assert.Equal(t, want.Columns[0].Text(0), got.Columns[0].Text(0), "%s\nread as %s", written, a.Spell(a.Outputs[0]))
		}
		compared++
	}
	assert.Greater(t, compared, *rounds/2)
}

func TestSpellingsThatMeanTheSameAreReadAlike(t *testing.T) {
	db := open(t)
	rows, err := db.Query(t.Context(), "FROM t")
	require.NoError(t, err)
	read := func(sql string) *ast.Expr {
		e, err := bound.OfRow(t.Context(), db, rows.Schema, sql)
		require.NoError(t, err)
		return e
	}
	for want, spellings := range map[string][]string{
		"i > 15":                   {"I > 15", "i::BIGINT > 15", "CAST(i AS DECIMAL) > 15::BIGINT"},
		"date_trunc('month', ts)":  {"DATETRUNC('MONTH', ts::TIMESTAMP)", "date_trunc('months', ts)"},
		"date_trunc('month', day)": {"date_trunc('month', day::TIMESTAMP)"},
		"hour(ts)":                 {"extract(HOUR FROM ts)", "date_part('hour', ts)"},
		"nullif(i, 0)":             {"CASE WHEN i = 0 THEN NULL ELSE i END"},
		"ts >= '2001-03-05'":       {"ts >= TIMESTAMP '2001-03-05'", "ts >= '2001-03-05'::DATETIME"},
		"time_bucket(CAST('5 minutes' AS INTERVAL), ts)": {
			"time_bucket(INTERVAL 5 MINUTE, ts)", "time_bucket(INTERVAL '300 seconds', ts)", "time_bucket('5 minutes', ts)",
		},
	} {
		for _, sql := range append(spellings, want) {
			assert.Equal(t, want, read(sql).String(), sql)
		}
	}
}
