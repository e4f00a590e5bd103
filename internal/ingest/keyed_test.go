package ingest_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

var (
	changeSeed   = flag.Uint64("seed", 1, "of the changes")
	changeRounds = flag.Int("rounds", 10, "of changes")
)

const (
	ordersTable = `key: id, columns: {id: bigint, placed: timestamp, status: string, customer: int, amount: double}`
	ordersYAML  = `kafka: %s
router: {http: "127.0.0.1:0"}
storage: {min_free: 0, commit_interval: 5ms, checkpoint_interval: 1h}
tables: [{name: t, topic: %s, ` + ordersTable + `}]
samples: [{name: s, table: t, qcs: [status], fraction: 0.3, min_rows: 0, measures: [amount]}]
rollups:
  - name: daily
    table: t
    group_by: ["date_trunc('day', placed) AS day", status]
    totals: [amount]
    distinct: [customer]
    quantiles: [customer]
  - {name: by_customer, table: t, group_by: [customer], where: "status <> 's0'", totals: [id, amount]}`
	partitions = 3
)

type order struct {
	day, status, customer int
	amount                float64
}

// orders is a topic of changes, and the plain map that they lead to.
type orders struct {
	*kafkatest.Rig
	random *rand.Rand
	rows   map[int]order
	log    []*kgo.Record
	sent   int
}

func change(id int, value string) *kgo.Record {
	r := &kgo.Record{Partition: int32(id % partitions), Key: fmt.Appendf(nil, `{"id":%d}`, id)}
	if value != "" {
		r.Value = []byte(value)
	}
	return r
}

func (o *orders) next() *kgo.Record {
	id := o.random.IntN(1500)
	row, known := o.rows[id]
	switch choice := o.random.IntN(10); {
	case choice < 2:
		delete(o.rows, id)
		return change(id, "")
	case choice < 6 && known:
		row.status = o.random.IntN(1 + o.random.IntN(8))
	default:
		row = order{o.random.IntN(4), o.random.IntN(3), o.random.IntN(30), float64(o.random.IntN(4000)) / 4}
		if o.random.IntN(200) == 0 {
			row.amount = 1e18 // it swallows the others' digits, and then leaves
		}
	}
	o.rows[id] = row
	return change(id, fmt.Sprintf(`{"id":%d,"placed":"2026-01-0%dT%02d:00:00Z","status":"s%d","customer":%d,"amount":%v}`,
		id, row.day+1, id%24, row.status, row.customer, row.amount))
}

// send sends new changes, after sending the latest ones again as a producer does that has restarted.
func (o *orders) send(repeated, fresh int) {
	var records []*kgo.Record
	for _, r := range o.log[max(0, len(o.log)-repeated):] {
		records = append(records, &kgo.Record{Partition: r.Partition, Key: r.Key, Value: r.Value})
	}
	for range fresh {
		records = append(records, o.next())
	}
	o.log, o.sent = append(o.log, records...), o.sent+len(records)
	for some := range slices.Chunk(records, 1+o.random.IntN(len(records))) {
		o.SendRecords(some...)
	}
	awaitMessages(o.Rig, o.sent)
}

func awaitMessages(r *kafkatest.Rig, n int) {
	testbed.Await(r.T, "every message", func() bool {
		return r.Values("SELECT sum(next_offset) FROM stratad.partitions") == fmt.Sprint(n)
	})
}

// check sets the base table against the map, and every other route against the base table.
func (o *orders) check(routes map[answer.Kind]int) {
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(o.rows)) {
		row := o.rows[id]
		lines = append(lines, fmt.Sprintf("%d|%d|s%d|%d|%d", id, row.day+1, row.status, row.customer, int64(4*row.amount)))
	}
	require.Equal(o.T, strings.Join(lines, "\n"), o.Values("SELECT id, day(placed), status, customer, (4 * amount)::BIGINT FROM t ORDER BY id"))
	require.Empty(o.T, o.Differences())
	for _, q := range []struct{ from, sql string }{
		{"t", "SELECT status, count(*), sum(customer) FROM %s GROUP BY ALL"},
		{"t", "SELECT status, min(id), max(id), min(placed) FROM %s GROUP BY ALL"},
		{"t", "SELECT status, sum(amount) FROM %s GROUP BY ALL"},
		{"t", "SELECT customer, count(*), sum(id) FROM %s WHERE status <> 's0' GROUP BY ALL"},
		{"t", "SELECT placed::DATE, status, min(amount), avg(amount) FROM %s GROUP BY ALL"},
		{"daily", "SELECT placed::DATE, status, max(amount), sum(amount), count(DISTINCT customer) FROM %s GROUP BY ALL"},
		{"daily", "SELECT status, quantile_disc(customer, 0.5) FROM %s GROUP BY ALL"},
		{"by_customer", "SELECT customer, min(id), sum(amount) FROM %s WHERE status <> 's0' GROUP BY ALL"},
		{"s", "SELECT status, sum(customer) FILTER (id %% 2 = 0) FROM %s GROUP BY ALL"},
	} {
		got, truth := o.Ask(fmt.Sprintf(q.sql, q.from)), o.Ask(fmt.Sprintf(q.sql, "(FROM t LIMIT 1e9)")+" WITH ERROR 0")
		require.Equal(o.T, answer.Base, truth.Route.Kind)
		require.NoError(o.T, testbed.Compare(got, truth, 2), "%s from %s by %v", q.sql, q.from, got.Route)
		routes[got.Route.Kind]++
	}
	require.Equal(o.T, o.Values("SELECT min(amount), max(amount), count(*) FROM (FROM t LIMIT 1e9) GROUP BY placed::DATE, status ORDER BY ALL"),
		o.Values("SELECT amount_min, amount_max, row_count FROM stored.daily ORDER BY ALL"))
}

func TestAKeyedTableEqualsAMapOfItsChanges(t *testing.T) {
	o := &orders{Rig: keyedRig(t), random: rand.New(rand.NewPCG(*changeSeed, 0)), rows: map[int]order{}}
	o.Config = o.Parse(fmt.Sprintf(ordersYAML, o.Kafka, o.Topic))
	o.Serve()
	o.send(0, 2500)
	state, saved := filepath.Join(o.Config.DataDir, "state"), filepath.Join(o.Dir, "saved")
	routes := map[answer.Kind]int{}
	for round := range *changeRounds {
		o.send(o.random.IntN(2)*o.random.IntN(300), 1+o.random.IntN(600))
		switch round % 5 {
		case 0:
			o.Settle()
			o.Stop()
			require.NoError(t, os.RemoveAll(saved))
			require.NoError(t, os.CopyFS(saved, os.DirFS(state)))
			o.Serve()
		case 2: // as after a crash, the checkpoints are some batches old
			o.Stop()
			require.NoError(t, os.RemoveAll(state))
			require.NoError(t, os.Rename(saved, state))
			o.Serve()
			testbed.Await(t, "each synopsis to be restored", func() bool {
				require.Empty(t, o.Logs.FilterMessageSnippet("cannot use the checkpoint").All())
				return o.Logs.FilterMessage("restored from its checkpoint").Len() == 3
			})
		case 3:
			status := o.random.IntN(5)
			_, err := o.Daemon.Delete(t.Context(), "t", api.Delete{Where: fmt.Sprintf("status = 's%d'", status)})
			require.NoError(t, err)
			maps.DeleteFunc(o.rows, func(_ int, row order) bool { return row.status == status })
			o.log = nil // to send those again would bring the rows back
		case 4:
			o.Run("compact")
		}
		o.check(routes)
		require.Empty(t, o.Logs.FilterMessage("rebuilding").All())
	}
	t.Log(routes)
	for _, route := range []answer.Kind{answer.Totals, answer.Rollup, answer.Sample, answer.Mixed} {
		assert.Positive(t, routes[route], route)
	}
}
