package compound_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/bound"
	"github.com/stratad/stratad/internal/sql/compound"
	"github.com/stratad/stratad/internal/sql/plan"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// given answers any part with the same rows.
type given compound.Rows

func (g *given) Parts(...*compound.Part) []*compound.Rows {
	return []*compound.Rows{(*compound.Rows)(g)}
}

func (*given) Table([]string) string { return "t" }

// draw returns estimates of either sign with their intervals, and true values that lie at the ends of those.
func draw(random *rand.Rand) (estimates, truth *given) {
	var estimated, exact []string
	for k := range 4 {
		value := (1 + 99*random.Float64()) * []float64{1, 1, -1}[random.IntN(3)]
		ends := []float64{value - 0.9*random.Float64(), value + 0.9*random.Float64()}
		estimated = append(estimated, fmt.Sprintf("(%d, %e, %e, %e, %[3]e, %[4]e)", k, value, ends[0], ends[1]))
		exact = append(exact, fmt.Sprintf("(%d, %e)", k, ends[random.IntN(2)]))
	}
	values := func(rows []string) string { return "(VALUES " + strings.Join(rows, ", ") + ")" }
	return &given{SQL: values(estimated), Estimated: []bool{false, true}}, &given{SQL: values(exact)}
}

func TestTheTruthLiesInACarriedInterval(t *testing.T) {
	ctx := t.Context()
	db, err := engine.Open(engine.Options{Threads: 1})
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Exec(ctx, "CREATE TABLE t (k INTEGER, x DOUBLE)"))
	random := rand.New(rand.NewPCG(1, 0))
	for _, value := range []string{
		"v - p", "-v + 2 * p", "v * p", "v / p", "-3 / v", "v // p", "(10 * v)::INT // p::INT", "abs(v - p)",
		"sqrt(abs(v))", "round(v / 7, 1)", "floor(v)", "v::DECIMAL(9, 1)", "greatest(v, p) - least(v, 5)",
		"CASE WHEN v > p THEN v ELSE 1000 END", "nullif(v, 0) * (k - 2)", "sum(v * p) OVER (ORDER BY k)",
		"v / sum(v) OVER ()", "min(v) OVER () - median(v) OVER ()", "avg(v) FILTER (v < 40) OVER ()",
	} {
		root, err := bound.Bind(ctx, db, `WITH a AS (SELECT k, sum(x) AS v FROM t GROUP BY k)
			SELECT `+value+` FROM (SELECT *, lag(v, 1, 50) OVER (ORDER BY k) AS p FROM a) ORDER BY k`)
		require.NoError(t, err)
		s, why := compound.Build(root, false)
		require.Empty(t, why, value)
		checked := 0
		for range 6 {
			estimates, truth := draw(random)
			carried, err := s.Write(estimates, plan.Values{})
			require.NoError(t, err, value)
			plain, err := s.Write(truth, plan.Values{})
			require.NoError(t, err, value)
			got, err := db.Query(ctx, carried.SQL)
			if err != nil {
				require.ErrorContains(t, err, "too wide to decide", value)
				continue
			}
			want, err := db.Query(ctx, plain.SQL)
			require.NoError(t, err, value)
			for i := range want.Len() {
				require.Equal(t, want.Columns[0].IsNull(i), got.Columns[1].IsNull(i), value)
				if !want.Columns[0].IsNull(i) {
					assert.LessOrEqual(t, got.Columns[1].Float(i), want.Columns[0].Float(i)+1e-9, value)
					assert.GreaterOrEqual(t, got.Columns[2].Float(i), want.Columns[0].Float(i)-1e-9, value)
					checked++
				}
			}
		}
		assert.Greater(t, checked, 8, value)
	}
}
