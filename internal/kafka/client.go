// Package kafka is the part of the Kafka protocol that stratad needs, over kafka-go.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/stratad/stratad/config"
)

// Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	api       *kafkago.Client
	transport *kafkago.Transport
	group     string
}

const requestTimeout = 15 * time.Second

// NewClient returns a client, which connects when it is first used.
func NewClient(c config.Kafka) *Client {
	transport := &kafkago.Transport{ClientID: "stratad", DialTimeout: 5 * time.Second, MetadataTTL: 2 * time.Second}
	return &Client{
		api:       &kafkago.Client{Addr: kafkago.TCP(c.Brokers...), Transport: transport, Timeout: requestTimeout},
		transport: transport, group: c.Group,
	}
}

// Reset drops the connections and the metadata, so that the next request finds the present leaders.
func (c *Client) Reset() { c.transport.CloseIdleConnections() }

// Partitions returns a topic's partitions in order.
func (c *Client) Partitions(ctx context.Context, topic string) ([]int32, error) {
	response, err := c.api.Metadata(ctx, &kafkago.MetadataRequest{Topics: []string{topic}})
	if err != nil {
		return nil, fmt.Errorf("cannot reach Kafka at %s: %w", c.api.Addr, err)
	}
	if len(response.Topics) != 1 || errors.Is(response.Topics[0].Error, kafkago.UnknownTopicOrPartition) {
		return nil, fmt.Errorf("topic %s does not exist yet", topic)
	}
	var partitions []int32
	for _, p := range response.Topics[0].Partitions {
		partitions = append(partitions, int32(p.ID))
	}
	slices.Sort(partitions)
	return partitions, response.Topics[0].Error
}

// Earliest returns the first offset that a partition still has.
func (c *Client) Earliest(ctx context.Context, topic string, partition int32) (int64, error) {
	response, err := c.api.ListOffsets(ctx, &kafkago.ListOffsetsRequest{
		Topics: map[string][]kafkago.OffsetRequest{topic: {kafkago.FirstOffsetOf(int(partition))}},
	})
	if err != nil {
		return 0, err
	}
	if len(response.Topics[topic]) != 1 {
		return 0, fmt.Errorf("the broker gave no offset for partition %d of %s", partition, topic)
	}
	return response.Topics[topic][0].FirstOffset, response.Topics[topic][0].Error
}

// CommitOffsets tells the group where each partition goes on, so that lag monitors work.
func (c *Client) CommitOffsets(ctx context.Context, topic string, next map[int32]int64) error {
	var commits []kafkago.OffsetCommit
	for partition, offset := range next {
		commits = append(commits, kafkago.OffsetCommit{Partition: int(partition), Offset: offset})
	}
	// Generation -1 is how a consumer that assigns its own partitions commits.
	response, err := c.api.OffsetCommit(ctx, &kafkago.OffsetCommitRequest{
		GroupID: c.group, GenerationID: -1, Topics: map[string][]kafkago.OffsetCommit{topic: commits},
	})
	if err != nil {
		return err
	}
	for _, p := range response.Topics[topic] {
		err = errors.Join(err, p.Error)
	}
	return err
}

// NewWriter returns a writer to a topic that waits for every replica, spreading messages over the partitions.
func (c *Client) NewWriter(topic string, batchSize int) *kafkago.Writer {
	return &kafkago.Writer{
		Addr: c.api.Addr, Transport: c.transport, Topic: topic, AllowAutoTopicCreation: true, RequiredAcks: kafkago.RequireAll,
		BatchSize: batchSize, BatchTimeout: 5 * time.Millisecond, Balancer: &kafkago.RoundRobin{ChunkSize: batchSize},
	}
}
