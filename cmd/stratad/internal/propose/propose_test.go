package propose_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hamba/avro/v2"
	"github.com/stratad/stratad/cmd/stratad/internal/produce"
	"github.com/stratad/stratad/cmd/stratad/internal/propose"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

func newRig(t *testing.T) (*kafkatest.Rig, propose.Options) {
	t.Parallel()
	broker, err := devbroker.Start("127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	r := kafkatest.NewRig(t, broker.ListenAddrs()[0])
	r.Create(2)
	return r, propose.Options{Kafka: config.Kafka{Brokers: broker.ListenAddrs()}, Topic: r.Topic}
}

// serve runs the proposal as it is printed, but for a free port.
func serve(r *kafkatest.Rig, p propose.Proposal) {
	r.Config = r.Parse(p.YAML)
	r.Config.Router.HTTP = "127.0.0.1:0"
	r.Serve()
}

func TestAFileWorksAsPrinted(t *testing.T) {
	r, options := newRig(t)
	text := "Orders\n\nOrder ID;when;due;group;zip;price;units;_offset;a: #b.c\n"
	for i := range 600 {
		text += fmt.Sprintf("%d;%d.01.2026 10:00;2099-01-01;g%d;0%d;%d,25;%d;1;\"x\ny\"\n", i, 1+i%28, i%7, i, 1+i*i*i/1000, 1+i%2)
	}
	path := filepath.Join(r.Dir, "2026 orders.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	p, err := propose.FromFile(t.Context(), path, options)
	require.NoError(t, err)
	assert.Empty(t, p.Warnings)
	for _, line := range []string{
		`"Order ID": bigint`, "when: timestamp", "due: date", "zip: string", "price: decimal(18,2)", "field_offset: {type: bigint, path: _offset}",
		"time_column: when", `qcs: ["\"group\""]`, "measures: [price, units]", "error: 0.1", "behavior: partial_run_on_base_table",
	} {
		assert.Contains(t, p.YAML, " "+line+"\n")
	}
	file, err := produce.ReadFile(t.Context(), path, options.File)
	require.NoError(t, err)
	producer, err := produce.Open(options.Kafka, r.Topic)
	require.NoError(t, err)
	require.NoError(t, producer.SendFile(t.Context(), file, func(int) {}))
	require.NoError(t, producer.Close())
	serve(r, p)
	r.Expect(600, 0)
	assert.Equal(t, "1.25|00|2026-01-28 10:00:00|x\ny", r.Values(`SELECT min(price), min(zip), max("when"), min("a: #b.c") FROM `+r.Topic))

	p, err = propose.FromFile(t.Context(), path, propose.Options{QCS: []string{"zip", `"group"`}})
	require.NoError(t, err)
	assert.Contains(t, p.YAML, "topic: t_2026_orders")
	assert.Contains(t, strings.Join(p.Warnings, "\n"), `is too fine: it has at least 600 strata for a sample of 600 rows; try ["group"]`)
}

func TestATopicWorksAsPrinted(t *testing.T) {
	r, options := newRig(t)
	_, err := propose.FromTopic(t.Context(), options)
	require.ErrorContains(t, err, "has no rows")
	for i := range 40 {
		r.Send(int32(i%2), fmt.Sprintf(`{"schema":{},"payload":{"op":"c","before":null,"after":
			{"id":%d,"created_at":1767607200123,"shop":{"city":"c%d"},"tags":[1],"total":%d,"day":"01/02/2026","seen":"13/02/2026","ok":true,
			"release":"%s","amount":"%[1]d.50"}}}`, i, i%3, i, []string{"1.1", "1.10"}[i%2]))
	}
	r.Send(0, "{bad")
	p, err := propose.FromTopic(t.Context(), options)
	require.NoError(t, err)
	for _, line := range []string{
		"envelope: debezium", "key: [id]", "created_at: {type: timestamp, unit: ms}", "shop_city: {type: string, path: shop.city}", "tags: string",
		"day: string", `seen: {type: date, layout: "%d/%m/%Y"}`, "ok: boolean", "qcs: [shop_city]", "measures: [total, amount]",
		"release: string", "amount: decimal(18,2)",
	} {
		assert.Contains(t, p.YAML, " "+line+"\n")
	}
	require.Len(t, p.Warnings, 4)
	assert.Contains(t, p.Warnings[0], "does not tell the day from the month")
	assert.Contains(t, p.Warnings[1], "release is a string, because it has its numbers in quotes")
	assert.Contains(t, p.Warnings[2], `"{bad" will be rejected`)
	assert.Contains(t, p.Warnings[3], "id is taken for the source table's primary key")
	serve(r, p)
	r.Expect(40, 1)
}

func TestAnAvroTopicWorksAsPrinted(t *testing.T) {
	r, options := newRig(t)
	const schema = `{"type":"record","name":"sale","fields":[
		{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}},
		{"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":20,"scale":2}},
		{"name":"city","type":["null","string"]}]}`
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		assert.NoError(t, json.NewEncoder(w).Encode(map[string]string{"schema": schema}))
	}))
	t.Cleanup(registry.Close)
	for i := range 40 {
		value, err := avro.Marshal(avro.MustParse(schema), map[string]any{
			"at": time.Date(2020, 1, 1+i, 0, 0, 0, 0, time.UTC), "price": big.NewRat(900719925474099300+int64(i), 100), "city": fmt.Sprint("c", i%3),
		})
		require.NoError(t, err)
		r.Send(int32(i%2), "\x00\x00\x00\x00\x01"+string(value))
	}
	_, err := propose.FromTopic(t.Context(), options)
	require.ErrorContains(t, err, "kafka.schema_registry")
	options.Kafka.Registry.URL = registry.URL
	p, err := propose.FromTopic(t.Context(), options)
	require.NoError(t, err)
	assert.Empty(t, p.Warnings)
	for _, line := range []string{"format: avro", "at: timestamp", "price: decimal(20,2)", "qcs: [city]"} {
		assert.Contains(t, p.YAML, " "+line+"\n")
	}
	serve(r, p)
	r.Expect(40, 0)
	assert.Equal(t, "9007199254740993.39|2020-01-01 00:00:00", r.Values(`SELECT max(price), min("at") FROM `+r.Topic))
}

// proposed requires some lines of what init prints for the topic, and returns that.
func proposed(r *kafkatest.Rig, o propose.Options, lines ...string) propose.Proposal {
	r.T.Helper()
	p, err := propose.FromTopic(r.T.Context(), o)
	require.NoError(r.T, err)
	for _, line := range lines {
		assert.Contains(r.T, p.YAML, " "+line+"\n")
	}
	return p
}

func TestConnectsTypesWorkAsPrinted(t *testing.T) {
	r, options := newRig(t)
	r.Send(0, `{"schema":{"type":"struct","fields":[
		{"type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"},"field":"price"},
		{"type":"int32","name":"io.debezium.time.Date","field":"due"},{"type":"double","field":"rate"},
		{"type":"int64","name":"io.debezium.time.MicroTimestamp","field":"seen"},{"type":"string","field":"zip"}]},
		"payload":{"price":"B88=","due":19700,"rate":1,"seen":null,"zip":"10115","open":{"scale":1,"value":"GQ=="}}}`)
	p := proposed(r, options, "rows_path: payload", "price: decimal(38,2)", "due: date", "rate: double", "seen: timestamp",
		"zip: string", "open: decimal(38,9)")
	assert.Empty(t, p.Warnings)
	serve(r, p)
	r.Expect(1, 0)
	assert.Equal(t, "19.99|2023-12-09|2.500000000", r.Values("SELECT price, due, open FROM "+r.Topic))
}

func TestRowsFromAnArrayWorkAsPrinted(t *testing.T) {
	r, options := newRig(t)
	r.Send(0, `{"orderId":7,"items":[{"sku":"a"},{"sku":"b"}]}`, `{"orderId":8,"total":9,"sku":1,"items":[{"sku":"c","n":2}]}`,
		`{"orderId":9,"total":5,"items":[{"sku":"c","n":3}]}`)
	p := proposed(r, options, "rows_path: items", "orderId: {type: bigint, from: message}",
		"items_sku: {type: string, path: sku}", "measures: [\"n\"]")
	require.Len(t, p.Warnings, 1)
	assert.Contains(t, p.Warnings[0], "each item of items is a row")
	serve(r, p)
	r.Expect(4, 0)
	assert.Equal(t, "7|a\n7|b\n8|c\n9|c", r.Values("SELECT orderId, items_sku FROM "+r.Topic+" ORDER BY ALL"))

	options.Rows = "."
	assert.Empty(t, proposed(r, options, "items: string").Warnings)
	r.Send(0, `{"orderId":10,"items":[],"tags":["x"]}`)
	options.Rows = ""
	assert.Contains(t, proposed(r, options, "items: string").Warnings[0], "give --rows-path items")
	options.Rows = "items"
	proposed(r, options, "rows_path: items", "tags: {type: string, from: message}")
	options.Rows = "tags"
	proposed(r, options, "rows_path: tags", `tags: {type: string, path: "$"}`)
	options.Rows = "orderId"
	_, err := propose.FromTopic(t.Context(), options)
	assert.ErrorContains(t, err, "no message has an array")
}

func TestAProtobufTopicWorksAsPrinted(t *testing.T) {
	const schema = `syntax = "proto3"; import "google/protobuf/timestamp.proto";
		message Sale { double price = 1; string zip = 2; google.protobuf.Timestamp at = 3; optional int32 n = 4; }`
	lines := []string{"format: protobuf", "price: double", "zip: string", "at: timestamp", `"n": bigint`}
	t.Run("registry", func(t *testing.T) {
		r, options := newRig(t)
		registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			assert.NoError(t, json.NewEncoder(w).Encode(map[string]string{"schema": schema, "schemaType": "PROTOBUF"}))
		}))
		t.Cleanup(registry.Close)
		options.Kafka.Registry.URL = registry.URL
		r.Send(0, "\x00\x00\x00\x00\x01\x00\x12\x0212")
		serve(r, proposed(r, options, lines...))
		r.Expect(1, 0)
	})
	t.Run("file", func(t *testing.T) {
		r, options := newRig(t)
		r.Send(0, "\x12\x0212")
		_, err := propose.FromTopic(t.Context(), options)
		require.ErrorContains(t, err, "give --proto")
		options.Proto = filepath.Join(r.Dir, "sale.proto")
		require.NoError(t, os.WriteFile(options.Proto, []byte(schema), 0o600))
		r.SendRecords(&kgo.Record{Value: []byte{}})
		serve(r, proposed(r, options, lines...))
		r.Expect(2, 0)
	})
}
