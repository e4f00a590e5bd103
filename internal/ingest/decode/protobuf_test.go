package decode

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/ingest/protoschema"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

func compiled(t testing.TB, source string) protoreflect.MessageDescriptor {
	file, err := protoschema.Compile(t.Context(), "m.proto", map[string]string{"m.proto": source})
	require.NoError(t, err)
	return file.Messages().Get(0)
}

// encoded has the library write a message of a file's first type, which is given in the text format.
func encoded(t testing.TB, source, text string) []byte {
	m := dynamicpb.NewMessage(compiled(t, source))
	require.NoError(t, prototext.Unmarshal([]byte(text), m))
	value, err := proto.Marshal(m)
	require.NoError(t, err)
	return value
}

func protobuf(source string, references ...reference) registered {
	return registered{SchemaType: "PROTOBUF", Schema: `syntax = "proto3"; ` + source, References: references}
}

const wellKnown = `syntax = "proto3";
	import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";
	import "google/protobuf/struct.proto";
	import "google/protobuf/wrappers.proto"; import "google/type/date.proto"; import "google/type/timeofday.proto";
	import "google/type/decimal.proto"; import "google/type/money.proto"; import "confluent/type/decimal.proto";
	import "google/protobuf/empty.proto"; import "confluent/meta.proto";
	message M {
		google.protobuf.Timestamp at = 1; google.protobuf.Duration took = 2; google.protobuf.Int64Value n = 3;
		google.protobuf.Struct more = 4; google.type.Date day = 5; google.type.TimeOfDay clock = 6;
		google.type.Decimal a = 7; confluent.type.Decimal b = 8 [(confluent.field_meta) = {params: [{key: "scale"}]}];
		google.type.Money cost = 9;
	}`

func TestProtobufsWellKnownTypes(t *testing.T) {
	table := configured(t, `format: protobuf, protobuf: {file: m.proto}, columns: {at: timestamp, took: double,
	n: bigint,
		more: string, day: date, clock: string, a: "decimal(9,2)", b: "decimal(9,2)", units: {type: int, path: cost.units}}`,
		"m.proto", wellKnown)
	expect(t, table, nil,
		string(encoded(t, wellKnown, `at {seconds: 1767607200 nanos: 5000} took {seconds: -1 nanos: -500000000} n {}
			more {fields {key: "k" value {list_value {values {number_value: 1} values {null_value: NULL_VALUE}}}}}
			day {year: 2026 month: 1 day: 5} clock {hours: 9} a {value: "1.5"} b {value: "\x07\xcf" scale: 2} cost {units: 3}`)),
		`2026-01-05 10:00:00.000005|-1.5|0|{"k":[1,null]}|2026-01-05|09:00:00|1.50|19.99|3`,
		string(encoded(t, wellKnown, `day {} took {}`)), "NULL|0|NULL|NULL|NULL|NULL|NULL|NULL|NULL",
		string(encoded(t, wellKnown, `day {year: 2026 month: 2 day: 30}`)), "!day",
		string(encoded(t, wellKnown, `at {seconds: 9000000000000000000}`)), "!at",
	)
}

func TestProtobufThroughTheRegistry(t *testing.T) {
	first := protobuf(`message Order { int64 order_id = 1; double amount = 2; string gone = 3; }`)
	second := protobuf(`import "shop/kind.proto"; message Other {}
		message Order { int64 order_id = 1; double total = 2; optional shop.Kind kind = 4;
			repeated SizesEntry sizes = 5;
			message SizesEntry { option map_entry = true; string key = 1; int32 value = 2; }
			message Line { sint32 order_id = 1; } }`, reference{Name: "shop/kind.proto",
		Subject: "shop/kind.proto", Version: 1})
	registry := replies{
		"/schemas/ids/1": first, "/schemas/ids/2": second, "/schemas/ids/3": justX,
		"/schemas/ids/4":                       protobuf("message {"),
		"/schemas/ids/5":                       protobuf(`import "other.proto";`),
		"/subjects/orders-value/versions":      []int{1, 2, 3},
		"/subjects/orders-value/versions/1":    first,
		"/subjects/orders-value/versions/2":    second,
		"/subjects/shop/kind.proto/versions/1": protobuf(`package shop; enum Kind { NEW = 0; USED = 1; }`),
	}.serve(t, "")
	table := configured(t, `format: protobuf,
		columns: {orderId: bigint, amount: double, gone: string, kind: string, w: {type: int, path: sizes.w}}`)
	half := protowire.AppendFixed64([]byte{0x11}, math.Float64bits(0.5))
	expect(t, table, registry,
		framed(1, append([]byte{0, 8, 7}, half...)), "7|0.5||NULL|NULL",
		framed(1, []byte{0}), "0|0||NULL|NULL",
		framed(1, []byte{2, 0, 8, 7, 0x78, 1}), "7|0||NULL|NULL",
		framed(2, append([]byte("\x02\x02\x08\x07\x20\x01\x2a\x05\x0a\x01w\x10\x03"), half...)), "7|0.5|NULL|USED|3",
		framed(2, []byte{2, 2, 0x20, 9}), "0|0|NULL|9|NULL",
		framed(2, []byte{4, 2, 2, 8, 3}), "-2|NULL|NULL|NULL|NULL",
		framed(2, []byte{2, 4}), "!lead to no message", framed(2, []byte{4, 2, 0}), "!lead to no message",
		framed(1, nil), "!lead to no message", framed(1, []byte{1}), "!lead to no message",
		framed(1, []byte{0, 0x11, 1}), "!ends too soon", framed(1, []byte{0, 0}), "!not fields",
		framed(1, []byte{0, 0x10, 1}), "!field 2 is not written as Order.amount, which is of type double",
		framed(1, []byte{0, 0x1a, 1, 0xff}), "!not UTF-8",
		framed(3, []byte{0}), "!is avro, and the table has `format: protobuf`", framed(4, []byte{0}), "!syntax error",
		framed(5, []byte{0}), "!has no reference", framed(6, []byte{0}), "!has no /schemas/ids/6", `{"a":1}`,
		"!starts with a zero",
	)
	expect(t, configured(t, `format: protobuf, columns: {total: double}`), registry, framed(1, append([]byte{0},
		half...)), "0.5")

	inHeader := kafka.Message{Value: []byte{}, Headers: kafka.HeadersOf([]byte(schemaHeader), []byte(framed(1,
		[]byte{0})))}
	assert.Equal(t, "0|0||NULL|NULL", changed(t, New(table, registry), row.NewBatch(table.Schema()), inHeader))

	down := replies{"/schemas/ids/1": first, "*": http.StatusBadGateway}.serve(t, "")
	_, err := NewBinary(down, nil).JSON(t.Context(), &inHeader)
	assert.ErrorAs(t, err, new(*Outage))
}

func TestProtobufFromAFile(t *testing.T) {
	const order = "\ufeff" + `syntax = "proto2"; package shop; import "shop/line.proto";
		message Order { required int32 id = 1; optional int32 n = 2 [default = 5]; optional int32 unset = 3;
			repeated Line lines = 4; optional group Note = 5 { optional string text = 6; } }`
	files := []string{
		"protos/shop/order.proto", order, "protos/shop/line.proto", `syntax = "proto3"; package shop;
		message Line { string sku = 1; }`,
		"two.proto", `edition = "2023"; message A { int32 id = 1; } message B { int32 id = 2; }`,
		"lost.proto", `syntax = "proto3"; import "shop/line.proto"; message A { shop.Line line = 1; }`,
	}
	const columns = `format: protobuf, rows_path: lines, columns: {id: {type: int, from: message}, n: {type: int,
	from: message},
		unset: {type: int, from: message}, text: {type: string, from: message, path: note.text}, sku: string}`
	table := configured(t, "protobuf: {file: protos/shop/order.proto}, "+columns, files...)
	var set descriptorpb.FileDescriptorSet
	for _, file := range protoschema.WithImports(table.Messages.Protobuf.Value.Descriptor().ParentFile()) {
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	serialized, err := proto.Marshal(&set)
	require.NoError(t, err)
	fromSet := configured(t, "protobuf: {file: order.desc, message: Order}, "+columns, "order.desc", string(serialized))
	const value = "\x08\x07\x22\x03\x0a\x01a\x22\x00\x2b\x32\x01t\x2c"
	for _, table := range []config.Table{table, fromSet} {
		expect(t, table, nil, value, "7|5|NULL|t|a;7|5|NULL|t|", framed(9, []byte("\x00"+value)),
			"7|5|NULL|t|a;7|5|NULL|t|",
			`{"id":1}`, "!cannot read it as protobuf")
	}

	keyed := configured(t, `format: protobuf, protobuf: {file: two.proto, message: A, key_message: B}, key: id,
	columns: {id: int}`, files...)
	d, b := New(keyed, nil), row.NewBatch(keyed.Schema())
	assert.Equal(t, "NULL", changed(t, d, b, kafka.Message{Key: []byte{0x10, 7}, Value: []byte{}}))
	assert.Equal(t, "-7", changed(t, d, b, kafka.Message{Key: []byte{0x10, 7}}))

	for keys, want := range map[string]string{
		"{file: two.proto}": "name one of its messages: A, B", "{file: two.proto, message: C}": "A, B",
		"{file: none.proto}": "no such file",
		"{file: lost.proto}": "add its folder to import_paths", "{file: stratad.txt}": "not a descriptor set",
		"{message: A}": "file: missing",
	} {
		_, err := parseTable(t, "format: protobuf, columns: {id: int}, protobuf: "+keys, append(files,
			"stratad.txt", "text")...)
		require.ErrorContains(t, err, want)
	}
	configured(t, "format: protobuf, columns: {id: int}, protobuf: {file: lost.proto, import_paths: [protos]}",
		files...)
}

const everyField = `syntax = "proto3"; enum E { ZERO = 0; ONE = 1; }
	message M { int32 a = 1; sint32 b = 2; uint32 c = 3; fixed32 d = 4; sfixed32 e = 5; int64 f = 6; sint64 g = 7;
	uint64 h = 8;
		fixed64 i = 9; sfixed64 j = 10; float k = 11; double l = 12; bool m = 13; string n = 14; bytes o = 15; E p = 16;
		M inner = 17; repeated sint32 q = 18; repeated M r = 19; map<int32, string> s = 20; map<string, E> t = 21;
		oneof choice { int32 u = 22; M v = 23; } optional int32 w = 24; repeated double x = 25; }`

func TestProtobufHasLimits(t *testing.T) {
	table := configured(t, "format: protobuf, protobuf: {file: m.proto}, columns: {a: int}", "m.proto", everyField)
	var deep []byte
	for range 2 * MaxNesting {
		deep = protowire.AppendBytes(protowire.AppendTag(nil, 17, protowire.BytesType), deep)
	}
	expect(t, table, nil, string(deep), "!nests deeper")
	wide := `syntax = "proto3"; message M { repeated M r = 1; int32 ` + strings.Repeat("a", 1000) + ` = 2; }`
	table = configured(t, "format: protobuf, protobuf: {file: m.proto}, columns: {r: string}", "m.proto", wide)
	expect(t, table, nil, strings.Repeat("\x0a\x00", 10_000), "!take more than the limit")
}

// unmarshal turns into an error the library's panic at a map's key of the wrong wire type.
func unmarshal(value []byte, into proto.Message) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(value, into)
}

// FuzzProtobuf holds the transcoder to the library: what one writes as JSON, the other reads as the same message.
func FuzzProtobuf(f *testing.F) {
	descriptor := compiled(f, everyField)
	whole := encoded(f, everyField,
		`a: -1 b: -2 c: 4294967295 d: 4 e: -5 f: -9007199254740993 g: -7 h: 18446744073709551615
		i: 9 j: -10 k: 0.1 l: 1e300 m: true n: "é\"" o: "\xff" p: ONE inner {a: 1 q: 1} q: [1, -1] r {u: 0} r {}
		s {key: -1 value: "s"} t {key: "t"} v {a: 1} w: 0 x: [0.5]`)
	f.Add(whole)
	// Messages that follow one another are merged.
	f.Add(append(encoded(f, everyField, `a: 5 inner {b: 2 q: 2} q: 3 v {b: 1}`), whole...))
	f.Add(append(append(encoded(f, everyField, `v {b: 1}`), encoded(f, everyField, `u: 1`)...), whole...))
	f.Add([]byte{0x90, 1, 2, 0x92, 1, 2, 4, 6, 0x90, 1, 8})
	f.Fuzz(func(t *testing.T, value []byte) {
		b := NewBinary(nil, descriptor)
		text, err := b.proto.transcode(b.file, value)
		want, got := dynamicpb.NewMessage(descriptor), dynamicpb.NewMessage(descriptor)
		unreadable := unmarshal(value, want)
		if err != nil {
			stricter := strings.Contains(err.Error(), "is not written as") || strings.Contains(err.Error(), "limit")
			require.True(t, unreadable != nil || stricter, "%v", err)
			return
		}
		require.True(t, json.Valid(text), "%s", text)
		if unreadable != nil || strings.Contains(string(text), "Inf") {
			return // what a later field replaces is not read
		}
		if err := protojson.Unmarshal(text, got); err != nil {
			require.ErrorContains(t, err, "duplicate map key")
			return
		}
		require.True(t, proto.Equal(want, got), "%s\n%v", text, want)
	})
}

func BenchmarkProtobufFlight(b *testing.B) {
	const source = `syntax = "proto3"; import "google/protobuf/timestamp.proto";
		message Flight { google.protobuf.Timestamp date = 1; sint32 delay = 2; int32 distance = 3;
		string origin = 4; string to = 5; }`
	table := configured(b, `format: protobuf, protobuf: {file: m.proto},
		columns: {date: timestamp, delay: int, distance: int, origin: string, to: string}`, "m.proto", source)
	value := encoded(b, source, `date {seconds: 978310020} delay: -12 distance: 1750 origin: "DTW" to: "LAS"`)
	d, rows := New(table, nil), row.NewBatch(table.Schema())
	for b.Loop() {
		rows.Truncate(0)
		if _, err := d.Decode(b.Context(), value, rows.Columns); err != nil {
			b.Fatal(err)
		}
	}
}
