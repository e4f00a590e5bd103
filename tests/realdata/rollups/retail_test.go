//go:build realdata

package rollups_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const retail = `
tables:
  - name: retail
    topic: retail
    columns: {invoice_no: string, invoice_date: timestamp, customer_id: bigint, country: string, amount: double}
rollups:
  - name: daily
    table: retail
    group_by: ["date_trunc('day', invoice_date) AS day", country]
    totals: [amount]
    distinct: [customer_id, invoice_no]
    quantiles: [amount]`

// paired sets the rollup's answer to a query with two keys beside the truth.
func paired(t *testing.T, bed *testbed.Bed, sql string) []testbed.Paired {
	got := bed.Ask(sql)
	require.Equal(t, answer.Rollup, got.Route.Kind, got.Route.Reason)
	require.True(t, got.AllGroups)
	values, err := testbed.Pair(got, bed.Truth(t.Context(), sql), 2)
	require.NoError(t, err)
	require.NotEmpty(t, values)
	return values
}

func relativeError(v testbed.Paired) float64 {
	if v.Value == v.Truth {
		return 0
	}
	return math.Abs(v.Value-v.Truth) / math.Abs(v.Truth)
}

func covered(v testbed.Paired) bool { return v.Certainty == contract.Exact || v.Covered() }

// checkDistinct holds the counts of at least so many values to the claimed error and coverage.
func checkDistinct(t *testing.T, values []testbed.Paired, least float64) {
	var n, errors, hits float64
	for _, v := range values {
		if v.Truth >= least {
			if n, errors = n+1, errors+relativeError(v); covered(v) {
				hits++
			}
		}
	}
	t.Logf("%.0f counts of %.0f or more: mean error %.3f%%, %.1f%% within their bounds", n, least, 100*errors/n, 100*hits/n)
	assert.Less(t, errors/n, 0.017)
	assert.GreaterOrEqual(t, hits/n, 0.95-3*math.Sqrt(0.95*0.05/n)) // three standard errors are left to chance
}

func TestRetail(t *testing.T) {
	bed := testbed.New(t, retail)
	bed.Load("retail", "SELECT invoice_no, invoice_date, customer_id, country, amount FROM "+ast.Text(testbed.DataFile(t, "retail.parquet")))
	const byCountryAndMonth = "SELECT country, date_trunc('month', invoice_date), %s FROM retail GROUP BY ALL"
	status := bed.Status().Rollups[0]
	t.Logf("%d groups in %d bytes, %.1f times smaller", status.Groups, status.Bytes, status.TimesSmaller)

	t.Run("distinct", func(t *testing.T) {
		values := paired(t, bed, fmt.Sprintf(byCountryAndMonth, "count(DISTINCT customer_id), count(DISTINCT invoice_no)"))
		checkDistinct(t, values, 0)
		// Smaller sketches list their values, and would flatter the mean.
		checkDistinct(t, values, 385)
	})
	t.Run("percentiles", func(t *testing.T) {
		var worst float64
		negative := 0
		values := paired(t, bed, fmt.Sprintf(byCountryAndMonth, "quantile_disc(amount, 0.5), quantile_disc(amount, 0.99), quantile_disc(amount, 0.01)"))
		for _, v := range values {
			assert.True(t, covered(v), "%+v", v)
			if worst = max(worst, relativeError(v)); v.Truth < 0 {
				negative++
			}
		}
		t.Logf("%d percentiles, %d of them negative: worst error %.3f%%", len(values), negative, 100*worst)
		assert.Less(t, worst, 0.01)
		assert.Positive(t, negative)
	})
	assert.Empty(t, bed.Differences())
}
