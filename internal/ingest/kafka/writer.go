package kafka

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Writer sends messages to a topic, each once however often it has to retry. That
// takes an idempotent producer, which kafka-go lacks, so this one is franz-go's.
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
	return &Writer{client: c, producer: producer, topic: topic, partitions: int64(len(partitions))}, nil
}

// KeepOrder sends all later messages to the first partition, since Kafka orders nothing between two.
func (w *Writer) KeepOrder() { w.partitions = 1 }

// Write returns once every replica has the messages. After an error, some of them may be there.
func (w *Writer) Write(ctx context.Context, values [][]byte) error {
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Value: value, Partition: int32(w.sent / runMessages % w.partitions)}
		w.sent++
	}
	if err := w.producer.ProduceSync(ctx, records...).FirstErr(); err != nil {
		return fmt.Errorf("send to topic %s at %s: %w", w.topic, w.client.api.Addr, w.client.explain(err))
	}
	return nil
}

// Close ends the connections.
func (w *Writer) Close() { w.producer.Close() }
