package kafka

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Writer sends messages to a topic, each once however often it has to retry. That
// takes an idempotent producer, which kafka-go lacks, so this one is franz-go's.
//
// A table with a key orders partitions by timestamps, so each run of messages gets a later one.
// If the brokers may set their own, all go to one partition.
type Writer struct {
	client   *Client
	producer *kgo.Client
	topic    string
	// partitions take turns, at a run of messages each.
	partitions, sent int64
}

const (
	runMessages = 2048
	// batchBytes is just under the most that a broker takes by default.
	batchBytes = 1 << 20
	// deliveryTimeout ends a write that no retry has got through.
	deliveryTimeout = 2 * time.Minute
)

// NewWriter has the cluster create the topic, if it is missing and the cluster allows that.
func (c *Client) NewWriter(ctx context.Context, topic string) (*Writer, error) {
	partitions, err := c.awaitTopic(ctx, topic)
	if err != nil {
		return nil, err
	}
	options := []kgo.Opt{
		kgo.SeedBrokers(c.config.Brokers...), kgo.Dialer(c.dial), kgo.ClientID(clientID), kgo.DisableClientMetrics(),
		kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.UnknownTopicRetries(-1),
		kgo.ProducerBatchMaxBytes(batchBytes), kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.MaxBufferedRecords(1 << 17), kgo.MetadataMinAge(250 * time.Millisecond),
		// A write whose outcome cannot be learnt fails. It is never sent again as a new one.
		kgo.StopProducerOnDataLossDetected(), kgo.AllowIdempotentProduceCancellation(),
		kgo.RecordDeliveryTimeout(deliveryTimeout),
	}
	if c.mechanism != nil {
		options = append(options, kgo.SASL(c.mechanism))
	}
	producer, err := kgo.NewClient(options...)
	if err != nil {
		return nil, err
	}
	if !c.keepsTimestamps(ctx, topic) {
		partitions = partitions[:1]
	}
	return &Writer{client: c, producer: producer, topic: topic, partitions: int64(len(partitions))}, nil
}

// Write returns once every replica has the messages. After an error, some of them may be there.
func (w *Writer) Write(ctx context.Context, values [][]byte) error {
	// A change event's own time takes the place of ours, so only one partition keeps the order of those that tie.
	if len(values) > 0 && bytes.Contains(values[0], []byte(`"ts_us"`)) {
		w.partitions = 1
	}
	records, stamp := make([]*kgo.Record, len(values)), time.Now().Truncate(time.Millisecond)
	for i, value := range values {
		if i > 0 && w.sent%runMessages == 0 {
			stamp = stamp.Add(time.Millisecond)
		}
		records[i] = &kgo.Record{Value: value, Partition: int32(w.sent / runMessages % w.partitions), Timestamp: stamp}
		w.sent++
	}
	// Whatever is sent next, by anyone, is then later.
	defer func() { time.Sleep(time.Until(stamp.Add(time.Millisecond))) }()
	if err := w.producer.ProduceSync(ctx, records...).FirstErr(); err != nil {
		return fmt.Errorf("send to topic %s at %s: %w", w.topic, w.client.api.Addr, w.client.explain(err))
	}
	return nil
}

// Close ends the connections.
func (w *Writer) Close() { w.producer.Close() }
