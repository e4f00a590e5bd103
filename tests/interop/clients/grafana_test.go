//go:build interop

package clients

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/lib/pq"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// onSearchPath has the constructs with which Grafana keeps to the search path.
const onSearchPath = `quote_ident(table_schema) IN (SELECT CASE WHEN trim(s[i]) = '"$user"' THEN user ELSE trim(s[i]) END FROM generate_series(
	array_lower(string_to_array(current_setting('search_path'),','),1), array_upper(string_to_array(current_setting('search_path'),','),1)) as i,
	string_to_array(current_setting('search_path'),',') s)`

// lines returns each row with its values joined by bars.
func lines(t *testing.T, db *sql.DB, query string, args ...any) (found []string) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query, args...)
	require.NoError(t, err, query)
	defer rows.Close()
	names, err := rows.Columns()
	require.NoError(t, err)
	values, targets := make([]string, len(names)), make([]any, len(names))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		require.NoError(t, rows.Scan(targets...))
		found = append(found, strings.Join(values, "|"))
	}
	require.NoError(t, rows.Err(), query)
	return found
}

// eachGoDriver runs a test through pgx and through lib/pq. Grafana has used both.
func eachGoDriver(t *testing.T, test func(*testing.T, *sql.DB)) {
	t.Parallel()
	s := testbed.Serve(t, "")
	for _, driver := range []string{"pgx", "postgres"} {
		t.Run(driver, func(t *testing.T) {
			db, err := sql.Open(driver, s.DSN()+" user=grafana sslmode=disable")
			require.NoError(t, err)
			defer db.Close()
			require.NoError(t, db.PingContext(t.Context()))
			test(t, db)
		})
	}
}

func TestGoDrivers(t *testing.T) {
	eachGoDriver(t, func(t *testing.T, db *sql.DB) {
		const query = "SELECT origin, count(*) FROM flights WHERE origin = $1 GROUP BY 1 LIMIT $2"
		assert.Equal(t, []string{"O'Hare|5000"}, lines(t, db, query, "O'Hare", 3))
		assert.Regexp(t, `^totals\|by_origin`, lines(t, db, "EXPLAIN "+query, "ORD", 3)[0])
		tx, err := db.BeginTx(t.Context(), &sql.TxOptions{ReadOnly: true})
		require.NoError(t, err)
		_, err = tx.ExecContext(t.Context(), "SELECT dealy FROM flights WHERE delay > $1", 1)
		var reported interface{ SQLState() string }
		require.ErrorAs(t, err, &reported)
		assert.Equal(t, "42703", reported.SQLState())
		require.NoError(t, tx.Rollback())
	})
}

func TestGrafanasLookUps(t *testing.T) {
	eachGoDriver(t, func(t *testing.T, db *sql.DB) {
		assert.Equal(t, []string{"1500"}, lines(t, db, "SELECT current_setting('server_version_num')::int/100 as version"))
		assert.Empty(t, lines(t, db, "SELECT extversion FROM pg_extension WHERE extname = 'timescaledb'"))
		const tables = ` AS "table" FROM information_schema.tables WHERE quote_ident(table_schema) NOT IN ('information_schema', 'pg_catalog') `
		assert.ElementsMatch(t, []string{"flights", "by_origin", "by_hour", "hourly"}, lines(t, db, "SELECT quote_ident(table_name)"+tables+"AND "+onSearchPath))
		assert.Equal(t, []string{"by_hour", "by_origin", "flights", "hourly", "stored.by_hour"}, lines(t, db,
			"SELECT CASE WHEN "+onSearchPath+" THEN quote_ident(table_name) ELSE quote_ident(table_schema) || '.' || quote_ident(table_name) END"+
				tables+"ORDER BY CASE WHEN "+onSearchPath+" THEN 0 ELSE 1 END, 1")[:5])
		columns := func(table string) []string {
			return lines(t, db, fmt.Sprintf(`SELECT quote_ident(column_name) AS "column", data_type AS "type" FROM information_schema.columns
				WHERE CASE WHEN array_length(parse_ident('%s'),1) = 2 THEN quote_ident(table_schema) = (parse_ident('%[1]s'))[1] AND quote_ident(table_name) = (parse_ident('%[1]s'))[2]
				ELSE quote_ident(table_name) = '%[1]s' AND %s END`, table, onSearchPath))
		}
		assert.ElementsMatch(t, []string{"date|timestamp without time zone", "delay|integer", "distance|integer", "origin|text", "destination|text"}, columns("flights"))
		assert.Contains(t, columns("stored.hourly"), "row_count|bigint")
	})
}

func TestGrafanasMacros(t *testing.T) {
	eachGoDriver(t, func(t *testing.T, db *sql.DB) {
		const (
			whole = "date >= '2001-01-01T06:00:00Z' AND date < '2001-01-02T06:00:00Z'"
			// A range such as "the last day" starts and ends inside an hour.
			ragged = "date BETWEEN '2001-01-01T06:07:08.123Z' AND '2001-01-02T06:47:08.123Z'"
		)
		panel := func(seconds, items, filter string) string {
			return fmt.Sprintf(`SELECT floor(extract(epoch from date)/%s)*%[1]s AS "time", %s FROM flights WHERE %s GROUP BY ALL ORDER BY 1, 2`, seconds, items, filter)
		}
		for query, route := range map[string]string{
			panel("3600", "sum(distance)", whole):                      "totals|by_hour",
			panel("21600", "max(distance)", whole):                     "totals|by_hour",
			panel("2.592e+06", "sum(distance)", whole):                 "totals|by_hour",
			panel("3600", "destination AS metric, sum(delay)", whole):  "rollup|hourly",
			panel("86400", "destination AS metric, count(*)", whole):   "rollup|hourly",
			panel("3600", "avg(distance)", ragged) + " WITH ERROR":     "sample|by_hour",
			panel("3600", "destination AS metric, sum(delay)", ragged): "mixed|hourly",
		} {
			plan := lines(t, db, "EXPLAIN "+query)
			assert.True(t, strings.HasPrefix(plan[0], route), "%s: %s", query, plan[0])
			if !strings.HasPrefix(route, "sample") {
				// Naming a hidden column sends a query to the base table.
				assert.Equal(t, lines(t, db, strings.Replace(query, "WHERE", "WHERE _batch > 0 AND", 1)+" WITH ERROR 0"), lines(t, db, query), query)
			}
		}
	})
}
