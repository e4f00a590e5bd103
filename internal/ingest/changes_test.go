package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

func keyedRig(t *testing.T) *kafkatest.Rig {
	t.Parallel()
	r := kafkatest.NewRig(t, broker(t))
	r.Create(partitions)
	return r
}

func debeziumEvent(op string, id int, fields string) *kgo.Record {
	return change(id, fmt.Sprintf(`{"op":%q,"source":{},"before":null,"after":{"id":%d,%s}}`, op, id, fields))
}

func TestAnUnchangedValueIsKeptWithinABatchAndAcrossThem(t *testing.T) {
	r := keyedRig(t)
	r.Table = `key: id, envelope: debezium, columns: {id: int, n: int, body: string, size: {expr: "length(body) + n"}}`
	const unchanged = `"body":"__debezium_unavailable_value"`
	r.SendRecords(
		debeziumEvent("c", 1, `"n":0,"body":"abc"`), debeziumEvent("u", 1, `"n":10,`+unchanged), debeziumEvent("u", 1, `"n":20,`+unchanged),
		debeziumEvent("c", 2, `"n":0,"body":"hello"`), debeziumEvent("c", 3, `"n":0,"body":"old"`), debeziumEvent("u", 4, `"n":1,`+unchanged))
	r.Start()
	awaitMessages(r, 6)
	r.Stop()
	r.SendRecords(debeziumEvent("u", 2, `"n":30,`+unchanged), change(3, ""), debeziumEvent("c", 3, `"n":2,`+unchanged))
	r.Start()
	awaitMessages(r, 9)
	assert.Equal(t, "1|abc|23\n2|hello|35\n3|NULL|NULL\n4|NULL|NULL", r.Values("SELECT id, body, size FROM t ORDER BY id"))
	assert.Empty(t, r.Differences())
}

func TestATruncateTakesTheRowsBeforeIt(t *testing.T) {
	r := keyedRig(t)
	r.Table = `key: id, envelope: debezium, columns: {id: int, n: int}`
	at := func(second int64, record *kgo.Record) *kgo.Record {
		record.Timestamp = time.Unix(1_800_000_000+second, 0)
		return record
	}
	r.SendRecords(at(1, debeziumEvent("c", 0, `"n":1`)), at(1, debeziumEvent("c", 1, `"n":1`)), at(9, debeziumEvent("c", 2, `"n":1`)))
	r.Start()
	awaitMessages(r, 3)
	truncate := &kgo.Record{Value: []byte(`{"op":"t","source":{}}`)}
	r.SendRecords(at(5, debeziumEvent("c", 3, `"n":1`)), at(5, truncate), at(5, debeziumEvent("c", 6, `"n":1`)))
	awaitMessages(r, 6)
	assert.Equal(t, "2\n6", r.Values("SELECT id FROM t ORDER BY id"))
	r.SendRecords(at(10, debeziumEvent("u", 2, `"n":2`)), at(10, debeziumEvent("c", 1, `"n":2`)))
	awaitMessages(r, 8)
	assert.Equal(t, "1|2\n2|2\n6|1", r.Values("SELECT id, n FROM t ORDER BY id"))
	assert.Empty(t, r.Differences())
}

func TestAReplayUndoesNoLaterMessage(t *testing.T) {
	r := keyedRig(t)
	r.Table = "key: id, columns: {id: int, x: int}"
	row := func(id int, x int64) *kgo.Record { return change(id, fmt.Sprintf(`{"id":%d,"x":%d}`, id, x)) }
	const large = 5_000_000_000
	r.SendRecords(
		row(1, 1), row(1, large), // the reject is the last word
		row(2, large), row(2, 2), // an update follows it
		row(3, 3), row(3, large), change(3, ""), // a delete follows it
		row(4, large), row(4, large+1), // there are only rejects
		change(5, ""), row(5, large), // a delete precedes it
		&kgo.Record{Value: []byte(`{"x":1}`)})
	r.Start()
	awaitMessages(r, 12)
	assert.Equal(t, "1|1\n2|2", r.Values("SELECT id, x FROM t ORDER BY id"))
	r.Table = strings.Replace(r.Table, "x: int", "x: bigint", 1)
	r.Start()
	_, err := r.Replay(t.Context(), "t")
	require.NoError(t, err)
	assert.Equal(t, "1|5000000000\n2|2\n4|5000000001\n5|5000000000", r.Values("SELECT id, x FROM t ORDER BY id"))
	assert.Contains(t, r.Values("SELECT string_agg(reason) FROM stratad.rejects"), "id: ")
	r.Expect(4, 1)
}

func TestATableWithRowsTakesAKeyAndAWiderOne(t *testing.T) {
	r := keyedRig(t)
	r.Table = "sample_key: [id], columns: {id: int, x: int}"
	send := func(x int) {
		var records []*kgo.Record
		for id := range 50 {
			records = append(records, change(id, fmt.Sprintf(`{"id":%d,"x":%d}`, id, x)))
		}
		r.SendRecords(records...)
		awaitMessages(r, 50*x)
		assert.Equal(t, fmt.Sprint("50|", 50*x), r.Values("SELECT count(*), sum(x) FROM t"))
		assert.Empty(t, r.Differences())
	}
	r.Start()
	send(1)
	r.Table = "key: id, " + r.Table
	r.Start()
	send(2)
	r.Table = strings.Replace(r.Table, "id: int", "id: bigint", 1)
	r.Start()
	send(3)
}

func TestAReplayTellsAnEmptyProtobufMessageFromATombstone(t *testing.T) {
	r := keyedRig(t)
	proto := filepath.Join(r.Dir, "n.proto")
	require.NoError(t, os.WriteFile(proto, []byte(`syntax = "proto3"; message N { int32 n = 1; }`), 0o600))
	r.Table = fmt.Sprintf(`key: id, format: protobuf, protobuf: {file: %q, message: N},
		columns: {id: {type: int, from: key}, n: int}`, proto)
	r.Table = strings.Join(strings.Fields(r.Table), " ")
	const large = "5000000000"
	r.SendRecords(&kgo.Record{Key: []byte(large), Value: []byte{}},
		&kgo.Record{Key: []byte(large + "1"), Value: []byte{}}, &kgo.Record{Key: []byte(large + "1")})
	r.Start()
	r.Expect(0, 3)
	r.Table = strings.Replace(r.Table, "type: int", "type: bigint", 1)
	r.Start()
	_, err := r.Replay(t.Context(), "t")
	require.NoError(t, err)
	assert.Equal(t, large+"|0", r.Values("SELECT id, n FROM t"))
	r.Expect(1, 0)
}

func TestHistoryLiesUnderTheTopicsRowsAndDeletes(t *testing.T) {
	r := keyedRig(t)
	r.Table = "key: id, envelope: debezium, columns: {id: int, n: int}"
	load := func(name string, ids, values []int32) error {
		rows := &row.Batch{}
		rows.Add("id", row.Of(row.Int32.Type(), ids))
		rows.Add("n", row.Of(row.Int32.Type(), values))
		run := api.LoadRun{LoadFile: api.LoadFile{Content: name, Place: name}}
		_, err := r.LoadRows(t.Context(), "t", run, rows)
		return err
	}
	r.SendRecords(debeziumEvent("c", 1, `"n":100`), debeziumEvent("c", 2, `"n":100`), change(3, ""))
	r.Start()
	awaitMessages(r, 3)
	r.SendRecords(change(2, ""))
	awaitMessages(r, 4)
	r.Start()
	require.NoError(t, load("a", []int32{1, 2, 3, 4, 4, 5, 6, 7}, []int32{1, 1, 1, 1, 2, 1, 1, 1}))
	require.NoError(t, load("b", []int32{5}, []int32{3}))
	r.SendRecords(placed(0, 0, debeziumEvent("u", 6, `"n":100`)), placed(1, 0, change(7, "")))
	awaitValues(r, "SELECT id, n FROM t ORDER BY id", "1|100\n4|2\n5|3\n6|100")
	r.Expect(4, 0)

	r.Table = strings.Replace(r.Table, "key: id", "key: [id, n]", 1)
	r.Start()
	require.ErrorContains(t, load("c", []int32{2}, []int32{1}), "before it had its present key")
	r.SendRecords(&kgo.Record{Value: []byte(`{"op":"t"}`)})
	r.Expect(0, 0)
	require.ErrorContains(t, load("c", []int32{2}, []int32{1}), "truncated")
}
