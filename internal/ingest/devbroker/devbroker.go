// Package devbroker is an in-process Kafka broker for trying things out. It keeps its messages in memory.
package devbroker

import (
	"fmt"
	"net"

	"github.com/twmb/franz-go/pkg/kfake"
)

// Partitions is how many a topic gets when its first use creates it.
const Partitions = 4

// Start listens on a loopback address. Port 0 takes a free one.
func Start(address string, more ...kfake.Opt) (*kfake.Cluster, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%s is not a loopback address, and this broker has no passwords; use 127.0.0.1", address)
	}
	return kfake.NewCluster(append([]kfake.Opt{
		kfake.NumBrokers(1), kfake.AllowAutoTopicCreation(), kfake.DefaultNumPartitions(Partitions),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return net.ListenTCP("tcp", resolved) }),
	}, more...)...)
}
