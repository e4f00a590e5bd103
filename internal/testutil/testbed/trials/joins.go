package trials

import (
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/querygen"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// star opens a bed with so many generated orders, their dimensions and some synopses.
func star(t *testing.T, open Open, rows int, synopses string) *testbed.Bed {
	tables := "tables:\n  - " + querygen.Table("orders")
	for _, d := range querygen.Dimensions() {
		tables += "\n  - " + d.Table
	}
	bed := open(t, tables+"\n"+synopses)
	bed.Load("orders", querygen.Rows(rows))
	for _, d := range querygen.Dimensions() {
		bed.Load(d.Name, d.Rows)
	}
	bed.Run("resample")
	return bed
}

// JoinsAgree puts generated joins to each exact route, and holds them to the oracle. Where keys repeat, none may take them.
func JoinsAgree(t *testing.T, open Open, seed uint64, queries int) {
	const keys = `[shop, customer, "date_trunc('day', placed)"]`
	for _, route := range []struct {
		kind     answer.Kind
		synopsis string
		words    querygen.Vocabulary
	}{
		{answer.Sample, "samples: [{name: s, table: orders, qcs: [channel], fraction: 1}]", querygen.Estimable()},
		{answer.Totals, "samples: [{name: s, table: orders, qcs: " + keys + ", fraction: 1, measures: []}]", querygen.Settled()},
		{answer.Rollup, "rollups: [{name: r, table: orders, group_by: " + keys + ", totals: [items, delta, price, weight, placed, due, channel]}]",
			querygen.Settled()},
	} {
		t.Run(string(route.kind), func(t *testing.T) {
			t.Parallel()
			bed, taken := star(t, open, 2000, route.synopsis), 0
			ask := func(q querygen.Query) answer.Route {
				got, err := bed.Router().Session().Execute(t.Context(), q.On("orders"))
				require.NoError(t, err, q.On("orders"))
				assert.True(t, got.Exact && got.AllGroups, q.On("orders"))
				assert.NoError(t, testbed.Same(got, bed.Truth(t.Context(), q.On("orders")), q.Ordered), "%s\n%+v", q.On("orders"), got.Route)
				return got.Route
			}
			unique, repeated := querygen.New(seed, querygen.Joined(route.words)), querygen.New(seed, querygen.Duplicated(route.words))
			for range queries {
				q := unique.Next()
				if got := ask(q); got.Kind == route.kind {
					taken++
				} else if got.Kind == answer.Base {
					t.Logf("%s\n%s", q.On("orders"), got.Reason)
				}
			}
			assert.Greater(t, taken, queries/2)
			for range queries / 5 {
				q := repeated.Next()
				assert.Equal(t, answer.Base, ask(q).Kind, q.On("orders"))
			}
		})
	}
}

// JoinsKeepThePromise puts generated joins to a sample, under a contract that some groups miss.
func JoinsKeepThePromise(t *testing.T, open Open, seed uint64, queries int) {
	const allowed, clause = 0.25, " WITH ERROR 0.25 BEHAVIOR 'partial_run_on_base_table'"
	bed := star(t, open, 20_000, "samples: [{name: s, table: orders, qcs: [shop], fraction: 0.25, min_rows: 0}]")
	generator := querygen.New(seed, querygen.Joined(querygen.Estimable()))
	kinds, estimated, broken := map[answer.Kind]int{}, 0, 0
	for range queries {
		q := generator.Next()
		if q.Selective {
			continue // Expected needs to know which value selects
		}
		sql := q.On("orders")
		got := bed.Ask(sql + clause)
		worst, err := testbed.Expected{All: bed.Truth(t.Context(), sql), Keys: q.Keys}.Check(got, allowed)
		require.NoError(t, err, "%s\n%+v", sql, got.Route)
		kinds[got.Route.Kind]++
		if got.Exact {
			assert.Less(t, worst, 1e-6, "%s\n%+v", sql, got.Route)
			continue
		}
		estimated++
		if worst > allowed {
			broken++
		}
	}
	t.Logf("%v; %d of %d estimated answers have a value outside the error", kinds, broken, estimated)
	assert.Greater(t, estimated, queries/8)
	assert.Positive(t, kinds[answer.Mixed])
	assert.LessOrEqual(t, float64(broken), 1+mostBroken*float64(estimated))
}
