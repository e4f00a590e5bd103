package duckdb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// checkKey refuses a change of key under which the stored rows would not each be their key's only one.
// Which of two is the later, and whether a delete was passed over, only the topic can tell.
func (t *table) checkKey(ctx context.Context, def config.Table, stored row.Schema) error {
	was, err := readTerm[basetable.Key](ctx, t, keyTerm)
	if err != nil || slices.Equal(was, basetable.KeyOf(def)) {
		return err
	}
	at, err := t.Position(ctx)
	switch {
	case err != nil || at.Rows == 0:
		return err
	case !def.Keyed():
		return was.CheckRemoval(def)
	}
	var lacks []string
	for _, name := range def.Key {
		if stored.Index(name) < 0 {
			return fmt.Errorf("its stored rows have no column %s to be their key; %s", name, rekeyRemedy)
		}
		lacks = append(lacks, ast.Ident(name)+" IS NULL")
	}
	unfit, err := t.db.Query(ctx, fmt.Sprintf(`SELECT coalesce(sum(n), 0)::BIGINT FROM (
		SELECT count(*) AS n FROM %s GROUP BY %s HAVING count(*) > 1 OR %s)`,
		t.from, ast.Idents(def.Key), strings.Join(lacks, " OR ")))
	if err != nil || unfit.Columns[0].Int64(0) == 0 {
		return err
	}
	return fmt.Errorf("%s of its stored rows share their key (%s) with another, or have a NULL in it; %s",
		unfit.Columns[0].Text(0), strings.Join(def.Key, ", "), rekeyRemedy)
}

const rekeyRemedy = "give the table a new name, so that it reads the topic again with the key, " +
	"or leave the key as it was and first `stratad delete` those rows"

// storeKey gives the stored rows the priorities of the definition's key, which Check has allowed.
// As for a computed column, they are made beside the old ones, and swapped in with a new generation.
func (t *table) storeKey(ctx context.Context, def config.Table) error {
	key := basetable.KeyOf(def)
	was, err := readTerm[basetable.Key](ctx, t, keyTerm)
	if err != nil || slices.Equal(was, key) {
		return err
	}
	at, err := t.Position(ctx)
	if err != nil {
		return err
	}
	var swap string
	if def.Keyed() && at.Rows > 0 {
		if swap, err = t.hashKeys(ctx, def); err != nil {
			return fmt.Errorf("give its rows their key: %w", err)
		}
	}
	return t.db.Transact(ctx, func(c *engine.Conn) error {
		if err := writeTerm(ctx, c, t, rekeyedTerm, at.Batch > 0); err != nil {
			return err
		}
		if err := writeTerm(ctx, c, t, keyTerm, key); err != nil || swap == "" {
			return err
		}
		return c.Exec(ctx, swap)
	})
}

// hashKeys fills a new column, and returns the statements that make it _priority.
func (t *table) hashKeys(ctx context.Context, def config.Table) (swap string, err error) {
	next := ast.Ident(nextValues + row.PriorityColumn)
	err = t.addColumn(ctx, next, row.Uint64.Type(), func(batches string) error {
		return t.db.Transact(ctx, func(c *engine.Conn) error {
			keys, err := c.Query(ctx, fmt.Sprintf("SELECT %s FROM %s WHERE %s", ast.Idents(def.Key), t.from, batches))
			if err != nil {
				return err
			}
			var equal []string
			for _, name := range def.Key {
				equal = append(equal, fmt.Sprintf("r.%[1]s = k.%[1]s", ast.Ident(name)))
			}
			keys.Add(row.PriorityColumn, basetable.KeyPriorities(def, keys))
			in := engine.InputOf(keys)
			defer in.Release()
			return c.Exec(ctx, fmt.Sprintf("UPDATE %s r SET %s = k._priority FROM %s k WHERE %s AND %s",
				t.from, next, in.SQL(), batches, strings.Join(equal, " AND ")))
		})
	})
	if err != nil {
		return "", err
	}
	return t.swapColumns(ctx, []string{row.PriorityColumn})
}
