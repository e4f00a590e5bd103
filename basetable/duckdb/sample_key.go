package duckdb

import (
	"context"
	"fmt"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

// storeSampleKey brings the _sample_key column in line with the table's definition. The key is
// stored because hashing each row would cost more than SAMPLE saves.
//
// The column's comment is the SQL that filled it. It is written last, so work that was cut short is done again.
func (t *table) storeSampleKey(ctx context.Context, name string) error {
	stored, err := t.db.Query(ctx, fmt.Sprintf(`SELECT coalesce(comment, '?') FROM duckdb_columns()
		WHERE database_name = 'base' AND schema_name = 'data' AND table_name = %s AND column_name = '%s'`, engine.Text(name), row.SampleKeyColumn))
	if err != nil || (stored.Len() == 0 && t.sampleKey == "") || (stored.Len() == 1 && stored.Columns[0].Text(0) == t.sampleKey) {
		return err
	}
	statements := "ALTER TABLE %[1]s DROP COLUMN IF EXISTS %[2]s"
	if t.sampleKey != "" {
		statements += "; ALTER TABLE %[1]s ADD COLUMN %[2]s UBIGINT; UPDATE %[1]s SET %[2]s = %[3]s; COMMENT ON COLUMN %[1]s.%[2]s IS %[4]s"
	}
	return t.db.Exec(ctx, fmt.Sprintf(statements, t.from, row.SampleKeyColumn, t.sampleKey, engine.Text(t.sampleKey)))
}

// sampleKeyItem returns what an INSERT's select list needs for the sample key.
func (t *table) sampleKeyItem() string {
	if t.sampleKey == "" {
		return ""
	}
	return ", " + t.sampleKey + " AS " + row.SampleKeyColumn
}
