package decode

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func column(name string, t row.Type) config.Column {
	return config.Column{Name: name, Type: t, Path: strings.Split(name, ".")}
}

func decimal(precision, scale uint8) row.Type {
	return row.Type{Kind: row.Decimal, Precision: precision, Scale: scale}
}

func tableOf(format string, columns ...config.Column) config.Table {
	t := config.Table{Format: format, Columns: columns, Messages: config.Messages{MaxSize: 4e6, CSV: config.CSV{Delimiter: ','}}}
	t.Messages.CSV.Fields = t.Schema().Names()
	return t
}

// decoded returns the rows with | between values and ; between rows, or ! and the reason.
func decoded(d *Decoder, table config.Table, message string) string {
	b := row.NewBatch(table.Schema())
	rows, err := d.Message(context.Background(), &kafka.Message{Value: []byte(message)}, b.Columns)
	if err != nil {
		return "!" + err.Error()
	}
	lines := make([]string, rows)
	for i := range lines {
		var values []string
		for _, c := range b.Columns {
			values = append(values, c.Text(i))
		}
		lines[i] = strings.Join(values, "|")
	}
	return strings.Join(lines, ";")
}

// expect takes messages and what each gives in turn. Of a reason, it takes any part.
func expect(t *testing.T, table config.Table, registry *Registry, cases ...string) {
	t.Helper()
	d := New(table, registry)
	for i := 0; i < len(cases); i += 2 {
		got := decoded(d, table, cases[i])
		if part, rejected := strings.CutPrefix(cases[i+1], "!"); rejected && strings.HasPrefix(got, "!") {
			assert.Contains(t, got, part, cases[i])
		} else {
			assert.Equal(t, cases[i+1], got, cases[i])
		}
	}
}

func TestValues(t *testing.T) {
	dayFirst, err := config.TimeLayout("%d/%m/%Y %H:%M")
	require.NoError(t, err)
	dayAfterYear, err := config.TimeLayout("%Y-%d-%m")
	require.NoError(t, err)
	timestamp := row.Timestamp.Type()
	for _, test := range []struct {
		def   config.Column
		cases []string
	}{
		{config.Column{Type: row.Int32.Type()}, []string{
			`7`, "7", `" -7 "`, "-7", `7.0`, "7", `7e2`, "700", `""`, "NULL", `-2147483648`, "-2147483648",
			`2147483648`, "!too large", `7.5`, "!decimal places", `"1,234"`, "!not a number", `true`, "!not a number", `"."`, "!not a number",
		}},
		{config.Column{Type: row.Int64.Type()}, []string{
			`9007199254740993`, "9007199254740993", `"-9223372036854775808"`, "-9223372036854775808", `9223372036854775808`, "!too large", `1e400`, "!too large",
		}},
		{config.Column{Type: decimal(5, 2)}, []string{`1.5`, "1.50", `"-999.99"`, "-999.99", `1.230`, "1.23", `1.234`, "!decimal places", `1000`, "!too large"}},
		{config.Column{Type: decimal(38, 10)}, []string{`1234567890123456789012345678.0123456789`, "1234567890123456789012345678.0123456789"}},
		{config.Column{Type: decimal(9, 2), Base64: true}, []string{`"BNI="`, "12.34", `"+y4="`, "-12.34", `"?"`, "!base64", `1234`, "1234.00", `true`, "!not a number"}},
		{config.Column{Type: row.Float64.Type()}, []string{`0.1`, "0.1", `"1e-7"`, "1e-07", `0.30000000000000004`, "0.30000000000000004", `"NaN"`, "!finite", `1e999`, "!finite"}},
		{config.Column{Type: row.Bool.Type()}, []string{`true`, "true", `"FALSE"`, "false", `1`, "true", `2`, "!true or false"}},
		{config.Column{Type: row.String.Type()}, []string{`"\u00e9\n"`, "é\n", `""`, "", `1.50`, "1.50", `{"a": [1]}`, `{"a": [1]}`, `"\ud83d\ude00"`, "😀"}},
		{config.Column{Type: timestamp}, []string{
			`"2026-01-05T10:00:00Z"`, "2026-01-05 10:00:00", `"2026-01-05T10:00:00.25+05:30"`, "2026-01-05 04:30:00.25", `"2026-01-05 10:00"`, "2026-01-05 10:00:00",
			`"2026-01-05 10:00:00-0100"`, "2026-01-05 11:00:00", `"2026-01-05"`, "2026-01-05 00:00:00",
			`"2026-02-30"`, "!not a time", `"01/02/2026"`, "!declare its layout", `1767607200`, "!declare what it counts",
		}},
		{config.Column{Type: timestamp, Unit: "ms"}, []string{`1767607200123`, "2026-01-05 10:00:00.123", `"-1"`, "1969-12-31 23:59:59.999", `1767607200123000`, "!check the column's unit"}},
		{config.Column{Type: timestamp, Unit: "s"}, []string{`1767607200.5`, "2026-01-05 10:00:00.5"}},
		{config.Column{Type: timestamp, Unit: "ns"}, []string{`1767607200123456789`, "2026-01-05 10:00:00.123456"}},
		{config.Column{Type: timestamp, Layout: dayFirst}, []string{`"1/2/2026 9:30"`, "2026-02-01 09:30:00", `"2026-02-01"`, "2026-02-01 00:00:00", `"31/02/2026 09:30"`, "!layout"}},
		{config.Column{Type: timestamp, Layout: dayAfterYear}, []string{`"2026-01-02"`, "2026-02-01 00:00:00", `"2026-01-13"`, "!layout"}},
		{config.Column{Type: row.Date.Type(), Unit: "d"}, []string{`20458`, "2026-01-05", `"2026-01-05"`, "2026-01-05", `"2026-01-05 10:00"`, "!would lose", `1.5`, "!whole"}},
	} {
		test.def.Name, test.def.Path = "v", []string{"v"}
		for i := 0; i < len(test.cases); i += 2 {
			expect(t, tableOf("json", test.def), nil, `{"v":`+test.cases[i]+"}", test.cases[i+1])
		}
	}
}

func TestJSON(t *testing.T) {
	table := tableOf("json", column("id", row.Int64.Type()), column("user.name", row.String.Type()))
	expect(t, table, nil,
		`{"id":1,"user":{"name":"a"}}`, "1|a",
		` { "extra" : [{"id":9}], "user" : {"age":3, "name":"a"}, "id" : 1 } `, "1|a",
		`{"ID":1,"User":{"NAME":"a"}}`, "1|a",
		`{"ID":9,"id":1}`, "1|NULL",
		`{"\u0069d":1,"user":null}`, "1|NULL",
		`[{"id":1},{"id":2}]`, "1|NULL;2|NULL",
		"{\"id\":1}\r\n{\"id\":2}\n", "1|NULL;2|NULL",
		"\ufeff{\"id\":1}", "1|NULL",
		"\x00\x00\x00\x00\x07{\"id\":1}", "1|NULL",
		`null`, "", `[]`, "",
		`{"ID":1,"Id":2}`, "!only letter case", `{"id":1,"id":2}`, "!twice", `{"other":1}`, "!none of the table's columns",
		`{"id":1,"user":3}`, "!not an object", `[{"id":1},{"id":"x"}]`, "!row 2: id", `{"id":1} x`, "!expected a JSON object",
		`{"id":1,}`, "!not valid JSON", `{"id":01}`, "!not valid JSON", `{"id":1`, "!it ends", "{\"id\":1,\"a\":\"\xff\"}", "!UTF-8",
		"\x00\x00\x00\x00\x07\x02", "!format: avro",
		`{"id":1,"a":`+strings.Repeat("[", 1e6), "!nests deeper",
	)
	table.Messages.RowsPath = []string{"payload", "after"}
	expect(t, table, nil,
		`{"schema":{},"payload":{"before":{"id":9},"after":{"id":1},"op":"u"}}`, "1|NULL",
		`{"payload":{"before":{"id":9},"after":null,"op":"d"}}`, "",
		`{"id":1}`, "!check rows_path",
	)
}

func TestAMessageCannotGiveValuesWithoutEnd(t *testing.T) {
	table := tableOf("json")
	for i := range 1000 {
		table.Columns = append(table.Columns, column(fmt.Sprint("c", i), row.Bool.Type()))
	}
	expect(t, table, nil, strings.Repeat(`{"c0":1}`, 4001), "!send fewer rows")
}

func TestCSV(t *testing.T) {
	table := tableOf("csv", column("id", row.Int64.Type()), column("name", row.String.Type()))
	expect(t, table, nil,
		"1,a", "1|a", "\ufeff1,\"a,\"\"b\"\"\"\r\n\r\n,\r\n2,\r\n", `1|a,"b";2|NULL`, "ID,Name", "", "id,name\n1,a", "1|a",
		"1;a", "!check csv.delimiter", "1,a\nx,b", "!line 2: id", `1,"a`, "!not valid CSV",
	)
	table.Messages.CSV = config.CSV{Delimiter: ';', Header: true, Null: `\N`}
	expect(t, table, nil, "id;name\r1;a\r2;b\r", "!bare carriage return")
	expect(t, table, nil, "Name;extra; id\na;b;1\n\\N;c;2", "1|a;2|NULL", "id\n3", "3|NULL", "a;b\n1;2", "!none of the table's columns", "id;id\n1;2", "!twice")
}

var (
	flights = tableOf("json", column("date", row.Timestamp.Type()), column("delay", row.Int32.Type()), column("distance", row.Int32.Type()),
		column("origin", row.String.Type()), column("destination", row.String.Type()))
	flight = []byte(`{"date":"2001-01-01 00:47:00","delay":-12,"distance":1750,"origin":"DTW","destination":"LAS"}`)
)

func TestARowTakesNoAllocation(t *testing.T) {
	d, b, ctx := New(flights, nil), row.NewBatch(flights.Schema()), t.Context()
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		b.Truncate(0)
		if rows, _ := d.Decode(ctx, flight, b.Columns); rows != 1 {
			t.Fail()
		}
	}))
}

func BenchmarkFlight(b *testing.B) {
	d, rows, ctx := New(flights, nil), row.NewBatch(flights.Schema()), b.Context()
	for b.Loop() {
		rows.Truncate(0)
		if _, err := d.Decode(ctx, flight, rows.Columns); err != nil {
			b.Fatal(err)
		}
	}
}
