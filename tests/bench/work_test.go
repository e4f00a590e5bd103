//go:build bench

package bench

import (
	"fmt"
	"strconv"
	"strings"
	"time"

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
	// source returns a relation of so many rows.
	source func(rows int64) string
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
		source: func(rows int64) string {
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
	source: func(rows int64) string {
		uniform := func(k int) string { return fmt.Sprintf("((hash(i * 16 + %d) %% 1000000 + 0.5) / 1000000)", k) }
		return fmt.Sprintf(`(SELECT TIMESTAMP '2026-01-01' + to_milliseconds(i * 20) AS time, (5e6 * %s ^ 3)::BIGINT AS user_id,
			'C' || (200 ^ %s)::INT AS country, '/api/v1/items/' || (60 ^ %s)::INT AS endpoint, if(%s < 0.9, 'GET', 'POST') AS method,
			if(%s < 0.97, 200, 500) AS status, round(5 / %s ^ 0.7, 3) AS latency, (300 / %s)::BIGINT AS bytes,
			(2 / %s ^ 0.8)::DECIMAL(12, 2) AS amount, %s < 0.3 AS cached, (100 * %s - 0.5)::INT AS shard, (100000 * %[10]s - 0.5)::INT AS device FROM range(%d) r(i))`,
			uniform(0), uniform(1), uniform(2), uniform(3), uniform(4), uniform(5), uniform(6), uniform(7), uniform(8), uniform(9), rows)
	},
}

func (w work) with(synopses string) work {
	w.synopses = synopses
	return w
}

// query is the same SQL for us and for the peers, with a literal that changes each time that it is asked.
type query struct {
	name string
	// The SQL has $N for a small number, $DAY for a midnight in January 2001 and $ORIGIN for a busy airport.
	items, rest string
}

var busyOrigins = strings.Fields("ORD DFW ATL LAX PHX STL DTW MSP LAS DEN BOS IAH")

// sql returns the query's nth asking.
func (q query) sql(from string, n int) string {
	return strings.NewReplacer(
		"$N", strconv.Itoa(n%400), "$ORIGIN", "'"+busyOrigins[n%len(busyOrigins)]+"'",
		"$DAY", time.Date(2001, 1, 1+n%31, 0, 0, 0, 0, time.UTC).Format("'2006-01-02 15:04:05'"),
	).Replace("SELECT " + q.items + " FROM " + from + " " + q.rest)
}

// bounded adds the interval of the estimate named v.
func (q query) bounded() query {
	q.items += ", lower_bound(v), upper_bound(v)"
	return q
}

var (
	simpleQuery = query{"average by origin", "origin, count(*), avg(delay) AS v", "WHERE distance > 500 + $N GROUP BY origin"}
	medianQuery = query{"median by route and month", "origin, destination, month(date) AS m, count(*), avg(delay), median(delay) AS v", "WHERE distance > $N GROUP BY origin, destination, m"}
	lateQuery   = query{"minutes late by origin", "origin, sum(greatest(delay, 0)) AS v", "WHERE distance > -1 - $N GROUP BY origin"}

	sampled = []query{
		simpleQuery,
		{"one count", "count(*) AS v", "WHERE delay > 15 + $N AND distance < 1500"},
		lateQuery,
		{"average by destination", "destination, avg(delay) AS v", "WHERE distance > 300 + $N GROUP BY destination"},
		{"average by hour", "hour(date) AS h, avg(delay) AS v", "WHERE distance < 1000 + $N GROUP BY h"},
		{"count by month", "month(date) AS m, count(*) AS v", "WHERE delay > $N GROUP BY m"},
		{"share late by origin", "origin, avg(CASE WHEN delay > 15 THEN 1 ELSE 0 END) AS v", "WHERE distance > $N GROUP BY origin"},
		{"top destinations of an origin", "destination, count(*) AS v", "WHERE origin = $ORIGIN AND delay > $N GROUP BY destination ORDER BY v DESC LIMIT 10"},
		{"miles by day", "date_trunc('day', date) AS d, sum(distance) AS v", "WHERE date >= $DAY AND delay > $N GROUP BY d ORDER BY d"},
		{"median by origin", "origin, median(delay) AS v", "WHERE distance > 500 + $N GROUP BY origin"},
		medianQuery,
	}

	covered = []query{
		{"totals by origin", "origin, count(*), avg(delay), max(distance)", "WHERE origin <> 'X$N' GROUP BY origin"},
		{"top origins", "origin, sum(distance) AS v", "WHERE origin <> 'X$N' GROUP BY origin ORDER BY v DESC LIMIT 10"},
		{"totals by hour", "hour(date) AS h, count(*), avg(delay)", "WHERE hour(date) <> 24 + $N GROUP BY h ORDER BY h"},
		{"totals by day", "date_trunc('day', date) AS d, count(*), avg(delay)", "WHERE date >= $DAY AND origin <> 'X$N' GROUP BY d ORDER BY d"},
		{"totals by month and origin", "month(date) AS m, origin, count(*), sum(distance)", "WHERE date >= $DAY AND origin <> 'X$N' GROUP BY m, origin"},
		{"distinct by origin", "origin, count(DISTINCT destination)", "WHERE date >= $DAY AND origin <> 'X$N' GROUP BY origin"},
	}

	exact = []query{
		{"top rows", "date, origin, delay", "WHERE distance > 500 + $N ORDER BY delay + distance DESC LIMIT 10"},
		{"correlation by origin", "origin, corr(delay, distance)", "WHERE distance > 500 + $N GROUP BY origin"},
		{"distinct delays by destination", "destination, count(DISTINCT delay)", "WHERE distance > 1000 + $N GROUP BY destination"},
	}

	// fallbacks are hard on a planner: their scans are cheap, or a sample nearly answers them.
	fallbacks = []query{
		{"count by origin", "origin, count(*)", "WHERE distance > 500 + $N GROUP BY origin"},
		{"count of one day by hour", "hour(date) AS h, count(*)", "WHERE date >= $DAY AND date < TIMESTAMP $DAY + INTERVAL 1 DAY AND delay > $N GROUP BY h"},
		{"one rare count", "count(*)", "WHERE delay > 900 + $N"},
		{"one route's delay", "avg(delay)", "WHERE origin = $ORIGIN AND destination = 'SEA' AND distance > $N"},
		{"count by length", "distance // 500 AS band, count(*)", "WHERE delay > $N GROUP BY band"},
		{"deviation by weekday", "dayofweek(date) AS d, stddev(delay)", "WHERE distance > 2000 + $N GROUP BY d"},
		{"busy destinations", "destination, count(*)", "WHERE distance > $N GROUP BY destination HAVING count(*) > 200000"},
	}

	panels = []query{
		{"flights", "count(*)", ""},
		{"flights since a day", "count(*)", "WHERE date >= $DAY"},
		{"average delay", "avg(delay)", "WHERE date >= $DAY"},
		{"share on time", "avg(CASE WHEN delay <= 15 THEN 1 ELSE 0 END)", "WHERE date >= $DAY"},
		{"flights by day", "date_trunc('day', date) AS d, count(*)", "WHERE date >= $DAY GROUP BY d ORDER BY d"},
		{"delay by week", "date_trunc('week', date) AS w, avg(delay)", "WHERE date >= $DAY GROUP BY w ORDER BY w"},
		{"miles by month", "date_trunc('month', date) AS m, sum(distance)", "GROUP BY m ORDER BY m"},
		{"delay by hour", "hour(date) AS h, avg(delay)", "GROUP BY h ORDER BY h"},
		{"busiest origins", "origin, count(*) AS v", "WHERE date >= $DAY GROUP BY origin ORDER BY v DESC LIMIT 10"},
		{"busiest destinations", "destination, count(*) AS v", "WHERE date >= $DAY GROUP BY destination ORDER BY v DESC LIMIT 10"},
		{"busiest routes", "origin, destination, count(*) AS v", "GROUP BY origin, destination ORDER BY v DESC LIMIT 10"},
		{"minutes late by origin", "origin, sum(greatest(delay, 0)) AS v", "GROUP BY origin ORDER BY v DESC LIMIT 20"},
		{"long flights by origin", "origin, count(*)", "WHERE distance > 1000 + $N GROUP BY origin"},
		{"delay of long flights by origin", "origin, avg(delay)", "WHERE distance > 1000 + $N GROUP BY origin"},
		{"late flights by hour", "hour(date) AS h, count(*)", "WHERE delay > 15 + $N GROUP BY h ORDER BY h"},
		{"flights by length", "floor(distance / 500) AS band, count(*)", "WHERE date >= $DAY GROUP BY band ORDER BY band"},
		{"one airport by day", "date_trunc('day', date) AS d, count(*), avg(delay)", "WHERE origin = $ORIGIN GROUP BY d ORDER BY d"},
		{"median delay by month", "date_trunc('month', date) AS m, median(delay)", "WHERE origin = $ORIGIN GROUP BY m ORDER BY m"},
		{"destinations by origin", "origin, count(DISTINCT destination)", "WHERE date >= $DAY GROUP BY origin"},
		{"worst delays", "date, origin, destination, delay", "WHERE date >= $DAY ORDER BY delay DESC LIMIT 20"},
	}
)
