//go:build interop

package kafka

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stretchr/testify/assert"
)

var codecs = []string{"gzip", "snappy", "lz4", "zstd"}

func TestApacheKafka(t *testing.T) {
	certificates := kafkatest.NewCertificates(t)
	c := newCluster(t, certificates)
	t.Run("producers", func(t *testing.T) {
		for name, test := range map[string]func(*kafkatest.Rig, *cluster){
			"Java": javaProducers, "kcat": kcat, "Debezium": debezium, "Protobuf": pythonProtobuf, "Avro": pythonAvro,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				r := kafkatest.NewRig(t, c.Address(0))
				r.Create(3)
				test(r, c)
			})
		}
	})
	t.Run("OAUTHBEARER", func(t *testing.T) { oauthBearer(t, c, certificates) })
	kafkatest.Run(t, c, certificates)
}

func thousand(n int) string {
	return strings.Join(kafkatest.Numbers(1000*n+1, 1000*n+1000), "\n") + "\n"
}

func javaProducers(r *kafkatest.Rig, c *cluster) {
	for n, codec := range codecs {
		run(r.T, c.java(r.T.Context(), "org.apache.kafka.tools.ConsoleProducer", "--bootstrap-server", c.Address(0), "--topic", r.Topic, "--compression-codec", codec), thousand(n))
	}
	r.Start()
	r.ExpectNumbers(1, 4000)
	// This tool copies in transactions, and aborts about half of them before it tries again.
	copied := kafkatest.NewRig(r.T, c.Address(0))
	copied.Create(1)
	copied.Start()
	source := kafkatest.NewRig(r.T, c.Address(0))
	source.Create(1)
	source.Send(0, kafkatest.Numbers(1, 1000)...)
	run(r.T, c.java(r.T.Context(), "org.apache.kafka.tools.TransactionalMessageCopier", "--broker-list", c.Address(0), "--input-topic", source.Topic,
		"--input-partition", "0", "--output-topic", copied.Topic, "--transactional-id", "copier", "--consumer-group", "copier",
		"--transaction-size", "50", "--max-messages", "1000", "--enable-random-aborts"), "")
	copied.ExpectNumbers(1, 1000)
}

func kcat(r *kafkatest.Rig, c *cluster) {
	send := func(input string, options ...string) {
		run(r.T, exec.CommandContext(r.T.Context(), "kcat", append([]string{"-P", "-b", c.Address(0), "-t", r.Topic}, options...)...), input)
	}
	r.Start()
	for n, codec := range codecs {
		send(thousand(n), "-z", codec)
	}
	send("gone:\n", "-K", ":", "-Z", "-p", "0")
	send(thousand(len(codecs)), "-X", "transactional.id=kcat", "-m", "120", "-p", "0")
	r.ExpectNumbers(1, 5000)
	assert.Equal(r.T, "1", r.Values("SELECT sum(tombstones) FROM stratad.partitions"))
}
