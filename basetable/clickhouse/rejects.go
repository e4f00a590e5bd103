package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/basetable/clickhouse/chsql"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

// Rejects are only ever added. Each has the next number, and starts where the bytes of those before it end.
// A replayed one is followed by a row with the same number that is marked gone.
var rejectColumns = row.Schema{
	number("number"), number("start"), number("gone"), number(epochColumn), number(row.BatchColumn), number("rejected_at"),
	text("topic"), number("epoch"), number("kafka_partition"), number("kafka_offset"), number("kafka_time"), text("reason"), text("message"),
	text("key"), text("headers"),
}

// rejectFields are those of basetable.Reject.
var rejectFields = rejectColumns[6:]

const rejectSize = "length(message) + length(key) + length(headers)"

const rejectKey = "topic, epoch, kafka_partition, kafka_offset"

// rejectWindow says which rejects are kept: those from a number and a start on.
type rejectWindow struct{ Next, Bytes, FirstNumber, FirstStart int64 }

func (w rejectWindow) condition() string {
	return fmt.Sprintf("(number >= %d AND start >= %d)", w.FirstNumber, w.FirstStart)
}

// keptRejects returns what follows FROM, with a WHERE that can be added to.
func (l *ledger) keptRejects(r *record) string {
	from := fmt.Sprintf("%s WHERE %s <= %d AND %s AND %s", l.path(rejectsTable), row.BatchColumn, l.now().Batch, r.committed(), r.Rejects.condition())
	return fmt.Sprintf("%[1]s AND number GLOBAL NOT IN (SELECT number FROM %[1]s AND gone = 1) AND %[2]s",
		from, l.upToDate(l.now()))
}

func keyOf(r basetable.Reject) string {
	return fmt.Sprintf("(%s, %d, %d, %d)", chsql.Text(r.Topic), r.Epoch, r.Partition, r.Offset)
}

func (l *ledger) changeRejects(ctx context.Context, r *record, c basetable.Commit) error {
	b := row.NewBatch(rejectColumns)
	add := func(number, start, gone int64, m basetable.Reject) {
		for i, n := range []int64{number, start, gone, r.Epoch, int64(r.Batch), r.Time.UnixMicro(), 0, int64(m.Epoch), int64(m.Partition), m.Offset, m.KafkaTime} {
			if b.Schema[i].Type.Kind == row.Int64 {
				row.Append(&b.Columns[i], n)
			}
		}
		b.Column("topic").AppendString(m.Topic)
		b.Column("reason").AppendString(strings.ToValidUTF8(m.Reason, "?"))
		b.Column("message").AppendBytes(m.Message)
		b.Column("key").AppendBytes(m.Key)
		b.Column("headers").AppendBytes(m.Headers)
	}
	if len(c.Replayed) > 0 {
		keys := make([]string, len(c.Replayed))
		for i, m := range c.Replayed {
			keys[i] = keyOf(m)
		}
		found, err := l.query(ctx, rejectColumns[:2], fmt.Sprintf("%s AND (%s) IN (%s)", l.keptRejects(r), rejectKey, strings.Join(keys, ", ")))
		if err != nil {
			return err
		}
		if found.Len() != len(c.Replayed) {
			return basetable.ErrRejectGone
		}
		for i := range found.Len() {
			add(found.Columns[0].Int64(i), found.Columns[1].Int64(i), 1, basetable.Reject{})
		}
	}
	w := &r.Rejects
	for _, m := range c.Rejects {
		add(w.Next, w.Bytes, 0, m)
		w.Next, w.Bytes = w.Next+1, w.Bytes+m.Size()
	}
	if c.KeepRejects > 0 {
		w.FirstNumber, w.FirstStart = max(w.FirstNumber, w.Next-c.KeepRejects), max(w.FirstStart, w.Bytes-basetable.MaxRejectBytes)
	}
	return l.insert(ctx, l.replicas, l.path(rejectsTable), b, 0)
}

// Rejects implements basetable.Table.
func (t *Table) Rejects(ctx context.Context, after basetable.Reject, maxBytes int64) ([]basetable.Reject, error) {
	r, err := t.sure(ctx)
	if err != nil {
		return nil, err
	}
	// Each is counted as at least 1 kB, which also bounds their number.
	from := fmt.Sprintf("%s AND (%s) > %s ORDER BY %[2]s LIMIT ", t.keptRejects(r), rejectKey, keyOf(after))
	sizes, err := t.query(ctx, row.Schema{number(rejectSize + " + 1000")}, fmt.Sprint(from, maxBytes/1000+1))
	if err != nil {
		return nil, err
	}
	n := 0
	for ; n < sizes.Len() && maxBytes > 0; n++ {
		maxBytes -= sizes.Columns[0].Int64(n)
	}
	b, err := t.query(ctx, rejectFields, fmt.Sprint(from, n))
	if err != nil {
		return nil, err
	}
	b.Schema = slices.Clone(b.Schema)
	b.Schema[b.Schema.Index("kafka_partition")].Name = "partition"
	b.Schema[b.Schema.Index("kafka_offset")].Name = "offset"
	return basetable.RejectsOf(b), nil
}

// PurgeRejects implements basetable.Table. Compact removes them.
func (t *Table) PurgeRejects(ctx context.Context) (purged int64, err error) {
	_, err = t.change(ctx, func(r *record) error {
		purged, err = t.count(ctx, t.keptRejects(r))
		r.Rejected, r.Rejects.FirstNumber = 0, r.Rejects.Next
		return err
	})
	return purged, err
}

// viewItems computes the columns of stratad.rejects that are not stored as it shows them.
var viewItems = map[string]string{
	"partition": "kafka_partition", "offset": "kafka_offset", "size": rejectSize,
	"rejected_at": "fromUnixTimestamp64Micro(rejected_at)", "kafka_time": "fromUnixTimestamp64Micro(kafka_time)",
}

// WithRejects returns the embedded store's relation of rejects, with those of our tables in place of any that it has of them.
func (s *Store) WithRejects(embedded string, columns row.Schema) string {
	const rejects, names = 0, 1
	s.rejects = engine.Source{Schema: columns, Rows: func() int64 { return 1000 }}
	s.rejects.Scan = func(ctx context.Context, version int64, wanted []int, emit engine.Emit) error {
		for _, l := range s.opened() {
			items, from := row.Schema{number("1")}, "system.one"
			for _, i := range wanted {
				item := columns[i]
				if item.Name == "table_name" {
					item.Name = chsql.Text(l.name)
				} else if computed := viewItems[item.Name]; computed != "" {
					item.Name = computed
				}
				items = append(items, item)
			}
			if version == rejects {
				from = l.keptRejects(l.now())
			}
			b, err := s.query(ctx, items, from)
			if err == nil {
				err = emit(b.Columns[1:], b.Len())
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	s.rejects.Register()
	return fmt.Sprintf("(FROM %s WHERE table_name NOT IN (SELECT table_name FROM %s) UNION ALL FROM %s)", embedded, s.rejects.SQL(names), s.rejects.SQL(rejects))
}
