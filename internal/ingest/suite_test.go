package ingest_test

import (
	"crypto/tls"
	"net"
	"strconv"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
)

// inProcess is two kfake brokers. Security is for a whole kfake cluster, so each port is a cluster of its own.
type inProcess struct {
	*kfake.Cluster
	dir          string
	ports        []int
	addresses    []string
	certificates kafkatest.Certificates
}

func TestSuite(t *testing.T) {
	t.Parallel()
	c := &inProcess{dir: t.TempDir(), ports: []int{0, 0}, certificates: kafkatest.NewCertificates(t)}
	c.Start(t)
	t.Cleanup(func() { c.Close() })
	c.addresses = c.ListenAddrs()
	for i, address := range c.addresses {
		resolved, err := net.ResolveTCPAddr("tcp", address)
		require.NoError(t, err)
		c.ports[i] = resolved.Port
	}
	kafkatest.Run(t, c, c.certificates)
}

func (c *inProcess) Start(t *testing.T) {
	var err error
	c.Cluster, err = kfake.NewCluster(kfake.Ports(c.ports...), kfake.DataDir(c.dir))
	require.NoError(t, err)
}

func (c *inProcess) Stop(*testing.T) { c.Close() }

func (c *inProcess) Data() string { return c.dir }

func (c *inProcess) Address(broker int32) string { return c.addresses[broker] }

func (c *inProcess) Move(r *kafkatest.Rig, broker int32) {
	require.NoError(r.T, c.MoveTopicPartition(r.Topic, 0, broker))
}

func (c *inProcess) Secured(t *testing.T) kafkatest.Ports {
	files := c.certificates
	loaded, err := config.ClientTLS{CAFile: files.CA, CertFile: files.Server, KeyFile: files.Server}.Load()
	require.NoError(t, err)
	server := func(clients tls.ClientAuthType) kfake.Opt {
		return kfake.TLS(&tls.Config{Certificates: loaded.Certificates, ClientCAs: loaded.RootCAs, ClientAuth: clients})
	}
	logins := []kfake.Opt{server(tls.NoClientCert), kfake.EnableSASL(), kfake.BrokerConfigs(map[string]string{
		"connections.max.reauth.ms": strconv.FormatInt(kafkatest.SessionLifetime.Milliseconds(), 10),
	})}
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		logins = append(logins, kfake.Superuser(mechanism, kafkatest.User, kafkatest.Password))
	}
	return kafkatest.Ports{TLS: broker(t, server(tls.NoClientCert)), MutualTLS: broker(t, server(tls.RequireAndVerifyClientCert)), SASL: broker(t, logins...)}
}

func broker(t *testing.T, options ...kfake.Opt) string {
	cluster, err := devbroker.Start("127.0.0.1:0", options...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return cluster.ListenAddrs()[0]
}
