package ingest_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// fake starts a broker, and returns it with a rig whose topic it does not have yet.
func fake(t *testing.T, address string, options ...kfake.Opt) (*kfake.Cluster, *kafkatest.Rig) {
	cluster, err := devbroker.Start(address, options...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	return cluster, kafkatest.NewRig(t, cluster.ListenAddrs()[0])
}

func TestALogThatIsCutUnderARunningTableStopsIt(t *testing.T) {
	t.Parallel()
	// The replica that comes to lead has the first five messages, and some of its own from before and after it is elected.
	for name, test := range map[string]struct {
		// elected is whether the lost messages were written in an epoch that the replica never saw.
		elected   bool
		own, rows int
	}{"it lagged": {own: 0, rows: 25}, "it has an older leader's messages there": {elected: true, own: 8, rows: 21}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, replica := t.TempDir(), t.TempDir()
			cluster, r := fake(t, "127.0.0.1:0", kfake.DataDir(dir))
			address := cluster.ListenAddrs()[0]
			r.Create(1)
			r.Send(0, kafkatest.Numbers(1, 5)...)
			cluster.Close()
			require.NoError(t, os.CopyFS(replica, os.DirFS(dir)))

			other, aside := fake(t, "127.0.0.1:0", kfake.DataDir(replica))
			aside.Join(r.Topic)
			aside.Send(0, kafkatest.Numbers(11, 10+test.own)...)
			other.ShufflePartitionLeaders()
			other.ShufflePartitionLeaders()
			aside.Send(0, kafkatest.Numbers(11+test.own, 25)...)
			other.Close()

			if cluster, _ = fake(t, address, kfake.DataDir(dir)); test.elected {
				cluster.ShufflePartitionLeaders()
			}
			r.Join(r.Topic)
			r.Send(0, kafkatest.Numbers(6, 10)...)
			r.Start()
			r.ExpectNumbers(1, 10)
			cluster.Close()
			fake(t, address, kfake.DataDir(replica))

			r.AwaitReason("stopped", "unclean leader election")
			assert.Equal(t, "10", r.Values("SELECT count(*) FROM t"))
			_, err := r.API.Resume(t.Context(), "t", api.Resume{AcceptLoss: true})
			require.NoError(t, err)
			r.Expect(int64(test.rows), 0)
			assert.Equal(t, "true|25", r.Values("SELECT count(*) = count(DISTINCT x), max(x) FROM t"))
		})
	}
}

func TestABacklogThatIsSlowToFindIsGivenTime(t *testing.T) {
	t.Parallel()
	cluster, r := fake(t, "127.0.0.1:0")
	r.Create(1)
	r.Send(0, kafkatest.Numbers(1, 10)...)
	// As with tiered storage, a fetch that allows less time than the read takes gets nothing.
	cluster.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		fetch := request.(*kmsg.FetchRequest)
		if fetch.MaxWaitMillis >= 20_000 || fetch.Topics[0].Partitions[0].FetchOffset > 0 {
			return nil, nil, false
		}
		response := fetch.ResponseKind().(*kmsg.FetchResponse)
		response.Topics = []kmsg.FetchResponseTopic{{
			TopicID:    fetch.Topics[0].TopicID,
			Partitions: []kmsg.FetchResponseTopicPartition{{HighWatermark: 10, LastStableOffset: 10}},
		}}
		return response, nil, true
	})
	r.Start()
	r.ExpectNumbers(1, 10)
}

func TestLagIsUnknownWhileTheBrokerIsDown(t *testing.T) {
	t.Parallel()
	cluster, r := fake(t, "127.0.0.1:0")
	r.Create(1)
	r.Start()
	get := func(path string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+r.HTTP+path, nil)
		require.NoError(t, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(body)
	}
	r.Expect(0, 0)
	assert.Contains(t, get("/metrics"), `stratad_table_lag_seconds{table="t"} 0`)
	cluster.Close()
	unknown := func(s api.TableStatus) bool { return s.LagMessages == nil && s.State == "paused" }
	r.Await("an unknown lag", unknown)
	assert.Contains(t, get("/v1/status"), `"lag_messages":null,"lag_seconds":null`)
	assert.NotContains(t, get("/metrics"), "stratad_table_lag")
	assert.Equal(t, "NULL|NULL|NULL", r.Values("SELECT end_offset, lag_messages, lag_seconds FROM stratad.partitions"))
	r.Start()
	r.Await("an unknown lag after a start", unknown)
}

// deaf is a connection that is cut in place of an answer, once it is told to be.
type deaf struct {
	net.Conn
	armed *atomic.Bool
}

func (d deaf) Write(p []byte) (int, error) {
	if d.armed.Swap(false) {
		_ = d.Close()
	}
	return d.Conn.Write(p)
}

type deafListener struct {
	net.Listener
	armed *atomic.Bool
}

func (l deafListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	return deaf{connection, l.armed}, err
}

func TestAKeyedTableKeepsTheLastRowThatAWriterSent(t *testing.T) {
	for stamps, used := range map[string]string{"CreateTime": "3", "LogAppendTime": "1"} {
		t.Run(stamps, func(t *testing.T) {
			t.Parallel()
			cluster, r := fake(t, "127.0.0.1:0")
			r.Create(3, "message.timestamp.type="+stamps)
			r.Table = "key: id, columns: {id: int, x: int}"
			client := kafka.NewClient(config.Kafka{Brokers: cluster.ListenAddrs()})
			defer client.Reset()
			writer, err := client.NewWriter(t.Context(), r.Topic)
			require.NoError(t, err)
			defer writer.Close()
			var values [][]byte
			for x := range 20_000 {
				values = append(values, fmt.Appendf(nil, `{"id":%d,"x":%d}`, x%5000, x))
			}
			for lot := range slices.Chunk(values, 9000) {
				require.NoError(t, writer.Write(t.Context(), lot))
			}
			r.Start()
			awaitMessages(r, len(values))
			assert.Equal(t, "15000", r.Values("SELECT min(x) FROM t"))
			assert.Equal(t, used, r.Values("SELECT count(*) FROM stratad.partitions WHERE next_offset > 0"))
			r.Expect(5000, 0)
		})
	}
}

func TestChangeEventsOfOneTimeKeepTheWritersOrder(t *testing.T) {
	t.Parallel()
	cluster, r := fake(t, "127.0.0.1:0")
	r.Create(3)
	r.Table = "key: id, envelope: debezium, columns: {id: int, x: int}"
	client := kafka.NewClient(config.Kafka{Brokers: cluster.ListenAddrs()})
	defer client.Reset()
	writer, err := client.NewWriter(t.Context(), r.Topic)
	require.NoError(t, err)
	defer writer.Close()
	var values [][]byte
	for x := range 6000 {
		values = append(values, fmt.Appendf(nil, `{"op":"u","ts_us":1700000000000000,"after":{"id":%d,"x":%d}}`, x%3000, x))
	}
	require.NoError(t, writer.Write(t.Context(), values))
	r.Start()
	awaitMessages(r, len(values))
	assert.Equal(t, "3000", r.Values("SELECT min(x) FROM t"))
	r.Expect(3000, 0)
}

func TestAWriteThatIsRetriedLandsOnce(t *testing.T) {
	t.Parallel()
	var armed atomic.Bool
	cluster, r := fake(t, "127.0.0.1:0", kfake.ListenFn(func(string, string) (net.Listener, error) {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		return deafListener{listener, &armed}, err
	}))
	r.Create(2)
	client := kafka.NewClient(config.Kafka{Brokers: cluster.ListenAddrs()})
	defer client.Reset()
	writer, err := client.NewWriter(t.Context(), r.Topic)
	require.NoError(t, err)
	defer writer.Close()
	write := func(from, to int) {
		var values [][]byte
		for _, value := range kafkatest.Numbers(from, to) {
			values = append(values, []byte(value))
		}
		require.NoError(t, writer.Write(t.Context(), values))
	}
	write(1, 3000)
	// The broker stores each of the next two writes. One's answer is lost, and the other's says that it timed out.
	armed.Store(true)
	write(3001, 6000)
	assert.False(t, armed.Load())
	fault := cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.RequestTimedOut})
	write(6001, 9000)
	assert.Equal(t, 1, fault.Hits())
	r.Start()
	r.ExpectNumbers(1, 9000)
}
