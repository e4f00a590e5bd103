package duckdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Table opens a table. It creates the table and any new columns, and refuses a change that would lose data.
func (s *Store) Table(ctx context.Context, def config.Table) (basetable.Table, error) {
	if _, err := s.Check(ctx, def); err != nil {
		return nil, err
	}
	s.writes.RLock()
	defer s.writes.RUnlock()
	key := strings.ToLower(def.Name)
	t := &table{writes: &s.writes, name: ast.Text(key), scanner: scanner{db: s.db, schema: def.Schema(), from: "base.data." + ast.Ident(key), sampleKey: def.SampleKey}}
	err := s.db.Transact(ctx, func(c *engine.Conn) error {
		stored, err := c.Query(ctx, "SELECT 1 FROM base.stratad.tables WHERE name = "+t.name)
		switch {
		case err != nil:
			return err
		case stored.Len() == 0:
			return t.create(ctx, c, def.Seed)
		}
		return t.alterColumns(ctx, c)
	})
	if err == nil {
		err = t.storeSampleKey(ctx, key)
	}
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", def.Name, err)
	}
	s.opened.Store(key, true)
	return t, nil
}

// compression spares each commit the search for what suits the hidden columns.
var compression = map[string]string{
	row.PriorityColumn: " USING COMPRESSION uncompressed", row.PartitionColumn: " USING COMPRESSION rle",
	row.OffsetColumn: " USING COMPRESSION bitpacking", row.KafkaTimeColumn: " USING COMPRESSION bitpacking",
}

func (t *table) create(ctx context.Context, c *engine.Conn, seed uint64) error {
	var columns []string
	for _, f := range t.schema.Ingested() {
		columns = append(columns, ast.Ident(f.Name)+" "+f.Type.String()+compression[f.Name])
	}
	return c.Exec(ctx, fmt.Sprintf(`CREATE TABLE %s (%s, _batch BIGINT USING COMPRESSION rle);
		INSERT INTO base.stratad.tables VALUES (%s, uuid(), %d, 0, 0, 0, 0, now())`, t.from, strings.Join(columns, ", "), t.name, seed))
}
