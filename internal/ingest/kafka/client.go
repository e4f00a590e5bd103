// Package kafka is the part of the Kafka protocol that stratad needs, over kafka-go.
package kafka

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/stratad/stratad/config"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/sasl"
)

// Client talks to one cluster. It is safe for concurrent use.
type Client struct {
	config    config.Kafka
	mechanism sasl.Mechanism
	api       *kafkago.Client
	transport *kafkago.Transport
	versions  sync.Map // a broker's address, to what versionsAt returns
}

const (
	clientID       = "stratad"
	dialTimeout    = 10 * time.Second
	requestTimeout = 15 * time.Second
)

var errNoAnswer = errors.New("the broker gave no answer in time")

// NewClient returns a client, which connects when it is first used. Naming
// the topics that it is for spares a large cluster from listing them all.
func NewClient(c config.Kafka, topics ...string) *Client {
	client := &Client{config: c, mechanism: mechanism(c.SASL)}
	client.transport = &kafkago.Transport{
		ClientID: clientID, Dial: client.connect, DialTimeout: dialTimeout,
		MetadataTTL: 10 * time.Second, MetadataTopics: topics,
	}
	client.api = &kafkago.Client{Addr: kafkago.TCP(c.Brokers...), Transport: client.transport, Timeout: requestTimeout}
	return client
}

// Reset drops the connections and what is known of the brokers, so that the next request finds them anew.
func (c *Client) Reset() {
	c.transport.CloseIdleConnections()
	c.versions.Clear()
}

// explain names the setting to check, for the failures that a wrong one gives.
func (c *Client) explain(err error) error {
	remote, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, kerr.SaslAuthenticationFailed) && c.config.SASL.Mechanism == config.OAuthBearer:
		return fmt.Errorf("the broker refuses the token of %q; check the scope, audience and extensions in kafka.sasl",
			c.config.SASL.OAuth.ClientID)
	case errors.Is(err, kerr.SaslAuthenticationFailed):
		return fmt.Errorf("the broker refuses the login of %q; check the username, password and mechanism in kafka.sasl", c.config.SASL.Username)
	case errors.Is(err, kerr.UnsupportedSaslMechanism), errors.Is(err, kerr.IllegalSaslState):
		return fmt.Errorf("the broker does not offer %s on this port; check kafka.sasl", c.config.SASL.Mechanism)
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("%w; check ca_file and server_name in kafka.tls", err)
	case remote != nil && remote.Op == "remote error":
		return fmt.Errorf("%w; check cert_file and key_file in kafka.tls", err)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return errNoAnswer
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return errors.New("the broker closed the connection; if it is not restarting, check that kafka.tls and kafka.sasl suit this port")
	}
	return err
}

// CommitOffsets tells the group where each partition goes on, so that lag monitors work.
func (c *Client) CommitOffsets(ctx context.Context, topic string, next map[int32]int64) error {
	var commits []kafkago.OffsetCommit
	for partition, offset := range next {
		commits = append(commits, kafkago.OffsetCommit{Partition: int(partition), Offset: offset})
	}
	// Generation -1 is how a consumer that assigns its own partitions commits.
	response, err := c.api.OffsetCommit(ctx, &kafkago.OffsetCommitRequest{
		GroupID: c.config.Group, GenerationID: -1, Topics: map[string][]kafkago.OffsetCommit{topic: commits},
	})
	if err != nil {
		return err
	}
	for _, p := range response.Topics[topic] {
		err = errors.Join(err, p.Error)
	}
	return err
}
