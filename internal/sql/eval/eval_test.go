package eval

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	rounds = flag.Int("rounds", 2000, "how many expressions to set against the engine")
	seed   = flag.Uint64("seed", 1, "their seed")
)

// The columns that start with x hold the values at which the evaluator must decline or take care.
const rowsSQL = `SELECT n::INT AS id, (hash(n) % 41)::INT - 20 AS i, nullif((hash(n, 1) % 9)::INT - 4, 2) AS j, (hash(n, 2) % 1000000)::BIGINT * 70001 - 30000000000 AS l,
	(n % 7)::TINYINT AS tiny, nullif(n % 11, 3)::HUGEINT - 5 AS h, nullif((hash(n, 3) % 41)::INT - 20, 3) / 8 AS f, nullif(((hash(n, 4) % 2001)::INT - 1000) / 100, 1)::DECIMAL(10, 2) AS d,
	CASE WHEN n % 5 > 0 THEN n % 3 = 0 END AS b, ['', 'a', 'ab', 'B', 'é', NULL, 'a long one, past twelve bytes', '2001-03-04'][1 + (hash(n, 5) % 8)::INT] AS s,
	CASE WHEN n % 13 > 0 THEN make_timestamp((hash(n, 6) % 2200000000000000)::BIGINT - 300000000000000) END AS t, DATE '2001-02-20' + nullif(n % 20, 7)::INT AS day,
	[2147483647, -2147483648, 0][1 + n % 3]::INT AS xi, [9223372036854775807, -9223372036854775808, 9007199254740993][1 + n % 3]::BIGINT AS xl,
	['nan', '-inf', '-0.0', '0', '1e308'][1 + n % 5]::DOUBLE AS xf, ['infinity', '0044-03-15 (BC)', '2001-03-04'][1 + n % 3]::TIMESTAMP AS xt,
	(n - 9)::HUGEINT * 1000000000000000000000 AS xh, 90071992547409.93::DECIMAL(18, 2) + n AS xd FROM range(1100) r(n)`

// grammar has, for each sort of value, its leaves and then its forms, in which a capital after $ is a sort.
var grammar = map[byte][2][]string{
	'N': {
		strings.Fields("i i i j j j l l h f f f d d tiny 0 1 1 -3 7 100 2147483647 -2147483648 5000000000 0.5 -1.25 00.10 1e2 NULL xi xl xf xh xd"),
		{
			"($N + $N)", "($N - $N)", "($N * $N)", "($N / $N)", "($N / 4)", "($N // 3)", "($N % -7)", "($N // $N)", "($N % $N)", "(- $N)", "abs($N)", "floor($N)", "ceil($N)", "round($N)",
			"round($N / 7, 2)", "greatest($N, $N)", "least($N, $N, $N)", "coalesce($N, $N)", "CASE WHEN $B THEN $N END", "CASE WHEN $B THEN $N WHEN $B THEN $N ELSE $N END",
			"$N::DOUBLE", "$N::BIGINT", "$N::INT", "$N::TINYINT", "$N::HUGEINT", "$B::INT", "lower_bound($N)", "relative_error($N)", "epoch($T)", "second($T)", "minute($T)", "hour($T)",
			"day($T)", "dayofweek($T)", "isodow($T)", "dayofyear($T)", "month($T)", "quarter($T)", "year($T)",
		},
	},
	'B': {
		{"b", "b", "(j > 0)", "(i <= 3)", "(i < -2)", "(4 < i)", "(l >= 70001)", "(i <> 0)", "(xl = 9007199254740993)", "(xi > -2147483648)", "(xl < 0)", "(xt >= $L)", "true", "false", "NULL"},
		{
			"($N < $N)", "($N >= $N)", "($N = $N)", "($N <> $N)", "($S <= $S)", "($S = $S)", "($T > $T)", "($T = $T)", "($T >= $L)", "($L < $T)", "($T = $L)", "($B = $B)",
			"($B AND $B)", "($B OR $B)", "($B AND $B AND $B)", "($B OR $B OR $B)", "(NOT $B)", "($N IS NULL)", "($S IS NOT NULL)", "($N IN (1, -3, 0.5))", "($N NOT IN (0, 2))",
			"($N IN (1, NULL))", "($S IN ('a', 'é', ''))", "($T IN ($L, $L))", "($N BETWEEN $N AND $N)", "($T BETWEEN $L AND $L)", "coalesce($B, false)", "CASE WHEN $B THEN $B ELSE $B END", "$B::BOOLEAN",
		},
	},
	'S': {{"s", "s", "'a'", "''", "'b'", "NULL", "upper('b')"}, {"coalesce($S, $S)", "greatest($S, $S)", "CASE WHEN $B THEN $S ELSE $S END", "$S::VARCHAR"}},
	'T': {
		{"t", "t", "t", "day", "day", "xt", "DATE '2001-03-04'", "$L::TIMESTAMP", "$L::TIMESTAMPTZ", "(TIMESTAMP '2001-03-05' - INTERVAL 1 DAY)"},
		{
			"$T::DATE", "$T::TIMESTAMP", "$T::TIMESTAMPTZ", "date_trunc('second', $T)", "date_trunc('minute', $T)", "date_trunc('hour', $T)", "date_trunc('day', $T)", "date_trunc('week', $T)",
			"date_trunc('month', $T)", "date_trunc('quarter', $T)", "date_trunc('year', $T)", "least($T, $T)", "coalesce($T, $L)", "CASE WHEN $B THEN $T ELSE $T END",
		},
	},
	'L': {{"'2001-03-04'", "'2001-03-04 00:00:00'", "'2001-03-04T05:06:07.89Z'", "'2001-03-04 09:00:00+09'", "'1969-12-31 23:59:59.5+00'", "'2001/3/4'", "'2001-02-30'"}},
}

type generator struct{ *rand.Rand }

func (g generator) one(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) expand(form string, depth int) string {
	before, after, found := strings.Cut(form, "$")
	if !found {
		return form
	}
	choices := grammar[after[0]]
	if depth <= 0 || choices[1] == nil || g.IntN(5) == 0 {
		return before + "(" + g.expand(g.one(choices[0]...), 0) + ")" + g.expand(after[1:], depth)
	}
	return before + "(" + g.expand(g.one(choices[1]...), depth-1) + ")" + g.expand(after[1:], depth)
}

type bed struct {
	*testing.T
	db   *engine.DB
	rows *row.Batch
	from string
}

func newBed(t *testing.T) bed {
	db, err := engine.Open(engine.Options{Threads: 1})
	require.NoError(t, err)
	t.Cleanup(db.Close)
	rows, err := db.Query(t.Context(), rowsSQL)
	require.NoError(t, err)
	in := engine.InputOf(rows)
	t.Cleanup(in.Release)
	require.NoError(t, db.Exec(t.Context(), "CREATE TABLE t AS "+rowsSQL))
	return bed{t, db, rows, in.SQL()}
}

// plan returns nil for a query that does not bind.
func (b bed) plan(ctx context.Context, sql string) *plan.Aggregation {
	for name, standIn := range bound.Marked {
		sql = strings.ReplaceAll(sql, name+"(", standIn)
	}
	root, err := bound.Bind(ctx, b.db, sql)
	if errors.As(err, new(bound.Unavailable)) {
		return nil
	}
	require.NoError(b, err, sql)
	a, _ := plan.Build(root, engine.Zoned(ctx)).At(plan.Values{})
	return a
}

// agree compares the types, and the values to the bit. The router only evaluates what binds, so nothing else counts.
func (b bed) agree(ctx context.Context, got *row.Batch, sql string) (compared bool) {
	if _, err := b.db.Describe(ctx, sql); got == nil || err != nil {
		return false
	}
	want, err := b.db.Query(ctx, sql)
	require.NoError(b, err, sql)
	if !assert.Equal(b, row.Types(want.Columns), row.Types(got.Columns), sql) || !assert.Equal(b, want.Len(), got.Len(), sql) {
		return true
	}
	for k := range want.Columns {
		for i := range want.Len() {
			if w, g := &want.Columns[k], &got.Columns[k]; w.IsNull(i) != g.IsNull(i) || (!slices.Equal(w.Bytes(i), g.Bytes(i)) && (!w.Type.Float() || cmp.Compare(w.Float(i), g.Float(i)) != 0)) {
				b.Errorf("%s\nrow %d, column %d: got %s, want %s", sql, i, k, g.Text(i), w.Text(i))
				return true
			}
		}
	}
	return true
}

func TestExpressionsMatchTheEngine(t *testing.T) {
	b, g, compared := newBed(t), generator{rand.New(rand.NewPCG(*seed, 0))}, 0
	halves := Rows{b.rows.Schema, []*row.Batch{b.rows.Take(row.Sequence(40)), row.NewBatch(b.rows.Schema), b.rows.Take(row.Sequence(b.rows.Len())[40:])}}
	for range *rounds {
		ctx := engine.WithZone(t.Context(), g.one("", "", "", "Asia/Tokyo"))
		s := b.plan(ctx, g.expand("SELECT DISTINCT "+g.one("$N", "$N", "$B", "$B", "$S", "$T")+" FROM t"+g.one("", "", " WHERE $B"), 1+g.IntN(3)))
		if s == nil {
			continue
		}
		item := s.Groups[0]
		v := New(ctx, b.db)
		v.Scratch = row.NewScratch() // which holds what earlier rounds left
		if b.agree(ctx, v.Project(halves, s.Filter, []*ast.Expr{item}), fmt.Sprintf("SELECT %s FROM %s WHERE %s", item.SQL(), b.from, s.Filter.SQL())) {
			compared++
		}
		v.Scratch.Release()
	}
	t.Logf("compared %d of %d", compared, *rounds)
	assert.Greater(t, compared, *rounds/3, "too many were declined")
}

func TestAggregationsMatchTheEngine(t *testing.T) {
	b, g, compared := newBed(t), generator{rand.New(rand.NewPCG(*seed, 1))}, 0
	for range *rounds / 5 {
		// Sums of eighths do not depend on their order.
		aggregate := func() string {
			return g.one("count(*)", "count($N)", "sum(i)", "sum(f)", "sum(d)", "sum(xl)", "sum(xh)", "sum(tiny)", "min($N)", "max($N)", "max($S)", "min($T)") + g.one("", "", " FILTER (WHERE $B)")
		}
		keys := g.one("", "$N AS p, ", "$S AS p, $B AS q, ", "$T AS p, ")
		order := "v" + g.one("", " DESC", " NULLS FIRST", " DESC NULLS FIRST") + []string{"", ", p", ", p DESC, q"}[strings.Count(keys, ",")]
		a := b.plan(t.Context(), g.expand(fmt.Sprintf("SELECT %s%s AS v, %s FROM t %s GROUP BY ALL %s ORDER BY %s %s", keys, aggregate(), g.one(aggregate(), "sum(j) / count(*)"),
			g.one("", "WHERE $B"), g.one("", "HAVING count(*) > 30"), order, g.one("", "LIMIT 3", "LIMIT 0", "LIMIT 5 OFFSET 2")), g.IntN(2)))
		if a == nil {
			continue
		}
		v := New(t.Context(), b.db)
		got := v.Finish(v.Group(Of(b.rows), a.Filter, a.Groups, a.Aggregates), a.Steps, a.Outputs)
		if b.agree(t.Context(), got, plan.FinishSQL(plan.GroupSQL(b.from, a.Filter, a.Groups, a.Aggregates), a.Steps, a.Outputs)) {
			compared++
		}
	}
	t.Logf("compared %d of %d", compared, *rounds/5)
	assert.Greater(t, compared, *rounds/15, "too many were declined")
}

func TestTheEngineTakesWhatIsDeclined(t *testing.T) {
	b := newBed(t)
	for sql, failure := range map[string]string{
		"upper(s)": "", "xf + 1": "", "xi + 1": "Overflow", "i % j": "Division by zero",
		"CASE WHEN '2001-03-04'::TIMESTAMPTZ IN ('2001-03-04', '2001-02-30') THEN t ELSE xt END": "out of range",
	} {
		v, items := New(t.Context(), b.db), b.plan(t.Context(), "SELECT DISTINCT "+sql+" FROM t").Groups
		assert.Nil(t, v.Project(Of(b.rows), nil, items), sql)
		if got, err := v.Select(Of(b.rows), nil, items); failure != "" {
			assert.ErrorContains(t, err, failure)
		} else {
			assert.True(t, b.agree(t.Context(), got, "SELECT "+sql+" FROM "+b.from), sql)
		}
	}
}
