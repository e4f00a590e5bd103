// Package kafkatest is the suite of ingest tests that runs against both the in-process broker and Apache Kafka.
package kafkatest

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/daemon"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

// Rig is a topic, and a daemon whose table t reads it.
type Rig struct {
	*testbed.Bed
	T     *testing.T
	Topic string
	// Kafka is the daemon's kafka section, and Table the keys of t beside its name and topic.
	Kafka, Table string
	// More is further YAML, which starts with any further items of `tables`.
	More string

	// HTTP is the address that API calls.
	HTTP  string
	API   *api.Client
	Admin *kadm.Client
	Logs  *observer.ObservedLogs

	broker   string
	producer *kgo.Client
	halt     func()
}

var topics atomic.Int64

// NewRig makes neither the topic nor the daemon yet.
func NewRig(t *testing.T, broker string) *Rig {
	r := &Rig{
		T: t, Topic: fmt.Sprint("topic", topics.Add(1)), broker: broker,
		Kafka: fmt.Sprintf("{brokers: [%q]}", broker), Table: "columns: {x: bigint}",
	}
	r.Bed = &testbed.Bed{T: t, Dir: testbed.Dir(t)}
	r.Admin = kadm.NewClient(r.Producer())
	t.Cleanup(r.Stop)
	return r
}

// Producer returns a client that writes to the partition which each record names.
func (r *Rig) Producer(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(r.broker), kgo.DefaultProduceTopic(r.Topic), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(50 * time.Millisecond), kgo.UnknownTopicRetries(-1), kgo.ProducerLinger(0),
	}, options...)...)
	require.NoError(r.T, err)
	r.T.Cleanup(client.Close)
	return client
}

// Create makes the topic, with settings given as name=value.
func (r *Rig) Create(partitions int32, settings ...string) {
	configs := map[string]*string{}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		configs[name] = &value
	}
	testbed.Await(r.T, "the topic to be made", func() bool {
		_, err := r.Admin.CreateTopic(r.T.Context(), partitions, 1, configs, r.Topic)
		return err == nil
	})
	r.producer = r.Producer()
}

// Join sends to a topic that exists, with a new producer.
func (r *Rig) Join(topic string) {
	r.Topic = topic
	r.producer = r.Producer()
}

// Send writes messages to a partition.
func (r *Rig) Send(partition int32, values ...string) {
	var records []*kgo.Record
	for _, v := range values {
		records = append(records, &kgo.Record{Partition: partition, Value: []byte(v)})
	}
	r.SendRecords(records...)
}

// SendRecords waits until Kafka has them.
func (r *Rig) SendRecords(records ...*kgo.Record) {
	require.NoError(r.T, r.producer.ProduceSync(r.T.Context(), records...).FirstErr())
}

// Numbers returns the messages in which x goes from one number to another.
func Numbers(from, to int) (values []string) {
	for x := from; x <= to; x++ {
		values = append(values, fmt.Sprintf(`{"x":%d}`, x))
	}
	return values
}

// Start starts the daemon, after stopping the last. Every table t has a sample, so that Expect has one to verify.
func (r *Rig) Start() {
	r.Stop()
	r.Config = r.Parse(fmt.Sprintf(`kafka: %s
router: {http: "127.0.0.1:0"}
storage: {min_free: 0, commit_interval: 5ms}
samples: [{name: s, table: t, qcs: [], fraction: 0.5, min_rows: 0}]
tables:
  - {name: t, topic: %s, %s}
%s`, r.Kafka, r.Topic, r.Table, r.More))
	r.Serve()
}

// Serve starts the daemon with r.Config.
func (r *Rig) Serve() {
	core, logs := observer.New(zap.DebugLevel)
	var err error
	r.Daemon, err = daemon.Open(r.T.Context(), r.Config, zap.New(core))
	require.NoError(r.T, err)
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.T.Context()))
	ready, done := make(chan daemon.Addresses, 1), make(chan error, 1)
	go func() { done <- r.Daemon.Serve(ctx, func(a daemon.Addresses) { ready <- a }) }()
	select {
	case a := <-ready:
		r.HTTP, r.API, r.Logs = a.HTTP, api.NewClient(a.HTTP), logs
	case err := <-done:
		cancel()
		require.FailNow(r.T, "the daemon does not serve", "%v", err)
	}
	r.halt = func() {
		cancel()
		assert.NoError(r.T, <-done)
	}
}

// Stop stops the daemon, if it runs.
func (r *Rig) Stop() {
	if r.halt != nil {
		if r.T.Failed() {
			r.T.Logf("%+v", r.Status().Tables)
		}
		r.halt()
		r.halt = nil
	}
	r.Bed.Stop()
}

// Await returns the first status of t that done accepts.
func (r *Rig) Await(what string, done func(api.TableStatus) bool) (status api.TableStatus) {
	r.T.Helper()
	testbed.Await(r.T, what, func() bool {
		status = r.Status().Tables[0]
		return done(status)
	})
	return status
}

// AwaitReason waits for a state whose reason holds some text, and returns the reason.
func (r *Rig) AwaitReason(state, text string) string {
	r.T.Helper()
	return r.Await(state+" for "+text, func(s api.TableStatus) bool { return s.State == state && strings.Contains(s.Reason, text) }).Reason
}

// AwaitStart waits until the table has stored where it begins.
func (r *Rig) AwaitStart() {
	testbed.Await(r.T, "the first offsets", func() bool { return r.Values("SELECT count(*) FROM stratad.partitions") != "0" })
}

// Expect waits until t runs with no lag and has so many rows and rejects, and then verifies its sample.
func (r *Rig) Expect(rows, rejected int64) {
	r.T.Helper()
	status := r.Await(fmt.Sprint(rows, " rows"), func(s api.TableStatus) bool {
		return s.Rows+s.Rejected >= rows+rejected && s.Lags(0) && s.State == "running"
	})
	require.Equal(r.T, [2]int64{rows, rejected}, [2]int64{status.Rows, status.Rejected}, r.Values("SELECT reason FROM stratad.rejects LIMIT 3"))
	assert.Empty(r.T, r.Differences())
}

// ExpectNumbers is Expect for a table in which x takes each value from one number to another, once.
func (r *Rig) ExpectNumbers(from, to int64) {
	r.T.Helper()
	r.Expect(to-from+1, 0)
	assert.Equal(r.T, fmt.Sprintf("%d|%d|%d", to-from+1, from, to), r.Values("SELECT count(DISTINCT x), min(x), max(x) FROM t"))
}

// Values returns a query's exact answer, with | between the values and a line for each row.
func (r *Rig) Values(sql string) string {
	r.T.Helper()
	rows := r.Ask(sql + " WITH ERROR 0").Rows
	lines := make([]string, rows.Len())
	for i := range lines {
		var values []string
		for _, c := range rows.Columns {
			values = append(values, c.Text(i))
		}
		lines[i] = strings.Join(values, "|")
	}
	return strings.Join(lines, "\n")
}
