package decode

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func event(op, before, after string) string {
	return fmt.Sprintf(`{"before":%s,"after":%s,"source":{"lsn":5},"op":%q,"ts_ms":1}`, before, after, op)
}

func wrapped(schema, payload string) string {
	return `{"schema":` + schema + `,"payload":` + payload + `}`
}

func TestDebeziumsEvents(t *testing.T) {
	table := configured(t, `envelope: debezium, key: id, columns: {id: bigint, note: string,
		lsn: {type: bigint, from: message, path: source.lsn}}`)
	const key, one = `{"id":1}`, `{"id":1,"note":"a"}`
	expectChanges(t, table, nil,
		key, event("c", "null", one), "1|a|5",
		key, event("r", "null", one), "1|a|5",
		key, event("u", "null", one), "1|a|5",
		key, event("u", `{"id":0,"note":""}`, one), "1|a|5",
		wrapped("{}", key), wrapped("{}", event("u", one, one)), "1|a|5",
		key, event("d", "null", "null"), "-1|NULL|5",
		key, event("d", `{"id":0,"note":7}`, "null"), "-1|NULL|5",
		"Struct{id=1}", event("d", "null", "null"), "-1|NULL|5",
		key, "", "-1|NULL|NULL",
		wrapped("{}", key), wrapped("null", "null"), "-1|NULL|NULL",
		"", event("t", "null", "null"), "*",
		`{"prefix":"p"}`, `{"op":"m","message":{"prefix":"p","content":"YQ=="}}`, "",
		key, event("x", "null", one), `!its op is "x"`,
		key, event("c", "null", "null"), "!not a row",
		key, one, "!not an event of Debezium's",
		key, event("c", "null", one)+"{}", "!not an event of Debezium's",
	)
	// The message's key is not the table's.
	for _, other := range []string{"", `{"other":2}`, "2", "\x00\x01"} {
		expectChanges(t, table, nil,
			other, event("d", one, "null"), "-1|NULL|5",
			other, event("u", one, one), "1|a|5",
			other, event("u", `{"id":3}`, one), "1|a|5;-3|NULL|5",
			other, event("u", `{"note":"b"}`, one), "1|a|5",
			other, event("d", `{"note":"a"}`, "null"), "!neither its key nor its `before` has id",
		)
	}
	expectChanges(t, table, nil, `{"other":2}`, "", "", "2", "", "", "", "", "")
}

func TestATableWithAKeyTakesNoItemsOfAnArray(t *testing.T) {
	const columns, remedy = "columns: {sku: string, parent: {type: int, from: message, path: id}}", "`key: none`"
	_, err := parseTable(t, "rows_path: items, key: [parent, sku], "+columns)
	require.ErrorContains(t, err, remedy)
	for _, key := range []string{"sku", "parent"} {
		expectChanges(t, configured(t, "rows_path: items, key: "+key+", "+columns), nil,
			"7", `{"id":7,"items":[{"sku":"a"}]}`, "!"+remedy,
			"7", `{"id":7,"items":[]}`, "!"+remedy,
			"7", `{"id":7,"items":{"sku":"a"}}`, "a|7",
			"", `[{"id":7,"items":{"sku":"a"}},{"id":8,"items":{"sku":"b"}}]`, "a|7;b|8",
			"", `{"id":7,"items":[{"sku":"a"}]}`, "!"+remedy,
		)
	}
	expectChanges(t, configured(t, "rows_path: events, key: id, columns: {id: int}"), nil,
		"", `{"events":[{"id":1},{"id":2}]}`, "1;2",
		"7", `{"events":[{"id":1},{"id":2}]}`, "!"+remedy,
	)
}

func TestADeleteByAColumnThatWasNotLoggedIsRejected(t *testing.T) {
	const primary, refusal = `{"id":2}`, "!REPLICA IDENTITY FULL"
	deletion := func(before string) string { return event("d", before, "null") }
	expectChanges(t, configured(t, "envelope: debezium, key: serial, columns: {serial: bigint}"), nil,
		primary, deletion(`{"id":2,"serial":0}`), refusal,
		wrapped("{}", primary), wrapped("{}", deletion(`{"id":2,"serial":0}`)), refusal,
		primary, deletion(`{"id":2,"serial":256}`), "-256",
		primary, event("u", `{"id":2,"serial":0}`, `{"id":2,"serial":1}`), "1;-0",
		// Nothing says that these are not the source table's own key.
		`{"serial":0}`, deletion(`{"serial":0}`), "-0",
		"", deletion(`{"serial":0}`), "-0",
		"2", deletion(`{"serial":0}`), "-0",
		"\x00\x01", deletion(`{"serial":0}`), "-0",
	)
	expectChanges(t, configured(t, "envelope: debezium, key: [mail, day], columns: {mail: string, day: date}"), nil,
		primary, deletion(`{"id":2,"mail":"","day":0}`), refusal,
		primary, deletion(`{"id":2,"mail":"a","day":0}`), "-a|1970-01-01",
	)
}

func TestAnUnavailableValueIsKept(t *testing.T) {
	const columns = `columns: {id: int, v: string, second: {type: string, path: list.1}}`
	for _, value := range []string{
		`"__debezium_unavailable_value"`, `"X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=="`,
		`["__debezium_unavailable_value"]`,
		`{"__debezium_unavailable_value":"__debezium_unavailable_value"}`,
	} {
		after := `{"id":1,"v":` + value + `,"list":["__debezium_unavailable_value"]}`
		expectChanges(t, configured(t, "envelope: debezium, key: id, "+columns), nil, "", event("u", "null",
			after), "1|=|=")
		expectChanges(t, configured(t, "envelope: debezium, key: none, "+columns), nil, "", event("u", "null",
			after), "1|NULL|NULL")
		expectChanges(t, configured(t, "key: id, "+columns), nil, "", after, "1|=|=")
	}
}

func TestATableThatCannotApplyAChangeStops(t *testing.T) {
	const one = `{"id":1}`
	update, deletion, truncate := event("u", one, one), event("d", one, "null"), event("t", "null", "null")
	for _, test := range []struct {
		keys, remedy string
		messages     []string
	}{
		{"envelope: debezium, columns: {id: int}", "primary key; or write `key: none`", []string{update, deletion,
			truncate}},
		{"rows_path: after, columns: {id: int}", "and `envelope: debezium`", []string{update, deletion, truncate}},
		{"rows_path: payload.after, columns: {id: int}", "`key: none`", []string{wrapped("{}", update),
			wrapped("{}", deletion)}},
		{"columns: {id: {type: int, path: after.id}}", "`key: none`", []string{update, deletion}},
		{"columns: {id: {type: int, path: payload.after.id}}", "`key: none`", []string{wrapped("{}", deletion)}},
		{"rows_path: after, key: id, columns: {id: int}", "table `envelope: debezium`", []string{update, deletion}},
		{"columns: {id: int}", "primary key; or", []string{`{"id":1,"__op":"u"}`, `{"id":1,"__deleted":"true"}`}},
	} {
		table := configured(t, test.keys)
		for _, message := range test.messages {
			_, err := New(table, nil).Decode(t.Context(), []byte(message), row.NewBatch(table.Schema()).Columns)
			change, ok := errors.AsType[*Unapplied](err)
			require.True(t, ok, "%s: %s: %v", test.keys, message, err)
			assert.Contains(t, change.Remedy(table), test.remedy)
		}
	}
	for _, way := range []string{"envelope: debezium", "rows_path: after"} {
		expectChanges(t, configured(t, way+", columns: {id: int}"), nil, one, event("c", "null", one), "1", one, "", "")
		expectChanges(t, configured(t, way+", key: none, columns: {id: int}"), nil,
			one, update, "1", one, deletion, "", "", truncate, "", one, "", "")
	}
	expect(t, configured(t, "columns: {op: string, after: int}"), nil, `{"op":"u","after":1}`, "u|1")
}

func TestFlattenedChanges(t *testing.T) {
	expectChanges(t, configured(t, "key: id, columns: {id: int, n: int}"), nil,
		"", `{"id":1,"n":2,"__deleted":"false","__op":"u"}`, "1|2",
		"", `{"id":1,"n":"unfit","__deleted":"true"}`, "-1|NULL",
		"", `[{"id":1,"n":2},{"id":2,"__op":"d"}]`, "1|2;-2|NULL",
	)
}

func TestKeys(t *testing.T) {
	registry := replies{
		"/schemas/ids/1 orders-key": record(`{"name":"id","type":"long"}`),
		"/schemas/ids/2 orders-key": registered{Schema: `"long"`},
		"/schemas/ids/3 orders-key": registered{SchemaType: "PROTOBUF", Schema: `syntax = "proto3";
		message K { int64 id = 1; }`},
		"/schemas/ids/4 orders-key": registered{SchemaType: "JSON", Schema: `{}`},
	}.serve(t, "")
	fromKey, fromRow := `key: id, columns: {id: {type: bigint, from: key}, n: int}`, `key: id,
	columns: {id: bigint, n: int}`
	for _, key := range []string{
		"7", `"7"`, `{"id":7,"more":1}`, wrapped(`{"type":"int64"}`, "7"), wrapped("{}", `{"ID":7}`),
		"Struct{a=x,y,id=7}",
		framed(1, []byte{14}), framed(2, []byte{14}), framed(3, []byte{0, 8, 7}), framed(4, []byte(`{"id":7}`)),
	} {
		expectChanges(t, configured(t, fromKey), registry,
			key, `{"n":1,"id":9}`, "7|1", key, `[{"n":1},{"n":2}]`, "7|1;7|2", key, "", "-7|NULL", key, "null",
			"-7|NULL")
		expectChanges(t, configured(t, fromRow), registry, key, "", "-7|NULL")
		expectChanges(t, configured(t, "format: csv, "+fromKey), registry, key, "1", "7|1", key, "", "-7|NULL")
	}
	const seven = "\x00\x00\x00\x00\x00\x00\x00\x07"
	expectChanges(t, configured(t, fromRow), nil,
		"", "", "", `{"other":7}`, "", "!tombstone whose key has no id", "x", "", "!its key: id", seven, "",
		"!key_format: integer")
	expectChanges(t, configured(t, "key_format: integer, "+fromKey), registry,
		seven, "", "-7|NULL", "\xff\xff\xff\xfe", `{"n":1}`, "-2|1", "7", "", "!4 or 8")
	expectChanges(t, configured(t, `key_format: text, columns: {k: {type: string, from: key}, n: int}`), nil,
		`{"id":7}`, `{"n":1}`, `{"id":7}|1`, "", `{"n":1}`, "NULL|1", "k", "", "", "\xff", `{"n":1}`, "!UTF-8")
	expectChanges(t, configured(t, `key: [a, b], columns: {a: int, b: string}`), nil,
		`{"b":"x","a":1}`, "", "-1|x", "1", "", "!has no a")
}

const typedColumns = `columns: {id: date, price: "decimal(12,3)", rate: double, at: timestamp,
fine: {type: timestamp, unit: ms},
	clock: string, open: "decimal(10,2)", raw: {type: bigint, path: id}}`

func connectRow(scale int) string {
	return fmt.Sprintf(`{"type":"struct","field":"after","fields":[{"type":"int32","name":"io.debezium.time.Date","field":"id"},
		{"type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"%d"},"field":"price"},
		{"type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"1"},"field":"rate"},
		{"type":"int64","name":"io.debezium.time.MicroTimestamp","field":"at"},
		{"type":"int64","name":"io.debezium.time.NanoTimestamp","field":"fine"},
		{"type":"int64","name":"io.debezium.time.MicroTime","field":"clock"}]}`, scale)
}

const (
	typedRow = `{"id":19700,"price":"B88=","rate":"1234","at":-1,"fine":1767607200123456789,"clock":86400000000,
		"open":{"scale":1,"value":"GQ=="}}`
	typedRest = "|-265882.4|1969-12-31 23:59:59.999999|2026-01-05 10:00:00.123456|24:00:00|2.50|19700"
)

func TestTypesThatASchemaDeclares(t *testing.T) {
	schema := func(scale int) string { return `{"type":"struct","fields":[` + connectRow(scale) + `]}` }
	create := event("c", "null", typedRow)
	expectChanges(t, configured(t, "envelope: debezium, key: id, "+typedColumns), nil,
		"", wrapped(schema(2), create), "2023-12-09|19.990"+typedRest,
		"", wrapped(schema(2), create), "2023-12-09|19.990"+typedRest,
		"", wrapped(schema(3), create), "2023-12-09|1.999"+typedRest,
		"", `{"payload":`+create+`,"schema":`+schema(-1)+`}`, "2023-12-09|19990.000"+typedRest,
		"", wrapped(schema(2), event("c", "null", `{"id":1,"price":1234}`)),
		"1970-01-02|1234.000|NULL|NULL|NULL|NULL|NULL|1",
		"", wrapped(schema(2), event("c", "null", `{"id":1,"at":9223372036825200000}`)), "!outside the years",
		"", create, "!give the column `encoding: base64`",
		`{"id":19700}`, "", "-2023-12-09|NULL|NULL|NULL|NULL|NULL|NULL|NULL",
	)
	expect(t, configured(t, "rows_path: payload, "+typedColumns), nil, wrapped(connectRow(2), typedRow),
		"2023-12-09|19.990"+typedRest)
	// A column that took the message's own spelling goes on doing so.
	expect(t, configured(t, "rows_path: payload, columns: {id: bigint, price: string, clock: bigint}"), nil,
		wrapped(connectRow(2), typedRow), "19700|B88=|86400000000")
	expect(t, configured(t, `columns: {v: {type: "decimal(9,2)", encoding: base64}}`), nil,
		`{"v":{"scale":1,"value":"GQ=="}}`, "2.50", `{"v":{"value":"5w==","scale":-2}}`, "-2500.00",
		`{"v":{"scale":3,"value":"GQ=="}}`, "!too many decimal places", `{"v":{"value":"GQ=="}}`, "!not a number",
		`{"v":{"scale":2000000000,"value":"GQ=="}}`, "!not a decimal's bytes",
	)
}

func TestDebeziumsAvro(t *testing.T) {
	registry := replies{
		"/schemas/ids/1 orders-key": record(`{"name":"id","type":{"type":"int","connect.name":"io.debezium.time.Date"}}`),
		"/schemas/ids/2": record(`{"name":"before","type":["null",{"type":"record","name":"Value","fields":[
			{"name":"id","type":{"type":"int","connect.name":"io.debezium.time.Date"}},
			{"name":"at","type":["null",{"type":"long","connect.version":1,"connect.name":"io.debezium.time.Timestamp"}]},
			{"name":"price","type":{"type":"bytes","scale":2,"precision":10,"logicalType":"decimal",
				"connect.name":"org.apache.kafka.connect.data.Decimal"}},
			{"name":"open","type":{"type":"record","name":"VariableScaleDecimal","fields":[
				{"name":"scale","type":"int"},{"name":"value","type":"bytes"}]}}]}]},
			{"name":"after","type":["null","Value"]},{"name":"op","type":"string"}`),
	}.serve(t, "")
	table := configured(t, `format: avro, envelope: debezium, key: id,
		columns: {id: timestamp, at: timestamp, price: "decimal(10,2)", open: double}`)
	key := framed(1, []byte{2})
	expectChanges(t, table, registry,
		key, framed(2, []byte("\x00\x02\x02\x02\x04\x04\x07\xcf\x02\x02\x19\x02u")),
		"1970-01-02 00:00:00|1970-01-01 00:00:00.002|19.99|2.5",
		key, framed(2, []byte("\x00\x00\x02d")), "-1970-01-02 00:00:00|NULL|NULL|NULL",
		key, "", "-1970-01-02 00:00:00|NULL|NULL|NULL",
	)
}

// FuzzChange requires whole rows and sound marks, whatever came before.
func FuzzChange(f *testing.F) {
	tables := []string{
		"envelope: debezium, key: id, " + typedColumns,
		`envelope: debezium, key: [id, k, s], columns: {id: int, k: {type: string, from: key}, n: string,
			s: {type: int, from: message, path: source.lsn}}`,
		`rows_path: payload.a, key: id, columns: {id: int, p: {type: string, from: message, path: payload.b.0},
			w: {type: string, path: $}}`,
	}
	var decoders []func(t *testing.T, key, before, value []byte)
	for _, keys := range tables {
		table := configured(f, keys)
		decoders = append(decoders, func(t *testing.T, key, before, value []byte) {
			used, b, m := New(table, nil), row.NewBatch(table.Schema()), kafka.Message{Key: key, Value: value}
			changed(t, used, b, kafka.Message{Key: before, Value: before})
			require.Equal(t, changed(t, New(table, nil), row.NewBatch(table.Schema()), m), changed(t, used, b, m))
		})
	}
	typed := []byte(wrapped(`{"fields":[`+connectRow(2)+`]}`, event("u", `{"id":2}`, typedRow)))
	f.Add([]byte(`{"id":1,"k":"a"}`), typed, typed)
	f.Add([]byte("Struct{k=a}"), typed, []byte(event("d", `{"id":2}`, "null")))
	f.Add([]byte("7"), typed, []byte(wrapped("{}", `{"a":{"id":1,"__deleted":true},"b":["x"]}`)))
	f.Fuzz(func(t *testing.T, key, before, value []byte) {
		for _, check := range decoders {
			check(t, key, before, value)
		}
	})
}

func BenchmarkDebezium(b *testing.B) {
	table := configured(b, "envelope: debezium, key: id, "+typedColumns)
	value := wrapped(`{"fields":[`+connectRow(2)+`]}`, event("u", "null", typedRow))
	d, rows, m := New(table, nil), row.NewBatch(table.Schema()), &kafka.Message{Value: []byte(value)}
	for b.Loop() {
		rows.Truncate(0)
		if _, err := d.Message(b.Context(), m, rows.Columns); err != nil {
			b.Fatal(err)
		}
	}
}
