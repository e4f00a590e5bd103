//go:build interop

// Package sample holds SAMPLE and ClickHouse's functions to ClickHouse's own results.
package sample_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// askClickHouse returns each statement's rows as testbed.Lines does.
func askClickHouse(t *testing.T, statements []string) (results [][]string) {
	in, err := json.Marshal(statements)
	require.NoError(t, err)
	python := exec.CommandContext(t.Context(), testbed.Tool(t, "python/bin/python"), "ask.py")
	python.Stdin, python.Stderr, python.Env = bytes.NewReader(in), os.Stderr, append(os.Environ(), "TZ=UTC")
	out, err := python.Output()
	require.NoError(t, err)
	var all [][][]string
	require.NoError(t, json.Unmarshal(out, &all))
	for _, rows := range all {
		lines := []string{}
		for _, values := range rows {
			lines = append(lines, strings.Join(values, " | "))
		}
		results = append(results, lines)
	}
	return results
}

// keys has each table's sample_key, and the same in ClickHouse.
var keys = []struct{ ours, theirs string }{
	{"[id]", "sipHash64(id)"},
	{"[town, date, price]", "sipHash64(town, date, price)"},
	{"[district]", "sipHash64(district)"},
	{"[sold, thousands, share, large]", "sipHash64(sold, thousands, share, large)"},
	{`"sipHash64(toUnixTimestamp(sold))"`, "sipHash64(toDateTime(sold))"},
}

var clauses = []string{"0.1", "1/10", "0.003", "1/3 OFFSET 1/3", "0.25 OFFSET 0.75", "1/2 OFFSET 9/10", "1"}

const townsQuery = `SELECT county, town, property_type, toYear(date) AS year, sum(_sample_factor) AS sales, round(avg(price)), round(%s)
	FROM paid1 %s GROUP BY county, town, property_type, year ORDER BY sales DESC, county, town, property_type, year LIMIT 1 BY county, town LIMIT 5`

const functionsQuery = `SELECT toYear(sold), toQuarter(sold), toMonth(sold), toDayOfMonth(sold), toDayOfYear(sold), toDayOfWeek(sold), toISOWeek(sold),
	toISOYear(sold), toHour(sold), toMinute(sold), toSecond(sold), toYYYYMM(sold), toYYYYMMDD(sold), toStartOfYear(sold), toStartOfQuarter(sold),
	toStartOfMonth(sold), toMonday(sold), toStartOfWeek(sold), toStartOfDay(sold), toStartOfHour(sold), toStartOfMinute(sold), toStartOfFiveMinutes(sold),
	toStartOfTenMinutes(sold), toStartOfFifteenMinutes(sold), toDate(sold), toDateTime(sold), toUnixTimestamp(sold), toString(price)
	FROM paid0 SAMPLE 0.01 ORDER BY id`

const aggregatesQuery = `SELECT town, count(), uniqExact(price), countIf(large), sumIf(price, NOT large), maxIf(price, NOT large),
	quantileExact(0.5)(price), quantileExact(0.25)(price), round(quantile(0.9)(price), 1)
	FROM paid0 SAMPLE 0.05 WHERE price > 0 GROUP BY town HAVING countIf(large) BETWEEN 1 AND count() - 1 ORDER BY town`

func TestSampleTakesTheRowsThatClickHouseTakes(t *testing.T) {
	var tables, setUp, queries []string
	path := ast.Text(testbed.Dir(t) + "/paid.parquet")
	for i, key := range keys {
		tables = append(tables, fmt.Sprintf(`{name: paid%[1]d, topic: paid%[1]d, sample_key: %s, columns: {id: bigint, price: int, date: date, sold: timestamp,
  thousands: "decimal(12,3)", share: double, large: boolean, property_type: string, town: string, district: string, county: string}}`, i, key.ours))
		setUp = append(setUp, fmt.Sprintf(`CREATE TABLE paid%d (id Int64, price Int32, date Date32, sold DateTime64(6), thousands Decimal(12,3), share Float64,
			large Bool, property_type String, town String, district String, county String) ENGINE MergeTree ORDER BY %[2]s SAMPLE BY %[2]s`, i, key.theirs),
			fmt.Sprintf("INSERT INTO paid%d SELECT * FROM file(%s)", i, path))
		for _, clause := range clauses {
			queries = append(queries, fmt.Sprintf("SELECT id FROM paid%d SAMPLE %s ORDER BY id", i, clause))
		}
	}
	bed := testbed.New(t, "tables: ["+strings.Join(tables, ", ")+"]")
	require.NoError(t, bed.Oracle.Exec(t.Context(), fmt.Sprintf(`COPY (SELECT row_number() OVER () AS id, price::INT AS price, date::DATE AS date,
		date + to_seconds(id * 7919 %% 86400) AS sold, (price / 1000)::DECIMAL(12,3) AS thousands, id / 7 AS share, price > 250000 AS large,
		property_type, town, district, county FROM read_parquet(%s)) TO %s`, ast.Text(testbed.DataFile(t, "price_paid.parquet")), path)))
	for i := range keys {
		bed.Load(fmt.Sprint("paid", i), "FROM read_parquet("+path+")")
	}
	// ClickHouse's median is itself an estimate past 8,192 values, which no group here has.
	queries = append(queries, fmt.Sprintf(townsQuery, "median(price)", ""), fmt.Sprintf(townsQuery, "quantile(0.5)(price)", "SAMPLE 0.1"), functionsQuery, aggregatesQuery,
		"SELECT county, id FROM paid0 SAMPLE 0.1 ORDER BY price DESC, id LIMIT 1, 2 BY county, toYear(date) > 2020")
	for i, theirs := range askClickHouse(t, append(setUp, queries...))[len(setUp):] {
		ours := testbed.Lines(bed.Ask(queries[i]))
		if assert.Equal(t, len(theirs), len(ours), queries[i]) && !assert.ObjectsAreEqual(theirs, ours) { //nolint:testifylint // Len would print every row
			assert.Equal(t, theirs[:min(len(theirs), 20)], ours[:min(len(ours), 20)], queries[i])
			t.Errorf("the rows differ: %s", queries[i])
		}
	}
	assert.Len(t, testbed.Lines(bed.Ask(fmt.Sprintf(townsQuery, "median(price)", "SAMPLE 0.1"))), 5)
}
