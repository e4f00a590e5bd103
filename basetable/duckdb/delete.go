package duckdb

import (
	"context"
	"fmt"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/testutil/fault"
)

func doomed(d basetable.Deletion) string {
	return fmt.Sprintf("_batch <= %d AND (%s)", d.From.Batch, d.Where)
}

func (t *table) Doomed(ctx context.Context, d basetable.Deletion) (basetable.Doomed, error) {
	rows := t.scanner
	rows.from, rows.elsewhere = fmt.Sprintf("(FROM %s WHERE %s)", t.from, doomed(d)), nil
	count, err := t.db.Query(ctx, "SELECT count(*) FROM "+rows.from)
	if err != nil {
		return basetable.Doomed{}, err
	}
	at := d.From
	at.Rows = count.Columns[0].Int64(0)
	return basetable.Doomed{Reader: over{rows, func() basetable.Position { return at }}, Rows: at.Rows}, nil
}

func (t *table) Delete(ctx context.Context, d basetable.Deletion) (basetable.Position, error) {
	position, err := t.delete(ctx, d)
	if err == nil {
		t.unindex(ctx, position.Batch)
	}
	return position, err
}

func (t *table) delete(ctx context.Context, d basetable.Deletion) (basetable.Position, error) {
	t.writes.RLock()
	defer t.writes.RUnlock()
	position, err := t.Position(ctx)
	if err != nil {
		return position, err
	}
	if position.LastLeft != d.From.LastLeft {
		return position, basetable.ErrRowsLeft
	}
	err = t.db.Transact(ctx, func(c *engine.Conn) error {
		left, err := t.removeWhere(ctx, c, doomed(d), position.Batch+1)
		if err := fault.After(fault.DeleteRows, err); err != nil {
			return err
		}
		advanced, err := c.Query(ctx, fmt.Sprintf(`UPDATE base.stratad.tables
			SET batch = batch + 1, last_left = batch + 1, last_delete = batch + 1, row_count = row_count - %d
			WHERE name = %s RETURNING %s`, left, t.name, positionColumns))
		if err != nil {
			return err
		}
		position = readPosition(advanced)
		return fault.After(fault.DeleteArchives, t.storeArchives(ctx, c, d.Archives))
	})
	return position, fault.After(fault.DeleteDone, err)
}

func (t *table) storeArchives(ctx context.Context, c *engine.Conn, archives []*basetable.Archive) error {
	if err := c.Exec(ctx, "DELETE FROM base.stratad.archives WHERE table_name = "+t.name); err != nil {
		return err
	}
	text, blob := row.String.Type(), row.Blob.Type()
	b := row.NewBatch(row.Schema{{Name: "name", Type: text}, {Name: "key", Type: text}, {Name: "meta", Type: blob}, {Name: "content", Type: blob}})
	for _, a := range archives {
		content, err := a.Rows.Encode()
		if err != nil {
			return err
		}
		b.Columns[0].AppendString(a.Name)
		b.Columns[1].AppendString(a.Key)
		b.Columns[2].AppendBytes(a.Meta)
		b.Columns[3].AppendBytes(content)
	}
	in := engine.InputOf(b)
	defer in.Release()
	return c.Exec(ctx, fmt.Sprintf("INSERT INTO base.stratad.archives BY NAME SELECT *, %s AS table_name FROM %s", t.name, in.SQL()))
}

func (t *table) Archives(ctx context.Context) (archives []*basetable.Archive, err error) {
	err = t.db.Stream(ctx, "SELECT name, key, meta, content FROM base.stratad.archives WHERE table_name = "+t.name, func(b *row.Batch) error {
		for i := range b.Len() {
			rows, err := row.Decode(b.Columns[3].Bytes(i))
			if err != nil {
				return fmt.Errorf("the archive of %s: %w", b.Columns[0].Text(i), err)
			}
			archives = append(archives, &basetable.Archive{Name: b.Columns[0].Text(i), Key: b.Columns[1].Text(i), Meta: b.Columns[2].Bytes(i), Rows: rows})
		}
		return nil
	})
	return archives, err
}
