package duckdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

func (t *table) storedSchema(ctx context.Context) (row.Schema, error) {
	none, err := t.db.Query(ctx, "FROM "+t.from+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	return none.Schema, nil
}

// unfinished reports whether a stored column was being made to replace another. No declared name starts so.
func unfinished(column string) bool { return strings.HasPrefix(column, "#") }

// hasValues reports whether any row has a value in a stored column.
func (t *table) hasValues(ctx context.Context, column string) (bool, error) {
	found, err := t.db.Query(ctx, fmt.Sprintf("SELECT 1 FROM %s WHERE %s IS NOT NULL LIMIT 1", t.from, ast.Ident(column)))
	return err == nil && found.Len() > 0, err
}

// widens reports whether every value of one type is a value of the other too.
func widens(from, to row.Type) bool {
	whole := int(from.Precision - from.Scale)
	switch from.Kind {
	case row.Date:
		return to.Kind == row.Timestamp
	case row.Int32:
		if whole = 10; to.Kind == row.Int64 || to.Kind == row.Float64 {
			return true
		}
	case row.Int64:
		whole = 19
	case row.Decimal:
	default:
		return false
	}
	return to.Kind == row.Decimal && to.Scale >= from.Scale && int(to.Precision-to.Scale) >= whole
}

// alterColumns adds and retypes columns, as Check has allowed. One that is no longer declared stays, unread.
func (t *table) alterColumns(ctx context.Context, c *engine.Conn, stored row.Schema) error {
	for _, f := range stored {
		if !unfinished(f.Name) {
			continue
		}
		if err := c.Exec(ctx, fmt.Sprintf("ALTER TABLE %s DROP COLUMN %s", t.from, ast.Ident(f.Name))); err != nil {
			return err
		}
	}
	for _, f := range t.schema {
		var statement string
		switch i := stored.Index(f.Name); {
		case i < 0:
			statement = "ALTER TABLE %s ADD COLUMN %s %s"
		case stored[i].Type == f.Type:
			continue
		case stored.Index(row.SampleKeyColumn) >= 0:
			// A hash goes by its argument's type, so the key is to be made again.
			statement = "COMMENT ON COLUMN %[1]s." + row.SampleKeyColumn + " IS NULL; "
			fallthrough
		default:
			statement += "ALTER TABLE %[1]s ALTER COLUMN %[2]s TYPE %[3]s"
		}
		if err := c.Exec(ctx, fmt.Sprintf(statement, t.from, ast.Ident(f.Name), f.Type)); err != nil {
			return err
		}
	}
	return nil
}
