//go:build bench

package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// feed is a broker in this process, with one new topic, and a producer for it.
type feed struct {
	s      *suite
	broker *kfake.Cluster
	client *kgo.Client
	topic  string
	lots   int
	// ends has each partition's next offset.
	ends [devbroker.Partitions]int64
}

const lotMessages = 2000

func (s *suite) newFeed() *feed {
	// A prepared data folder remembers the topics of earlier runs.
	f := &feed{s: s, topic: fmt.Sprint("rows-", time.Now().UnixNano())}
	var err error
	f.broker, err = devbroker.Start("127.0.0.1:0", kfake.SeedTopics(devbroker.Partitions, f.topic))
	require.NoError(s, err)
	f.client, err = kgo.NewClient(kgo.SeedBrokers(f.broker.ListenAddrs()...), kgo.DefaultProduceTopic(f.topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerLinger(time.Second))
	require.NoError(s, err)
	return f
}

func (f *feed) close() {
	f.client.Close()
	f.broker.Close()
}

// messages returns a tenth of the work's rows as JSON, in lots.
func (s *suite) messages(w work) [][][]byte {
	if s.lots[w.name] == nil {
		s.lots[w.name] = s.asJSON(w.source(s.rows/10, 0))
	}
	return s.lots[w.name]
}

// round returns the same of a later tenth.
func (s *suite) round(w work, round int) [][][]byte {
	if w.repeats {
		return s.messages(w)
	}
	return s.asJSON(w.source(s.rows/10, round))
}

func (s *suite) asJSON(relation string) (lots [][][]byte) {
	db := s.openDuck()
	defer db.Close()
	asJSON := "SELECT CAST(to_json(r) AS VARCHAR) FROM " + relation + " AS r"
	require.NoError(s, db.Stream(s.Context(), asJSON, func(b *row.Batch) error {
		for i := range b.Len() {
			if lots == nil || len(lots[len(lots)-1]) == lotMessages {
				lots = append(lots, make([][]byte, 0, lotMessages))
			}
			lots[len(lots)-1] = append(lots[len(lots)-1], b.Columns[0].Bytes(i))
		}
		return nil
	}))
	return lots
}

// send gives a lot to the next partition in turn.
func (f *feed) send(lot [][]byte) (partition int) {
	partition = f.lots % len(f.ends)
	records := make([]kgo.Record, len(lot))
	for i, message := range lot {
		records[i] = kgo.Record{Value: message, Partition: int32(partition)}
		f.client.Produce(context.Background(), &records[i], f.produced)
	}
	f.produced(nil, f.client.Flush(context.Background()))
	f.lots, f.ends[partition] = f.lots+1, f.ends[partition]+int64(len(lot))
	return partition
}

func (f *feed) produced(_ *kgo.Record, err error) {
	if err != nil {
		f.s.Error(err)
	}
}

// pace sends lots, round and round, at so many rows a second until ctx ends. It returns the rate that it reached.
func (f *feed) pace(ctx context.Context, lots [][][]byte, rate float64, sent func(partition int, end int64, at time.Time)) float64 {
	started, rows := time.Now(), 0
	for ctx.Err() == nil {
		lot, at := lots[f.lots%len(lots)], time.Now()
		partition := f.send(lot)
		sent(partition, f.ends[partition], at)
		rows += len(lot)
		time.Sleep(time.Until(started.Add(time.Duration(float64(rows) / rate * float64(time.Second)))))
	}
	return float64(rows) / time.Since(started).Seconds()
}

// trim frees the broker's memory of the messages before the offsets.
func (f *feed) trim(offsets [devbroker.Partitions]int64) {
	topic := kmsg.DeleteRecordsRequestTopic{Topic: f.topic}
	for partition, offset := range offsets {
		topic.Partitions = append(topic.Partitions, kmsg.DeleteRecordsRequestTopicPartition{Partition: int32(partition), Offset: offset})
	}
	_, err := (&kmsg.DeleteRecordsRequest{Topics: []kmsg.DeleteRecordsRequestTopic{topic}, TimeoutMillis: 10_000}).RequestWith(f.s.Context(), f.client)
	require.NoError(f.s, err)
}
