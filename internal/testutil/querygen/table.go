package querygen

import (
	"fmt"
	"slices"
)

// Table returns an item of `tables` for the rows of Rows.
func Table(name string) string {
	return fmt.Sprintf(`{name: %[1]s, topic: %[1]s, columns: {placed: timestamp, due: date, shop: string, Channel: string,
      customer: int, items: int, delta: bigint, price: "decimal(10,2)", weight: double, paid: boolean}}`, name)
}

// Rows returns a query that gives n rows, the same each time. They run from 2024-02-20 to 2024-04-10, across
// a leap day and the changes of the clocks. Most columns have NULLs; shop, delta, price and weight are skewed.
// The weights are whole 64ths, so that their sums do not depend on the order of adding.
func Rows(n int) string {
	return fmt.Sprintf(`SELECT
		CASE WHEN u[1] > 0.01 THEN TIMESTAMP '2024-02-20' + to_seconds(i * 50 * 86400 // %[1]d) END AS placed,
		DATE '2024-03-01' + (hash(i, 'due') %% 5)::INT * 20 AS due,
		['north', 'south', NULL, 'North', 'O''Hare', '', 'café', 'kiosk'][1 + floor(8 * pow(u[2], 2.5))::INT] AS shop,
		['web', 'app', 'phone', NULL][1 + floor(3.3 * u[3])::INT] AS channel,
		hash(i, 'customer') %% 500 AS customer,
		CASE WHEN u[4] > 0.05 THEN floor(-3 * ln(u[5]))::INT END AS items,
		floor(-60 * ln(u[6]) * u[7])::BIGINT - 10 AS delta,
		CASE WHEN u[8] > 0.1 THEN round(exp(3 + sqrt(-2 * ln(u[9])) * cos(2 * pi() * u[10])), 2) END AS price,
		round(64 * (1 + 9 * u[11] * u[11]) * (1 + floor(4 * u[2]))) / 64 AS weight,
		CASE WHEN u[12] > 0.1 THEN u[12] > 0.4 END AS paid
		FROM (SELECT i, [(('0x' || md5(i || '/' || k)[:8])::BIGINT + 0.5) / 4294967296 FOR k IN range(12)] AS u FROM range(%[1]d) AS t(i))`, n)
}

// Settled returns what the exact totals by shop and date_trunc('day', placed) can answer.
func Settled() Vocabulary {
	return Vocabulary{
		Columns: []string{"placed", "due", "shop", "channel", "customer", "items", "delta", "price", "weight", "paid"},
		Groups: []string{
			"shop", "shop", "upper(shop)", "coalesce(shop, 'none')", "shop IS NULL", "CASE WHEN shop LIKE '%th' THEN 'main' ELSE 'side' END",
			"date_trunc('day', placed)", "date_trunc('week', placed)", "placed::DATE", "month(placed)", "dayofweek(placed)",
			"extract(year FROM placed)", "strftime(placed, '%Y-%m')",
		},
		Filters: []string{
			"shop = 'north'", "shop <> 'north'", "shop IN ('O''Hare', '', 'café')", "shop NOT IN ('south', 'kiosk')", "shop IS NULL", "shop ILIKE 'n%'",
			"shop = 'nowhere'", "placed >= '2024-03-01'", "placed < DATE '2024-03-31'", "placed::DATE BETWEEN '2024-02-28' AND '2024-03-12'",
			"month(placed) = 3", "placed IS NOT NULL", "placed > '2030-01-01'",
		},
		Aggregates: []string{
			"count(*)", "count(1)", "count(items)", "count(channel)", "sum(items)", "sum(delta)", "sum(price)", "sum(weight)",
			"avg(items)", "avg(delta)", "avg(price)", "avg(weight)", "min(delta)", "max(price)", "max(weight)", "min(items)",
		},
		Others: []string{"min(placed)", "max(due)", "max(shop)", "count(DISTINCT shop)"},
	}
}

// Estimable returns what any sample can estimate.
func Estimable() Vocabulary {
	v := Settled()
	v.Groups = append(v.Groups, "channel", "channel", "paid", "due", "hour(placed) // 6", "items > 2", "customer % 7", "least(items, 4)", "channel || '/' || shop")
	v.Filters = append(v.Filters, "channel = 'web'", "channel IS DISTINCT FROM 'app'", "paid", "paid IS NOT TRUE", "items > 1", "items IS NULL", "delta < 0",
		"delta BETWEEN 4 AND 63", "price >= 16", "price < weight * 3", "weight > 2.5", "customer % 3 = 0", "customer IN (1, 2, NULL)", "hour(placed) < 12",
		"placed >= '2024-03-05 13:30'", "due <> DATE '2024-03-01'", "customer < 0")
	v.Aggregates = append(slices.DeleteFunc(v.Aggregates, func(call string) bool { return call[0] == 'm' }),
		"count(paid)", "count(nullif(items, 0))", "count_if(paid)", "sum(price * items)", "sum(greatest(delta, 0))", "sum(paid::INT)",
		"sum(CASE WHEN channel = 'app' THEN price ELSE 0 END)", "avg(CASE WHEN paid THEN 1 ELSE 0 END)", "avg(abs(delta))", "avg(weight + customer)",
		"var_samp(weight)", "var_pop(customer)", "stddev(items)", "stddev_pop(weight)",
		"median(price)", "median(weight)", "median(delta)", "quantile_cont(weight, 0.9)", "quantile_cont(price, 0.3)", "quantile_disc(customer, 0.25)")
	v.Others = nil
	return v
}

// Everything returns Estimable with what only the totals or the base table can answer.
func Everything() Vocabulary {
	v := Estimable()
	v.Aggregates = append(v.Aggregates, "min(delta)", "max(price)", "max(items + delta)", "count(DISTINCT customer)")
	v.Others = Settled().Others
	v.Others = append(v.Others, "bool_or(paid)", "median(due)")
	return v
}
