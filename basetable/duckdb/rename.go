package duckdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
)

// pendingRenames returns those of a definition that the stored table has yet to go through.
func (s *Store) pendingRenames(ctx context.Context, def config.Table) (config.Renames, error) {
	if def.Renames() == nil {
		return nil, nil
	}
	key := strings.ToLower(def.Name)
	columns, err := s.db.Query(ctx, `SELECT column_name FROM duckdb_columns()
		WHERE database_name = 'base' AND schema_name = 'data' AND table_name = `+ast.Text(key))
	if err != nil {
		return nil, err
	}
	stored := make([]string, columns.Len())
	for i := range stored {
		stored[i] = columns.Column("column_name").Text(i)
	}
	pending := def.Renames().Pending(stored)
	if _, opened := s.opened.Load(key); opened && pending != nil {
		return nil, fmt.Errorf("table %s: %w", def.Name, basetable.RenameNeedsRestart(pending[0]))
	}
	return pending, nil
}

// Check implements basetable.Store.
func (s *Store) Check(ctx context.Context, def config.Table) ([]*basetable.Archive, error) {
	pending, err := s.pendingRenames(ctx, def)
	if err != nil {
		return nil, err
	}
	archives, err := s.checkAsStored(ctx, pending.Undo(def))
	basetable.RenameArchives(pending, archives)
	return archives, err
}

// renameColumns makes the pending renames in the rows, the leavers and all that names a column, in one transaction.
func (s *Store) renameColumns(ctx context.Context, t *table, def config.Table) error {
	pending, err := s.pendingRenames(ctx, def)
	if err != nil || pending == nil {
		return err
	}
	archives, err := t.Archives(ctx)
	if err != nil {
		return err
	}
	basetable.RenameArchives(pending, archives)
	return s.db.Transact(ctx, func(c *engine.Conn) error {
		var statements []string
		for _, r := range pending {
			rename := fmt.Sprintf(" RENAME COLUMN %s TO %s", ast.Ident(r.From), ast.Ident(r.To))
			statements = append(statements, "ALTER TABLE "+t.from+rename, "ALTER TABLE IF EXISTS "+t.gone+rename)
		}
		for _, a := range archives {
			statements = append(statements, fmt.Sprintf("UPDATE base.stratad.archives SET key = %s WHERE table_name = %s AND name = %s",
				ast.Text(a.Key), t.name, ast.Text(a.Name)))
		}
		if err := c.Exec(ctx, strings.Join(statements, "; ")); err != nil {
			return err
		}
		return t.renameInTerms(ctx, c, pending)
	})
}

func (t *table) renameInTerms(ctx context.Context, c *engine.Conn, renames config.Renames) error {
	renameFormulas := func(f formulas, renames config.Renames) formulas { return basetable.RenameFormulas(renames, f) }
	if err := renameInTerm(ctx, c, t, formulasTerm, renames, renameFormulas); err != nil {
		return err
	}
	if err := renameInTerm(ctx, c, t, keyTerm, renames, basetable.Key.Renamed); err != nil {
		return err
	}
	if err := renameInTerm(ctx, c, t, sourcesTerm, renames, basetable.Sources.Renamed); err != nil {
		return err
	}
	return renameInTerm(ctx, c, t, retentionTerm, renames, basetable.Retention.Renamed)
}

func renameInTerm[T any](
	ctx context.Context, c *engine.Conn, t *table, term string, renames config.Renames, rename func(T, config.Renames) T,
) error {
	value, err := readTerm[T](ctx, t, term)
	if err != nil {
		return err
	}
	return writeTerm(ctx, c, t, term, rename(value, renames))
}
