package duckdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Stored returns a table's position without opening it, or the zero one if there is no such table.
func (s *Store) Stored(ctx context.Context, name string) (basetable.Position, error) {
	b, err := s.db.Query(ctx, "SELECT "+positionColumns+" FROM base.stratad.tables WHERE name = "+ast.Text(strings.ToLower(name)))
	if err != nil || b.Len() == 0 {
		return basetable.Position{}, err
	}
	return readPosition(b), nil
}

// Drop removes a table that has moved to another store.
func (s *Store) Drop(ctx context.Context, name string) error {
	key := strings.ToLower(name)
	script := fmt.Sprintf("DROP TABLE base.data.%s; DELETE FROM base.stratad.tables WHERE name = %s", ast.Ident(key), ast.Text(key))
	script += "; DROP TABLE IF EXISTS base." + goneSchema + "." + ast.Ident(key) + "; " + createTombstones
	for _, table := range []string{"offsets", "pauses", "archives", "rejects", "terms", "tombstones"} {
		script += fmt.Sprintf("; DELETE FROM base.stratad.%s WHERE table_name = %s", table, ast.Text(key))
	}
	if err := s.db.Transact(ctx, func(c *engine.Conn) error { return c.Exec(ctx, script) }); err != nil {
		return err
	}
	return s.Compact(ctx)
}
