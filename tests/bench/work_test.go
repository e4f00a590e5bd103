//go:build bench

package bench

import (
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
)

// work is a table with its rows and its synopses.
type work struct {
	name, columns string
	// clickHouse is the same table in ClickHouse, after its name.
	clickHouse string
	synopses   string
	// auto lets the daemon build its own, which would hide what the declared ones do.
	auto bool
	// source returns a relation of so many rows. A table is loaded a tenth at a time, and round says which that is.
	source func(rows int64, round int) string
	// repeats is true where every round has the same rows.
	repeats bool

	panels    []query
	exploring vocabulary
}

const flightsInFile = 3_000_000

func (s *suite) flights() work {
	file := ast.Text(testbed.DataFile(s, "flights.parquet"))
	return work{
		name: "flights", columns: "{date: timestamp, delay: int, distance: int, origin: string, destination: string}",
		clickHouse: "(date DateTime('UTC'), delay Int32, distance Int32, origin LowCardinality(String), destination LowCardinality(String)) ENGINE MergeTree ORDER BY date",
		synopses: fmt.Sprintf(`
samples:
  - {name: by_origin, table: flights, qcs: [origin], fraction: 0.01, measures: [delay]}
  - {name: by_hour, table: flights, qcs: ["hour(date)"], fraction: 0.01, measures: [delay]}
  - {name: capped, table: flights, qcs: [origin], fraction: 0.1, measures: [delay], max_rows: %d}
rollups:
  - {name: daily, table: flights, group_by: ["date_trunc('day', date) AS day", origin], totals: [delay, distance], distinct: [destination], quantiles: [delay]}
`, max(s.rows/1000, 1000)),
		panels: panels, exploring: flightsVocabulary, repeats: true,
		source: func(rows int64, _ int) string {
			// Fewer rows than the file has are spread over all its months.
			once := fmt.Sprintf(`SELECT date::TIMESTAMP AS date, delay::INT AS delay, distance::INT AS distance, origin, destination
				FROM read_parquet(%s, file_row_number = true) WHERE file_row_number %% %d = 0`, file, max(flightsInFile/rows, 1))
			return fmt.Sprintf("(%s%s LIMIT %d)", strings.Repeat(once+" UNION ALL ", int((rows-1)/flightsInFile)), once, rows)
		},
	}
}

// events is a made-up web log of 12 columns, most of them skewed. Its shard has 100 values and its device 100,000.
var events = work{
	name: "events",
	columns: `{time: timestamp, user_id: bigint, country: string, endpoint: string, method: string, status: int,
		latency: double, bytes: bigint, amount: "decimal(12,2)", cached: boolean, shard: int, device: int}`,
	clickHouse: `(time DateTime64(3, 'UTC'), user_id Int64, country LowCardinality(String), endpoint LowCardinality(String), method LowCardinality(String), status Int32,
		latency Float64, bytes Int64, amount Decimal(12, 2), cached Bool, shard Int32, device Int32) ENGINE MergeTree ORDER BY time`,
	synopses: `
samples:
  - {name: by_country, table: events, qcs: [country], fraction: 0.01, measures: [amount]}
  - {name: by_endpoint, table: events, qcs: [endpoint, status], fraction: 0.01, measures: [latency]}
  - {name: by_hour, table: events, qcs: ["date_trunc('hour', time)"], fraction: 0.01, measures: [bytes]}
rollups:
  - {name: hourly, table: events, group_by: ["date_trunc('hour', time) AS hour", endpoint], totals: [bytes], distinct: [user_id], quantiles: [latency]}
`,
	panels: eventsPanels, exploring: eventsVocabulary,
	source: func(rows int64, round int) string {
		uniform := func(k int) string { return fmt.Sprintf("((hash(i * 16 + %d) %% 1000000 + 0.5) / 1000000)", k) }
		return fmt.Sprintf(`(SELECT TIMESTAMP '2026-01-01' + to_milliseconds(i * 20) AS time, (5e6 * %s ^ 3)::BIGINT AS user_id,
			'C' || (200 ^ %s)::INT AS country, '/api/v1/items/' || (60 ^ %s)::INT AS endpoint, if(%s < 0.9, 'GET', 'POST') AS method,
			if(%s < 0.97, 200, 500) AS status, round(5 / %s ^ 0.7, 3) AS latency, (300 / %s)::BIGINT AS bytes,
			(2 / %s ^ 0.8)::DECIMAL(12, 2) AS amount, %s < 0.3 AS cached, (100 * %s - 0.5)::INT AS shard, (100000 * %[10]s - 0.5)::INT AS device FROM range(%d, %d) r(i))`,
			uniform(0), uniform(1), uniform(2), uniform(3), uniform(4), uniform(5), uniform(6), uniform(7), uniform(8), uniform(9),
			rows*int64(round), rows*int64(round+1))
	},
}

const retailInFile = 541_909

// retail is a shop's order lines, repeated.
func (s *suite) retail() work {
	file := ast.Text(testbed.DataFile(s, "retail.parquet"))
	return work{
		name: "retail",
		columns: `{invoice_no: string, stock_code: string, description: string, quantity: int, invoice_date: timestamp,
			unit_price: "decimal(10,3)", customer_id: int, country: string, amount: "decimal(14,3)"}`,
		clickHouse: `(invoice_no String, stock_code LowCardinality(String), description LowCardinality(Nullable(String)),
			quantity Int32, invoice_date DateTime('UTC'), unit_price Decimal(10, 3), customer_id Nullable(Int32),
			country LowCardinality(String), amount Decimal(14, 3)) ENGINE MergeTree ORDER BY invoice_date`,
		panels: retailPanels, exploring: retailVocabulary, repeats: true,
		source: func(rows int64, _ int) string {
			once := fmt.Sprintf(`SELECT * EXCLUDE (file_row_number) REPLACE (invoice_date::TIMESTAMP AS invoice_date)
				FROM read_parquet(%s, file_row_number = true) WHERE file_row_number %% %d = 0`, file, max(retailInFile/rows, 1))
			return fmt.Sprintf("(%s%s LIMIT %d)", strings.Repeat(once+" UNION ALL ", int((rows-1)/retailInFile)), once, rows)
		},
	}
}

func (w work) with(synopses string) work {
	w.synopses = synopses
	return w
}
