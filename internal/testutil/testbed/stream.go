package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Stream is a real daemon that reads numbered events from a broker of its own, and knows what it must then hold.
// One message in 50 is rejected. One in 10 is past the table's retention, but not past the rollup's.
type Stream struct {
	*Process
	Broker *kfake.Cluster
	// YAML is the configuration that it began with.
	YAML string

	producer *kgo.Client
	mu       sync.Mutex
	sent     int64
	// orders is nil until AddOrders.
	orders *orders
}

// NewStream readies the daemon, and does not start it.
func NewStream(t testing.TB) *Stream {
	broker, err := devbroker.Start("127.0.0.1:0", kfake.SeedTopics(devbroker.Partitions, "events", "orders"))
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	producer, err := kgo.NewClient(kgo.SeedBrokers(broker.ListenAddrs()...), kgo.DefaultProduceTopic("events"),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))
	require.NoError(t, err)
	t.Cleanup(producer.Close)
	yaml := fmt.Sprintf(`
kafka: {brokers: [%q]}
router: {http: $HTTP}
storage: {min_free: 0, commit_interval: 5ms, checkpoint_interval: 20ms}
schedule: {retention: "off"}
tables: [{name: events, topic: events, time_column: t, retention: 10d, columns: {id: bigint, t: timestamp, kind: string, size: double}}]
samples:
  - {name: by_kind, table: events, qcs: [kind], fraction: 0.05, min_rows: 0, measures: [size]}
  - {name: by_day, table: events, qcs: ["t::date"], fraction: 0.1, min_rows: 0}
rollups: [{name: daily, table: events, group_by: ["date_trunc('day', t) AS day", kind], totals: [id], distinct: [size], retention: 400d}]`, broker.ListenAddrs()[0])
	return &Stream{Process: NewProcess(t, yaml), Broker: broker, YAML: yaml, producer: producer}
}

func bad(id int64) bool { return id%50 == 1 }

func old(id int64) bool { return id%10 == 2 }

// Send produces messages whose ids go on from the last.
func (s *Stream) Send(messages int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var records []*kgo.Record
	for range messages {
		s.sent++
		at := time.Now().UTC()
		if old(s.sent) {
			at = at.AddDate(0, 0, -20-int(s.sent%3))
		}
		text := fmt.Sprintf(`{"id": %d, "t": %q, "kind": "k%d", "size": %d.5}`, s.sent, at.Format(time.RFC3339), 1000/(50+s.sent%950), s.sent*s.sent%997)
		if bad(s.sent) {
			text = text[:10]
		}
		records = append(records, &kgo.Record{Value: []byte(text), Partition: int32(s.sent % devbroker.Partitions)})
	}
	for i := 0; s.orders != nil && i < messages; i++ {
		records = append(records, s.orders.next())
	}
	return s.producer.ProduceSync(context.WithoutCancel(s.T.Context()), records...).FirstErr()
}

// Value returns a query's first row.
func (s *Stream) Value(sql string) string {
	s.T.Helper()
	text, err := s.QueryJSON(s.T.Context(), sql)
	require.NoError(s.T, err, sql)
	var a struct{ Rows []json.RawMessage }
	require.NoError(s.T, json.Unmarshal(text, &a))
	return strings.Trim(string(a.Rows[0]), "[]")
}

// Check waits until every message is read. It requires each to be stored once, and verify to pass.
func (s *Stream) Check() {
	s.T.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	var rejects, rows, sum, recent, recentSum int64
	for id := int64(1); id <= s.sent; id++ {
		if bad(id) {
			rejects++
			continue
		}
		if rows, sum = rows+1, sum+id; !old(id) {
			recent, recentSum = recent+1, recentSum+id
		}
	}
	messages := s.sent
	if s.orders != nil {
		messages += s.orders.sent
		defer s.checkOrders()
	}
	Await(s.T, "every message", func() bool {
		return s.Value(fmt.Sprintf("SELECT sum(next_offset) >= %d FROM stratad.partitions", messages)) == "true"
	})
	verification, err := s.Verify(s.T.Context())
	require.NoError(s.T, err)
	require.GreaterOrEqual(s.T, len(verification.Reports), 3)
	for _, report := range verification.Reports {
		require.Empty(s.T, report.Differences, report.Name)
	}
	require.Equal(s.T, fmt.Sprintf("0,%d,%d", recent, recentSum), s.Value(
		"SELECT count(*) - count(DISTINCT id), count(*) FILTER (id % 10 <> 2), sum(id) FILTER (id % 10 <> 2) FROM events WITH ERROR 0"), "doubled rows, recent rows, their ids")
	require.Equal(s.T, fmt.Sprintf("%d,%d", rows, sum), s.Value("SELECT count(*), sum(id) FROM daily"), "the rollup has expired rows too")
	require.Equal(s.T, fmt.Sprintf("%d,%[1]d", rejects), s.Value(`SELECT count(*), count(DISTINCT (partition, "offset")) FROM stratad.rejects`))
	table := s.AwaitStatus("a status", func(api.Status) bool { return true }).Tables[0]
	require.Equal(s.T, fmt.Sprintf("%d,%d", table.Rows, table.Rejected), s.Value(fmt.Sprintf("SELECT count(DISTINCT id), %d FROM events WITH ERROR 0", rejects)))
}

// Reload writes the configuration, sends SIGHUP and waits for the outcome. It fails if the daemon does not answer.
func (p *Process) Reload(yaml string) (*api.ReloadStatus, error) {
	p.Configure(yaml)
	sent := time.Now()
	if err := p.command.Process.Signal(syscall.SIGHUP); err != nil {
		return nil, err
	}
	for {
		status, err := p.Status(p.T.Context())
		if err != nil || (status.Reload != nil && status.Reload.Time.After(sent)) {
			return status.Reload, err
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// Log returns all that the daemon has logged.
func (p *Process) Log() string {
	text, err := os.ReadFile(p.LogFile)
	require.NoError(p.T, err)
	return string(text)
}
