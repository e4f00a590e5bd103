package rollup_test

import (
	"flag"
	"math"
	"regexp"
	"slices"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/testutil/querygen"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	queries   = flag.Int("queries", 150, "how many queries each generated test asks")
	querySeed = flag.Uint64("query-seed", 1, "the seed of the generated queries")
)

var orders = "tables:\n  - " + querygen.Table("orders") + `
rollups:
  - name: daily
    table: orders
    group_by: ["date_trunc('day', placed) AS day", shop, paid]
    totals: [items, delta, price, weight, channel, placed, due]
    distinct: [customer, channel, price]
    quantiles: [delta, price, weight]`

func covered() querygen.Vocabulary {
	v := querygen.Settled()
	v.Groups = append(v.Groups, "paid", "shop || paid", "time_bucket(INTERVAL 4 DAY, placed)", "floor(epoch(placed) / 172800) * 172800", "placed::DATE > '2024-03-09' AND paid")
	v.Filters = append(v.Filters, "paid", "paid IS NOT TRUE", "1 = 1", "placed >= '2024-03-05 13:30'", "placed < TIMESTAMP '2024-04-02 00:00:01'",
		"placed BETWEEN '2024-02-29 23:00' AND '2024-03-20 07:15'", "placed <= TIMESTAMPTZ '2024-03-31 02:30:00+02'", "placed = '2024-02-20 00:24:00'", "placed IS NULL")
	v.Aggregates = append(v.Aggregates, "count(paid)", "count_if(paid)", "sum(paid::INT)", "avg(CASE WHEN paid THEN 1.5 ELSE 0 END)", "sum(length(shop) / 4)",
		"sum(CASE WHEN paid THEN price END)", "sum(CASE WHEN paid THEN items ELSE 0 END)", "sum(CASE WHEN placed > '2024-03-07 09:00' THEN weight ELSE 0 END)",
		"max(day(placed))", "count(DISTINCT week(placed))")
	v.Others = append(v.Others, "min(paid)", "min(upper(shop))")
	return v
}

func TestExactAggregatesEqualTheBaseTables(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, orders)
	bed.BatchRows = 700
	bed.Load("orders", "FROM ("+querygen.Rows(3000)+") ORDER BY hash(weight, customer) % 9 = 0, placed") // some come late
	kinds := map[answer.Kind]int{}
	for i := range uint64(*queries) {
		q := querygen.New(*querySeed<<32+i, covered()).Next()
		got := bed.Ask(q.On("orders") + " WITH ERROR 0")
		kinds[got.Route.Kind]++
		assert.True(t, got.Exact && got.AllGroups, q.On("orders"))
		require.NoError(t, testbed.Same(got, bed.Truth(t.Context(), q.On("orders")), q.Ordered), q.On("orders"))
	}
	t.Log(kinds)
	assert.Positive(t, kinds[answer.Mixed])
	assert.GreaterOrEqual(t, kinds[answer.Rollup]+kinds[answer.Mixed], *queries*95/100)
}

func TestBoundsOfQuantilesAlwaysHold(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, orders)
	bed.Load("orders", querygen.Rows(3000))
	words := covered()
	words.Others, words.Aggregates = nil, []string{
		"median(delta)", "median(price)", "median(weight)", "quantile_disc(delta, 0.07)", "quantile_disc(price, 0.99)", "quantile_disc(weight, 1)",
		"quantile_cont(price, 0.3)", "quantile_cont(delta, 0.95)", "quantile_cont(weight, 0)",
	}
	checked, curved := 0, regexp.MustCompile(`(?i)sqrt|/ *[a-z]`)
	for generator := querygen.New(*querySeed, words); checked < *queries/2; {
		q := generator.Next()
		if q.Selective {
			continue
		}
		checked++
		got := bed.Ask(q.On("orders") + " WITH ERROR")
		values, err := testbed.Pair(got, bed.Truth(t.Context(), q.On("orders")), q.Keys)
		require.NoError(t, err, q.On("orders"))
		missed := slices.IndexFunc(values, func(v testbed.Paired) bool {
			slack := 1e-9 // arithmetic on the bounds rounds
			if curved.MatchString(q.On("")) && v.Value != 0 {
				slack += v.Side() * v.Side() / math.Abs(v.Value) * 2 // a straight line through it lacks the second-order term
			}
			v.Low, v.High = v.Low-slack, v.High+slack
			return v.Certainty == contract.Bounded && !v.Covered()
		})
		if missed >= 0 {
			t.Errorf("%s\n%+v", q.On("orders"), values[missed])
		}
	}
}
