package span_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
	"github.com/stratad/stratad/internal/sql/span"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	leaves = []string{"k", "k", "x", "p", "n", "2", "-3", "0.5", "hour(t)", "year(t)", "date_diff('minute', t, u)", "date_diff('month', u, t)"}
	forms  = []string{
		"(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s / %s)", "(%s // %s)", "(%s %% %s)", "greatest(%s, %s)", "least(%s, %s)",
		"coalesce(%s, %s)", "nullif(%s, %s)", "CASE WHEN k > 0 THEN %s ELSE %s END", "(%s > %s)::INT", "pow(%s, 2) + %s", "abs(%s) - floor(%s)",
		"round(%s) + round(%s, 1)", "ln(p) * %s + %s::BIGINT", "(- %s)::DECIMAL(18,1) + sqrt(abs(%s))",
	}
)

func expression(random *rand.Rand, depth int) string {
	if depth == 0 || random.IntN(4) == 0 {
		return leaves[random.IntN(len(leaves))]
	}
	return fmt.Sprintf("("+forms[random.IntN(len(forms))]+")", expression(random, depth-1), expression(random, depth-1))
}

func TestASpanHoldsEveryValueThatTheEngineGives(t *testing.T) {
	db, err := engine.Open(engine.Options{Threads: 1})
	require.NoError(t, err)
	defer db.Close()
	rows, err := db.Query(t.Context(), `SELECT (i % 23 - 7)::INT AS k, (i % 101) / 10 - 2 AS x, (1 + i % 7 / 4)::DECIMAL(6,2) AS p, nullif(i % 5, 0) AS n,
		TIMESTAMP '2025-12-30' + to_minutes(7 * i) AS t, TIMESTAMP '2026-01-31' + to_hours(i % 50) AS u FROM range(700) r(i)`)
	require.NoError(t, err)
	in := engine.InputOf(rows)
	defer in.Release()
	given := func(e *ast.Expr) (span.Spans, bool) {
		if e.Kind != ast.Column {
			return span.Spans{}, false
		}
		c := rows.Column(e.Name)
		return span.Spans{Each: []span.Span{spanOf(c)}, Time: c.Type.Temporal()}, true
	}
	random, finite := rand.New(rand.NewPCG(1, 2)), 0
	const rounds = 300
	for range rounds {
		text := expression(random, 3)
		e, err := parse.OverRow(t.Context(), db, rows.Schema, text)
		require.NoError(t, err, text)
		values, err := db.Query(t.Context(), "SELECT "+e.SQL+"::DOUBLE FROM "+in.SQL())
		if err != nil {
			continue // an overflow
		}
		got, truth := span.Of(e.Expr, 1, given).Each[0], spanOf(&values.Columns[0])
		assert.Equal(t, got, got.Union(truth), "%s has %+v", text, truth)
		if got.Finite() {
			finite++
		}
	}
	assert.Greater(t, finite, rounds/2)
}

func spanOf(c *row.Column) span.Span {
	s := span.Empty
	for i := range c.Len() {
		switch {
		case c.IsNull(i):
			s.Null = true
		case c.Type.Temporal():
			s = s.Union(span.Between(float64(c.Int64(i)), float64(c.Int64(i)), false))
		case math.IsNaN(c.Float(i)):
			s.High = math.Inf(1) // the engine sorts NaN above all
		default:
			s = s.Union(span.Between(c.Float(i), c.Float(i), false))
		}
	}
	return s
}
