package datafile

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// body is one pass over the rows of a CSV file.
type body struct {
	csvFile
	Layout
	// start, unless nil, is given the columns' names before any row. One that has none is called column3, or the like.
	start func(names []string) error

	// given has the names as they are written, and named counts them up to the last that is not empty.
	given []string
	named int
	// repeated is the first line that has the header again, as where files were joined.
	repeated int
}

// each gives every row, with a cell for each name.
func (b *body) each(ctx context.Context, yield func(record) error) error {
	if b.Fields != nil {
		if err := b.setNames(slices.Clone(b.Fields)); err != nil {
			return err
		}
	}
	err := b.records(ctx, b.eachLine, b.Delimiter, b.Width, func(r record) error {
		switch {
		case r.line < b.HeaderLine || r.filled() == 0:
			return nil
		case r.line == b.HeaderLine:
			names := make([]string, len(r.cells))
			for i, cell := range r.cells {
				names[i] = string(cell)
			}
			return b.setNames(names)
		case len(r.cells) < b.named || (record{cells: r.cells[min(len(b.given), len(r.cells)):]}).filled() > 0:
			return b.wrongWidth(r.line, len(r.cells))
		}
		for len(r.cells) < len(b.given) {
			r.cells = append(r.cells, nil)
		}
		r.cells = r.cells[:len(b.given)]
		if b.isHeader(r) {
			return nil
		}
		for i := 0; b.Null != "" && i < len(r.cells); i++ {
			if string(r.cells[i]) == b.Null {
				r.cells[i] = nil
			}
		}
		return at("line", int64(r.line), yield(r))
	})
	if unread, ok := errors.AsType[unreadLine](err); ok {
		return b.explain(ctx, unread)
	}
	return err
}

func (b *body) setNames(given []string) error {
	b.given = given
	names := slices.Clone(given)
	for i, name := range given {
		if name == "" {
			names[i] = fmt.Sprint("column", i+1)
		} else {
			b.named = i + 1
		}
	}
	if b.start == nil {
		return nil
	}
	return b.start(names)
}

func (b *body) isHeader(r record) bool {
	same := func(cell []byte, name string) bool { return string(cell) == name }
	// In a file of one column, the name may well be a value too.
	if b.named < 2 || !slices.EqualFunc(r.cells, b.given, same) {
		return false
	}
	if b.repeated == 0 {
		b.repeated = r.line
	}
	return true
}

func (b *body) wrongWidth(line, fields int) error {
	switch {
	case b.Fields != nil:
		return fmt.Errorf("line %d has %d fields, and %d are declared; mend or remove that line", line, fields, b.named)
	case b.given == nil:
		return fmt.Errorf("line %d is too far down for a header; remove the empty lines above it", line)
	}
	return fmt.Errorf("line %d has %d fields, and the header on line %d has %d; mend or remove that line",
		line, fields, b.HeaderLine, b.named)
}

// explain reads a line again with room for more fields, to tell too many of those from a stray quote.
func (b *body) explain(ctx context.Context, unread unreadLine) error {
	text, err := b.excerpt(unread.line)
	if err != nil {
		return err
	}
	again, err := b.split(ctx, text, b.Delimiter)
	switch {
	case err != nil:
		return err
	case again.unread.line == 1 && text[:1].most(b.Delimiter) >= maxFields:
		return fmt.Errorf("line %d has a stray quote, or more than the limit of %d fields", unread.line, maxFields)
	case again.unread.line == 1 || again.widest <= b.Width:
		return unread
	case len(again.records) == 0 || again.records[0].line > 1:
		return b.wrongWidth(unread.line, text[:1].most(b.Delimiter)+1)
	}
	return b.wrongWidth(unread.line, len(again.records[0].cells))
}
