package duckdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

// Table opens a table. It creates the table and any new columns, and refuses a change that would lose data.
func (s *Store) Table(ctx context.Context, def config.Table) (basetable.Table, error) {
	key := strings.ToLower(def.Name)
	t := &table{name: engine.Text(key), scanner: scanner{db: s.db, schema: def.Schema(), from: "base.data." + engine.Ident(key), sampleKey: def.SampleKey}}
	err := s.db.Transact(ctx, func(c *engine.Conn) error {
		stored, err := c.Query(ctx, "SELECT seed FROM base.stratad.tables WHERE name = "+t.name)
		switch {
		case err != nil:
			return err
		case stored.Len() == 0:
			return t.create(ctx, c, def.Seed)
		case stored.Columns[0].Int(0).Lo != def.Seed:
			return fmt.Errorf("its rows have their priorities from seed %s; set that again, or give the table a new name", stored.Columns[0].Text(0))
		}
		return t.extend(ctx, c)
	})
	if err == nil {
		err = t.storeSampleKey(ctx, key)
	}
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", def.Name, err)
	}
	return t, nil
}

func (t *table) create(ctx context.Context, c *engine.Conn, seed uint64) error {
	var columns []string
	for _, f := range t.schema.Ingested() {
		columns = append(columns, engine.Ident(f.Name)+" "+f.Type.String())
	}
	return c.Exec(ctx, fmt.Sprintf(`CREATE TABLE %s (%s, _batch BIGINT);
		INSERT INTO base.stratad.tables VALUES (%s, uuid(), %d, 0, 0, 0, 0, now())`, t.from, strings.Join(columns, ", "), t.name, seed))
}

func (t *table) extend(ctx context.Context, c *engine.Conn) error {
	stored, err := c.Query(ctx, "FROM "+t.from+" LIMIT 0")
	if err != nil {
		return err
	}
	for _, f := range stored.Schema {
		switch i := t.schema.Index(f.Name); {
		case row.Hidden.Index(f.Name) >= 0:
		case i < 0:
			return fmt.Errorf("column %s is stored but not in the configuration; put it back, or give the table a new name", f.Name)
		case t.schema[i].Type != f.Type:
			return fmt.Errorf("column %s is stored as %s, not %s; put its type back, and add a column of the new type", f.Name, f.Type, t.schema[i].Type)
		}
	}
	for _, f := range t.schema {
		if stored.Schema.Index(f.Name) < 0 {
			if err := c.Exec(ctx, fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", t.from, engine.Ident(f.Name), f.Type)); err != nil {
				return err
			}
		}
	}
	return nil
}
