//go:build realdata

package promise_test

import (
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRareGroupsAndHeavyTailsComeOutRight(t *testing.T) {
	bed := testbed.New(t, `
tables:
  - `+testbed.Flights+`
  - {name: retail, topic: retail, columns: {invoice_date: timestamp, quantity: int, amount: double, country: string}}
samples:
  - {name: by_origin, table: flights, qcs: [origin], fraction: 0.03}
  - {name: by_country, table: retail, qcs: [country], fraction: 0.05}
rollups:
  - {name: daily, table: retail, group_by: ["date_trunc('day', invoice_date) AS day"], totals: [amount]}`)
	bed.BatchRows = 1 << 20
	bed.Load("flights", fmt.Sprintf("FROM read_parquet(%s)", ast.Text(testbed.DataFile(t, "flights.parquet"))))
	bed.Load("retail", fmt.Sprintf("SELECT invoice_date, quantity, amount, country FROM read_parquet(%s)", ast.Text(testbed.DataFile(t, "retail.parquet"))))
	bed.Settle()
	ask := func(sql string) *answer.Answer {
		got := bed.Ask(sql)
		worst, err := testbed.Expected{All: bed.Truth(t.Context(), sql), Keys: 1}.Check(got, 0.1)
		require.NoError(t, err, sql)
		assert.LessOrEqual(t, worst, 0.1, sql)
		return got
	}
	assert.Contains(t, testbed.Lines(ask("SELECT month(date), count(*) FROM flights GROUP BY 1")), "7 | 6")
	assert.Contains(t, testbed.Lines(ask("SELECT hour(invoice_date), count(*) FROM retail GROUP BY 1")), "6 | 41")
	ask("SELECT distance // 500, sum(greatest(delay, 0)) FROM flights WHERE hour(date) < 12 GROUP BY 1")
	assert.Equal(t, answer.Rollup, ask("SELECT date_trunc('MONTH', CAST(invoice_date AS TIMESTAMP)), sum(amount) FROM retail GROUP BY 1").Route.Kind)
	assert.Equal(t, answer.Totals, ask("SELECT country, sum(CAST(quantity AS DECIMAL)) FROM retail GROUP BY 1").Route.Kind)
	// Of destinations this sample knows the tenth to about 6%, which is too rough to promise all ten within 10%.
	for key, route := range map[string]answer.Kind{"origin": answer.Sample, "destination": answer.Base} {
		sql := "SELECT " + key + ", count(*) AS n FROM flights WHERE distance > 300 GROUP BY 1"
		got, top := bed.Ask(sql+" ORDER BY n DESC LIMIT 10"), bed.Truth(t.Context(), sql+" ORDER BY n DESC LIMIT 10")
		_, err := testbed.Expected{All: bed.Truth(t.Context(), sql), Kept: top, Keys: 1, Top: true}.Check(got, 0.1)
		require.NoError(t, err)
		assert.Equal(t, route, got.Route.Kind, "the top ten by %s: %s", key, got.Route.Reason)
	}
}
