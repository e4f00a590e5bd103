package trials

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// gridSet is a table, one sample of it, and the parts that its plain queries are made of.
type gridSet struct {
	table, columns, sample string
	// No numeric column is declared a measure, so the heavy tails of those that the daemon passes over are asked too.
	keys, values, filters []string
}

var gridSets = []gridSet{{
	table:   "flights",
	columns: "date: timestamp, delay: int, distance: int, origin: string, destination: string",
	sample:  "qcs: [origin], fraction: 0.03",
	keys: []string{
		"origin", "destination", "hour(date)", "dayofweek(date)", "month(date)", "date::DATE", "distance // 500", "delay > 15",
	},
	values: []string{
		"count(*)", "sum(distance)", "avg(distance)", "avg(delay)", "sum(greatest(delay, 0))", "stddev(delay)",
		"median(distance)", "quantile_cont(delay, 0.9)", "avg((delay > 15)::INT)", "sum(greatest(delay, 0)) / sum(distance)",
		"100.0 * count(*) FILTER (distance > 1000) / count(*)", "sum(delay * delay)",
	},
	filters: []string{
		"true", "hour(date) < 12", "distance > 500", "delay > 0", "destination = 'ORD'", "date >= '2001-04-01'", "origin IN ('LAX', 'SFO', 'SEA')",
	},
}, {
	table: "retail",
	columns: "stock_code: string, quantity: int, invoice_date: timestamp, unit_price: double, customer_id: int, country: string, " +
		"amount: double",
	sample: "qcs: [country], fraction: 0.05",
	keys: []string{
		"country", "stock_code", "customer_id", "hour(invoice_date)", "dayofweek(invoice_date)", "date_trunc('month', invoice_date)",
		"customer_id IS NULL", "CASE WHEN quantity < 0 THEN 'return' WHEN quantity < 10 THEN 'few' ELSE 'many' END",
	},
	values: []string{
		"count(*)", "sum(amount)", "avg(amount)", "sum(quantity)", "avg(unit_price)", "stddev(amount)", "median(amount)",
		"quantile_cont(unit_price, 0.9)", "count(customer_id)", "sum(amount) / nullif(sum(quantity), 0)", "sum(quantity * unit_price)",
		"avg((quantity >= 10)::INT)",
	},
	filters: []string{
		"true", "hour(invoice_date) < 12", "quantity > 0", "unit_price < 5", "customer_id IS NOT NULL", "invoice_date >= '2011-06-01'",
		"country <> 'United Kingdom'",
	},
}, {
	table: "price_paid",
	columns: "price: bigint, date: date, property_type: string, new_build: string, tenure: string, town: string, district: string, " +
		"county: string",
	sample: "qcs: [county], fraction: 0.05",
	keys: []string{
		"county", "town", "district", "property_type", "year(date)", "quarter(date)", "price > 250000", "tenure",
	},
	values: []string{
		"count(*)", "sum(price)", "avg(price)", "stddev(price)", "median(price)", "quantile_cont(price, 0.9)", "quantile_disc(price, 0.25)",
		"avg(ln(price))", "avg((price > 500000)::INT)", "sum(price) / count(*)", "sum(price::DOUBLE * price)",
	},
	filters: []string{
		"true", "price < 1000000", "year(date) >= 2010", "property_type <> 'F'", "tenure = 'F'", "month(date) <= 6",
	},
}}

// gridQuery is a plain query. Its first value may decide which groups are kept.
type gridQuery struct {
	table, filter string
	keys, values  []string
	// having, if it is not 0, is the share of the groups that HAVING is to drop.
	having float64
	// limit, if it is not 0, takes the groups with the greatest first value, or the least if ascending.
	limit     int
	ascending bool
}

// draw returns a query of any parts, each as likely as another.
func (s gridSet) draw(random *rand.Rand) gridQuery {
	some := func(parts []string, n int) (chosen []string) {
		for _, i := range random.Perm(len(parts))[:n] {
			chosen = append(chosen, parts[i])
		}
		return chosen
	}
	q := gridQuery{
		table: s.table, filter: some(s.filters, 1)[0],
		keys:   some(s.keys, []int{0, 1, 1, 1, 1, 1, 1, 2}[random.IntN(8)]),
		values: some(s.values, []int{1, 1, 1, 2}[random.IntN(4)]),
	}
	switch tail := random.IntN(5); {
	case q.keys == nil:
	case tail == 0:
		q.having = 0.3 + 0.69*random.Float64()
	case tail == 1:
		q.limit, q.ascending = []int{1, 3, 5, 10}[random.IntN(4)], random.IntN(5) == 0
	}
	return q
}

// allGroups returns the query with neither HAVING nor LIMIT.
func (q gridQuery) allGroups() string {
	items := strings.Join(append(q.keys[:len(q.keys):len(q.keys)], q.values...), ", ")
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s GROUP BY ALL", items, q.table, q.filter)
}

// sql returns the query. bar is the value that HAVING asks a group to pass.
func (q gridQuery) sql(bar float64) string {
	switch {
	case q.having > 0:
		return fmt.Sprintf("%s HAVING %s > %g", q.allGroups(), q.values[0], bar)
	case q.limit > 0 && q.ascending:
		return fmt.Sprintf("%s ORDER BY %d LIMIT %d", q.allGroups(), len(q.keys)+1, q.limit)
	case q.limit > 0:
		return fmt.Sprintf("%s ORDER BY %d DESC LIMIT %d", q.allGroups(), len(q.keys)+1, q.limit)
	}
	return q.allGroups()
}
