//go:build interop

// Package kafka runs the ingest suite against Apache Kafka, and feeds it with the producers that people use.
package kafka

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// cluster is two brokers in KRaft mode on loopback. Broker 0 is also the controller.
type cluster struct {
	// owner is the test that the brokers last for.
	owner *testing.T
	libs  string
	nodes [2]*node
}

type node struct {
	dir, plain string
	ports      kafkatest.Ports
	process    *testbed.Server
}

const settings = `node.id=%[1]d
log.dirs=%[2]s/data
controller.quorum.voters=0@%[3]s
controller.listener.names=CONTROLLER
inter.broker.listener.name=PLAIN
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAIN:PLAINTEXT,TLS:SSL,MUTUAL:SSL,LOGIN:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location=%[4]s
ssl.truststore.type=PEM
ssl.truststore.location=%[5]s
listener.name.mutual.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER
listener.name.login.oauthbearer.sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required \
  unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka";
listener.name.login.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%[6]s="%[7]s";
listener.name.login.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.login.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
connections.max.reauth.ms=%[8]d
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
log.cleaner.backoff.ms=100
log.cleaner.dedupe.buffer.size=2000000
log.initial.task.delay.ms=0
log.index.size.max.bytes=100000
broker.heartbeat.interval.ms=1000
broker.session.timeout.ms=30000
`

func newCluster(t *testing.T, files kafkatest.Certificates) *cluster {
	c, controller := &cluster{owner: t, libs: testbed.Tool(t, "kafka/libs")}, testbed.FreeAddress(t)
	for id := range c.nodes {
		n := &node{dir: t.TempDir(), plain: testbed.FreeAddress(t)}
		n.ports = kafkatest.Ports{TLS: testbed.FreeAddress(t), MutualTLS: testbed.FreeAddress(t), SASL: testbed.FreeAddress(t)}
		listeners, roles := fmt.Sprintf("PLAIN://%s,TLS://%s,MUTUAL://%s,LOGIN://%s", n.plain, n.ports.TLS, n.ports.MutualTLS, n.ports.SASL), "broker"
		if id == 0 {
			listeners, roles = listeners+",CONTROLLER://"+controller, "broker,controller"
		}
		text := fmt.Sprintf(settings, id, n.dir, controller, files.Server, files.CA, kafkatest.User, kafkatest.Password,
			kafkatest.SessionLifetime.Milliseconds())
		require.NoError(t, os.WriteFile(n.settings(), []byte(text+"listeners="+listeners+"\nprocess.roles="+roles+"\n"), 0o600))
		format := []string{"kafka.tools.StorageTool", "format", "--cluster-id", "c3RyYXRhZC1pbnRlcm9wcw", "--config", n.settings()}
		for _, mechanism := range []string{"SCRAM-SHA-256", "SCRAM-SHA-512"} {
			format = append(format, "--add-scram", fmt.Sprintf("%s=[name=%s,password=%s]", mechanism, kafkatest.User, kafkatest.Password))
		}
		run(t, c.java(t.Context(), format...), "")
		c.nodes[id] = n
		c.launch(n)
	}
	c.awaitBoth(t)
	return c
}

func (n *node) settings() string { return filepath.Join(n.dir, "server.properties") }

// java runs one of Kafka's programs, tuned to start quickly.
func (c *cluster) java(ctx context.Context, args ...string) *exec.Cmd {
	return java(ctx, c.libs, args...)
}

func java(ctx context.Context, libs string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "java", append([]string{
		"-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", libs + "/*",
	}, args...)...)
}

func run(t *testing.T, command *exec.Cmd, input string) {
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func (c *cluster) launch(n *node) {
	n.process = testbed.StartServer(c.owner, c.java(c.owner.Context(), "kafka.Kafka", n.settings()))
}

func (c *cluster) awaitBoth(t *testing.T) {
	for _, n := range c.nodes {
		testbed.Await(t, "Kafka to start", func() bool {
			connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", n.plain)
			if err != nil {
				return false
			}
			require.NoError(t, connection.Close())
			admin, err := kadm.NewOptClient(kgo.SeedBrokers(n.plain))
			require.NoError(t, err)
			defer admin.Close()
			brokers, _ := admin.ListBrokers(t.Context())
			return len(brokers) == len(c.nodes)
		})
	}
}

func (c *cluster) Address(broker int32) string { return c.nodes[broker].plain }

func (c *cluster) Secured(*testing.T) kafkatest.Ports { return c.nodes[0].ports }

func (c *cluster) Data() string { return filepath.Join(c.nodes[1].dir, "data") }

func (*cluster) Compact() {}

func (*cluster) Move(r *kafkatest.Rig, broker int32) {
	var request kadm.AlterPartitionAssignmentsReq
	request.Assign(r.Topic, 0, []int32{broker})
	moved, err := r.Admin.AlterPartitionAssignments(r.T.Context(), request)
	require.NoError(r.T, err)
	require.NoError(r.T, moved.Error())
}

func (c *cluster) Stop(*testing.T) { c.nodes[1].process.Stop(syscall.SIGTERM) }

func (c *cluster) Start(t *testing.T) {
	c.launch(c.nodes[1])
	c.awaitBoth(t)
}
