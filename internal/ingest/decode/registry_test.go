package decode

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/uuid"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// replies are a registry's, by path and then any subject that is asked for. A number is a status with no body.
type replies map[string]any

func (r replies) serve(t *testing.T, inContext string) *Registry {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		for _, key := range []string{request.URL.Path + " " + request.URL.Query().Get("subject"), request.URL.Path, "*"} {
			switch reply := r[key].(type) {
			case nil:
				continue
			case int:
				w.WriteHeader(reply)
			default:
				assert.NoError(t, json.NewEncoder(w).Encode(reply))
			}
			return
		}
		http.Error(w, `{"error_code":40403}`, http.StatusNotFound)
	}))
	t.Cleanup(server.Close)
	return NewRegistry(config.Registry{URL: server.URL, Context: inContext}, "orders")
}

func record(fields string) registered {
	return registered{Schema: `{"type":"record","name":"r","fields":[` + fields + `]}`}
}

var (
	justX   = record(`{"name":"x","type":"int"}`)
	xAsText = tableOf("avro", column("x", row.String.Type()))
)

func TestSchemasThatOnlyALenientRegistryTakes(t *testing.T) {
	registry := replies{
		"/schemas/ids/1": registered{Schema: `{"type":"record","name":"Value","namespace":"connect-test.core","fields":[
			{"name":"größe","type":"int","default":"none","order":"ASCENDING","doc":1},
			{"name":"x","type":["string","null"],"default":null}]}`},
		"/schemas/ids/2": record(`{"name":"x","type":{"type":"enum","name":"2nd","symbols":["a-b","ü"],"default":"gone"}}`),
		"/schemas/ids/3": registered{Schema: `{"type":"record","name":"a.r","fields":[
			{"name":"größe","type":{"type":"enum","name":"e","namespace":"","symbols":["1","2"]}},
			{"name":"x","type":{"type":"record","name":"b.inner","fields":[
				{"name":"e","type":"e"},{"name":"more","type":["null","a.r","inner"]}]}}]}`},
		"/schemas/ids/4": record(`{"name":"x","type":{"type":{"type":"array","items":"int","default":7}}}`),
	}.serve(t, "")
	table := tableOf("avro", column("größe", row.Int32.Type()), column("x", row.String.Type()))
	expect(t, table, registry,
		framed(1, []byte("\x0e\x00\x04hi")), "7|hi", framed(1, []byte{14, 2}), "7|NULL",
		framed(2, []byte{2}), "NULL|ü", framed(3, []byte{2, 0, 0}), `2|{"e":"1","more":null}`,
		framed(4, []byte{2, 6, 0}), "NULL|[3]")
}

func TestSchemasInContexts(t *testing.T) {
	referring := record(`{"name":"x","type":"kind"}`)
	referring.References = []reference{{Name: "kind", Subject: "kind", Version: 1}}
	enum := func(symbol string) registered {
		return registered{Schema: `{"type":"enum","name":"kind","symbols":["` + symbol + `"]}`}
	}
	all := replies{
		"/schemas/ids/1":                            record(`{"name":"other","type":"int"}`),
		"/schemas/ids/1 orders-value":               justX,
		"/schemas/ids/1 :.eu:orders-value":          record(`{"name":"x","type":"boolean"}`),
		"/schemas/ids/2 orders-value":               referring,
		"/schemas/ids/2/versions orders-value":      []reference{{Subject: ":.us:orders-value"}},
		"/schemas/ids/3 :.eu:":                      referring,
		"/schemas/ids/4 ":                           justX,
		"/subjects/kind/versions/1":                 enum("default"),
		"/subjects/:.us:kind/versions/1":            enum("us"),
		"/subjects/:.eu:kind/versions/1":            enum("eu"),
		"/schemas/ids/3/versions :.eu:orders-value": http.StatusNotFound,
	}
	zero := []byte{0}
	expect(t, xAsText, all.serve(t, ""), framed(1, zero), "0", framed(2, zero), "us", framed(4, zero), "0")
	expect(t, xAsText, all.serve(t, "eu"), framed(1, zero), "false", framed(3, zero), "eu", framed(4, zero), "!has no")
}

func TestASchemaNamedByGUIDOrInAHeader(t *testing.T) {
	guid := uuid.MustParse("12345678-0000-4000-8000-0123456789ab")
	byGUID := append([]byte{1}, guid[:]...)
	d := New(xAsText, replies{"/schemas/ids/1": justX, "/schemas/guids/" + guid.String(): justX}.serve(t, ""))
	read := func(value []byte, headers ...[]byte) (string, error) {
		b := row.NewBatch(xAsText.Schema())
		_, err := d.Message(t.Context(), &kafka.Message{Value: value, Headers: kafka.HeadersOf(headers...)}, b.Columns)
		if err != nil {
			return "", err
		}
		return b.Columns[0].Text(0), nil
	}
	name := []byte(schemaHeader)
	for _, frame := range [][]byte{byGUID, []byte(framed(1, nil))} {
		x, err := read([]byte{14}, []byte("trace"), nil, name, frame)
		require.NoError(t, err)
		assert.Equal(t, "7", x)
		x, err = read(append(frame, 14), []byte("__key_schema_id"), []byte("other"))
		require.NoError(t, err)
		assert.Equal(t, "7", x)
	}
	_, err := read([]byte{14}, name, []byte("1"))
	assert.ErrorIs(t, err, errBadHeader)
}

func TestOnlyAnOutageHoldsUpAMessage(t *testing.T) {
	const latest = "/subjects/orders-value/versions/latest"
	working := func(status int) replies {
		return replies{"/schemas/ids/1": justX, latest: registered{ID: 1, Schema: justX.Schema}, "*": status}
	}
	for name, test := range map[string]struct {
		replies replies
		id      uint32
		// Whether it is held up at first, and once patience has run out.
		held, heldForGood bool
	}{
		"a number past int32":          {replies{"*": http.StatusNotFound}, 1 << 31, false, false},
		"a bare 404 for one number":    {replies{"/schemas/ids/2": http.StatusNotFound}, 2, false, false},
		"a bare 404 for unknown ones":  {working(http.StatusNotFound), 2, false, false},
		"a 422 for unknown ones":       {working(http.StatusUnprocessableEntity), 2, false, false},
		"a schema that is not ours":    {working(http.StatusForbidden), 2, true, false},
		"a schema that breaks it":      {working(http.StatusInternalServerError), 2, true, false},
		"too many requests":            {working(http.StatusTooManyRequests), 2, true, true},
		"a wrong URL":                  {replies{"*": http.StatusNotFound}, 1, true, true},
		"no right to read any schema":  {replies{latest: registered{ID: 1, Schema: "1"}, "*": http.StatusForbidden}, 1, true, true},
		"a registry that is not there": {replies{"*": http.StatusBadGateway}, 1, true, true},
	} {
		registry := test.replies.serve(t, "")
		for _, held := range []bool{test.held, test.heldForGood} {
			_, err := NewBinary(registry, nil).JSON(t.Context(), &kafka.Message{Value: []byte(framed(test.id, []byte{0}))})
			require.Error(t, err, name)
			assert.Equal(t, held, errors.As(err, new(*Outage)), "%s: %v", name, err)
			registry.SetPatience(0)
		}
	}
}

// FuzzFrame checks that a frame means the same before the value as in a header.
func FuzzFrame(f *testing.F) {
	f.Add([]byte(framed(1, nil)), []byte("value"), []byte{2, 2, 'h', 0})
	f.Add(append([]byte{1}, make([]byte, 18)...), []byte{}, []byte{})
	f.Fuzz(func(t *testing.T, frame, value, headers []byte) {
		_, rest, _ := unframe(kafka.Headers(headers).Last(schemaHeader), value)
		require.LessOrEqual(t, len(rest), len(value)+len(headers))
		id, rest, err := unframe(frame, value)
		if err != nil || frame == nil {
			return
		}
		sameID, sameRest, err := unframe(nil, append(frame[:len(frame):len(frame)], value...))
		require.NoError(t, err)
		require.Equal(t, id, sameID)
		require.Equal(t, string(rest), string(sameRest))
		require.GreaterOrEqual(t, id.number, int32(0))
	})
}

// FuzzAvroSchema checks that any schema is refused, or gives JSON or an error for any value.
func FuzzAvroSchema(f *testing.F) {
	f.Add(orderSchema, order(f))
	f.Add(`{"type":"fixed","name":"a-b.c","size":2,"logicalType":"decimal","precision":3,"scale":1}`, []byte{1, 2})
	f.Fuzz(func(t *testing.T, text string, value []byte) {
		schema, err := parseAvro([]source{{text: text}})
		if err != nil {
			return
		}
		if text, err := NewBinary(nil, nil).avro.transcode(schema, value); err == nil {
			require.True(t, json.Valid(text), "%s", text)
		}
	})
}
