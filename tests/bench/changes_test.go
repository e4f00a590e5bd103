//go:build bench

package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/basetable/duckdb"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	ordersKeys = `{id: bigint, placed: timestamp, customer: bigint, country: string, status: string, items: int, amount: double},
		key: id, time_column: placed`
	ordersSynopses = `samples:
  - {name: by_country, table: orders, qcs: [country], fraction: 0.01}
  - {name: by_status, table: orders, qcs: [status], fraction: 0.01}
rollups:
  - {name: daily, table: orders, group_by: ["date_trunc('day', placed) AS day", country, status], totals: [items, amount]}`
	// ordersDays is how long the whole table is.
	ordersDays = 100
)

var firstOrder = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// secondsApart is the time between two orders.
func (s *suite) secondsApart() float64 { return ordersDays * 86400 / float64(s.rows) }

// orders returns a data folder with so many keys. They go straight to the base table, which is quicker than by Kafka.
func (s *suite) orders(keys int64) string {
	source := fmt.Sprintf(`SELECT i AS id, TIMESTAMP '%s' + to_microseconds((i * %v * 1e6)::BIGINT) AS placed,
		(hash(i, 1) %% 1000000)::BIGINT AS customer, 'c' || hash(i, 2) %% 50 AS country, 'status' || hash(i, 3) %% 5 AS status,
		(hash(i, 4) %% 9 + 1)::INT AS items, hash(i, 5) %% 100000 / 100 AS amount,
		0::UBIGINT AS _priority, 0 AS _partition, i AS _offset, placed AS _kafka_time FROM range(%d) r(i)`,
		firstOrder.Format(time.DateOnly), s.secondsApart(), keys)
	return s.copyOf(s.prepared(fmt.Sprint("orders-", keys), ordersKeys+source, func(dir string) {
		ctx := s.Context()
		c, err := config.Parse(filepath.Join(dir, "stratad.yaml"),
			[]byte("kafka: {brokers: [never-dialled.invalid:9092]}\ntables: [{name: orders, topic: orders, columns: "+ordersKeys+"}]"))
		require.NoError(s, err)
		store, err := duckdb.Open(ctx, filepath.Join(dir, datadir.BaseFile), engine.Options{})
		require.NoError(s, err)
		defer store.Close()
		table, err := store.Table(ctx, c.Tables[0])
		require.NoError(s, err)
		const batchRows = 245_760
		for first := int64(0); first < keys; first += batchRows {
			var rows *row.Batch
			rows, err = store.Engine().Query(ctx, strings.Replace(source, fmt.Sprintf("range(%d)", keys),
				fmt.Sprintf("range(%d, %d)", first, min(first+batchRows, keys)), 1))
			require.NoError(s, err)
			*rows.Column(row.PriorityColumn) = basetable.KeyPriorities(c.Tables[0], rows)
			_, err = table.Commit(ctx, basetable.Commit{After: basetable.Batch(first / batchRows), Rows: rows})
			require.NoError(s, err)
		}
		require.NoError(s, store.Compact(ctx))
	}))
}

// sendChanges sends messages of which every other one updates any of the keys from one up to another, and the rest add keys.
func (d *server) sendChanges(messages, from, to int64) (added int64) {
	f, random := d.feed, rand.New(rand.NewPCG(1, 0))
	for i := range messages {
		id := from + random.Int64N(to-from)
		if i%2 == 0 {
			id, added = to+added, added+1
		}
		placed := firstOrder.Add(time.Duration(float64(id) * d.s.secondsApart() * float64(time.Second)))
		value := fmt.Appendf(make([]byte, 0, 160), `{"id":%d,"placed":"%s","customer":%d,"country":"c%d","status":"status%d","items":%d,"amount":%d.%02d}`,
			id, placed.Format(time.RFC3339), random.IntN(1e6), id%50, random.IntN(5), 1+random.IntN(9), random.IntN(1000), random.IntN(100))
		partition := id % int64(len(f.ends))
		f.ends[partition]++
		f.client.Produce(context.Background(), &kgo.Record{Value: value, Partition: int32(partition)}, f.produced)
	}
	f.produced(nil, f.client.Flush(context.Background()))
	return added
}

// takeChanges returns the CPU-seconds that a backlog of changes takes, until the synopses are ready.
func (d *server) takeChanges(messages, from, to int64) float64 {
	_, err := d.Pause(d.s.Context(), d.work.name)
	require.NoError(d.s, err)
	rows := d.settle() + d.sendChanges(messages, from, to)
	spent := d.cpuSeconds()
	_, err = d.Resume(d.s.Context(), d.work.name, api.Resume{})
	require.NoError(d.s, err)
	d.await(func(status api.Status) bool { return status.Tables[0].Rows >= rows && status.Tables[0].Lags(0) })
	require.Equal(d.s, rows, d.settle())
	return d.cpuSeconds() - spent
}

// changeCosts is what one table's size gives, in CPU-seconds.
type changeCosts struct{ expiry, stream float64 }

func (s *suite) changeCosts(keys, messages int64) (costs changeCosts) {
	// The retention ends with the first day, give or take the time that the start takes.
	retention := time.Since(firstOrder.AddDate(0, 0, 1)).Round(time.Second)
	w := work{name: "orders", columns: fmt.Sprintf("%s, retention: %ds", ordersKeys, int64(retention.Seconds())), synopses: ordersSynopses}
	d := s.serve(w, s.orders(keys), `schedule: {retention: "off", compact: "off"}`)
	defer d.stop()
	// The first commit makes the key index.
	day := s.rows / ordersDays
	d.takeChanges(2, keys-1, keys)
	_, err := d.RunJob(s.Context(), "compact")
	require.NoError(s, err)

	spent := d.cpuSeconds()
	_, err = d.RunJob(s.Context(), "retention")
	require.NoError(s, err)
	expired := keys + 1 - d.settle()
	costs.expiry = d.cpuSeconds() - spent
	require.InEpsilon(s, day, expired, 0.02)

	costs.stream = d.takeChanges(messages, expired, keys+1)
	return costs
}

func (s *suite) changes() {
	messages := s.rows / 15
	tenth, whole := s.changeCosts(s.rows/10, messages), s.changeCosts(s.rows, messages)
	small, large := float64(messages)/tenth.stream, float64(messages)/whole.stream
	s.atLeast(1, large/100_000, "A keyed stream that is half updates of any key, against 100,000 messages a CPU-second",
		digits(large)+" messages a CPU-second")
	s.atLeast(0.7, large/small, "That stream with all the keys, against a tenth of them",
		versus(digits(large), digits(small))+" messages a CPU-second")
	s.atMost(2, whole.expiry/tenth.expiry, "Expiring one day of 100, against one of 10",
		versus(digits(whole.expiry), digits(tenth.expiry))+" CPU-seconds")
}
