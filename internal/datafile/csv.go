package datafile

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/row"
)

type csvFile struct{ *File }

// place finds a name in any letter case, or gives -1.
func place(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (s *survey) refuseTwins(i int) error {
	if twin := place(s.Names[i+1:], s.Names[i]); twin >= 0 {
		return fmt.Errorf("line %d has two columns named %q; rename one", s.Layout.HeaderLine, s.Names[i+1+twin])
	}
	return nil
}

func (f csvFile) check(ctx context.Context, columns []config.Column) (Report, error) {
	s, err := f.survey(ctx, columns)
	if err != nil {
		return Report{}, err
	}
	for _, def := range columns {
		i := place(s.Names, fieldName(def))
		if i < 0 {
			s.Lacks = f.addLack(s.Lacks, def)
			continue
		}
		if err := s.refuseTwins(i); err != nil {
			return Report{}, err
		}
		spelling, err := s.spellingFor(&s.columns[i], def)
		if err != nil {
			return Report{}, err
		}
		// The usual ones would only lengthen what is stored.
		if spelling != asText && spelling != Point && spelling != isoTime {
			s.Layout.Spellings[i] = spelling
		}
	}
	s.digests = digests{}
	return s.Report, f.rows(ctx, s.Layout, columns, s.digests.add)
}

func (f csvFile) rows(ctx context.Context, l Layout, columns []config.Column, fn func(*row.Batch) error) error {
	out := newBatcher(f.File, columns, fn)
	places, spellings := make([]int, len(columns)), make([]Spelling, len(columns))
	body := &body{csvFile: f, Layout: l}
	body.start = func(names []string) error {
		for k, def := range columns {
			places[k] = place(names, fieldName(def))
			out.absent[k] = places[k] < 0
			spellings[k] = declaredSpelling(l.Spellings[places[k]], def)
		}
		return nil
	}
	var scratch []byte
	err := body.each(ctx, func(r record) error {
		for k, i := range places {
			if i < 0 {
				continue
			}
			var err error
			scratch, err = appendCell(&out.Columns[k], &columns[k], r.cells[i], spellings[k], scratch[:0])
			if err != nil {
				return badRow{err}
			}
		}
		return out.endRow()
	})
	if err != nil {
		return err
	}
	return out.flush()
}

// declaredSpelling is a field's spelling for one of the columns, perhaps of several types, that are read from it.
func declaredSpelling(found Spelling, def config.Column) Spelling {
	switch {
	case def.Type.Numeric() && found == Comma:
		return Comma
	case def.Type.Numeric():
		return Point
	case def.Type.Temporal() && def.Layout == "" && def.Unit == "" && found != Comma:
		return found
	}
	return asText
}

// appendCell returns the scratch, which may have grown.
func appendCell(c *row.Column, def *config.Column, cell []byte, s Spelling, scratch []byte) ([]byte, error) {
	if len(cell) == 0 || (def.Type.Kind != row.String && isNull(cell)) {
		c.AppendNull()
		return scratch, nil
	}
	scratch, ok := s.rewrite(scratch, cell)
	switch {
	case ok:
		return scratch, decode.AppendText(c, def, scratch)
	case s != Comma:
		return scratch, decode.AppendText(c, def, cell)
	case bytes.IndexByte(cell, '.') >= 0:
		return scratch, fmt.Errorf("%s: %.80q is not a number with a decimal comma", def.Name, cell)
	}
	// Such as +2,5, which only a declared type makes a number.
	if decode.AppendText(c, def, bytes.Replace(cell, []byte(","), []byte("."), 1)) != nil {
		return scratch, fmt.Errorf("%s: %.80q is not a number that fits %s", def.Name, cell, def.Type)
	}
	return scratch, nil
}

func (f csvFile) inspect(ctx context.Context) (Report, error) {
	s, err := f.survey(ctx, nil)
	if err != nil {
		return Report{}, err
	}
	for i := range s.columns {
		if err := s.refuseTwins(i); err != nil {
			return Report{}, err
		}
		spelling, err := s.spellingOf(&s.columns[i])
		if err != nil {
			return Report{}, err
		}
		s.Layout.Spellings[i] = spelling
	}
	return s.Report, nil
}

func (f csvFile) messages(ctx context.Context, l Layout, yield func([]byte) error) error {
	var names []string
	var spellings []Spelling
	body := &body{csvFile: f, Layout: l}
	body.start = func(found []string) error {
		names = found
		for i := range names {
			spellings = append(spellings, l.Spellings[i])
		}
		return nil
	}
	var w jx.Writer
	return body.each(ctx, func(r record) error {
		w.Reset()
		w.ObjStart()
		for i, cell := range r.cells {
			// A delimiter at the end of each line makes no column.
			if body.given[i] == "" && len(cell) == 0 {
				continue
			}
			if len(w.Buf) > 1 {
				w.Comma()
			}
			w.FieldStart(names[i])
			writeCell(&w, cell, spellings[i])
		}
		w.ObjEnd()
		return yield(w.Buf)
	})
}

func writeCell(w *jx.Writer, cell []byte, s Spelling) {
	if len(cell) == 0 || (s != asText && isNull(cell)) {
		w.Null()
		return
	}
	var room [32]byte
	value, ok := s.rewrite(room[:0], cell)
	switch {
	case !ok:
		w.ByteStr(cell)
	case s == Point || s == Comma || s == boolean:
		w.Raw(value)
	default:
		w.ByteStr(value)
	}
}
