package duckdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/sql/ast"
)

// formatVersion is the newest layout of the file that this code knows.
const formatVersion = int64(len(upgrades))

// storageVersion is DuckDB's own format. Left to itself, a newer engine would write files that older ones cannot open.
const storageVersion = "v2.0.0"

// attach returns the statement that opens a base file, or creates it.
func attach(path, name string) string {
	return fmt.Sprintf("ATTACH %s AS %s (STORAGE_VERSION '%s')", ast.Text(path), name, storageVersion)
}

// upgrades[v] turns version v into the next. A new file has version 0, and goes through them all.
var upgrades = [...]string{version1, version2}

const version1 = `
CREATE SCHEMA base.data;
CREATE SCHEMA base.stratad;
CREATE TABLE base.stratad.format (version INTEGER NOT NULL);
CREATE TABLE base.stratad.tables (name VARCHAR NOT NULL, id VARCHAR NOT NULL, seed UBIGINT NOT NULL,
	generation BIGINT NOT NULL, batch BIGINT NOT NULL, row_count BIGINT NOT NULL, rejected BIGINT NOT NULL, committed_at TIMESTAMP NOT NULL);
CREATE TABLE base.stratad.samples (name VARCHAR NOT NULL, statement VARCHAR NOT NULL, created_at TIMESTAMP NOT NULL);
CREATE TABLE base.stratad.offsets (table_name VARCHAR NOT NULL, topic VARCHAR NOT NULL, topic_id VARCHAR NOT NULL,
	epoch INTEGER NOT NULL, partition INTEGER NOT NULL, next_offset BIGINT NOT NULL, tombstones BIGINT NOT NULL);
CREATE TABLE base.stratad.pauses (table_name VARCHAR NOT NULL);
CREATE TABLE base.stratad.archives (table_name VARCHAR NOT NULL, name VARCHAR NOT NULL, key VARCHAR NOT NULL, meta BLOB NOT NULL, content BLOB NOT NULL);
CREATE TABLE base.stratad.rejects (table_name VARCHAR NOT NULL, topic VARCHAR NOT NULL, partition INTEGER NOT NULL,
	"offset" BIGINT NOT NULL, rejected_at TIMESTAMP NOT NULL, reason VARCHAR NOT NULL, message BLOB NOT NULL,
	size BIGINT NOT NULL, kafka_time TIMESTAMP NOT NULL, epoch INTEGER NOT NULL);`

const version2 = `
ALTER TABLE base.stratad.offsets ADD COLUMN leader_epoch INTEGER DEFAULT -1;
ALTER TABLE base.stratad.offsets ADD COLUMN truncated_at BIGINT DEFAULT 0;
ALTER TABLE base.stratad.rejects ADD COLUMN key BLOB DEFAULT '';
ALTER TABLE base.stratad.rejects ADD COLUMN headers BLOB DEFAULT '';
CREATE TABLE base.stratad.terms (table_name VARCHAR NOT NULL, term VARCHAR NOT NULL, value VARCHAR NOT NULL);
ALTER TABLE base.stratad.tables ADD COLUMN last_left BIGINT DEFAULT 0;
ALTER TABLE base.stratad.tables ADD COLUMN last_delete BIGINT DEFAULT 0;
CREATE SCHEMA base.gone;`

// upgrade takes one transaction, so a crash leaves the file in the version that it had.
func upgrade(ctx context.Context, db *engine.DB, from int64) error {
	if from == formatVersion {
		return nil
	}
	script := strings.Join(upgrades[from:], "") +
		fmt.Sprintf("DELETE FROM base.stratad.format; INSERT INTO base.stratad.format VALUES (%d)", formatVersion)
	return db.Transact(ctx, func(c *engine.Conn) error { return c.Exec(ctx, script) })
}

// storedVersion looks without writing, since a newer file must stay untouched. A new file has version 0.
func storedVersion(ctx context.Context, path string) (int64, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	db, err := engine.Open(engine.Options{Setup: []string{"ATTACH " + ast.Text(path) + " AS base (READ_ONLY)"}})
	if err != nil {
		return 0, err
	}
	defer db.Close()
	tables, err := db.Query(ctx, "SELECT 1 FROM duckdb_tables() WHERE database_name = 'base'")
	if err != nil || tables.Len() == 0 {
		return 0, err
	}
	version, err := db.Query(ctx, "SELECT max(version) FROM base.stratad.format")
	if err != nil {
		return 0, err
	}
	return version.Columns[0].Int64(0), nil
}
