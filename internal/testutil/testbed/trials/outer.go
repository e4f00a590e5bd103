package trials

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/testutil/querygen"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// OuterFormsAgree puts so many statements of each outer form to each exact route, and holds them to the oracle.
func OuterFormsAgree(t *testing.T, open Open, seed uint64, each int) {
	const (
		byDay  = `[shop, "date_trunc('day', placed)"]`
		totals = "samples: [{name: s, table: orders, qcs: " + byDay + ", fraction: 0.4, min_rows: 0}]"
		rollup = "rollups: [{name: r, table: orders, group_by: " + byDay + ", totals: [items, delta, price, weight]}]"
	)
	summed := querygen.Settled()
	summed.Aggregates = slices.DeleteFunc(summed.Aggregates, func(call string) bool { return call == "count(channel)" })
	for _, route := range []struct {
		kind           answer.Kind
		from, synopsis string
		words          querygen.Vocabulary
	}{
		{answer.Totals, "orders", totals, summed},
		{answer.Rollup, "orders", rollup, summed},
		{answer.Sample, "s", "samples: [{name: s, table: orders, qcs: [customer], fraction: 1}]", querygen.Estimable()},
		{answer.Base, "orders", "", querygen.Everything()},
	} {
		t.Run(string(route.kind), func(t *testing.T) {
			bed := openWithShops(t, open, route.synopsis, 2000)
			generator := querygen.New(seed, route.words)
			for _, form := range querygen.Forms {
				// A filter can send a statement another way, so it goes on until enough have taken this one.
				for taken, asked := 0, 0; taken < each; asked++ {
					require.Less(t, asked, 5+5*each, "%s seldom takes the route", form.Name)
					q := generator.Outer(form)
					sql := q.On(route.from)
					got, err := bed.Router().Session().Execute(t.Context(), sql+" WITH ERROR 0")
					require.NoError(t, err, sql)
					assert.True(t, got.Exact && got.AllGroups, sql)
					assert.NoError(t, testbed.Same(got, bed.Truth(t.Context(), q.On("orders")), false), "%s\nfrom %+v", sql, got.Route)
					if got.Route.Kind == route.kind {
						taken++
					}
				}
			}
		})
	}
}

func openWithShops(t *testing.T, open Open, synopses string, rows int) *testbed.Bed {
	bed := open(t, fmt.Sprintf("tables:\n  - %s\n  - %s\n%s", querygen.Table("orders"), querygen.ShopsTable, synopses))
	bed.Load("orders", querygen.Rows(rows))
	bed.Load("shops", querygen.ShopsRows)
	bed.Settle()
	return bed
}

// OuterFormsKeepThePromise puts statements of each outer form to a sample, until so many are estimated.
func OuterFormsKeepThePromise(t *testing.T, open Open, seed uint64, each int) {
	bed := openWithShops(t, open, "samples: [{name: s, table: orders, qcs: [shop], fraction: 0.5, min_rows: 0}]", 20_000)
	bed.Run("resample")
	generator := querygen.New(seed, querygen.Vocabulary{
		Groups:     []string{"items > 2", "paid IS TRUE", "customer % 3 = 0", "shop = 'north'"},
		Filters:    []string{"customer < 400", "weight > 2.5", "hour(due) + customer % 5 > 1"},
		Aggregates: []string{"count(*)", "sum(weight)", "avg(weight)", "sum(customer)", "count(items)"},
	})
	terms := contract.Contract{Error: 0.4}
	var broken, covered share
	kinds := map[answer.Kind]int{}
	for _, form := range querygen.Forms {
		for taken, asked := 0, 0; taken < each; asked++ {
			require.Less(t, asked, 5+5*each, "%s is seldom estimated", form.Name)
			q := generator.Outer(form)
			sql := q.On("orders")
			got := bed.Ask(fmt.Sprintf("%s WITH ERROR %g BEHAVIOR 'partial_run_on_base_table'", sql, terms.Error))
			require.True(t, got.AllGroups, sql)
			values, err := testbed.Pair(got, bed.Truth(t.Context(), sql), q.Keys)
			require.NoError(t, err, "%s\nfrom %+v", sql, got.Route)
			kinds[got.Route.Kind]++
			if !got.Exact || !form.Carries {
				taken++
			}
			if !got.Exact {
				broken.add(!holds(t, values, terms, &covered))
			}
		}
	}
	t.Logf("%v; %d of %d estimated answers break the promise, and %.3f of %d intervals cover",
		kinds, broken.held, broken.of, covered.ratio(), covered.of)
	assert.LessOrEqual(t, broken.ratio(), mostBroken)
	assert.GreaterOrEqual(t, covered.ratio(), coverageOfEach)
}

// holds reports whether all of an answer's estimates are within the error, and counts their intervals.
func holds(t *testing.T, values []testbed.Paired, terms contract.Contract, covered *share) bool {
	all := true
	for _, v := range values {
		require.NotEqual(t, contract.Unbounded, v.Certainty)
		if v.Certainty == contract.Bounded {
			covered.add(v.Covered())
			all = all && terms.Within(v.Value, v.Truth)
		}
	}
	return all
}
