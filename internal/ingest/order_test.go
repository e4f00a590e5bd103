package ingest_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// placed sends a record to a partition, with a time in milliseconds.
func placed(partition int32, at int, r *kgo.Record) *kgo.Record {
	r.Partition, r.Timestamp = partition, time.UnixMilli(1_700_000_000_000+int64(at))
	return r
}

// inTurns has each run of records stored before the next is sent, or else all of them read at once.
func inTurns(r *kafkatest.Rig, together bool, runs ...[]*kgo.Record) {
	if together {
		runs = [][]*kgo.Record{slices.Concat(runs...)}
	}
	sent := 0
	for turn, run := range runs {
		r.SendRecords(run...)
		if turn%4 == 0 {
			r.Start()
		}
		sent += len(run)
		awaitMessages(r, sent)
	}
}

func TestTheLatestMessageWinsWhicheverPartitionIsReadFirst(t *testing.T) {
	r, random := keyedRig(t), rand.New(rand.NewPCG(*changeSeed, 0))
	r.Table = "key: id, columns: {id: int, x: int}"
	var logs [partitions][]*kgo.Record
	latest := map[int]int{}
	for at := range 1500 {
		id, partition, value := random.IntN(300), random.Int32N(partitions), ""
		if delete(latest, id); random.IntN(3) > 0 {
			latest[id], value = at, fmt.Sprintf(`{"id":%d,"x":%d}`, id, at)
		}
		logs[partition] = append(logs[partition], placed(partition, at, change(id, value)))
	}
	var runs [][]*kgo.Record
	for len(slices.Concat(logs[:]...)) > 0 {
		var run []*kgo.Record
		for p, log := range logs {
			n := min(len(log), random.IntN(20+100*p))
			run, logs[p] = append(run, log[:n]...), log[n:]
		}
		runs = append(runs, run)
		if len(logs[2]) == 0 && len(logs[1]) == 0 {
			runs, logs[0] = append(runs, logs[0]), nil
		}
	}
	inTurns(r, false, runs...)
	var want []string
	for _, id := range slices.Sorted(maps.Keys(latest)) {
		want = append(want, fmt.Sprintf("%d|%d", id, latest[id]))
	}
	assert.Equal(t, strings.Join(want, "\n"), r.Values("SELECT id, x FROM t ORDER BY id"))
	r.Expect(int64(len(latest)), 0)
}

func TestOffsetsOrderAPartitionAndATieBetweenTwoIsRejected(t *testing.T) {
	r := keyedRig(t)
	r.Table = "key: id, columns: {id: int, x: int}"
	row := func(partition int32, at, id, x int) *kgo.Record {
		return placed(partition, at, change(id, fmt.Sprintf(`{"id":%d,"x":%d}`, id, x)))
	}
	inTurns(r, false,
		[]*kgo.Record{row(0, 9, 1, 1), row(0, 5, 2, 1), row(0, 5, 3, 1), placed(0, 5, change(4, "")), row(0, 9, 5, 1)},
		[]*kgo.Record{row(0, 3, 1, 2), row(1, 5, 2, 2), row(1, 5, 3, 1), row(1, 5, 4, 2), row(0, 9, 5, 2)})
	assert.Equal(t, "1|2\n2|1\n3|1\n5|2", r.Values("SELECT id, x FROM t ORDER BY id"))
	const reasons = `SELECT partition, "offset", reason FROM stratad.rejects ORDER BY ALL`
	rejects := r.Values(reasons)
	assert.Regexp(t, `^1\|0\|its change to id = 2 is left out: partition 0 .* same timestamp.*`+
		`\n1\|2\|its change to id = 4 `, rejects)
	_, err := r.Replay(t.Context(), "t")
	require.NoError(t, err)
	assert.Equal(t, rejects, r.Values(reasons))
	r.Expect(4, 2)
}

func TestAnUnchangedValueFollowsItsRowToANewKey(t *testing.T) {
	const unchanged = `"body":"__debezium_unavailable_value"`
	move := func(at, from, to int) *kgo.Record {
		r := placed(0, at, change(from, `{"op":"d","before":null,"after":null}`))
		r.Headers = []kgo.RecordHeader{{Key: "__debezium.newkey", Value: fmt.Appendf(nil, `{"id":%d}`, to)}}
		return r
	}
	for name, order := range map[string][]int{
		"together": {0, 1, 2, 3, 4}, "in order": {0, 1, 2, 3, 4}, "the insert first": {0, 2, 1, 3, 4},
		"the new key's partition first": {2, 3, 0, 1, 4},
	} {
		t.Run(name, func(t *testing.T) {
			r := keyedRig(t)
			r.Table = `key: id, envelope: debezium, ` +
				`columns: {id: int, n: int, body: string, note: string, size: {expr: "length(body)"}}`
			steps := [][]*kgo.Record{
				{
					placed(0, 1, debeziumEvent("c", 1, `"n":1,"body":"abc","note":"old"`)),
					placed(0, 1, debeziumEvent("c", 3, `"n":1,"body":"x"`)),
				},
				{move(2, 1, 2), placed(0, 2, change(1, "")), move(2, 3, 4)},
				{
					placed(1, 2, debeziumEvent("c", 2, `"n":2,"note":null,`+unchanged)),
					placed(1, 2, debeziumEvent("c", 4, `"n":2,`+unchanged)),
				},
				{placed(1, 3, debeziumEvent("u", 2, `"n":3,"note":null,`+unchanged)), placed(1, 3, change(4, ""))},
				{move(4, 1, 2), move(4, 3, 4)}, // as Debezium sends them again
			}
			var runs [][]*kgo.Record
			for _, step := range order {
				runs = append(runs, steps[step])
			}
			inTurns(r, name == "together", runs...)
			assert.Equal(t, "2|3|abc|NULL|3", r.Values("SELECT id, n, body, note, size FROM t"))
			r.Expect(1, 0)
		})
	}
}
