package qcs_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
	"github.com/stratad/stratad/qcs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// bed has a table whose times run over a change of the clocks in New York and on Lord Howe Island.
type bed struct {
	*testing.T
	db     *engine.DB
	schema row.Schema
}

func newBed(t *testing.T, start string) bed {
	db, err := engine.Open(engine.Options{Threads: 1, Setup: []string{`CREATE TABLE t AS SELECT n % 3 AS k, nullif(n // 40, 7) AS x,
		['-0.0', '0.0', '1.5', 'nan', '-nan'][1 + n % 5]::DOUBLE AS z,
		CASE WHEN n > 0 THEN TIMESTAMP '` + start + `' + to_minutes(11 * n) END AS ts, 0::UBIGINT AS _priority FROM range(1500) r(n)`}})
	require.NoError(t, err)
	t.Cleanup(db.Close)
	none, err := db.Query(t.Context(), "SELECT k, x, z, ts FROM t LIMIT 0")
	require.NoError(t, err)
	return bed{t, db, none.Schema}
}

func (b bed) set(keys ...string) qcs.Set {
	set, err := qcs.Compile(b.Context(), b.db, b.schema, keys)
	require.NoError(b, err)
	return set
}

func (b bed) expr(sql string) *ast.Expr {
	e, err := bound.OfRow(b.Context(), b.db, b.schema, sql)
	require.NoError(b, err)
	return e
}

// breaches counts the rows for which a condition on the row and its cell holds.
func (b bed) breaches(ctx context.Context, set qcs.Set, condition string) (int64, error) {
	items := []string{"k", "x", "z", "ts", "count(*) OVER cell AS " + ast.Ident(qcs.RowsColumn)}
	for _, key := range set.Keys().Names() {
		items = append(items, fmt.Sprintf("first(%s) OVER cell AS %[1]s", ast.Ident(key)))
	}
	for _, f := range b.schema {
		for function, stat := range map[string]row.Stat{"min": row.StatMin, "max": row.StatMax, "count": row.StatCount} {
			items = append(items, fmt.Sprintf("%s(%s) OVER cell AS %s", function, f.Name, ast.Ident(row.StatName(f.Name, stat))))
		}
	}
	counted, err := b.db.Query(ctx, fmt.Sprintf("SELECT count(*) FROM (SELECT %s FROM %s WINDOW cell AS (PARTITION BY %s)) WHERE %s",
		strings.Join(items, ", "), set.Keyed("t"), ast.Idents(set.Keys().Names()), condition))
	if err != nil {
		return 0, err
	}
	return counted.Columns[0].Int64(0), nil
}

// covers reports whether the set gives an expression for every cell, and checks it against each row's own value.
func (b bed) covers(zone string, set qcs.Set, sql string) bool {
	if zone != "" {
		set = set.Zoned()
	}
	covered, ok := set.Cover(b.expr(sql))
	if !ok {
		return false
	}
	wrong, err := b.breaches(engine.WithZone(b.Context(), zone), set, "("+sql+") IS DISTINCT FROM "+covered.SQL())
	if err != nil {
		assert.ErrorContains(b, err, "offset cuts through a bucket", sql)
		return false
	}
	assert.Zero(b, wrong, "%s by %s in %q", sql, set, zone)
	return true
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func inZone(zone string) string { return "(ts AT TIME ZONE 'UTC' AT TIME ZONE '" + zone + "')" }

func TestACoveredTimeIsTheSameForAllOfACell(t *testing.T) {
	b, random, covered := newBed(t, "2001-03-23"), rand.New(rand.NewPCG(1, 0)), 0
	grains := []string{
		"date_trunc('hour', $)", "date_trunc('day', $)", "date_trunc('week', $)", "date_trunc('month', $)", "$::DATE",
		"time_bucket(INTERVAL 30 MINUTE, $)", "time_bucket(INTERVAL 7 HOUR, $)", "time_bucket(INTERVAL 2 DAY, $)", "floor(epoch($) / 7200)",
	}
	const rounds = 250
	for range rounds {
		key := pick(random, grains[0], grains[5], pick(random, grains...))
		moved := pick(random, "ts", "ts", "(ts::TIMESTAMPTZ)", "(ts AT TIME ZONE 'Asia/Kolkata')",
			inZone("America/New_York"), inZone("Asia/Kolkata"), inZone("Australia/Lord_Howe"))
		moved = "(" + moved + pick(random, "", "", " + INTERVAL 1 DAY", " - INTERVAL 5 HOUR", " + INTERVAL 30 MINUTE", " - INTERVAL 1 MONTH") + ")"
		needed := pick(random, append(grains, "hour($)", "dayname($)", "strftime($, '%Y-%m')", "minute($)")...)
		zone := pick(random, "", "", "America/New_York", "Asia/Kolkata")
		if b.covers(zone, b.set(strings.ReplaceAll(key, "$", "ts")), strings.ReplaceAll(needed, "$", moved)) {
			covered++
		}
	}
	assert.Greater(t, covered, rounds/4)
}

func TestHoursCoverAZonesDaysOnlyWhileItsOffsetIsWhole(t *testing.T) {
	for _, c := range []struct {
		start, zone string
		covered     bool
	}{
		{"2001-03-23", "America/New_York", true},
		{"2001-03-23", "Asia/Kolkata", false},
		{"2001-03-23", "Australia/Lord_Howe", false},
		{"2010-03-23", "America/Caracas", false},
		{"2020-03-23", "America/Caracas", true},
		{"1880-03-23", "America/New_York", false},
	} {
		b := newBed(t, c.start)
		assert.Equal(t, c.covered, b.covers("", b.set("date_trunc('hour', ts)"), inZone(c.zone)+"::DATE"), c)
	}
}

func TestAFloatKeyStandsInOnlyWhereNoSignShows(t *testing.T) {
	b := newBed(t, "2001-03-23")
	for sql, want := range map[string]bool{
		"z": true, "z > 0": true, "floor(z * 2) + 1 IN (1, 4)": true, "signbit(abs(z))": true, "(z > 0)::VARCHAR": true,
		"signbit(z)": false, "signbit(-z * 2)": false, "z::VARCHAR": false, "atan2(coalesce(z, 1), -1) > 0": false, "1 / z": false,
	} {
		assert.Equal(t, want, b.covers("", b.set("z"), sql), sql)
	}
}

func TestADecisionHoldsForEveryRowOfItsCell(t *testing.T) {
	b, random := newBed(t, "2001-03-23"), rand.New(rand.NewPCG(1, 1))
	var condition func(depth int) string
	condition = func(depth int) string {
		operator := pick(random, " < ", " <= ", " = ", " <> ", " >= ", " > ")
		if depth == 0 {
			return pick(random, "x"+operator+"8", "20.5"+operator+"x", "x"+operator+"k", "ts"+operator+"'2001-03-25 12:00'",
				"k"+operator+"1", "z"+operator+"0", "x IS NULL", "ts IS NOT NULL", "x"+operator+"NULL")
		}
		return pick(random, "", "NOT ") + "(" + condition(depth-1) + pick(random, " AND ", " OR ") + condition(random.IntN(depth)) + ")"
	}
	sets, decided := []qcs.Set{b.set("ts::DATE"), b.set("k", "date_trunc('hour', ts)")}, int64(0)
	const rounds = 60
	for i := range rounds {
		sql, set := condition(random.IntN(3)), sets[i%2]
		d := set.Decide(b.expr(sql))
		wrong, err := b.breaches(t.Context(), set, fmt.Sprintf("%s IS NULL OR %s IS NULL OR if((%s) IS TRUE, %[2]s, %[1]s)", d.All.SQL(), d.None.SQL(), sql))
		require.NoError(t, err)
		assert.Zero(t, wrong, sql)
		rows, err := b.breaches(t.Context(), set, d.All.SQL()+" OR "+d.None.SQL())
		require.NoError(t, err)
		decided += rows
	}
	assert.Greater(t, decided, int64(rounds*1500/2))
}

func TestMatch(t *testing.T) {
	b := newBed(t, "2001-03-23")
	query := []*ast.Expr{b.expr("k + 1"), b.expr("ts > '2001-03-25 00:30'")}
	for want, keys := range map[qcs.Fit][]string{
		qcs.Equal: {"k", "ts::DATE"}, qcs.Superset: {"x", "k", "ts"}, qcs.Subset: {"k"},
		qcs.Overlap: {"k", "x"}, qcs.Uniform: nil, qcs.Disjoint: {"x"},
	} {
		assert.Equal(t, want, b.set(keys...).Match(query).Fit, keys)
	}
	assert.Equal(t, []string{"ts"}, b.set("k").Match(query).Missing)
}

// Checkpoints and rollups' columns hold these names.
func TestNamesStayAsStored(t *testing.T) {
	b := newBed(t, "2001-03-23")
	for sql, want := range map[string]string{
		"K::bigint":                           "CAST(k AS BIGINT)",
		"extract(HOUR FROM ts)":               "hour(ts)",
		"DATETRUNC('Day', ts)":                "date_trunc('day', ts)",
		"time_bucket(INTERVAL 1 DAY, ts)":     "time_bucket(to_days(CAST(trunc(CAST(1 AS DOUBLE)) AS INTEGER)), ts)",
		"x BETWEEN '1' AND 2":                 "(x >= coalesce('1', x, 2)) AND (x <= 2)",
		"if(x NOT IN (1, NULL), -1.5e3, 1_0)": "CASE WHEN (NOT (x IN (1, NULL))) THEN (-1.5e3) ELSE 10 END",
	} {
		assert.Equal(t, []string{want}, b.set(sql).Names())
	}
}
