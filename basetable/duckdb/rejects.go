package duckdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

var rejectColumns = row.Schema{
	{Name: "topic", Type: row.String.Type()}, {Name: "epoch", Type: row.Int32.Type()}, {Name: "partition", Type: row.Int32.Type()},
	{Name: "offset", Type: row.Int64.Type()}, {Name: "kafka_time", Type: row.Timestamp.Type()},
	{Name: "reason", Type: row.String.Type()}, {Name: "message", Type: row.Blob.Type()}, {Name: "size", Type: row.Int64.Type()},
	{Name: "key", Type: row.Blob.Type()}, {Name: "headers", Type: row.Blob.Type()},
}

// rejectKey tells one message from every other that a table has read.
const rejectKey = `topic, epoch, partition, "offset"`

func rejectsInput(rejects []basetable.Reject) *engine.Input {
	b := row.NewBatch(rejectColumns)
	for _, r := range rejects {
		b.Column("topic").AppendString(r.Topic)
		row.Append(b.Column("epoch"), r.Epoch)
		row.Append(b.Column("partition"), r.Partition)
		row.Append(b.Column("offset"), r.Offset)
		row.Append(b.Column("kafka_time"), r.KafkaTime)
		b.Column("reason").AppendString(strings.ToValidUTF8(r.Reason, "?"))
		b.Column("message").AppendBytes(r.Message)
		row.Append(b.Column("size"), r.Size())
		b.Column("key").AppendBytes(r.Key)
		b.Column("headers").AppendBytes(r.Headers)
	}
	return engine.InputOf(b)
}

// changeRejects takes out the commit's replayed messages, and adds its rejected ones.
func (t *table) changeRejects(ctx context.Context, c *engine.Conn, commit basetable.Commit) error {
	if len(commit.Replayed) > 0 {
		replayed := rejectsInput(commit.Replayed)
		defer replayed.Release()
		deleted, err := c.Query(ctx, fmt.Sprintf("DELETE FROM base.stratad.rejects WHERE table_name = %s AND (%s) IN (SELECT %[2]s FROM %s)",
			t.name, rejectKey, replayed.SQL()))
		if err != nil {
			return err
		}
		if int(deleted.Columns[0].Int64(0)) != len(commit.Replayed) {
			return basetable.ErrRejectGone
		}
	}
	if len(commit.Rejects) == 0 {
		return nil
	}
	in := rejectsInput(commit.Rejects)
	defer in.Release()
	err := c.Exec(ctx, fmt.Sprintf("INSERT INTO base.stratad.rejects BY NAME SELECT *, %s AS table_name, now() AS rejected_at FROM %s", t.name, in.SQL()))
	if err != nil || commit.KeepRejects == 0 {
		return err
	}
	return c.Exec(ctx, fmt.Sprintf(`DELETE FROM base.stratad.rejects WHERE table_name = %[1]s AND (%[2]s) IN (
		SELECT %[2]s FROM base.stratad.rejects WHERE table_name = %[1]s
		WINDOW newer AS (ORDER BY rejected_at DESC, "offset" DESC, partition ROWS UNBOUNDED PRECEDING)
		QUALIFY count(*) OVER newer > %[3]d OR sum(size) OVER newer > %[4]d)`, t.name, rejectKey, commit.KeepRejects, basetable.MaxRejectBytes))
}

func (t *table) Rejects(ctx context.Context, after basetable.Reject, maxBytes int64) ([]basetable.Reject, error) {
	// Each is counted as at least 1 kB, which also bounds their number.
	b, err := t.db.Query(ctx, fmt.Sprintf(`SELECT %[1]s FROM base.stratad.rejects WHERE table_name = %[2]s AND (%[3]s) IN (
		SELECT %[3]s FROM base.stratad.rejects WHERE table_name = %[2]s AND (%[3]s) > (%[4]s, %[5]d, %[6]d, %[7]d)
		QUALIFY sum(size + 1000) OVER (ORDER BY %[3]s) - (size + 1000) < %[8]d) ORDER BY %[3]s`,
		ast.Idents(rejectColumns.Names()), t.name, rejectKey, ast.Text(after.Topic), after.Epoch, after.Partition, after.Offset, maxBytes))
	if err != nil {
		return nil, err
	}
	return basetable.RejectsOf(b), nil
}

func (t *table) PurgeRejects(ctx context.Context) (purged int64, err error) {
	t.writes.RLock()
	defer t.writes.RUnlock()
	err = t.db.Transact(ctx, func(c *engine.Conn) error {
		deleted, err := c.Query(ctx, "DELETE FROM base.stratad.rejects WHERE table_name = "+t.name)
		if err != nil {
			return err
		}
		purged = deleted.Column("Count").Int64(0)
		return c.Exec(ctx, "UPDATE base.stratad.tables SET rejected = 0 WHERE name = "+t.name)
	})
	return purged, err
}
