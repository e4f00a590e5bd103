package decode

import (
	"encoding/binary"
	"encoding/json"
	"math/big"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/hamba/avro/v2"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const orderSchema = `{"type":"record","name":"order","fields":[
	{"name":"id","type":"long"},
	{"name":"at","type":{"type":"long","logicalType":"timestamp-millis"}},
	{"name":"day","type":{"type":"int","logicalType":"date"}},
	{"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":20,"scale":2}},
	{"name":"kind","type":{"type":"enum","name":"kind","symbols":["NEW","USED"]}},
	{"name":"tags","type":{"type":"array","items":"string"}},
	{"name":"sizes","type":{"type":"map","values":"float"}},
	{"name":"gaps","type":{"type":"array","items":"null"}},
	{"name":"next","type":["null","order"]}]}`

var orders = tableOf("avro", column("id", row.Int64.Type()), column("at", row.Timestamp.Type()), column("day", row.Date.Type()),
	column("price", decimal(20, 2)), column("kind", row.String.Type()), column("tags", row.String.Type()), column("sizes.w", row.Float64.Type()))

func framed(id uint32, value []byte) string {
	return string(append(binary.BigEndian.AppendUint32([]byte{0}, id), value...))
}

func order(t testing.TB) []byte {
	at := time.Date(2026, 1, 5, 10, 0, 0, 123e6, time.UTC)
	value, err := avro.Marshal(avro.MustParse(orderSchema), map[string]any{
		"id": int64(9007199254740993), "at": at, "day": at, "price": big.NewRat(-5, 100), "kind": "USED",
		"tags": []string{"a", "é"}, "sizes": map[string]float32{"w": 0.1}, "gaps": []any{}, "next": nil,
	})
	require.NoError(t, err)
	return value
}

func TestAvro(t *testing.T) {
	t.Setenv("REGISTRY_TOKEN", "sesame")
	replies := map[string]map[string]any{
		"/schemas/ids/1":            {"schema": orderSchema},
		"/schemas/ids/2":            {"schema": `{"type":"record","name":"order","fields":[{"name":"key","aliases":["id"],"type":"int"}]}`},
		"/schemas/ids/3":            {"schema": `{"type":"record","name":"order","fields":[{"name":"kind","type":"kind"}]}`, "references": []any{map[string]any{"subject": "kind", "version": 1}}},
		"/subjects/kind/versions/1": {"schema": `{"type":"enum","name":"kind","symbols":["NEW"]}`},
		"/schemas/ids/4":            {"schema": "message A {}", "schemaType": "PROTOBUF"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		assert.Equal(t, "Bearer sesame", request.Header.Get("Authorization"))
		switch reply := replies[request.URL.Path]; {
		case request.URL.Path == "/schemas/ids/6":
			http.NotFound(w, request)
		case reply == nil:
			http.Error(w, `{"error_code":40403}`, http.StatusNotFound)
		default:
			assert.NoError(t, json.NewEncoder(w).Encode(reply))
		}
	}))
	defer server.Close()
	value := order(t)
	expect(t, orders, NewRegistry(config.Registry{URL: server.URL, Token: config.Secret{Env: "REGISTRY_TOKEN"}}, "orders"),
		framed(1, value), `9007199254740993|2026-01-05 10:00:00.123|2026-01-05|-0.05|USED|["a","é"]|0.1`,
		framed(2, []byte{14}), "7|NULL|NULL|NULL|NULL|NULL|NULL",
		framed(3, []byte{0}), "NULL|NULL|NULL|NULL|NEW|NULL|NULL",
		framed(3, []byte{2}), "!does not have", framed(2, []byte{14, 0}), "!left over", framed(1, value[:9]), "!too soon",
		framed(1, binary.AppendVarint(value[:len(value)-2:len(value)-2], 1<<60)), "!take more than the limit",
		framed(4, nil), "!is protobuf, and the table has `format: avro`", framed(5, nil), "!has no /schemas/ids/5", framed(6, nil), "!gave status 404", `{"id":1}`, "!starts with a zero",
	)
}
