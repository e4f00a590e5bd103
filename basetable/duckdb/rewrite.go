package duckdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/testutil/fault"
)

// nextSuffix ends the name of the file that Rewrite makes.
const nextSuffix = ".next"

const walSuffix = ".wal"

// filesOf returns all that DuckDB may write for a database.
func filesOf(path string) []string {
	log := path + walSuffix
	return []string{path, log, log + ".checkpoint", log + ".recovery"}
}

func removeNext(path string) (err error) {
	for _, file := range filesOf(path + nextSuffix) {
		err = errors.Join(err, os.RemoveAll(file))
	}
	return err
}

// Rewrite replaces the file with a copy of what it holds now. Nothing else erases a deleted value: DuckDB leaves it
// in its row group, in that group's minimum and maximum, and at last in a freed block.
//
// Commits and queries go on until the last moment. No table may be opened, nor rows deleted, meanwhile.
// The copy must leave minFree bytes on the disk.
func (s *Store) Rewrite(ctx context.Context, minFree int64) (err error) {
	s.copying.Lock()
	defer s.copying.Unlock()
	if err := s.dropUnusedLeavers(ctx); err != nil {
		return err
	}
	size, err := s.db.Query(ctx, `SELECT used_blocks * block_size AS bytes
		FROM pragma_database_size() WHERE database_name = 'base'`)
	if err != nil {
		return err
	}
	if err := datadir.CheckSpace(filepath.Dir(s.path), size.Column("bytes").Int64(0)+minFree); err != nil {
		return err
	}
	defer func() {
		detached := s.db.Exec(context.WithoutCancel(ctx), "DETACH DATABASE IF EXISTS next")
		err = errors.Join(err, detached, removeNext(s.path))
	}()
	if err := s.db.Exec(ctx, attach(s.path+nextSuffix, "next")+"; COPY FROM DATABASE base TO next (SCHEMA)"); err != nil {
		return err
	}
	return whileBusy(ctx, func() (bool, error) {
		if err := s.copyNewRows(ctx); err != nil {
			return false, err
		}
		err := s.finishRewrite(ctx)
		return errors.Is(err, engine.ErrBusy), err
	})
}

func (s *Store) tablesOf(ctx context.Context, schema string) (names []string, err error) {
	tables, err := s.db.Query(ctx, "SELECT table_name FROM duckdb_tables() WHERE database_name = 'base' AND schema_name = "+
		ast.Text(schema))
	for i := 0; err == nil && i < tables.Len(); i++ {
		names = append(names, tables.Column("table_name").Text(i))
	}
	return names, err
}

// copyTables runs a script for each table of a schema. It calls that $table, or $name without the schema.
func (s *Store) copyTables(ctx context.Context, schema, script string) error {
	names, err := s.tablesOf(ctx, schema)
	for i := 0; err == nil && i < len(names); i++ {
		err = s.db.Exec(ctx, strings.NewReplacer("$table", schema+"."+ast.Ident(names[i]), "$name", ast.Ident(names[i])).Replace(script))
	}
	return err
}

// copyNewRows adds the rows that have come since its last call, and removes those that have left.
func (s *Store) copyNewRows(ctx context.Context) error {
	const later = "INSERT INTO next.$table FROM base.$table WHERE %[1]s > (SELECT coalesce(max(%[1]s), -1) FROM next.$table)"
	if err := s.copyTables(ctx, "data", fmt.Sprintf(later, "_batch")); err != nil {
		return err
	}
	return s.copyTables(ctx, goneSchema, fmt.Sprintf(later, leftColumn)+`;
		DELETE FROM next.data.$name r USING next.$table g
		WHERE r._priority = g._priority AND r._offset = g._offset AND r._batch = g._batch`)
}

// finishRewrite holds off writes while it copies the rest, and queries too while it swaps the files.
func (s *Store) finishRewrite(ctx context.Context) error {
	s.writes.Lock()
	defer s.writes.Unlock()
	if err := s.copyNewRows(ctx); err != nil {
		return err
	}
	if err := s.copyTables(ctx, "stratad", "DELETE FROM next.$table; INSERT INTO next.$table FROM base.$table"); err != nil {
		return err
	}
	if err := fault.After(fault.EraseCopied, s.db.Exec(ctx, "CHECKPOINT next")); err != nil {
		return err
	}
	return s.db.Alone(ctx, compactHold, func(c *engine.Conn) error { return s.swapFiles(context.WithoutCancel(ctx), c) })
}

// swapFiles renames only once neither file needs a log, so a crash leaves one or the other whole.
func (s *Store) swapFiles(ctx context.Context, c *engine.Conn) error {
	if err := c.Exec(ctx, "CHECKPOINT base; DETACH next"); err != nil {
		return err
	}
	// A DETACH that fails may have let the file go all the same.
	err := fault.After(fault.EraseDetached, c.Exec(ctx, "DETACH base"))
	if err == nil {
		err = os.RemoveAll(s.path + walSuffix)
	}
	if err == nil {
		err = fault.After(fault.EraseRenamed, datadir.Replace(s.path+nextSuffix, s.path))
	}
	if lost := c.Exec(ctx, attach(s.path, "base")); lost != nil {
		s.lost.Store(&lost)
		return errors.Join(err, lost)
	}
	return err
}
