package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

func computed(c config.Column) bool { return c.Expr != "" }

// stream gives some of the table's columns, in the order of the file's rows.
func (t *Table) stream(ctx context.Context, f *datafile.File, l datafile.Layout, columns []config.Column,
	fn func(*row.Batch) error,
) error {
	if !slices.ContainsFunc(columns, computed) {
		return f.Rows(ctx, l, columns, fn)
	}
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = ast.Ident(c.Name)
		if computed(c) {
			items[i] = fmt.Sprintf("CAST(%s AS %s)", c.Expr, c.Type)
		}
	}
	return t.selectFrom(ctx, f, l, items, fn)
}

// selectFrom evaluates SQL over all the columns that are read, since a computed column may use any.
func (t *Table) selectFrom(ctx context.Context, f *datafile.File, l datafile.Layout, items []string,
	fn func(*row.Batch) error,
) error {
	return f.Rows(ctx, l, t.def.ReadColumns(), func(read *row.Batch) error {
		in := engine.InputOf(read)
		defer in.Release()
		return t.options.Reader.Stream(ctx, "SELECT "+strings.Join(items, ", ")+" FROM "+in.SQL(), fn)
	})
}

// checkComputed fails for a row on which an expr does, as a topic's table rejects such a message.
func (t *Table) checkComputed(ctx context.Context, f *datafile.File, l datafile.Layout) error {
	var names, failures []string
	for _, c := range t.def.Columns {
		if computed(c) {
			names = append(names, c.Name)
			// The CASE is always true: it stops the engine from lifting a shared subexpression out of the TRY.
			const fails = "CASE WHEN row_number() OVER () > 0 THEN TRY(struct_pack(v := CAST(%s AS %s))) END IS NULL"
			failures = append(failures, fmt.Sprintf(fails, c.Expr, c.Type))
		}
	}
	if names == nil {
		return nil
	}
	passed := 0
	return t.selectFrom(ctx, f, l, failures, func(b *row.Batch) error {
		for k, name := range names {
			if i := slices.Index(row.Values[bool](&b.Columns[k]), true); i >= 0 {
				return fmt.Errorf("row %d: %s: its expr fails; mend the row, or write TRY(...) around the expr for NULL",
					passed+i+1, name)
			}
		}
		passed += b.Len()
		return nil
	})
}
