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

// Check implements basetable.Store.
func (s *Store) Check(ctx context.Context, def config.Table) ([]*basetable.Archive, error) {
	key := strings.ToLower(def.Name)
	t := &table{name: engine.Text(key), scanner: scanner{db: s.db}}
	seed, err := s.db.Query(ctx, "SELECT seed FROM base.stratad.tables WHERE name = "+t.name)
	if err != nil || seed.Len() == 0 {
		return nil, err
	}
	if seed.Columns[0].Int(0).Lo != def.Seed {
		return nil, fmt.Errorf("table %s: its rows have their priorities from seed %s; set that again, or give the table a new name", def.Name, seed.Columns[0].Text(0))
	}
	stored, err := s.db.Query(ctx, "FROM base.data."+engine.Ident(key)+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	schema := def.Schema()
	for _, f := range stored.Schema {
		switch i := schema.Index(f.Name); {
		case row.Hidden.Index(f.Name) >= 0, f.Name == nextSampleKey:
		case i < 0:
			return nil, fmt.Errorf("table %s: column %s is stored but not in the configuration; put it back, or give the table a new name", def.Name, f.Name)
		case schema[i].Type != f.Type:
			return nil, fmt.Errorf("table %s: column %s is stored as %s, not %s; put its type back, and add a column of the new type", def.Name, f.Name, f.Type, schema[i].Type)
		}
	}
	return t.Archives(ctx)
}
