package duckdb

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// frame is one step of a copy: a statement, a table's rows, or the end.
type frame struct {
	Format int64
	SQL    string
	Table  string
	Rows   []byte
	// Failure is the sender's, which may come after any number of frames.
	Failure string
	End     bool
}

// Export writes all of the file but the leavers as of one moment, for Import to read. Commits go on meanwhile.
// It goes through the engine, and not by the file's bytes, which a checkpoint may change under a reader.
func (s *Store) Export(ctx context.Context, w io.Writer) error {
	out := gob.NewEncoder(w)
	err := s.db.Transact(ctx, func(c *engine.Conn) error {
		tables, err := c.Query(ctx, `SELECT format('base."{}"."{}"', schema_name, replace(table_name, '"', '""')), sql
			FROM duckdb_tables() WHERE database_name = 'base' AND schema_name <> '`+goneSchema+`' ORDER BY ALL`)
		if err != nil {
			return err
		}
		for i := range tables.Len() {
			if err := exportTable(ctx, c, out, tables.Columns[0].Text(i), tables.Columns[1].Text(i)); err != nil {
				return err
			}
		}
		comments, err := c.Query(ctx, `SELECT schema_name, table_name, column_name, comment FROM duckdb_columns() WHERE database_name = 'base' AND comment IS NOT NULL`)
		for i := 0; err == nil && i < comments.Len(); i++ {
			name := func(k int) string { return ast.Ident(comments.Columns[k].Text(i)) }
			err = out.Encode(frame{Format: formatVersion, SQL: fmt.Sprintf("COMMENT ON COLUMN base.%s.%s.%s IS %s", name(0), name(1), name(2), ast.Text(comments.Columns[3].Text(i)))})
		}
		return err
	})
	if err != nil {
		return errors.Join(err, out.Encode(frame{Format: formatVersion, Failure: err.Error()}))
	}
	return out.Encode(frame{Format: formatVersion, End: true})
}

func exportTable(ctx context.Context, c *engine.Conn, out *gob.Encoder, name, create string) error {
	if err := out.Encode(frame{Format: formatVersion, SQL: create}); err != nil {
		return err
	}
	return c.Stream(ctx, "FROM "+name, func(b *row.Batch) error {
		rows, err := b.Encode()
		if err != nil {
			return err
		}
		return out.Encode(frame{Format: formatVersion, Table: name, Rows: rows})
	})
}

const importMemory = 1e9

// Import makes a new file of what Export wrote, and returns each table's number of rows.
func Import(ctx context.Context, path string, r io.Reader) (map[string]int64, error) {
	db, err := engine.Open(engine.Options{MemoryLimit: importMemory, Setup: []string{attach(path, "base")}})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	err = db.With(func(c *engine.Conn) error {
		if err := c.Exec(ctx, "USE base; CREATE SCHEMA data; CREATE SCHEMA stratad; CREATE SCHEMA gone; BEGIN"); err != nil {
			return err
		}
		if err := importFrames(ctx, c, gob.NewDecoder(r)); err != nil {
			return err
		}
		return c.Exec(ctx, "COMMIT; CHECKPOINT base")
	})
	if err != nil {
		return nil, err
	}
	tables, err := db.Query(ctx, "SELECT name, row_count FROM base.stratad.tables")
	if err != nil {
		return nil, err
	}
	rows := map[string]int64{}
	for i := range tables.Len() {
		rows[tables.Columns[0].Text(i)] = tables.Columns[1].Int64(i)
	}
	return rows, nil
}

func importFrames(ctx context.Context, c *engine.Conn, in *gob.Decoder) error {
	for {
		var f frame
		err := in.Decode(&f)
		switch {
		case err != nil:
			return fmt.Errorf("the copy broke off: %w", err)
		case f.Format != formatVersion:
			return fmt.Errorf("the daemon has format %d and this stratad has %d; use the daemon's own binary", f.Format, formatVersion)
		case f.Failure != "":
			return errors.New(f.Failure)
		case f.End:
			return nil
		case f.SQL != "":
			err = c.Exec(ctx, f.SQL)
		default:
			err = importRows(ctx, c, f)
		}
		if err != nil {
			return err
		}
	}
}

func importRows(ctx context.Context, c *engine.Conn, f frame) error {
	b, err := row.Decode(f.Rows)
	if err != nil {
		return err
	}
	in := engine.InputOf(b)
	defer in.Release()
	return c.Exec(ctx, fmt.Sprintf("INSERT INTO %s FROM %s", f.Table, in.SQL()))
}
