package duckdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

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
	for range compactRounds {
		if err := s.copyNewRows(ctx); err != nil {
			return err
		}
		if err := s.finishRewrite(ctx); !errors.Is(err, engine.ErrBusy) {
			return err
		}
		select {
		case <-time.After(compactHold):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return errKeptBusy
}

// copyTables runs a script for each table of a schema. Its first argument is the table's name, with the schema's.
func (s *Store) copyTables(ctx context.Context, schema, script string) error {
	tables, err := s.db.Query(ctx, "SELECT table_name FROM duckdb_tables() WHERE database_name = 'base' AND schema_name = "+
		ast.Text(schema))
	for i := 0; err == nil && i < tables.Len(); i++ {
		err = s.db.Exec(ctx, fmt.Sprintf(script, schema+"."+ast.Ident(tables.Column("table_name").Text(i))))
	}
	return err
}

func (s *Store) copyNewRows(ctx context.Context) error {
	return s.copyTables(ctx, "data",
		"INSERT INTO next.%[1]s FROM base.%[1]s WHERE _batch > (SELECT coalesce(max(_batch), -1) FROM next.%[1]s)")
}

// finishRewrite holds off writes while it copies the rest, and queries too while it swaps the files.
func (s *Store) finishRewrite(ctx context.Context) error {
	s.writes.Lock()
	defer s.writes.Unlock()
	if err := s.copyNewRows(ctx); err != nil {
		return err
	}
	if err := s.copyTables(ctx, "stratad", "DELETE FROM next.%[1]s; INSERT INTO next.%[1]s FROM base.%[1]s"); err != nil {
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
