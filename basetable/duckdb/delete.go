package duckdb

import (
	"context"
	"fmt"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/testutil/fault"
)

// side is the rows on one side of a deletion.
type side struct {
	scanner
	position basetable.Position
	archives []*basetable.Archive
}

func (s side) Position(context.Context) (basetable.Position, error) { return s.position, nil }

func (s side) Archives(context.Context) ([]*basetable.Archive, error) { return s.archives, nil }

func (t *table) side(where string, at basetable.Position, rows int64) side {
	s := side{scanner: t.scanner, position: at}
	s.from, s.position.Rows = fmt.Sprintf("(FROM %s WHERE %s)", t.from, where), rows
	return s
}

func doomed(d basetable.Deletion) string {
	return fmt.Sprintf("_batch <= %d AND (%s)", d.From.Batch, d.Where)
}

func (t *table) Split(ctx context.Context, d basetable.Deletion) (basetable.Split, error) {
	count, err := t.db.Query(ctx, fmt.Sprintf("SELECT count(*) FROM %s WHERE %s", t.from, doomed(d)))
	if err != nil {
		return basetable.Split{}, err
	}
	rows := count.Columns[0].Int64(0)
	// CASE keeps the condition from later rows, on which it might fail, and keeps the rows where it is NULL.
	remaining := t.side(fmt.Sprintf("CASE WHEN _batch > %d THEN true WHEN (%s) THEN false ELSE true END", d.From.Batch, d.Where), d.From, d.From.Rows-rows)
	remaining.archives = d.Archives
	return basetable.Split{Doomed: t.side(doomed(d), d.From, rows), Remaining: remaining, Rows: rows}, nil
}

func (t *table) Delete(ctx context.Context, d basetable.Deletion) (position basetable.Position, err error) {
	t.writes.RLock()
	defer t.writes.RUnlock()
	err = t.db.Transact(ctx, func(c *engine.Conn) error {
		deleted, err := c.Query(ctx, fmt.Sprintf("DELETE FROM %s WHERE %s", t.from, doomed(d)))
		if err := fault.After(fault.DeleteRows, err); err != nil {
			return err
		}
		raised, err := c.Query(ctx, fmt.Sprintf(`UPDATE base.stratad.tables SET generation = generation + 1, row_count = row_count - %d
			WHERE name = %s AND generation = %d RETURNING %s`, deleted.Columns[0].Int64(0), t.name, d.From.Generation, positionColumns))
		if err != nil {
			return err
		}
		if raised.Len() != 1 {
			return fmt.Errorf("the table's generation is not %d", d.From.Generation)
		}
		position = readPosition(raised)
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
