//go:build bench

package bench

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/sql/ast"
)

// query is the same SQL for us and for the peers, with a literal that changes each time that it is asked.
type query struct {
	name string
	// The SQL has $N for a small number, and the other variables that sql lists.
	items, rest string
}

var (
	busyOrigins  = strings.Fields("ORD DFW ATL LAX PHX STL DTW MSP LAS DEN BOS IAH")
	busyMarkets  = strings.Split("Germany,France,United Kingdom,EIRE,Spain,Netherlands,Belgium,Switzerland,Portugal", ",")
	busyProducts = strings.Fields("85123A 22423 85099B 47566 20725 84879 22720 22197 21212 20727 22383")
)

// sql returns the query's nth asking.
func (q query) sql(from string, n int) string {
	pick := func(values []string) string { return ast.Text(values[n%len(values)]) }
	after := func(year int, month time.Month, by time.Duration) string {
		return ast.Text(time.Date(year, month, 1, 0, 0, 0, 0, time.UTC).Add(by).Format(time.DateTime))
	}
	days := time.Duration(n%31) * 24 * time.Hour
	return strings.NewReplacer(
		"$N", strconv.Itoa(n%400), "$TENS", strconv.Itoa(n%400/10), "$HUNDREDS", strconv.Itoa(n%400/100),
		"$ORIGIN", pick(busyOrigins), "$DAY", after(2001, time.January, days),
		"$MARKET", pick(busyMarkets), "$PRODUCT", pick(busyProducts), "$SINCE", after(2011, time.January, days),
		"$COUNTRY", fmt.Sprintf("'C%d'", 1+n%12), "$ENDPOINT", fmt.Sprintf("'/api/v1/items/%d'", 1+n%12),
		"$HOUR", after(2026, time.January, days/24),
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

var (
	eventsPanels = []query{
		{"requests", "count(*)", ""},
		{"requests since an hour", "count(*)", "WHERE time >= $HOUR"},
		{"average latency", "avg(latency)", "WHERE time >= $HOUR"},
		{"share of errors", "avg(CASE WHEN status >= 500 THEN 1 ELSE 0 END)", "WHERE time >= $HOUR"},
		{"requests by hour", "date_trunc('hour', time) AS h, count(*)", "WHERE time >= $HOUR GROUP BY h ORDER BY h"},
		{"latency by day", "date_trunc('day', time) AS d, avg(latency)", "WHERE time >= $HOUR GROUP BY d ORDER BY d"},
		{"bytes by day", "date_trunc('day', time) AS d, sum(bytes)", "GROUP BY d ORDER BY d"},
		{"latency by hour of the day", "hour(time) AS h, avg(latency)", "GROUP BY h ORDER BY h"},
		{"busiest countries", "country, count(*) AS v", "WHERE time >= $HOUR GROUP BY country ORDER BY v DESC LIMIT 10"},
		{"busiest endpoints", "endpoint, count(*) AS v", "WHERE time >= $HOUR GROUP BY endpoint ORDER BY v DESC LIMIT 10"},
		{"busiest pairs", "country, endpoint, count(*) AS v", "GROUP BY country, endpoint ORDER BY v DESC LIMIT 10"},
		{"takings by country", "country, sum(amount) AS v", "GROUP BY country ORDER BY v DESC LIMIT 20"},
		{"large responses by endpoint", "endpoint, count(*)", "WHERE bytes > 1000 + $N GROUP BY endpoint"},
		{"latency of large responses by endpoint", "endpoint, avg(latency)", "WHERE bytes > 1000 + $N GROUP BY endpoint"},
		{"slow requests by hour", "hour(time) AS h, count(*)", "WHERE latency > 15 + $N GROUP BY h ORDER BY h"},
		{"requests by method and status", "method, status, count(*)", "WHERE time >= $HOUR GROUP BY method, status"},
		{"one country by hour", "date_trunc('hour', time) AS h, count(*), avg(latency)", "WHERE country = $COUNTRY GROUP BY h ORDER BY h"},
		{"median latency by day", "date_trunc('day', time) AS d, median(latency)", "WHERE country = $COUNTRY GROUP BY d ORDER BY d"},
		{"users by endpoint", "endpoint, count(DISTINCT user_id)", "WHERE time >= $HOUR GROUP BY endpoint"},
		{"slowest requests", "country, endpoint, user_id, latency", "WHERE time >= $HOUR ORDER BY latency DESC LIMIT 20"},
	}

	retailPanels = []query{
		{"order lines", "count(*)", ""},
		{"lines since a day", "count(*)", "WHERE invoice_date >= $SINCE"},
		{"takings", "sum(amount)", "WHERE invoice_date >= $SINCE"},
		{"share of returns", "avg(CASE WHEN quantity < 0 THEN 1 ELSE 0 END)", "WHERE invoice_date >= $SINCE"},
		{"takings by day", "date_trunc('day', invoice_date) AS d, sum(amount)", "WHERE invoice_date >= $SINCE GROUP BY d ORDER BY d"},
		{"price by week", "date_trunc('week', invoice_date) AS w, avg(unit_price)", "WHERE invoice_date >= $SINCE GROUP BY w ORDER BY w"},
		{"items by month", "date_trunc('month', invoice_date) AS m, sum(quantity)", "GROUP BY m ORDER BY m"},
		{"takings by hour", "hour(invoice_date) AS h, sum(amount)", "GROUP BY h ORDER BY h"},
		{"best countries", "country, sum(amount) AS v", "WHERE invoice_date >= $SINCE GROUP BY country ORDER BY v DESC LIMIT 10"},
		{"best products", "stock_code, sum(amount) AS v", "WHERE invoice_date >= $SINCE GROUP BY stock_code ORDER BY v DESC LIMIT 10"},
		{"best pairs", "country, stock_code, sum(amount) AS v", "GROUP BY country, stock_code ORDER BY v DESC LIMIT 10"},
		{"best customers", "customer_id, sum(greatest(amount, 0)) AS v", "GROUP BY customer_id ORDER BY v DESC LIMIT 20"},
		{"bulk lines by country", "country, count(*)", "WHERE quantity > 20 + $N GROUP BY country"},
		{"price of bulk lines by country", "country, avg(unit_price)", "WHERE quantity > 20 + $N GROUP BY country"},
		{"dear lines by hour", "hour(invoice_date) AS h, count(*)", "WHERE unit_price > 5 + $N GROUP BY h ORDER BY h"},
		{"lines by price", "floor(unit_price / 10) AS band, count(*)", "WHERE invoice_date >= $SINCE GROUP BY band ORDER BY band"},
		{"one country by day", "date_trunc('day', invoice_date) AS d, count(*), sum(amount)", "WHERE country = $MARKET GROUP BY d ORDER BY d"},
		{"median line by month", "date_trunc('month', invoice_date) AS m, median(amount)", "WHERE country = $MARKET GROUP BY m ORDER BY m"},
		{"customers by country", "country, count(DISTINCT customer_id)", "WHERE invoice_date >= $SINCE GROUP BY country"},
		{"largest lines", "invoice_no, stock_code, country, amount", "WHERE invoice_date >= $SINCE ORDER BY amount DESC LIMIT 20"},
	}
)
