package testbed

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

// orders is a change stream, and the rows that it leads to.
type orders struct {
	random *rand.Rand
	began  time.Time
	sent   int64
	// versions has, for each key with a row, the number of the message that wrote it.
	versions map[int64]int64
}

const orderKeys = 1000

// AddOrders gives the daemon a second table, which has a key. Send then sends it as many inserts, updates
// and deletes as there are events, and Check checks it too. It comes before the daemon's first start.
func (s *Stream) AddOrders() *Stream {
	s.orders = &orders{
		began: time.Now().Add(-time.Hour), random: rand.New(rand.NewPCG(1, 0)), versions: map[int64]int64{},
	}
	s.YAML = strings.NewReplacer(
		"size: double}}]", "size: double}},\n  {name: orders, topic: orders, key: id, columns: {id: bigint, version: bigint, state: string, amount: double}}]",
		"samples:\n", "samples:\n  - {name: by_state, table: orders, qcs: [state], fraction: 0.2, min_rows: 0}\n",
		"rollups: [", "rollups: [{name: states, table: orders, group_by: [state], totals: [version, amount], distinct: [id], quantiles: [amount]},\n  ",
	).Replace(s.YAML)
	s.Configure(s.YAML)
	return s
}

func (o *orders) next() *kgo.Record {
	id := o.random.Int64N(orderKeys)
	o.sent++
	r := &kgo.Record{Topic: "orders", Partition: int32(id % devbroker.Partitions), Key: fmt.Appendf(nil, `{"id": %d}`, id)}
	// A tenth of the keys stray among the partitions, so that only their times order them.
	r.Timestamp = o.began.Add(time.Duration(o.sent) * time.Millisecond)
	if id%10 == 0 {
		r.Partition = o.random.Int32N(devbroker.Partitions)
	}
	if o.random.IntN(5) == 0 {
		delete(o.versions, id)
		return r
	}
	o.versions[id] = o.sent
	r.Value = fmt.Appendf(nil, `{"id": %d, "version": %d, "state": "s%d", "amount": %d.1}`, id, o.sent, o.random.IntN(6), o.random.IntN(500))
	return r
}

// checkOrders requires each key to have its last version and no other, on every route.
func (s *Stream) checkOrders() {
	s.T.Helper()
	var sum, products int64
	for id, version := range s.orders.versions {
		sum, products = sum+version, products+id*version
	}
	rows := len(s.orders.versions)
	require.Equal(s.T, fmt.Sprintf("%d,%[1]d,%d,%d", rows, sum, products),
		s.Value("SELECT count(*), count(DISTINCT id), sum(version), sum(id * version) FROM orders WITH ERROR 0"), "rows, keys, their versions")
	for _, name := range []string{"states", "by_state"} {
		require.Equal(s.T, fmt.Sprintf("%d,%d", rows, sum), s.Value("SELECT count(*), sum(version) FROM "+name), name)
	}
}
