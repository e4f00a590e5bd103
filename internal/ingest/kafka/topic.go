package kafka

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// TopicID tells a topic from an earlier one of the same name. Brokers before Kafka 2.8 leave it zero.
type TopicID [16]byte

// String spells the ID as Kafka's tools do, and a zero one as "".
func (id TopicID) String() string {
	if id == (TopicID{}) {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(id[:])
}

// Partition is one of a topic's, and where to find it.
type Partition struct {
	Topic   string
	TopicID TopicID
	Index   int32
	Leader  int32
	// LeaderEpoch is the leader's, or NoEpoch before Kafka 2.4.
	LeaderEpoch int32
}

func (p Partition) String() string { return fmt.Sprintf("partition %d of %s", p.Index, p.Topic) }

// ErrNoTopic is returned for a topic that the cluster does not have.
var ErrNoTopic = errors.New("does not exist")

// Partitions asks the cluster for a topic's partitions, and returns them by index. There is at least one.
func (c *Client) Partitions(ctx context.Context, topic string) ([]Partition, error) {
	return c.partitions(ctx, topic, false)
}

// awaitTopic has the cluster create a missing topic, if it allows that, and waits for it:
// Kafka answers that there is no such topic until the creation has spread.
func (c *Client) awaitTopic(ctx context.Context, topic string) ([]Partition, error) {
	for deadline := time.Now().Add(2 * requestTimeout); ; time.Sleep(100 * time.Millisecond) {
		partitions, err := c.partitions(ctx, topic, true)
		switch {
		case !errors.Is(err, ErrNoTopic) && !errors.Is(err, kerr.LeaderNotAvailable):
			return partitions, err
		case time.Now().After(deadline):
			return nil, fmt.Errorf("%w, and the cluster has not created it; create it first", err)
		}
	}
}

func (c *Client) partitions(ctx context.Context, topic string, create bool) ([]Partition, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics, request.AllowAutoTopicCreation = []kmsg.MetadataRequestTopic{{Topic: &topic}}, create
	response, err := ask[*kmsg.MetadataResponse](ctx, c, anyBroker, request, 12)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Kafka at %s: %w", c.api.Addr, err)
	}
	if len(response.Topics) != 1 || response.Topics[0].ErrorCode == kerr.UnknownTopicOrPartition.Code {
		return nil, fmt.Errorf("topic %s %w", topic, ErrNoTopic)
	}
	found := response.Topics[0]
	if err := kerr.ErrorForCode(found.ErrorCode); err != nil {
		return nil, fmt.Errorf("topic %s: %w", topic, err)
	}
	partitions := make([]Partition, max(1, len(found.Partitions)))
	for i := range partitions {
		partitions[i] = Partition{Topic: topic, TopicID: found.TopicID, Index: int32(i), Leader: -1, LeaderEpoch: NoEpoch}
	}
	for _, p := range found.Partitions {
		if p.Partition < 0 || int(p.Partition) >= len(partitions) {
			continue
		}
		partitions[p.Partition].Leader = p.Leader
		// Earlier versions give stale epochs while a partition is moved.
		if response.Version >= 9 {
			partitions[p.Partition].LeaderEpoch = p.LeaderEpoch
		}
	}
	return partitions, nil
}

// Place is a point in a partition.
type Place int64

// Latest follows the last committed message, and LogEnd the last of any kind.
const (
	Earliest Place = -2
	Latest   Place = -1
	LogEnd   Place = -1000
)

// At is the first message of a time or later, or Latest if there is none.
func At(t time.Time) Place { return Place(t.UnixMilli()) }

const readCommitted = 1

// Offset finds a place in a partition.
func (c *Client) Offset(ctx context.Context, p Partition, place Place) (int64, error) {
	wanted := kmsg.NewListOffsetsRequestTopicPartition()
	wanted.Partition, wanted.Timestamp = p.Index, int64(place)
	request := kmsg.NewPtrListOffsetsRequest()
	if request.IsolationLevel = readCommitted; place == LogEnd {
		request.IsolationLevel, wanted.Timestamp = 0, int64(Latest)
	}
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: p.Topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{wanted}}}
	// The end is found first, so that a message which comes between the two requests is not passed over.
	var latest int64
	if place >= 0 {
		var err error
		if latest, err = c.Offset(ctx, p, Latest); err != nil {
			return 0, err
		}
	}
	response, err := ask[*kmsg.ListOffsetsResponse](ctx, c, p.Leader, request, 7)
	switch {
	case err != nil:
	case len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1:
		err = errors.New("the broker gave none")
	case response.Topics[0].Partitions[0].ErrorCode != 0:
		err = kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode)
	case response.Topics[0].Partitions[0].Offset >= 0:
		return response.Topics[0].Partitions[0].Offset, nil
	case place >= 0:
		return latest, nil
	default:
		err = errors.New("the broker does not know it yet")
	}
	return 0, fmt.Errorf("find an offset in %s: %w", p, err)
}
