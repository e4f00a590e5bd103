package kafkatest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Cluster is two brokers, numbered 0 and 1, with what the Kafka protocol itself cannot ask of them.
type Cluster interface {
	// Address is a broker's port with no TLS and no login.
	Address(broker int32) string
	// Secured returns ports that use the Certificates, and know User.
	Secured(t *testing.T) Ports
	// Compact asks for compaction, where that does not come by itself.
	Compact()
	// Move starts to make a broker the leader of a topic's partition 0.
	Move(r *Rig, broker int32)
	// Stop takes down broker 1, at least, and Start brings it back with its data.
	Stop(t *testing.T)
	Start(t *testing.T)
	// Data is the folder of broker 1, at least.
	Data() string
}

// Run runs the suite.
func Run(t *testing.T, c Cluster, certificates Certificates) {
	t.Run("together", func(t *testing.T) {
		for name, test := range map[string]func(*Rig){
			"codecs": codecs, "transactions": transactions, "partitions added": partitionsAdded, "group offsets": groupOffsets,
			"start at latest": startAtLatest, "start at a time": startAtATime, "topic made later": topicMadeLater,
			"lost offsets": lostOffsets, "recreated topic": recreatedTopic,
			"compaction":    func(r *Rig) { compaction(r, c) },
			"leader change": func(r *Rig) { leaderChange(r, c) },
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(NewRig(t, c.Address(0)))
			})
		}
		t.Run("security", func(t *testing.T) {
			t.Parallel()
			security(t, c, certificates)
		})
	})
	t.Run("broker down", func(t *testing.T) { brokerDown(NewRig(t, c.Address(1)), c) })
	t.Run("log cut", func(t *testing.T) { logCut(NewRig(t, c.Address(1)), c) })
}

func codecs(r *Rig) {
	r.Create(1)
	sent := 0
	for _, codec := range []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
		r.producer = r.Producer(kgo.ProducerBatchCompression(codec), kgo.ProducerLinger(20*time.Millisecond))
		r.Send(0, Numbers(sent+1, sent+20_000)...)
		sent += 20_000
	}
	r.Start()
	r.ExpectNumbers(1, int64(sent))
}

func transactions(r *Rig) {
	r.Create(2)
	r.Start()
	ctx, one, other := r.T.Context(), r.Producer(kgo.TransactionalID(r.Topic+"a")), r.Producer(kgo.TransactionalID(r.Topic+"b"))
	begin := func(producer *kgo.Client, x int) {
		require.NoError(r.T, producer.BeginTransaction())
		require.NoError(r.T, producer.ProduceSync(ctx, kgo.StringRecord(Numbers(x, x)[0])).FirstErr())
	}
	for _, x := range []int{1, 100, 2} {
		begin(one, x)
		require.NoError(r.T, one.EndTransaction(ctx, x != 100))
	}
	r.Expect(2, 0)
	assert.Equal(r.T, "3", r.Values("SELECT sum(x) FROM t"))

	// An open transaction holds back what follows it, across a restart too.
	begin(one, 200)
	begin(other, 3)
	require.NoError(r.T, other.EndTransaction(ctx, kgo.TryCommit))
	r.Start()
	r.Send(1, `{"x":4}`)
	r.Expect(3, 0)
	assert.Equal(r.T, "7", r.Values("SELECT sum(x) FROM t"))
	require.NoError(r.T, one.EndTransaction(ctx, kgo.TryAbort))
	r.ExpectNumbers(1, 4)
}

func compaction(r *Rig, c Cluster) {
	r.Create(1, "cleanup.policy=compact", "segment.ms=1", "min.cleanable.dirty.ratio=0")
	// Each batch loses its first record and its last, and the third loses all.
	now := time.Now().Add(-time.Minute)
	for _, batch := range []string{"a=100 b=1 c=100", "a=100 d=2 c=100", "a=100 e=100", "a=3 c=4 e=", "f=5"} {
		var records []*kgo.Record
		for pair := range strings.FieldsSeq(batch) {
			key, x, _ := strings.Cut(pair, "=")
			record := &kgo.Record{Key: []byte(key), Timestamp: now}
			if x != "" {
				record.Value = []byte(`{"x":` + x + `}`)
			}
			records = append(records, record)
		}
		r.producer, now = r.Producer(kgo.ProducerLinger(50*time.Millisecond)), now.Add(time.Second)
		r.SendRecords(records...)
	}
	testbed.Await(r.T, "compaction", func() (clean bool) {
		c.Compact()
		consumer := r.Producer(kgo.ConsumeTopics(r.Topic))
		defer consumer.Close()
		for clean = true; ; {
			for _, record := range consumer.PollFetches(r.T.Context()).Records() {
				if clean = clean && string(record.Value) != `{"x":100}`; string(record.Key) == "f" {
					return clean
				}
			}
		}
	})
	r.Start()
	r.ExpectNumbers(1, 5)
	r.Start()
	r.AwaitStart()
	assert.Equal(r.T, "1|12", r.Values("SELECT tombstones, next_offset FROM stratad.partitions"))
}

func partitionsAdded(r *Rig) {
	r.Create(1)
	r.Table += ", start: latest"
	r.Start()
	r.AwaitStart()
	r.Send(0, Numbers(1, 10)...)
	for _, count := range []int{2, 3} {
		added, err := r.Admin.UpdatePartitions(r.T.Context(), count, r.Topic)
		require.NoError(r.T, err)
		require.NoError(r.T, added.Error())
		testbed.Await(r.T, "the partition", func() bool {
			r.producer = r.Producer()
			return r.producer.ProduceSync(r.T.Context(), &kgo.Record{Partition: int32(count - 1), Value: []byte(Numbers(9+count, 9+count)[0])}).FirstErr() == nil
		})
		// The second is added while the daemon is down.
		if count == 3 {
			r.Start()
		}
		r.ExpectNumbers(1, int64(9+count))
		r.Stop()
	}
}

func groupOffsets(r *Rig) {
	r.Create(1)
	r.Send(0, Numbers(1, 7)...)
	r.Start()
	testbed.Await(r.T, "the group to be told", func() bool {
		offsets, _ := r.Admin.FetchOffsets(r.T.Context(), "stratad")
		told, _ := offsets.Lookup(r.Topic, 0)
		return told.At == 7
	})
}

func startAtLatest(r *Rig) {
	r.Create(2)
	r.Send(0, Numbers(1, 5)...)
	r.Send(1, Numbers(6, 10)...)
	r.Table += ", start: latest"
	r.Start()
	r.AwaitStart()
	r.Stop()
	r.Send(1, Numbers(11, 15)...)
	r.Start()
	r.ExpectNumbers(11, 15)
}

func startAtATime(r *Rig) {
	r.Create(2)
	start := time.Now().Add(-time.Hour).UTC().Truncate(time.Second)
	for x := range 10 {
		// Partition 1 has nothing so late.
		r.SendRecords(&kgo.Record{Partition: int32(max(0, 1-x)), Value: []byte(`{"x":` + strconv.Itoa(x) + `}`), Timestamp: start.Add(time.Duration(x-4) * time.Minute)})
	}
	r.Table += ", start: " + start.Format(time.RFC3339)
	r.Start()
	r.ExpectNumbers(4, 9)
	assert.Equal(r.T, start.Format(time.DateTime), r.Values("SELECT min(_kafka_time) FROM t"))
}

func topicMadeLater(r *Rig) {
	r.Table += ", start: latest"
	r.Start()
	r.AwaitReason("paused", fmt.Sprintf("topic %s does not exist", r.Topic))
	r.Create(1)
	r.Send(0, Numbers(1, 5)...)
	r.ExpectNumbers(1, 5)
}
