package duckdb

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// nextValues starts the name of a column in which a computed one is made anew.
const nextValues = "#next "

// recomputeRows is about how many rows one statement fills. DuckDB holds an update in memory until it commits.
const recomputeRows = 1_000_000

// recompute gives the stored rows the values of the definition's formulas, which Check has allowed.
//
// Each column is made beside the old one. One transaction then swaps them in and raises the generation,
// so a reader or a crash sees one formula for all rows, and no checkpoint of the old values is used.
func (t *table) recompute(ctx context.Context, def config.Table, was formulas, fills []fill) error {
	now := formulas{}
	maps.Copy(now, was)
	maps.Copy(now, def.Formulas())
	if was != nil && maps.Equal(was, now) {
		return nil
	}
	var changed []string
	for _, f := range fills {
		_, changing, err := t.survey(ctx, f, t.from)
		if err != nil {
			return err
		}
		if changing == 0 {
			continue
		}
		next := ast.Ident(nextValues + f.Name)
		err = t.addColumn(ctx, next, f.Type, func(batches string) error {
			return t.db.Exec(ctx, fmt.Sprintf("UPDATE %s SET %s = %s WHERE %s", t.from, next, f.value(), batches))
		})
		if err != nil {
			return fmt.Errorf("compute column %s: %w", f.Name, err)
		}
		changed = append(changed, f.Name)
	}
	swap, err := t.swapColumns(ctx, changed)
	if err != nil {
		return err
	}
	return t.db.Transact(ctx, func(c *engine.Conn) error {
		if err := writeTerm(ctx, c, t, formulasTerm, now); err != nil || changed == nil {
			return err
		}
		return c.Exec(ctx, swap)
	})
}

// swapColumns returns the statements that replace columns by their next values, and raise the generation.
func (t *table) swapColumns(ctx context.Context, names []string) (string, error) {
	var swaps []string
	for _, name := range names {
		swaps = append(swaps, fmt.Sprintf("ALTER TABLE %[1]s DROP COLUMN %[2]s; ALTER TABLE %[1]s RENAME COLUMN %[3]s TO %[2]s",
			t.from, ast.Ident(name), ast.Ident(nextValues+name)))
	}
	stored, err := t.storedSchema(ctx)
	if stored.Index(row.SampleKeyColumn) >= 0 {
		swaps = append(swaps, fmt.Sprintf("COMMENT ON COLUMN %s.%s IS NULL", t.from, row.SampleKeyColumn))
	}
	swaps = append(swaps, "UPDATE base.stratad.tables SET generation = generation + 1 WHERE name = "+t.name)
	return strings.Join(swaps, "; "), err
}

// addColumn adds a column that no reader knows of. fill is given a condition for one run of batches at a time.
func (t *table) addColumn(ctx context.Context, column string, typ row.Type, fill func(batches string) error) error {
	if err := t.db.Exec(ctx, fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", t.from, column, typ)); err != nil {
		return err
	}
	runs, err := t.db.Query(ctx, fmt.Sprintf(`SELECT min(_batch) AS first, max(_batch) AS last
		FROM (SELECT _batch, sum(count(*)) OVER (ORDER BY _batch) // %d AS run FROM %s GROUP BY _batch)
		GROUP BY run ORDER BY run`, recomputeRows, t.from))
	for i := 0; err == nil && i < runs.Len(); i++ {
		err = fill(fmt.Sprintf("_batch BETWEEN %d AND %d", runs.Column("first").Int64(i), runs.Column("last").Int64(i)))
	}
	return err
}
