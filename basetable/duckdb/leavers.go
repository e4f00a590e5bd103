package duckdb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// A row that leaves data.TABLE moves to gone.TABLE, which has the same columns and the batch in which it left.
const (
	goneSchema = "gone"
	leftColumn = `"#left"`
)

// asOf returns SQL for a keyed table's rows, with those that have left since a batch.
func (t *table) asOf(upTo basetable.Batch) string {
	return fmt.Sprintf("(FROM %s UNION ALL BY NAME FROM %s WHERE %s > %d)", t.from, t.gone, leftColumn, upTo)
}

func (t *table) keepLeavers(batch basetable.Batch, from string) string {
	return fmt.Sprintf("INSERT INTO %s BY NAME SELECT *, %d AS %s FROM %s", t.gone, batch, leftColumn, from)
}

// removeWhere moves the rows that meet a condition to the leavers, and counts them.
func (t *table) removeWhere(ctx context.Context, c *engine.Conn, where string, batch basetable.Batch) (int64, error) {
	if err := c.Exec(ctx, t.keepLeavers(batch, t.from+" WHERE "+where)); err != nil {
		return 0, err
	}
	deleted, err := c.Query(ctx, fmt.Sprintf("DELETE FROM %s WHERE %s", t.from, where))
	if err != nil {
		return 0, err
	}
	return deleted.Columns[0].Int64(0), nil
}

// Left implements basetable.Leavers.
func (t *table) Left(ctx context.Context, after, upTo basetable.Batch, fn func(*row.Batch) error) error {
	err := t.db.Stream(ctx, fmt.Sprintf("SELECT %[1]s FROM %[2]s WHERE _batch <= %[4]d AND %[3]s > %[4]d AND %[3]s <= %[5]d",
		ast.Idents(t.schema.Prioritised().Names()), t.gone, leftColumn, after, upTo), fn)
	if err != nil {
		return err
	}
	forgotten, err := readTerm[basetable.Batch](ctx, t, forgottenTerm)
	if err == nil && forgotten > after {
		return basetable.ErrForgotten
	}
	return err
}

// KeptLeavers implements basetable.Leavers.
func (t *table) KeptLeavers(ctx context.Context) (int64, error) {
	count, err := t.db.Query(ctx, "SELECT count(*) FROM "+t.gone)
	if err != nil {
		return 0, err
	}
	return count.Columns[0].Int64(0), nil
}

// Forget implements basetable.Leavers.
func (t *table) Forget(ctx context.Context, upTo basetable.Batch) error {
	t.copying.Lock()
	defer t.copying.Unlock()
	forgotten, err := readTerm[basetable.Batch](ctx, t, forgottenTerm)
	if err != nil || forgotten >= upTo {
		return err
	}
	t.writes.RLock()
	defer t.writes.RUnlock()
	return t.db.Transact(ctx, func(c *engine.Conn) error {
		if err := c.Exec(ctx, fmt.Sprintf("DELETE FROM %s WHERE %s <= %d", t.gone, leftColumn, upTo)); err != nil {
			return err
		}
		return writeTerm(ctx, c, t, forgottenTerm, upTo)
	})
}

// shapeLeavers gives the table of leavers the columns of the table itself. A backup has no such table.
func (t *table) shapeLeavers(ctx context.Context, name string) error {
	found, err := t.db.Query(ctx, fmt.Sprintf(`SELECT 1 FROM duckdb_tables()
		WHERE database_name = 'base' AND schema_name = '%s' AND table_name = %s`, goneSchema, ast.Text(name)))
	if err != nil {
		return err
	}
	if found.Len() == 0 {
		return t.createLeavers(ctx)
	}
	stored, err := t.storedSchema(ctx)
	if err != nil {
		return err
	}
	none, err := t.db.Query(ctx, fmt.Sprintf("SELECT * EXCLUDE (%s) FROM %s LIMIT 0", leftColumn, t.gone))
	if err != nil || slices.Equal(none.Schema, stored) {
		return err
	}
	var items []string
	for _, f := range stored {
		value := "NULL"
		if none.Schema.Index(f.Name) >= 0 {
			value = ast.Ident(f.Name)
		}
		items = append(items, fmt.Sprintf("TRY_CAST(%s AS %s) AS %s", value, f.Type, ast.Ident(f.Name)))
	}
	return t.db.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE TABLE %[1]s AS SELECT %[2]s, %[3]s FROM %[1]s",
		t.gone, strings.Join(items, ", "), leftColumn))
}

func (t *table) createLeavers(ctx context.Context) error {
	at, err := t.Position(ctx)
	if err != nil {
		return err
	}
	return t.db.Transact(ctx, func(c *engine.Conn) error {
		err := c.Exec(ctx, fmt.Sprintf("CREATE TABLE %s AS SELECT *, 0::BIGINT AS %s FROM %s LIMIT 0", t.gone, leftColumn, t.from))
		if err != nil {
			return err
		}
		return writeTerm(ctx, c, t, forgottenTerm, at.LastLeft)
	})
}

// dropUnusedLeavers drops those of the tables that are no longer configured, which nothing else would forget.
func (s *Store) dropUnusedLeavers(ctx context.Context) error {
	names, err := s.tablesOf(ctx, goneSchema)
	for _, name := range names {
		if _, opened := s.opened.Load(name); !opened && err == nil {
			err = s.db.Exec(ctx, "DROP TABLE base."+goneSchema+"."+ast.Ident(name))
		}
	}
	return err
}
