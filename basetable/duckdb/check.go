package duckdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// checkAsStored is Check for a definition in the names that are stored.
func (s *Store) checkAsStored(ctx context.Context, def config.Table) ([]*basetable.Archive, error) {
	key := strings.ToLower(def.Name)
	t := &table{name: ast.Text(key), scanner: scanner{db: s.db, from: "base.data." + ast.Ident(key)}}
	seed, err := s.db.Query(ctx, "SELECT seed FROM base.stratad.tables WHERE name = "+t.name)
	if err != nil || seed.Len() == 0 {
		return nil, err
	}
	if seed.Columns[0].Int(0).Lo != def.Seed {
		return nil, fmt.Errorf("table %s: its rows have their priorities from seed %s; set that again, or give the table a new name", def.Name, seed.Columns[0].Text(0))
	}
	stored, err := t.storedSchema(ctx)
	if err != nil {
		return nil, err
	}
	was, err := readTerm[formulas](ctx, t, formulasTerm)
	if err != nil {
		return nil, err
	}
	archives, err := t.Archives(ctx)
	if err != nil {
		return nil, err
	}
	schema := def.Schema()
	_, opened := s.opened.Load(key)
	for _, f := range stored {
		i := schema.Index(f.Name)
		if row.Hidden.Index(f.Name) >= 0 || unfinished(f.Name) || (i >= 0 && schema[i].Type == f.Type) {
			continue
		}
		var remedy string
		switch used, err := t.hasValues(ctx, f.Name); {
		case err != nil:
			return nil, err
		case i < 0 && used && !was.computed(f.Name):
			return nil, fmt.Errorf("table %s: column %s is stored but not in the configuration; "+
				"put it back, name it in another column's renamed_from, or give the table a new name", def.Name, f.Name)
		case i < 0:
			continue
		case used && !widens(f.Type, schema[i].Type):
			remedy = "put its type back, and add a column of the new type"
		case len(archives) > 0:
			remedy = "rollup " + archives[0].Name + " holds buckets whose rows have expired, so put its type back, and add a column of the new type"
		case opened:
			remedy = "this change loses nothing, but only a restart can make it"
		default:
			continue
		}
		return nil, fmt.Errorf("table %s: column %s is stored as %s, not %s; %s", def.Name, f.Name, f.Type, schema[i].Type, remedy)
	}
	err = t.checkKey(ctx, def, stored)
	if err == nil {
		err = t.checkOrigins(ctx, def, stored, was)
	}
	if err == nil {
		err = t.checkFills(ctx, was.under(def, stored).fills(def, stored), t.asDeclared(def, stored), archives)
	}
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", def.Name, err)
	}
	return archives, nil
}
