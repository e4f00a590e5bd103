package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ErrOutOfRange is returned for an offset that the partition does not have.
var ErrOutOfRange = errors.New("the partition does not have this offset")

// ErrOtherTopic is returned once the name stands for another topic than the partition's.
var ErrOtherTopic = errors.New("the topic has been made anew")

var errLeftOut = errors.New("the broker left the partition out of its answer")

// Message is a committed record.
type Message struct {
	Offset int64
	// Time is in microseconds since 1970.
	Time int64
	// Value is nil for a tombstone.
	Key, Value []byte
	Headers    Headers
	// Unread is not 0 if this stands for a batch past MaxBatchBytes. It counts the batch's offsets from Offset on.
	Unread int32
}

// Fetched is what one fetch brought.
type Fetched struct {
	// Messages has no aborted record and no control marker.
	Messages []Message
	// Position is where to go on. All of the messages are of its leader epoch.
	Position
	// End is the first offset that is not yet committed, or -1 if the broker did not say.
	End int64
}

const (
	fetchBytes = 1 << 20
	// fetchByID is the first version that names a topic by its ID, and so cannot read a later topic of the same name.
	fetchByID = 13
)

type fetchOptions struct {
	offset    int64
	wait      time.Duration
	bytes     int32
	isolation int8
}

func (c *Client) fetch(ctx context.Context, p Partition, o fetchOptions) (*kmsg.FetchResponseTopicPartition, error) {
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition, wanted.CurrentLeaderEpoch = p.Index, p.LeaderEpoch
	wanted.FetchOffset, wanted.PartitionMaxBytes = o.offset, o.bytes
	request := kmsg.NewPtrFetchRequest()
	request.MaxWaitMillis, request.MinBytes, request.MaxBytes = int32(o.wait.Milliseconds()), 1, o.bytes
	request.IsolationLevel, request.SessionEpoch = o.isolation, -1
	request.Topics = []kmsg.FetchRequestTopic{
		{Topic: p.Topic, TopicID: p.TopicID, Partitions: []kmsg.FetchRequestTopicPartition{wanted}},
	}
	newest := int16(fetchByID)
	if p.TopicID == (TopicID{}) {
		newest--
	}
	response, err := ask[*kmsg.FetchResponse](ctx, c, p.Leader, request, newest)
	switch {
	case err != nil:
		return nil, err
	case response.ErrorCode != 0:
		return nil, kerr.ErrorForCode(response.ErrorCode)
	case len(response.Topics) == 0 && response.ThrottleMillis > 0:
		// The broker enforces a quota by answering with nothing, and holds back the next answer.
		return &kmsg.FetchResponseTopicPartition{LastStableOffset: -1}, nil
	case len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1:
		return nil, errLeftOut
	}
	raw := &response.Topics[0].Partitions[0]
	switch {
	case raw.ErrorCode == kerr.OffsetOutOfRange.Code:
		return nil, ErrOutOfRange
	case raw.ErrorCode != 0:
		return nil, kerr.ErrorForCode(raw.ErrorCode)
	case response.Version < newest && newest == fetchByID && len(raw.RecordBatches) > 0:
		// Kafka 2.8 and 3.0 have IDs but fetch by name. An ID that is the same afterwards vouches for the records.
		now, err := c.Partitions(ctx, p.Topic)
		if err != nil {
			return nil, err
		}
		if now[0].TopicID != p.TopicID {
			return nil, ErrOtherTopic
		}
	}
	return raw, nil
}
