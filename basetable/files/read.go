package files

import (
	"context"
	"errors"
	"fmt"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/datafile"
)

// withFile opens a file for work. Any failure names the file.
func (t *Table) withFile(ctx context.Context, p *places, f file, work func(*datafile.File) error) error {
	h, err := p.open(f)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	defer h.Close()
	err = work(&datafile.File{
		Engine: t.options.Reader, Data: h.File, Size: f.Size, Path: f.Path, Root: t.root,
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
