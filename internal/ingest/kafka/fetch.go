package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ErrOutOfRange is returned for an offset that the partition does not have.
var ErrOutOfRange = errors.New("the partition does not have this offset")

// ErrOtherTopic is returned once the name stands for another topic than the partition's.
var ErrOtherTopic = errors.New("the topic has been made anew")

// Message is a committed record.
type Message struct {
	Offset int64
	// Time is in microseconds since 1970.
	Time int64
	// Value is nil for a tombstone.
	Value []byte
	// Unread is not 0 if this stands for a batch past MaxBatchBytes. It counts the batch's offsets from Offset on.
	Unread int32
}

// Fetched is what one fetch brought.
type Fetched struct {
	// Messages has no aborted record and no control marker.
	Messages []Message
	// Next is the offset to fetch next, and End the first one that is not yet committed, or -1 if the broker did not say.
	Next, End int64
}

const (
	fetchBytes = 1 << 20
	// fetchByID is the first version that names a topic by its ID, and so cannot read a later topic of the same name.
	fetchByID = 13
)

// Fetch reads a partition from an offset, and waits so long if there is nothing new. It reuses the room of spare.
func (c *Client) Fetch(ctx context.Context, p Partition, offset int64, wait time.Duration, spare []Message) (Fetched, error) {
	fetched, err := c.fetch(ctx, p, offset, wait, spare[:0])
	if err != nil {
		return Fetched{}, fmt.Errorf("fetch %s: %w", p, err)
	}
	return fetched, nil
}

func (c *Client) fetch(ctx context.Context, p Partition, offset int64, wait time.Duration, spare []Message) (Fetched, error) {
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition, wanted.FetchOffset, wanted.PartitionMaxBytes = p.Index, offset, fetchBytes
	request := kmsg.NewPtrFetchRequest()
	request.MaxWaitMillis, request.MinBytes, request.MaxBytes = int32(wait.Milliseconds()), 1, fetchBytes
	request.IsolationLevel, request.SessionEpoch = readCommitted, -1
	request.Topics = []kmsg.FetchRequestTopic{{Topic: p.Topic, TopicID: p.TopicID, Partitions: []kmsg.FetchRequestTopicPartition{wanted}}}
	newest := int16(fetchByID)
	if p.TopicID == (TopicID{}) {
		newest--
	}
	response, err := ask[*kmsg.FetchResponse](ctx, c, p.Leader, request, newest)
	switch {
	case err != nil:
		return Fetched{}, err
	case response.ErrorCode != 0:
		return Fetched{}, kerr.ErrorForCode(response.ErrorCode)
	case len(response.Topics) == 0 && response.ThrottleMillis > 0:
		// The broker enforces a quota by answering with nothing, and holds back the next answer.
		return Fetched{Next: offset, End: -1}, nil
	case len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1:
		return Fetched{}, errors.New("the broker left the partition out of its answer")
	}
	raw := &response.Topics[0].Partitions[0]
	switch {
	case raw.ErrorCode == kerr.OffsetOutOfRange.Code:
		return Fetched{}, ErrOutOfRange
	case raw.ErrorCode != 0:
		return Fetched{}, kerr.ErrorForCode(raw.ErrorCode)
	case response.Version < newest && newest == fetchByID && len(raw.RecordBatches) > 0:
		// Kafka 2.8 and 3.0 have IDs but fetch by name. An ID that is the same afterwards vouches for the records.
		if now, err := c.Partitions(ctx, p.Topic); err != nil {
			return Fetched{}, err
		} else if now[0].TopicID != p.TopicID {
			return Fetched{}, ErrOtherTopic
		}
	}
	return readBatches(raw, offset, spare)
}
