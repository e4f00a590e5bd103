//go:build interop

package clickhouse_test

import (
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPostgreSQLsDialectAgreesOnBothBases(t *testing.T) {
	t.Parallel()
	b := openBoth(t)
	for _, sql := range []string{
		"SELECT customer / 10 * 10, sum(price) / count(*), round(avg(price), 2), sum(weight) / count(*) FROM orders GROUP BY 1",
		"SELECT round(sum(price / (customer + 100000)), 3), round(max(weight)), max(sqrt(abs(weight))) FROM orders",
		"SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY price), count(*) FILTER (WHERE price / 3 >= 2.55) FROM orders",
		`SELECT to_char(placed, 'YYYY-MM'), extract(dow FROM placed), date_bin('6 hours', placed, '2001-01-01'), count(*)
			FROM orders WHERE placed >= to_timestamp('2001-01-01', 'YYYY-MM-DD') GROUP BY 1, 2, 3`,
		"SELECT date_trunc('month', placed::date), count(*) FROM orders GROUP BY 1 ORDER BY 1 DESC LIMIT 2",
		`SELECT id, s ~ 'a.b', s !~* 'A', s SIMILAR TO 'a%', s LIKE '\%\_', trim(' ' || s), upper(s), s || id FROM edges`,
	} {
		want, err := b.embedded.Router().PostgresSession().Execute(t.Context(), sql)
		require.NoError(t, err, sql)
		got, err := b.remote.Router().PostgresSession().Execute(t.Context(), sql)
		if assert.NoError(t, err, sql) {
			assert.NoError(t, testbed.Same(got, want, false), sql)
		}
	}
	_, err := b.remote.Router().PostgresSession().Execute(t.Context(), "SELECT max(1.5 / (id - 1)) FROM edges")
	require.ErrorContains(t, err, "division by zero")
}
