package duckdb

import (
	"context"
	"fmt"
	"maps"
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
	t.gone, t.copying, t.keyed = "base."+goneSchema+"."+ast.Ident(key), &s.copying, def.Keyed()
	if t.keyed {
		t.elsewhere = t.asOf
	}
	stored, err := s.Stored(ctx, key)
	switch {
	case err != nil:
	case stored.ID == "":
		err = s.db.Transact(ctx, func(c *engine.Conn) error { return t.create(ctx, c, def) })
	default:
		if err = s.renameColumns(ctx, t, def); err == nil {
			err = t.redefine(ctx, def)
		}
	}
	if err == nil && t.keyed {
		err = s.db.Exec(ctx, createTombstones)
	}
	if err == nil {
		err = t.storeKey(ctx, def)
	}
	if err == nil {
		err = t.storeSampleKey(ctx, key)
	}
	if err == nil {
		err = t.shapeLeavers(ctx, key)
	}
	if err == nil && t.keyed {
		var columns row.Schema
		columns, err = t.storedSchema(ctx)
		t.def, t.hidesRowID = def, columns.Index(rowID) >= 0
	}
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", def.Name, err)
	}
	s.opened.Store(key, true)
	return t, nil
}

// redefine brings a stored table in line with a definition that Check has allowed.
func (t *table) redefine(ctx context.Context, def config.Table) error {
	stored, err := t.storedSchema(ctx)
	if err != nil {
		return err
	}
	was, err := readTerm[formulas](ctx, t, formulasTerm)
	if err != nil {
		return err
	}
	holding := was.under(def, stored)
	err = t.db.Transact(ctx, func(c *engine.Conn) error {
		if err := t.alterColumns(ctx, c, stored); err != nil || maps.Equal(was, holding) {
			return err
		}
		return writeTerm(ctx, c, t, formulasTerm, holding)
	})
	if err != nil {
		return err
	}
	return t.recompute(ctx, def, holding, holding.fills(def, stored))
}

// compression spares each commit the search for what suits the hidden columns.
var compression = map[string]string{
	row.PriorityColumn: " USING COMPRESSION uncompressed", row.PartitionColumn: " USING COMPRESSION rle",
	row.OffsetColumn: " USING COMPRESSION bitpacking", row.KafkaTimeColumn: " USING COMPRESSION bitpacking",
}

func (t *table) create(ctx context.Context, c *engine.Conn, def config.Table) error {
	var columns []string
	for _, f := range t.schema.Ingested() {
		columns = append(columns, ast.Ident(f.Name)+" "+f.Type.String()+compression[f.Name])
	}
	if err := writeTerm(ctx, c, t, formulasTerm, def.Formulas()); err != nil {
		return err
	}
	return c.Exec(ctx, fmt.Sprintf(`CREATE TABLE %s (%s, _batch BIGINT USING COMPRESSION rle);
		INSERT INTO base.stratad.tables VALUES (%s, uuid(), %d, 0, 0, 0, 0, now(), 0, 0)`, t.from, strings.Join(columns, ", "), t.name, def.Seed))
}
