package decode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// field is a key of a JSON object that leads to columns.
type field struct {
	name     []byte
	columns  []int
	children []*field
}

// find matches whatever the letter case. Producers mostly send the fields in one
// order, so the search starts after the last hit.
func (f *field) find(name []byte, next *int) *field {
	for range f.children {
		if *next >= len(f.children) {
			*next = 0
		}
		child := f.children[*next]
		if *next++; bytes.EqualFold(child.name, name) {
			return child
		}
	}
	return nil
}

type jsonDecoder struct {
	defs    []config.Column
	root    field
	reader  jx.Decoder
	seen    []bool // by column, in the present row
	columns []row.Column
}

func newJSON(defs []config.Column) *jsonDecoder {
	d := &jsonDecoder{defs: defs, seen: make([]bool, len(defs))}
	for i, def := range defs {
		at := &d.root
		for _, name := range def.Path {
			child := at.find([]byte(name), new(int))
			if child == nil {
				child = &field{name: []byte(name)}
				at.children = append(at.children, child)
			}
			at = child
		}
		at.columns = append(at.columns, i)
	}
	return d
}

// columnError is a fault of a value, and not of the JSON around it.
type columnError struct{ error }

func (d *jsonDecoder) Decode(message []byte, columns []row.Column) (int, error) {
	if !utf8.Valid(message) {
		return 0, errors.New("not UTF-8 text")
	}
	d.columns = columns
	d.reader.ResetBytes(message)
	if d.reader.Next() != jx.Object {
		return 0, errors.New("not a JSON object")
	}
	if err := d.row(); err != nil {
		if fault := (columnError{}); errors.As(err, &fault) {
			return 0, fault.error
		}
		return 0, fmt.Errorf("not valid JSON: %s", strings.ReplaceAll(err.Error(), "callback: ", ""))
	}
	if d.reader.Skip() != io.EOF { //nolint:errorlint // a wrapped EOF is a value cut short
		return 0, errors.New("not valid JSON: there is more after the object")
	}
	return 1, nil
}

func (d *jsonDecoder) row() error {
	clear(d.seen)
	if err := d.object(&d.root); err != nil {
		return err
	}
	found := false
	for i, seen := range d.seen {
		if found = found || seen; !seen {
			d.columns[i].AppendNull()
		}
	}
	if !found {
		return columnError{errors.New("it has none of the table's columns; check their names and paths")}
	}
	return nil
}

func (d *jsonDecoder) object(parent *field) error {
	next := 0
	return d.reader.ObjBytes(func(r *jx.Decoder, key []byte) error {
		switch f := parent.find(key, &next); {
		case f != nil && f.children != nil && r.Next() == jx.Object:
			return d.object(f)
		case f != nil && f.columns != nil:
			return d.value(f)
		}
		return r.Skip()
	})
}

func (d *jsonDecoder) value(f *field) (err error) {
	var text []byte
	kind := d.reader.Next()
	if kind == jx.String {
		text, err = d.reader.StrBytes()
	} else {
		text, err = d.reader.Raw()
		text = bytes.TrimSpace(text)
	}
	if err != nil {
		return err
	}
	for _, i := range f.columns {
		switch {
		case d.seen[i]:
			return columnError{fmt.Errorf("%s: the message gives it twice", d.defs[i].Name)}
		case kind == jx.Null:
			d.columns[i].AppendNull()
		default:
			if err := appendText(&d.columns[i], &d.defs[i], text); err != nil {
				return columnError{err}
			}
		}
		d.seen[i] = true
	}
	return nil
}
