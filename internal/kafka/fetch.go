package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// kafka-go's own decoding delivers aborted records, skips checksums and hides where a batch
// ends. So the response keeps its records as bytes, and franz-go decodes those.
// The registration is process-wide, and breaks kafka-go's Client.Fetch.
func init() { protocol.Register(&fetch.Request{}, &fetchResponse{}) }

type fetchResponse struct {
	ThrottleTimeMs int32        `kafka:"min=v1,max=v11"`
	ErrorCode      int16        `kafka:"min=v7,max=v11"`
	SessionID      int32        `kafka:"min=v7,max=v11"`
	Topics         []fetchTopic `kafka:"min=v0,max=v11"`
}

func (*fetchResponse) ApiKey() protocol.ApiKey { return protocol.Fetch } //nolint:revive // kafka-go names it

type fetchTopic struct {
	Topic      string           `kafka:"min=v0,max=v11"`
	Partitions []fetchPartition `kafka:"min=v0,max=v11"`
}

type fetchPartition struct {
	Partition        int32                       `kafka:"min=v0,max=v11"`
	ErrorCode        int16                       `kafka:"min=v0,max=v11"`
	HighWatermark    int64                       `kafka:"min=v0,max=v11"`
	LastStableOffset int64                       `kafka:"min=v4,max=v11"`
	LogStartOffset   int64                       `kafka:"min=v5,max=v11"`
	Aborted          []fetch.ResponseTransaction `kafka:"min=v4,max=v11"`
	ReadReplica      int32                       `kafka:"min=v11,max=v11"`
	Records          []byte                      `kafka:"min=v0,max=v11,nullable"`
}

// ErrOutOfRange is returned for an offset that the partition does not have.
var ErrOutOfRange = errors.New("the partition does not have this offset")

// Fetched is what one fetch brought.
type Fetched struct {
	// Records are the committed ones: no aborted record and no control marker.
	Records []*kgo.Record
	// Next is the offset to fetch next, and End the first one that is not yet committed.
	Next, End int64
}

const (
	fetchBytes = 1 << 20
	fetchWait  = 500 * time.Millisecond
)

var decompressor = kgo.DefaultDecompressor()

// Fetch reads a partition from an offset, and waits a moment if there is nothing new.
func (c *Client) Fetch(ctx context.Context, topic string, partition int32, offset int64) (Fetched, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	const readCommitted = 1
	message, err := c.transport.RoundTrip(ctx, c.api.Addr, &fetch.Request{
		ReplicaID: -1, MaxWaitTime: int32(fetchWait.Milliseconds()), MinBytes: 1, MaxBytes: fetchBytes, IsolationLevel: readCommitted, SessionEpoch: -1,
		Topics: []fetch.RequestTopic{{Topic: topic, Partitions: []fetch.RequestPartition{
			{Partition: partition, CurrentLeaderEpoch: -1, FetchOffset: offset, LogStartOffset: -1, PartitionMaxBytes: fetchBytes},
		}}},
	})
	if err != nil {
		return Fetched{}, err
	}
	response, ok := message.(*fetchResponse)
	switch {
	case !ok:
		return Fetched{}, fmt.Errorf("a fetch was answered with %T", message)
	case response.ErrorCode != 0:
		return Fetched{}, kerr.ErrorForCode(response.ErrorCode)
	case len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1:
		// A broker that is throttling us answers with nothing.
		return Fetched{}, fmt.Errorf("the broker sent no partition, and asks for a wait of %d ms", response.ThrottleTimeMs)
	}
	return response.Topics[0].Partitions[0].decode(topic, offset)
}

func (p *fetchPartition) decode(topic string, offset int64) (Fetched, error) {
	if p.ErrorCode == kerr.OffsetOutOfRange.Code {
		return Fetched{}, ErrOutOfRange
	}
	raw := kmsg.FetchResponseTopicPartition{Partition: p.Partition, ErrorCode: p.ErrorCode, RecordBatches: p.Records}
	for _, t := range p.Aborted {
		raw.AbortedTransactions = append(raw.AbortedTransactions,
			kmsg.FetchResponseTopicPartitionAbortedTransaction{ProducerID: t.ProducerID, FirstOffset: t.FirstOffset})
	}
	options := kgo.ProcessFetchPartitionOpts{Offset: offset, IsolationLevel: kgo.ReadCommitted(), Topic: topic, Partition: p.Partition}
	decoded, next := kgo.ProcessFetchPartition(options, &raw, decompressor, nil)
	return Fetched{Records: decoded.Records, Next: next, End: p.LastStableOffset}, decoded.Err
}
