package ingest_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hamba/avro/v2"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kversion"
)

func newRig(t *testing.T, options ...kfake.Opt) *kafkatest.Rig {
	t.Parallel()
	r := kafkatest.NewRig(t, broker(t, options...))
	r.Create(2)
	return r
}

func TestABadMessageIsKeptWithItsOffsetAndReason(t *testing.T) {
	r := newRig(t)
	r.Send(0, `{"x":1}`, `{bad`, `{"x":2}`)
	r.Start()
	r.Expect(2, 1)
	assert.Equal(t, "3", r.Values("SELECT sum(x) FROM t"))
	assert.Equal(t, `1|not valid JSON: expected a name in double quotes at byte 2, not "bad"|{bad`, r.Values(`SELECT "offset", reason, decode(message) FROM stratad.rejects`))
}

func TestImpossibleTimesAreRejectedAndDeleted(t *testing.T) {
	r := newRig(t)
	r.Table = "columns: {x: int, at: timestamp}, time_column: at"
	r.More = `rollups: [{name: days, table: t, group_by: ["date_trunc('day', \"at\") AS day"], totals: [x]}]`
	for minute := range 60 {
		r.Send(0, fmt.Sprintf(`{"x":100,"at":"2099-01-01T00:%02d:00Z"}`, minute))
	}
	r.Send(0, `{"x":10,"at":"1970-01-01"}`, `{"x":1,"at":"`+time.Now().Format(time.RFC3339)+`"}`, `{"x":2}`, `[{"x":100},{"x":100,"at":"2099-01-01"}]`)
	r.Start()
	r.Expect(3, 61)
	assert.Equal(t, "at: 2099-01-01 00:00:00 is over 1d ahead of the clock; see time_bounds.future", r.Values("SELECT min(reason) FROM stratad.rejects"))
	_, err := r.API.Delete(t.Context(), "t", api.Delete{Where: `"at" < '2000-01-01'`})
	require.NoError(t, err)
	r.Expect(2, 61)
	assert.Equal(t, "3|3", r.Values("SELECT sum(x), (SELECT sum(x_sum) FROM stored.days) FROM t"))

	r.Table += ", time_bounds: {past: 30d}"
	r.Start()
	r.Send(0, `{"x":10,"at":"1970-01-01"}`, `{"x":4,"at":null}`)
	r.Expect(3, 62)
}

func TestRowsWaitWhileTheDiskIsFull(t *testing.T) {
	r := newRig(t)
	r.Start()
	r.AwaitStart()
	r.Stop()
	r.Config.Storage.MinFree = 1 << 60
	r.Serve()
	r.Send(0, kafkatest.Numbers(1, 10)...)
	status := r.Await("the lag", func(s api.TableStatus) bool { return s.Lags(10) })
	assert.Equal(t, "paused", status.State)
	assert.Zero(t, status.Rows)
	r.Start()
	r.ExpectNumbers(1, 10)
}

func TestComputedColumns(t *testing.T) {
	r := newRig(t)
	r.Table = `columns: {postcode: string, area: {expr: "split_part(postcode, ' ', 1)"}, n: string, x: {type: int, expr: "n::INT + 1"}}`
	r.Send(0, `{"postcode":"SW1A 1AA","n":"1"}`, `{"postcode":"E1 6AN","n":"one"}`, `{bad`, `{"n":"2"}`, `{"n":"2147483647"}`)
	r.Start()
	r.Expect(2, 3)
	assert.Equal(t, "SW1A|2\nNULL|3", r.Values("SELECT area, x FROM t ORDER BY x"))
	assert.Equal(t, "1\n4", r.Values(`SELECT "offset" FROM stratad.rejects WHERE reason LIKE 'x: its expr fails%' ORDER BY 1`))
}

func TestRejectsAreReplayedOnce(t *testing.T) {
	r := newRig(t)
	r.Table = "columns: {x: int, day: date}"
	r.Send(0, `{"x":1}`, `{"x":2,"day":"31/01/2026"}`, `{bad`, `[{"x":3,"day":"1/2/2026"},{"x":4}]`)
	r.Send(1, `{"x":5,"day":"2/2/2026"}`, `{"x":6,"day":"31/2/2026"}`)
	r.Start()
	r.Expect(1, 5)
	r.Table = `columns: {x: int, day: {type: date, layout: "%d/%m/%Y"}}`
	for _, want := range []api.Replayed{{Tried: 5, Accepted: 3, Rows: 4}, {Tried: 2}} {
		r.Start()
		replayed, err := r.API.Replay(t.Context(), "t")
		require.NoError(t, err)
		assert.Equal(t, want, replayed)
		r.Expect(5, 2)
	}
	assert.Equal(t, "2|0|1\n3|0|3\n4|0|3\n5|1|0", r.Values("SELECT x, _partition, _offset FROM t WHERE x > 1 ORDER BY x"))
	assert.Contains(t, r.Values("SELECT reason FROM stratad.rejects WHERE partition = 1"), "the column's layout")
}

func TestWhatDidNotFitIsReplayedIntoWiderColumns(t *testing.T) {
	r := newRig(t)
	r.Table = "sample_key: [x], columns: {x: int, price: 'decimal(3,1)', day: date}"
	r.Send(0, `{"x":-1,"price":99.9,"day":"2026-01-05"}`, `{"x":3000000000}`, `{"x":2,"price":100.25}`, `{"x":3,"day":"2026-01-05 10:00:00"}`)
	r.Start()
	r.Expect(1, 3)
	r.Table = "sample_key: [x], columns: {x: bigint, price: 'decimal(20,2)', day: timestamp}"
	r.Start()
	_, err := r.API.Replay(t.Context(), "t")
	require.NoError(t, err)
	r.Expect(4, 0)
	assert.Equal(t, "3000000004|200.15|2026-01-05 00:00:00|true", r.Values("SELECT sum(x), sum(price), min(day), bool_and(_sample_key = sipHash64(x)) FROM t"))
}

func TestLimits(t *testing.T) {
	r := newRig(t)
	r.Table += ", max_message_size: 1kB, max_rejects: 5"
	r.Send(0, strings.Split(strings.Repeat("bad ", 20)+"bad", " ")...)
	r.Send(0, `{"x":1,"pad":"`+strings.Repeat("a", 1000)+`"}`, `{"x":2,"deep":`+strings.Repeat("[", 100))
	r.Start()
	r.Expect(0, 23)
	assert.Equal(t, "5|18", r.Values(`SELECT count(*), min("offset") FROM stratad.rejects`))
	assert.Equal(t, "it has 1016 bytes, and max_message_size is 1000\nit nests deeper than the limit of 64",
		r.Values(`SELECT reason FROM stratad.rejects WHERE "offset" > 20 ORDER BY "offset"`))
}

func TestManyPartitionsShareTheSlots(t *testing.T) {
	t.Parallel()
	r := kafkatest.NewRig(t, broker(t))
	r.Create(100)
	for p := range 100 {
		r.Send(int32(p), kafkatest.Numbers(10*p+1, 10*p+10)...)
	}
	r.Start()
	r.ExpectNumbers(1, 1000)
}

func TestABrokerWithoutTopicIDs(t *testing.T) {
	r := newRig(t, kfake.MaxVersions(kversion.V2_4_0()))
	r.Send(0, kafkatest.Numbers(1, 10)...)
	r.Start()
	r.ExpectNumbers(1, 10)
	_, err := r.Admin.DeleteTopic(t.Context(), r.Topic)
	require.NoError(t, err)
	r.Create(2)
	r.Send(0, kafkatest.Numbers(11, 12)...)
	r.AwaitReason("stopped", "was deleted and made again")
	_, err = r.API.Resume(t.Context(), "t", api.Resume{AcceptLoss: true})
	require.NoError(t, err)
	r.ExpectNumbers(1, 12)
}

func TestARegistryOutagePausesAndRejectsNothing(t *testing.T) {
	r := newRig(t)
	schemas := map[string]string{
		"/schemas/ids/1": `{"type":"record","name":"e","fields":[{"name":"x","type":"int"}]}`,
		"/schemas/ids/2": `{"type":"record","name":"e","fields":[{"name":"note","type":["null","string"]},{"name":"x","type":"long"}]}`,
	}
	var down atomic.Bool
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch user, password, _ := request.BasicAuth(); {
		case down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		case user != kafkatest.User || password != kafkatest.Password:
			w.WriteHeader(http.StatusUnauthorized)
		case schemas[request.URL.Path] == "":
			http.Error(w, `{"error_code":40403}`, http.StatusNotFound)
		default:
			assert.NoError(t, json.NewEncoder(w).Encode(map[string]string{"schema": schemas[request.URL.Path]}))
		}
	}))
	t.Cleanup(registry.Close)
	message := func(id uint32, x int) string {
		value, err := avro.Marshal(avro.MustParse("long"), int64(x))
		require.NoError(t, err)
		if id == 2 {
			value = append([]byte("\x02\x04hi"), value...)
		}
		return string(append(binary.BigEndian.AppendUint32([]byte{0}, id), value...))
	}
	password := filepath.Join(r.Dir, "password")
	require.NoError(t, os.WriteFile(password, []byte("wrong"), 0o600))
	r.Kafka = strings.Replace(r.Kafka, "}", fmt.Sprintf(", schema_registry: {url: %q, username: %s, password_file: password}}", registry.URL, kafkatest.User), 1)
	r.Table = "format: avro, columns: {x: bigint, note: string}"
	r.Send(0, message(1, 1))
	r.Start()
	r.AwaitReason("paused", "refuses the login")
	require.NoError(t, os.WriteFile(password, []byte(kafkatest.Password), 0o600))
	r.ExpectNumbers(1, 1)

	down.Store(true)
	r.Send(0, message(1, 2), message(2, 3), message(1, 4))
	r.AwaitReason("paused", "status 503")
	down.Store(false)
	r.ExpectNumbers(1, 4)
	assert.Equal(t, "3|hi", r.Values("SELECT x, note FROM t WHERE note IS NOT NULL"))
	r.Send(0, message(9, 5), `{"x":6}`, message(1<<31, 7))
	r.Expect(4, 3)

	// A reject keeps the header that names its schema, and is read by it once the columns fit.
	r.Table = "format: avro, columns: {x: bigint, note: string}, max_message_size: 100"
	r.Start()
	value, err := avro.Marshal(avro.MustParse("string"), strings.Repeat("n", 200))
	require.NoError(t, err)
	r.SendRecords(&kgo.Record{
		Key: []byte("k1"), Value: append(append([]byte{2}, value...), 16),
		Headers: []kgo.RecordHeader{{Key: "__value_schema_id", Value: []byte{0, 0, 0, 0, 2}}},
	})
	r.Expect(4, 4)
	assert.Equal(t, "k1", r.Values("SELECT decode(key) FROM stratad.rejects WHERE octet_length(headers) > 0"))
	r.Table = "format: avro, columns: {x: bigint, note: string}"
	r.Start()
	_, err = r.API.Replay(t.Context(), "t")
	require.NoError(t, err)
	r.Expect(5, 3)
	assert.Equal(t, "200", r.Values("SELECT length(note) FROM t WHERE x = 8"))
}
