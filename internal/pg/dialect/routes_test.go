package dialect_test

import (
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const synopses = `
tables:
  - name: sales
    topic: sales
    columns: {t: timestamp, quantity: int, amount: "decimal(10,2)", weight: double, volume: double, country: string}
samples:
  - {name: by_country, table: sales, qcs: [country], fraction: 0.3, min_rows: 0}
  - {name: by_density, table: sales, qcs: ["weight / volume > 1.5", "upper(country)"], fraction: 0.1, min_rows: 0}
rollups:
  - name: hourly
    table: sales
    group_by: ["date_trunc('hour', t) AS hour", country]
    totals: [amount, quantity]
    quantiles: [amount]`

func TestTranslationsKeepTheirRoutes(t *testing.T) {
	bed := testbed.New(t, synopses)
	bed.Load("sales", `SELECT TIMESTAMP '2011-01-01' + to_minutes(5 * i) AS t, 20 + i % 11 AS quantity,
		(500 + hash(i) % 500) / 100 AS amount, 10 + i % 7 AS weight, 5 + i % 5 AS volume,
		['France', 'Spain', 'Italy'][1 + i % 3] AS country FROM range(20000) AS r(i)`)
	bed.Settle()
	for sql, want := range map[string]answer.Kind{
		`SELECT date_trunc('week', t), sum(amount)
			FROM sales WHERE t >= to_timestamp('2011-01-05 00:00:00.000000', 'YYYY-MM-DD HH24:MI:SS.US')
			AND t < to_date('2011-02-01', 'YYYY-MM-DD') GROUP BY 1 ORDER BY 2 DESC LIMIT 3`: answer.Rollup,
		`SELECT to_char(t, 'YYYY-MM'), extract(dow FROM t), round(avg(amount), 2), sum(quantity) / count(*)
			FROM sales GROUP BY 1, 2`: answer.Rollup,
		`SELECT date_bin('6 hours', t, '2001-01-01'), sum(amount) / sum(quantity), sum(amount)::float
			FROM sales GROUP BY 1`: answer.Rollup,
		`SELECT date_trunc('month', t::date), date_part('hour', t), count(*)
			FROM sales WHERE country = ANY ('{France}') GROUP BY 1, 2`: answer.Rollup,
		`SELECT floor(extract(epoch FROM t) / 7200) * 7200, count(*)
			FROM sales WHERE t >= '2011-01-05T00:00:00Z' GROUP BY 1`: answer.Rollup,
		`SELECT country, percentile_cont(0.5) WITHIN GROUP (ORDER BY amount)
			FROM hourly GROUP BY 1`: answer.Rollup,
		`SELECT weight / volume > 1.5, upper(country), count(*)
			FROM sales GROUP BY 1, 2`: answer.Totals,
		`SELECT country, sum(amount) / sum(quantity), round(avg(amount), 2), 100.0 * sum(quantity) / nullif(count(*), 0)
			FROM sales WHERE weight > 11 GROUP BY 1 ORDER BY 2 DESC`: answer.Sample,
		`SELECT avg(weight / volume), avg(quantity / 10), sqrt(avg(amount)), round(avg(weight))
			FROM sales WHERE country LIKE 'F%' AND weight > 11`: answer.Sample,
	} {
		got, err := bed.Router().PostgresSession().Execute(t.Context(), sql)
		require.NoError(t, err, sql)
		exact := strings.Replace(sql, "FROM hourly", "FROM sales", 1) + " WITH ERROR 0"
		truth, err := bed.Router().PostgresSession().Execute(t.Context(), exact)
		require.NoError(t, err, sql)
		require.NoError(t, testbed.Compare(got, truth, 2), sql)
		assert.Equal(t, want, got.Route.Kind, "%s: %s", sql, got.Route.Reason)
	}
}
