package kafka

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// exchange carries one of kmsg's requests over kafka-go's connections. kafka-go's own messages
// stop short of the versions that have topic IDs, and its metadata comes from a cache.
type exchange struct {
	client  *Client
	request kmsg.Request
	// newest is the last version of the request that the caller has been written for.
	newest   int16
	response kmsg.Response
}

// toLeader is an exchange with one broker.
type toLeader struct {
	*exchange
	leader int32
}

const (
	anyBroker        = -2
	maxResponseBytes = 1 << 30
)

var errUnsupported = errors.New("the broker does not know this request")

// ask sends a request in the newest version that both sides know.
func ask[Response kmsg.Response](ctx context.Context, c *Client, broker int32, request kmsg.Request, newest int16) (response Response, err error) {
	timeout := requestTimeout
	if fetch, ok := request.(*kmsg.FetchRequest); ok {
		timeout += time.Duration(fetch.MaxWaitMillis) * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	e := &exchange{client: c, request: request, newest: newest}
	var message protocol.Message = e
	if broker != anyBroker {
		message = toLeader{e, broker}
	}
	if _, err := c.transport.RoundTrip(ctx, c.api.Addr, message); err != nil {
		return response, c.explain(err)
	}
	return e.response.(Response), nil
}

func (e *exchange) ApiKey() protocol.ApiKey { return protocol.ApiKey(e.request.Key()) } //nolint:revive // kafka-go names it

func (*exchange) Required(map[protocol.ApiKey]int16) bool { return true }

func (t toLeader) Broker(cluster protocol.Cluster) (protocol.Broker, error) {
	broker, known := cluster.Brokers[t.leader]
	if !known {
		return broker, errors.New("the partition has no leader just now")
	}
	return broker, nil
}

func (e *exchange) RawExchange(connection io.ReadWriter) (protocol.Message, error) {
	versions, err := e.client.versionsAt(connection)
	if err != nil {
		return nil, err
	}
	version, supported := versions[e.request.Key()]
	if !supported {
		return nil, errUnsupported
	}
	e.request.SetVersion(min(e.newest, version))
	e.response, err = roundTrip(connection, e.request)
	return e, err
}

// versionsAt returns the newest version of each request that the broker at the other end knows.
func (c *Client) versionsAt(connection io.ReadWriter) (map[int16]int16, error) {
	address := connection.(net.Conn).RemoteAddr().String()
	if known, ok := c.versions.Load(address); ok {
		return known.(map[int16]int16), nil
	}
	versions, err := askVersions(connection)
	if err == nil {
		c.versions.Store(address, versions)
	}
	return versions, err
}

func askVersions(connection io.ReadWriter) (map[int16]int16, error) {
	reply, err := roundTrip(connection, kmsg.NewPtrApiVersionsRequest())
	if err != nil {
		return nil, err
	}
	response, versions := reply.(*kmsg.ApiVersionsResponse), map[int16]int16{}
	if err := kerr.ErrorForCode(response.ErrorCode); err != nil {
		return nil, err
	}
	for _, key := range response.ApiKeys {
		versions[key.ApiKey] = key.MaxVersion
	}
	return versions, nil
}

var formatter = kmsg.NewRequestFormatter(kmsg.FormatterClientID(clientID))

// roundTrip needs no correlation ID: a connection has one request at a time, and is closed after any failure.
func roundTrip(connection io.ReadWriter, request kmsg.Request) (kmsg.Response, error) {
	if _, err := connection.Write(formatter.AppendRequest(nil, request, 0)); err != nil {
		return nil, err
	}
	var size uint32
	if err := binary.Read(connection, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > maxResponseBytes {
		return nil, fmt.Errorf("the broker's response has %d bytes, and the limit is %d", size, maxResponseBytes)
	}
	body := kbin.Reader{Src: make([]byte, size)}
	if _, err := io.ReadFull(connection, body.Src); err != nil {
		return nil, err
	}
	response := request.ResponseKind()
	if body.Int32(); response.IsFlexible() {
		kmsg.SkipTags(&body)
	}
	return response, response.ReadFrom(body.Src)
}
