package trials

import (
	"fmt"
	"math"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/testutil/querygen"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ExactRoutesAgree puts generated queries to a sample of fraction 1, the totals and the base table, and holds each to the oracle.
func ExactRoutesAgree(t *testing.T, open Open, seed uint64, queries int) {
	bed := open(t, "tables:\n  - "+querygen.Table("orders")+`
samples:
  - {name: whole, table: orders, qcs: [channel], fraction: 1}
  - {name: daily, table: orders, qcs: [shop, "date_trunc('day', placed)"], fraction: 0.4, min_rows: 0}`)
	bed.Load("orders", querygen.Rows(3000))
	bed.Settle()
	for _, route := range []struct {
		name, table string
		words       querygen.Vocabulary
		kinds       []answer.Kind
	}{
		{"fraction 1", "whole", querygen.Estimable(), []answer.Kind{answer.Sample, answer.Totals}},
		{"totals", "daily", querygen.Settled(), []answer.Kind{answer.Totals}},
		{"no error", "orders", querygen.Everything(), []answer.Kind{answer.Base, answer.Totals}},
	} {
		t.Run(route.name, func(t *testing.T) {
			generator, kinds := querygen.New(seed, route.words), map[answer.Kind]int{}
			for range queries {
				q := generator.Next()
				sql := q.On(route.table)
				if route.table == "orders" {
					sql += " WITH ERROR 0"
				}
				got, err := bed.Router().Session().Execute(t.Context(), sql)
				if err == nil {
					kinds[got.Route.Kind]++
					assert.Contains(t, route.kinds, got.Route.Kind, sql)
					assert.True(t, got.Exact && got.AllGroups, sql)
					err = testbed.Same(got, bed.Truth(t.Context(), q.On("orders")), q.Ordered)
				}
				if err != nil {
					t.Errorf("%s\n%v", sql, err)
				}
			}
			t.Log(kinds)
			assert.Greater(t, kinds[route.kinds[0]], queries/2)
		})
	}
}

// IntervalsCover puts generated queries to samples of 10%, and counts how often their intervals hold the truth.
func IntervalsCover(t *testing.T, open Open, seed uint64, queries int) {
	// Queries of one sample share its luck, so they are spread over several.
	const draws = 4
	var tables, samples string
	for i := range draws {
		table := querygen.Table(fmt.Sprint("orders", i))
		tables += "\n  - " + table
		samples += fmt.Sprintf("\n  - {name: tenth%d, table: orders%[1]d, qcs: [shop], fraction: 0.1, min_rows: 0}", i)
	}
	bed := open(t, "tables:"+tables+"\nsamples:"+samples)
	bed.Load("orders0", querygen.Rows(20_000))
	for i := 1; i < draws; i++ {
		bed.Load(fmt.Sprint("orders", i), "FROM orders0")
	}
	bed.Run("resample")

	confidences := []float64{0.8, 0.95}
	covered, bounded := make([]float64, len(confidences)), make([]float64, len(confidences))
	generator := querygen.New(seed, querygen.Estimable())
	for i := range 2 * queries {
		q, level := generator.Next(), i/draws%len(confidences)
		if q.Selective {
			continue // the groups that an estimate picks are those on which it errs one way
		}
		sql := fmt.Sprintf("%s WITH ERROR CONFIDENCE %g", q.On(fmt.Sprint("orders", i%draws)), confidences[level])
		got, truth := bed.Ask(sql), bed.Truth(t.Context(), q.On("orders0"))
		require.Contains(t, []answer.Kind{answer.Sample, answer.Totals}, got.Route.Kind, "%s\n%s", sql, got.Route.Reason)
		values, err := testbed.Pair(got, truth, q.Keys)
		if err != nil {
			t.Errorf("%s\n%v", sql, err)
		}
		var n, hits float64
		for _, v := range values {
			if v.Certainty == contract.Bounded {
				if n++; v.Covered() {
					hits++
				}
			}
		}
		// A query of many groups counts for no more than ten values.
		if n > 0 {
			bounded[level], covered[level] = bounded[level]+min(n, 10), covered[level]+hits/n*min(n, 10)
		}
	}
	for level, confidence := range confidences {
		share := covered[level] / bounded[level]
		t.Logf("intervals at %g cover %.3f of %.0f values", confidence, share, bounded[level])
		assert.Greater(t, bounded[level], float64(queries))
		// Three standard errors of a share are left to chance.
		assert.GreaterOrEqual(t, share, confidence-3*math.Sqrt(confidence*(1-confidence)/bounded[level]))
	}
}

// MixedAnswersAgree puts generated queries under a contract that some groups miss. No group may then be lost or come twice.
func MixedAnswersAgree(t *testing.T, open Open, seed uint64, queries int) {
	bed := open(t, "tables:\n  - "+querygen.Table("orders")+"\nsamples: [{name: tenth, table: orders, qcs: [shop], fraction: 0.1, min_rows: 0}]")
	bed.Load("orders", querygen.Rows(20_000))
	bed.Run("resample")
	generator, mixed := querygen.New(seed, querygen.Estimable()), 0
	terms := contract.Contract{Error: 0.15, Absolute: 0.5}
	for range queries {
		q := generator.Next()
		if q.Selective {
			continue
		}
		sql := fmt.Sprintf("%s WITH ERROR %g ABSOLUTE %g BEHAVIOR 'partial_run_on_base_table'", q.On("orders"), terms.Error, terms.Absolute)
		got := bed.Ask(sql)
		values, err := testbed.Pair(got, bed.Truth(t.Context(), q.On("orders")), q.Keys)
		require.NoError(t, err, sql)
		if got.Route.Kind == answer.Mixed {
			mixed++
			assert.True(t, got.AllGroups, sql)
		}
		for _, v := range values {
			assert.True(t, v.Missing || v.Meets(terms), "%s\n%+v", sql, v)
		}
	}
	assert.Greater(t, mixed, queries/20)
}
