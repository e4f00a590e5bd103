package duckdb

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// nextSampleKey is the column in which a new key is made.
const nextSampleKey = "#sample_key"

// storeSampleKey brings the _sample_key column in line with the table's definition. The key is
// stored because hashing each row would cost more than SAMPLE saves.
//
// The column's comment is the SQL that filled it. During a reload the table's last definition
// still answers from the column, so it must never be missing or half filled.
func (t *table) storeSampleKey(ctx context.Context, name string) error {
	stored, err := t.db.Query(ctx, fmt.Sprintf(`SELECT coalesce(comment, '') FROM duckdb_columns()
		WHERE database_name = 'base' AND schema_name = 'data' AND table_name = %s AND column_name = '%s'`, ast.Text(name), row.SampleKeyColumn))
	if err != nil {
		return err
	}
	var was string
	if stored.Len() == 1 {
		was = stored.Columns[0].Text(0)
	}
	sql := strings.NewReplacer("$table", t.from, "$column", row.SampleKeyColumn, "$next", ast.Ident(nextSampleKey), "$key", t.sampleKey, "$text", ast.Text(t.sampleKey)).Replace
	switch {
	case t.sampleKey == "" && was != "":
		return t.db.Exec(ctx, sql("COMMENT ON COLUMN $table.$column IS NULL")) // the next opening drops it
	case t.sampleKey == "" && stored.Len() == 1:
		return t.db.Exec(ctx, sql("ALTER TABLE $table DROP COLUMN $column"))
	case t.sampleKey == was:
		return nil
	}
	if err := t.db.Exec(ctx, sql("ALTER TABLE $table ADD COLUMN $next UBIGINT; UPDATE $table SET $next = $key")); err != nil {
		return err
	}
	return t.db.Transact(ctx, func(c *engine.Conn) error {
		return c.Exec(ctx, sql("ALTER TABLE $table DROP COLUMN IF EXISTS $column; ALTER TABLE $table RENAME COLUMN $next TO $column; COMMENT ON COLUMN $table.$column IS $text"))
	})
}

// sampleKeyItem returns what an INSERT's select list needs for the sample key.
func (t *table) sampleKeyItem() string {
	if t.sampleKey == "" {
		return ""
	}
	return ", " + t.sampleKey + " AS " + row.SampleKeyColumn
}
