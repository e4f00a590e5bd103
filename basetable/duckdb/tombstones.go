package duckdb

import (
	"context"
	"fmt"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// createTombstones is run when it is first needed.
const createTombstones = `CREATE TABLE IF NOT EXISTS base.stratad.tombstones (table_name VARCHAR NOT NULL,
	_priority UBIGINT NOT NULL, _partition INTEGER NOT NULL, _kafka_time BIGINT NOT NULL)`

func (t *table) storeTombstones(ctx context.Context, c *engine.Conn, tombstones *row.Batch) error {
	if tombstones == nil || tombstones.Len() == 0 {
		return nil
	}
	in := engine.InputOf(tombstones)
	defer in.Release()
	const insert = "INSERT INTO base.stratad.tombstones BY NAME SELECT *, %s AS table_name FROM %s"
	return c.ExecSerial(ctx, fmt.Sprintf(insert, t.name, in.SQL()))
}

// Tombstones implements basetable.Tombstones. They lie nearly in the order of their times, so few old ones are read.
func (t *table) Tombstones(ctx context.Context, priorities []uint64, since int64, fn func(*row.Batch) error) error {
	sql := fmt.Sprintf("SELECT %s FROM base.stratad.tombstones WHERE table_name = %s AND _kafka_time >= %d",
		ast.Idents(basetable.TombstoneSchema.Names()), t.name, since)
	if priorities != nil {
		wanted := &row.Batch{}
		wanted.Add(row.PriorityColumn, row.Of(row.Uint64.Type(), priorities))
		in := engine.InputOf(wanted)
		defer in.Release()
		sql += " AND _priority IN (FROM " + in.SQL() + ")"
	}
	return t.db.Stream(ctx, sql, fn)
}

// Rekeyed implements basetable.Tombstones.
func (t *table) Rekeyed(ctx context.Context) (bool, error) {
	return readTerm[bool](ctx, t, rekeyedTerm)
}
