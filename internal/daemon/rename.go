package daemon

import (
	"context"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/ddl"
	"github.com/stratad/stratad/internal/sql/parse"
)

// renameInCreated has the samples that SQL made follow their tables' renamed columns.
// A statement is changed only if it does not fit the configuration as it is, and then does.
func (d *Daemon) renameInCreated(ctx context.Context) error {
	for i, c := range *d.created.Load() {
		table, listed := d.current.Load().Table(c.Table)
		if !listed || table.Renames() == nil {
			continue
		}
		if _, _, err := d.compile(ctx, c); err == nil {
			continue
		}
		renamed, err := renamedStatement(c, table.Renames())
		if err == nil {
			_, _, err = d.compile(ctx, renamed)
		}
		if err != nil {
			continue // it is set aside, with a warning
		}
		next := slices.Clone(*d.created.Load())
		next[i] = renamed
		if err := d.shareCreated(ctx, next); err != nil {
			return err
		}
		if err := d.store.ReplaceSample(ctx, c.Name, renamed.SQL); err != nil {
			return err
		}
		d.created.Store(&next)
	}
	return nil
}

// renamedStatement renames the columns in the values of qcs and measures, which are SQL in quotes.
func renamedStatement(c *ddl.Create, renames config.Renames) (*ddl.Create, error) {
	statement, err := parse.Scan(c.SQL)
	if err != nil {
		return nil, err
	}
	var edits []parse.Edit
	for cursor := statement.Cursor(); cursor.Peek().Kind != parse.End; {
		if key := strings.ToLower(cursor.Next().Value); key != "qcs" && key != "measures" {
			continue
		}
		cursor.Take("=")
		if value, ok := cursor.Value(); ok {
			edits = append(edits, parse.Edit{Span: value.Span, Text: ast.Text(renames.SQL(value.Value))})
		}
	}
	return parseCreated(parse.ApplyEdits(statement.Source, edits))
}
