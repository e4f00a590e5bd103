package kafka

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// NoEpoch stands for a leader epoch that is not known.
const NoEpoch = -1

// ErrCut is returned once the log has lost offsets that were read, whether or not others have taken their place.
var ErrCut = errors.New("the log has been cut")

// Position is where a reader goes on in a partition.
type Position struct {
	Next int64
	// LeaderEpoch is that of the offset before Next. Each election raises it, so the two name one message for good.
	LeaderEpoch int32
}

// Kept returns how far the leader's log is the one that was read up to a position: at.Next, unless it has been cut.
func (c *Client) Kept(ctx context.Context, p Partition, at Position) (int64, error) {
	if at.Next == 0 || at.LeaderEpoch == NoEpoch || p.LeaderEpoch == NoEpoch {
		return at.Next, nil
	}
	end, err := c.endOfEpoch(ctx, p, at.LeaderEpoch)
	switch {
	case errors.Is(err, errUnsupported):
		return at.Next, nil
	case err != nil:
		return 0, err
	case end.EndOffset >= 0 && end.LeaderEpoch <= at.LeaderEpoch && end.EndOffset < at.Next:
		return end.EndOffset, nil
	case end.LeaderEpoch == at.LeaderEpoch:
		return at.Next, nil
	}
	// The leader has nothing of that epoch. Either compaction took it all, or another leader's messages lie there.
	found, err := c.EpochBefore(ctx, p, at.Next)
	if err != nil || found == NoEpoch || found == at.LeaderEpoch {
		return at.Next, err
	}
	// The logs may part earlier, but going further back could read a message twice.
	return at.Next - 1, nil
}

type epochEnd = kmsg.OffsetForLeaderEpochResponseTopicPartition

// endOfEpoch asks for the leader's last epoch up to the given one, and for where the next begins.
func (c *Client) endOfEpoch(ctx context.Context, p Partition, epoch int32) (epochEnd, error) {
	wanted := kmsg.NewOffsetForLeaderEpochRequestTopicPartition()
	wanted.Partition, wanted.CurrentLeaderEpoch, wanted.LeaderEpoch = p.Index, p.LeaderEpoch, epoch
	request := kmsg.NewPtrOffsetForLeaderEpochRequest()
	request.ReplicaID = -1
	request.Topics = []kmsg.OffsetForLeaderEpochRequestTopic{
		{Topic: p.Topic, Partitions: []kmsg.OffsetForLeaderEpochRequestTopicPartition{wanted}},
	}
	response, err := ask[*kmsg.OffsetForLeaderEpochResponse](ctx, c, p.Leader, request, 4)
	if err != nil {
		return epochEnd{}, err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return epochEnd{}, errLeftOut
	}
	end := response.Topics[0].Partitions[0]
	return end, kerr.ErrorForCode(end.ErrorCode)
}

// EpochBefore returns the leader epoch of the offset before next, or NoEpoch if the log no longer has it.
func (c *Client) EpochBefore(ctx context.Context, p Partition, next int64) (int32, error) {
	if next == 0 {
		return NoEpoch, nil
	}
	// However little is asked for, the broker sends one whole batch.
	raw, err := c.fetch(ctx, p, fetchOptions{offset: next - 1, wait: firstPatience, bytes: 1})
	switch {
	case errors.Is(err, ErrOutOfRange):
		return NoEpoch, nil
	case err != nil:
		return NoEpoch, err
	case len(raw.RecordBatches) <= magicAt:
		return NoEpoch, errWithheld
	case int64(binary.BigEndian.Uint64(raw.RecordBatches)) >= next:
		return NoEpoch, nil
	}
	return epochOf(raw.RecordBatches), nil
}
