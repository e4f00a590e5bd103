package trials

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
)

// dataSet is a table, one sample of it, and what to ask.
type dataSet struct {
	table, columns, rows string
	// options define the sample, which then has kept rows.
	options   string
	kept      int64
	questions []question
}

type question struct {
	name, value, by, where string
	// error and bounded are the mean error and the share of values with bounds to reach, or 0.
	error, bounded float64
	// thin allows an answer with no bounds at all.
	thin bool
}

func (q question) sql(table string) string {
	return fmt.Sprintf("SELECT %s, %s FROM %s WHERE %s GROUP BY ALL", q.by, q.value, table, cmp.Or(q.where, "true"))
}

// logNormal has values of sigma 2 in 30 skewed strata.
const logNormal = `SELECT floor(pow(30, u[1]))::INT AS shop, floor(12 * u[2])::INT AS month, floor(24 * u[3])::INT AS hour,
	exp(2 * sqrt(-2 * ln(u[4])) * cos(2 * pi() * u[5])) AS amount
	FROM (SELECT [(hash(hash(5 * i + k)) % 4294967296 + 0.5) / 4294967296 FOR k IN range(5)] AS u FROM range(400000) AS t(i))`

func dataSets(t *testing.T) []dataSet {
	file := func(name, columns string) string {
		return fmt.Sprintf("SELECT %s FROM read_parquet(%s)", columns, ast.Text(testbed.DataFile(t, name+".parquet")))
	}
	const late, morning, retailMorning = "greatest(delay, 0)", "hour(date) < 12", "hour(invoice_date) < 12"
	return []dataSet{{
		table: "flights", columns: "date: timestamp, delay: int, distance: int, origin: string, destination: string", rows: file("flights", "*"),
		options: "qcs 'origin', fraction '0.01', measures 'delay'", kept: 30_000,
		questions: []question{
			{name: "sum(late) by origin", value: "sum(" + late + ")", by: "origin", error: 0.045, bounded: 1},
			{name: "avg(late) by origin, morning", value: "avg(" + late + ")", by: "origin", where: morning, error: 0.203, bounded: 0.73},
			{name: "count by origin, morning", value: "count(*)", by: "origin", where: morning, error: 0.106, bounded: 0.72},
			{name: "avg(distance) by origin, morning", value: "avg(distance)", by: "origin", where: morning, error: 0.051, bounded: 0.61},
			{name: "sum(late) by hour", value: "sum(" + late + ")", by: "hour(date)", error: 0.097, bounded: 0.88},
			{name: "median(delay) by origin", value: "median(delay)", by: "origin"},
			{name: "90th percentile of delay by hour", value: "quantile_cont(delay, 0.9)", by: "hour(date)"},
			{name: "median(distance) by destination", value: "median(distance)", by: "destination"},
			{name: "stddev(delay) by origin", value: "stddev(delay)", by: "origin"},
			{name: "minutes late per mile by month", value: "1.0 * sum(" + late + ") / sum(distance)", by: "month(date)"},
			{name: "avg(distance) by destination", value: "avg(distance)", by: "destination"},
			{name: "avg(distance) by day", value: "avg(distance)", by: "date::DATE"},
			{name: "count by origin and destination", value: "count(*)", by: "origin, destination"},
			{name: "avg(delay) by destination, over 3 hours late", value: "avg(delay)", by: "destination", where: "delay > 180"},
			{name: "count by month, over 2,500 miles", value: "count(*)", by: "month(date)", where: "distance > 2500"},
		},
	}, {
		table: "retail", columns: `stock_code: string, quantity: int, invoice_date: timestamp, unit_price: double, customer_id: int, country: string, amount: double`,
		rows:    file("retail", "stock_code, quantity, invoice_date, unit_price, customer_id, country, amount"),
		options: "qcs 'country', fraction '0.01', measures 'amount'", kept: 10_000,
		questions: []question{
			{name: "sum(amount) by country, morning", value: "sum(amount)", by: "country", where: retailMorning, error: 0.059, bounded: 0.9},
			{name: "sum(amount) by month", value: "sum(amount)", by: "date_trunc('month', invoice_date)", error: 0.054, bounded: 1},
			{name: "median(amount) by country", value: "median(amount)", by: "country"},
			{name: "avg(amount) by customer", value: "avg(amount)", by: "customer_id"},
			{name: "avg(unit_price) by product", value: "avg(unit_price)", by: "stock_code", thin: true},
			{name: "avg(amount) by country, 100 items or more", value: "avg(amount)", by: "country", where: "quantity >= 100"},
		},
	}, {
		table: "price_paid", columns: "price: bigint, date: date, property_type: string, district: string, county: string",
		rows:    file("price_paid", "price, date, property_type, district, county"),
		options: "qcs 'county', fraction '0.01', measures 'price'", kept: 10_000,
		questions: []question{
			{name: "avg(price) by type and year", value: "avg(price)", by: "property_type, year(date)"},
			{name: "median(price) by district and type", value: "median(price)", by: "district, property_type"},
		},
	}, {
		table: "lognormal", columns: "shop: int, month: int, hour: int, amount: double", rows: logNormal,
		options: "qcs 'shop', fraction '0.01'", kept: 10_000,
		questions: []question{
			{name: "sum(amount) by shop, morning", value: "sum(amount)", by: "shop", where: "hour < 12"},
			{name: "avg(amount) by month", value: "avg(amount)", by: "month"},
			{name: "sum(amount) by shop and month", value: "sum(amount)", by: "shop, month"},
			{name: "median(amount) by shop", value: "median(amount)", by: "shop"},
			{name: "95th percentile of amount by hour", value: "quantile_cont(amount, 0.95)", by: "hour"},
		},
	}}
}
