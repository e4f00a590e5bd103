package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datafile"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// reading opens a file for work. Any failure names the file.
func (t *Table) reading(ctx context.Context, p *places, f file, work func(*datafile.File) error) error {
	h, err := p.open(f)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	defer h.Close()
	err = work(&datafile.File{
		Engine: t.options.Reader, Data: h.File, Size: f.Size, Path: f.Path,
		Options: datafile.OptionsOf(t.def), Need: h.needSpans(),
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// A file that was written to meanwhile explains any failure, and spoils a success.
	if changed := h.unchanged(ctx); err == nil || errors.Is(changed, basetable.ErrChanged) {
		err = changed
	}
	if err != nil {
		return fmt.Errorf("%s: %w%s", f.Path, err, remedy(err))
	}
	return nil
}

func (h *handle) needSpans() func(context.Context, []datafile.Span) error {
	if h.need == nil {
		return nil
	}
	return func(ctx context.Context, wanted []datafile.Span) error {
		spans := make([]span, len(wanted))
		for i, s := range wanted {
			spans[i] = span{s.From, s.To}
		}
		return h.need(ctx, spans)
	}
}

// remedy names the setting that answers what a file leaves open.
func remedy(err error) string {
	ambiguity, ambiguous := errors.AsType[*datafile.Ambiguity](err)
	switch {
	case errors.Is(err, datafile.ErrUnknownFormat):
		return "; give the table a `format` of parquet, csv or json, or narrow the pattern"
	case !ambiguous:
		return ""
	case ambiguity.Date:
		return `; give the column its layout, such as "%d/%m/%Y"`
	}
	return "; set csv.decimal_comma to true or false"
}

func computed(c config.Column) bool { return c.Expr != "" }

// readColumns are the table's columns that files hold.
func (t *Table) readColumns() []config.Column {
	return slices.DeleteFunc(slices.Clone(t.def.Columns), computed)
}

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
			items[i] = fmt.Sprintf("TRY(CAST(%s AS %s))", c.Expr, c.Type)
		}
	}
	// A computed column may read any other.
	return f.Rows(ctx, l, t.readColumns(), func(read *row.Batch) error {
		in := engine.InputOf(read)
		defer in.Release()
		return t.options.Reader.Stream(ctx, "SELECT "+strings.Join(items, ", ")+" FROM "+in.SQL(), fn)
	})
}
