package router_test

import (
	"testing"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func countBounds(values []testbed.Paired) (bounded, wrong float64) {
	for _, v := range values {
		if v.Certainty == contract.Bounded {
			if bounded++; !v.Covered() {
				wrong++
			}
		}
	}
	return bounded, wrong
}

// Each group has a rare kind of row that its sample often lacks, and the rows that it has then agree too well.
func TestIntervalsAllowForRowsThatTheSampleLacks(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, `tables: [{name: t, topic: t, columns: {shop: int, morning: boolean, price: double, amount: int, note: int}}]
samples:
  - {name: by_shop, table: t, qcs: [shop], fraction: 0.06, min_rows: 0, measures: []}
  - {name: uniform, table: t, qcs: [], fraction: 0.06, min_rows: 0, measures: []}`)
	bed.Load("t", `SELECT i % 150 AS shop, n % 2 = 0 AS morning, (1 + shop + n % 7 / 100) * if(n % 43 = 0, 2, 1) AS price,
		if(n = shop, 1000000, n % 101) AS amount, if(n % 37 > 0, n, NULL) AS note FROM (SELECT i, i // 150 AS n FROM range(150000) t(i))`)
	bed.Run("resample")
	for _, c := range []struct {
		name, value, from string
		// bounded is the least share of the values that has bounds.
		bounded float64
	}{
		{"nothing rare", "avg(note)", "by_shop WHERE morning", 0.9},
		{"a rare price in a stratum", "avg(price)", "by_shop WHERE morning", 0.25},
		{"a rare price outside the QCS", "avg(price)", "uniform", 0},
		{"a rare price in an expression", "avg(price * 1.2)", "uniform", 0},
		{"one huge value", "sum(amount)", "by_shop WHERE morning", 0},
		{"one huge value in a deviation", "stddev(amount)", "by_shop", 0},
	} {
		got := bed.Ask("SELECT shop, " + c.value + " FROM " + c.from + " GROUP BY shop")
		truth := bed.Truth(t.Context(), "WITH by_shop AS (FROM t), uniform AS (FROM t) SELECT shop, "+c.value+" FROM "+c.from+" GROUP BY shop")
		values, err := testbed.Pair(got, truth, 1)
		require.NoError(t, err)
		bounded, wrong := countBounds(values)
		assert.LessOrEqual(t, wrong, 0.08*float64(len(values)), c.name)
		assert.GreaterOrEqual(t, bounded, c.bounded*float64(len(values)), c.name)
	}
}

// A small stratum shows some rows that fail, and so gives a standard error. The large one shows none of its own.
func TestACountAllowsForRareRowsThatFail(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, `tables: [{name: t, topic: t, columns: {shop: int, note: string}}]
samples: [{name: s, table: t, qcs: [shop], fraction: 0.005, min_rows: 0, measures: []}]`)
	bed.Load("t", "SELECT (i < 100)::INT AS shop, if(i < 30 OR i % 2000 = 0, 'void', 'sale') AS note FROM range(100000) t(i)")
	bed.Run("resample")
	for _, query := range []string{
		"SELECT count(*) FROM t WHERE note <> 'void'",
		"SELECT avg((note <> 'void')::INT) FROM t",
		"SELECT 100 * count(nullif(note, 'void')) / count(*) FROM t",
	} {
		values, err := testbed.Pair(bed.Ask(query), bed.Truth(t.Context(), query), 0)
		require.NoError(t, err)
		assert.True(t, values[0].Certainty == contract.Bounded && values[0].Covered(), "%s: %+v", query, values[0])
	}
}

// Dear rows are sampled at a far higher rate than cheap ones. A sample that lacks a dear product's few cheap rows looks precise.
func TestIntervalsAllowForAGroupsRowsInOtherBands(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t, `tables: [{name: t, topic: t, columns: {product: int, price: int}}]
samples: [{name: s, table: t, qcs: [], fraction: 0.04, min_rows: 0, measures: [price]}]`)
	bed.Load("t", `SELECT 0 AS product, 1 + i % 3 AS price FROM range(100000) t(i)
		UNION ALL SELECT 1 + i % 60, if(i // 60 < 40, 2, 1024 + i % 997) FROM range(20400) t(i)`)
	bed.Run("resample")
	ask := func(query string) (bounded, wrong float64) {
		values, err := testbed.Pair(bed.Ask(query+" WITH ERROR"), bed.Truth(t.Context(), query), 1)
		require.NoError(t, err)
		bounded, wrong = countBounds(values)
		t.Logf("%s: %g have bounds, %g wrongly", query, bounded, wrong)
		return bounded, wrong
	}
	_, wrong := ask("SELECT product, avg(price) FROM t GROUP BY product")
	assert.LessOrEqual(t, wrong, 0.08*60)
	// The cheap rows add little to a sum, and a filter on the measure leaves them out.
	for _, query := range []string{"SELECT product, sum(price) FROM t GROUP BY product", "SELECT product, avg(price) FROM t WHERE abs(price) > 9 GROUP BY product"} {
		bounded, _ := ask(query)
		assert.GreaterOrEqual(t, bounded, 0.8*60, query)
	}
}
