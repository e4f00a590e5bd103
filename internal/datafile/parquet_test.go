package datafile

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parquetOf(t *testing.T, query string) *File {
	db, err := reading()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "a [1].parquet")
	require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("COPY (%s) TO %s", query, ast.Text(path))))
	return open(t, path)
}

func TestParquetValuesAreKeptOrRefused(t *testing.T) {
	for _, c := range []struct{ value, column, want string }{
		{"12345678901234567890.12", `"decimal(38,4)"`, "12345678901234567890.1200"},
		{"9007199254740993", "bigint", "9007199254740993"},
		{"7::BIGINT", "int", "7"},
		{"7::DOUBLE", "int", "7"},
		{"19.99::DOUBLE", `"decimal(6,2)"`, "19.99"},
		{"'NaN'::FLOAT", "int", "NULL"},
		{"'NaN'", "string", "NaN"},
		{"'1.10'", "string", "1.10"},
		{"' 12 '", "int", "12"},
		{"20260105", `{type: date, layout: "%Y%m%d"}`, "2026-01-05"},
		{"1500", "{type: timestamp, unit: ms}", "1970-01-01 00:00:01.5"},
		{"TIMESTAMP '2026-01-05'", "date", "2026-01-05"},
		{"TIMESTAMPTZ '2026-01-05 10:00:00+02'", "timestamp", "2026-01-05 08:00:00"},
		{"TIMESTAMP_NS '1969-01-05 10:00:00.9999999'", "timestamp", "1969-01-05 10:00:00.999999"},
		{"[1, 2]", "string", "[1,2]"},
		{"{a: {b: 'NaN'::DOUBLE, c: 1}}", "{type: double, path: v.a.b}", "NULL"},
		{"{a: 12345678901234567.89}", `{type: "decimal(20,2)", path: v.a}`, "12345678901234567.89"},
		{"{a: 1}", "{type: int, path: v.gone}", "NULL"},
		{"map {'k': 'x'}", "{type: string, path: v.k}", "x"},
	} {
		f := parquetOf(t, "SELECT 1 AS id, "+c.value+" AS v")
		bothGive(t, f, tableOf(t, "id: int, v: "+c.column), "1|"+c.want)
	}
	for _, c := range []struct{ value, column, want string }{
		{"1.5::DOUBLE", "int", "too many decimal places"},
		{"1.005", `"decimal(6,2)"`, "too many decimal places"},
		{"1::BIGINT << 40", "int", "too large"},
		{"TIMESTAMPTZ '2024-01-02 23:30:00-05:00'", "date", "a date would lose"},
		{"'2024-01-02 23:30:00-05:00'", "date", "a date would lose"},
	} {
		bothRefuse(t, parquetOf(t, "SELECT "+c.value+" AS v"), tableOf(t, "v: "+c.column), c.want)
	}
}

func TestNaNIsNULLAndAnInfinityIsNoMessage(t *testing.T) {
	bothGive(t, parquetOf(t, "SELECT unnest([1.5, 'NaN'::DOUBLE]) AS x"), tableOf(t, "x: double"), "1.5", "NULL")
	_, _, err := messagesOf(t, parquetOf(t, "SELECT 'Infinity' AS s, unnest([1.5, '-inf'::DOUBLE]) AS x"))
	assert.ErrorContains(t, err, `row 2: "x" is infinite`)
}

func TestAFileWithNoneOfTheColumnsIsRefused(t *testing.T) {
	for _, f := range []*File{parquetOf(t, "SELECT 1 AS a"), fileOf(t, "a.csv", "a\n1"), fileOf(t, "a.json", `{"a":1}`)} {
		bothRefuse(t, f, tableOf(t, "b: int"), "none of the table's columns")
	}
}
