package ingest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kgo"
)

// wrappedEvent is an event about a row, as Kafka Connect writes it with schemas.
func wrappedEvent(op string, id, amount int) *kgo.Record {
	after := fmt.Sprintf(`{"id":%d,"amount":%d}`, id, amount)
	if op == "d" {
		after = "null"
	}
	return &kgo.Record{
		Key:   fmt.Appendf(nil, `{"schema":{},"payload":{"id":%d}}`, id),
		Value: fmt.Appendf(nil, `{"schema":{},"payload":{"before":null,"after":%s,"op":%q}}`, after, op),
	}
}

// awaitValues waits for a query's answer, since a change need not change the number of rows.
func awaitValues(r *kafkatest.Rig, sql, want string) {
	r.T.Helper()
	testbed.Await(r.T, sql+" to give "+want, func() bool { return r.Values(sql) == want })
}

func TestATableWithNoKeyStopsAtAChangeAndTheRemedyWorks(t *testing.T) {
	const columns, totals = "columns: {id: bigint, amount: bigint}", "SELECT count(*), sum(amount) FROM t"
	for remedy, want := range map[string]string{
		"envelope: debezium, key: [id], ":       "1|5",
		"rows_path: payload.after, key: none, ": "4|65",
	} {
		t.Run(remedy, func(t *testing.T) {
			r := newRig(t)
			r.Table = "rows_path: payload.after, " + columns
			r.SendRecords(wrappedEvent("c", 1, 10))
			r.Start()
			r.Expect(1, 0)
			deletion := wrappedEvent("d", 1, 0)
			r.SendRecords(wrappedEvent("u", 1, 20), wrappedEvent("u", 1, 30))
			r.SendRecords(deletion, &kgo.Record{Key: deletion.Key}, wrappedEvent("c", 2, 5))
			reason := r.AwaitReason("stopped", "offset 1 of partition 0 is a Debezium update")
			for _, setting := range []string{"`key: [...]`", "`envelope: debezium`", "`key: none`"} {
				assert.Contains(t, reason, setting)
			}
			assert.Equal(t, "1|10", r.Values(totals))
			r.Table = remedy + columns
			r.Start()
			awaitValues(r, totals, want)
			assert.Empty(t, r.Differences())
		})
	}
}

func TestATruncateTakesWhatCameBeforeItInEveryPartition(t *testing.T) {
	r := newRig(t)
	r.Table = "envelope: debezium, key: id, columns: {id: bigint}"
	// Kafka's times, which are in milliseconds, do not tell the order.
	sent := time.Now().Truncate(time.Millisecond)
	event := func(partition int32, op string, id int) *kgo.Record {
		value := fmt.Appendf(nil, `{"after":{"id":%d},"op":%q,"ts_us":%d}`, id, op, sent.UnixMicro()+int64(id))
		return &kgo.Record{Partition: partition, Timestamp: sent, Value: value}
	}
	const ids = "SELECT list(id ORDER BY id)::VARCHAR FROM t"
	r.Start()
	r.SendRecords(event(0, "c", 1), event(1, "c", 2))
	awaitValues(r, ids, "[1, 2]")
	r.SendRecords(event(0, "t", 5), event(0, "c", 6))
	awaitValues(r, ids, "[6]")
	// The other partition is behind, and stays so through a restart.
	r.SendRecords(event(0, "c", 7))
	awaitValues(r, ids, "[6, 7]")
	r.Start()
	r.SendRecords(event(1, "c", 3), event(1, "c", 8), event(1, "c", 10))
	awaitValues(r, ids, "[6, 7, 8, 10]")
	// Now it is ahead.
	r.SendRecords(event(0, "t", 9))
	awaitValues(r, ids, "[10]")
	r.Expect(1, 0)
}
