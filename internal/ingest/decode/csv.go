package decode

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

type csvFormat struct {
	config.CSV
	defs []config.Column
	// places gives, by column, the index of its field in Fields, or -1.
	places []int

	source bytes.Reader
	buffer *bufio.Reader
}

func newCSV(table config.Table) *csvFormat {
	d := &csvFormat{CSV: table.Messages.CSV, defs: table.Columns}
	d.buffer = bufio.NewReader(&d.source)
	if !d.Header {
		_ = d.setFields(d.Fields) // the configuration lists every column's field
	}
	return d
}

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

func (d *csvFormat) setFields(names []string) error {
	if d.Header && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "\r") }) {
		// Its rows would pass for more names.
		return errors.New("its header has a bare carriage return; end lines with LF or CRLF")
	}
	places, found := make([]int, len(d.defs)), false
	for i, def := range d.defs {
		name := strings.Join(def.Path, ".")
		matches := func(field string) bool { return def.InValue() && sameName(field, name) }
		if def.InValue() && slices.Contains(names, name) {
			matches = func(field string) bool { return field == name }
		}
		if places[i] = slices.IndexFunc(names, matches); places[i] < 0 {
			continue
		}
		if found = true; d.Header && slices.ContainsFunc(names[places[i]+1:], matches) {
			return fmt.Errorf("%s: the header gives it twice", name)
		}
	}
	if !found {
		return errors.New("its header has none of the table's columns; check their names and csv.delimiter")
	}
	d.Fields, d.places = slices.Clone(names), places
	return nil
}

// maxFields keeps a header from taking long to match.
const maxFields = 10_000

func (d *csvFormat) decode(message []byte, columns []row.Column) (rows int, err error) {
	if !utf8.Valid(message) {
		return 0, errNotUTF8
	}
	d.source.Reset(withoutMark(message))
	d.buffer.Reset(&d.source)
	reader := csv.NewReader(d.buffer)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = d.Delimiter, -1, true
	for first := true; ; first = false {
		record, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return 0, fmt.Errorf("not valid CSV: %w", err)
		case len(record) > maxFields:
			return 0, fmt.Errorf("it has more than the limit of %d fields", maxFields)
		case first && d.Header && !slices.Equal(record, d.Fields):
			err = d.setFields(record)
		case first && (d.Header || len(record) > 1) && slices.EqualFunc(record, d.Fields, sameName):
			// The header, which a producer that sends a file line by line also sends.
		case !slices.ContainsFunc(record, func(field string) bool { return strings.TrimSpace(field) != "" }):
		case (rows+1)*len(d.defs) > MaxValues:
			return 0, errTooMany
		default:
			rows++
			err = d.row(record, columns)
		}
		if err == nil {
			continue
		}
		if line, _ := reader.FieldPos(0); line > 1 {
			err = fmt.Errorf("line %d: %w", line, err)
		}
		return 0, err
	}
}

func (d *csvFormat) row(record []string, columns []row.Column) error {
	if len(record) != len(d.Fields) {
		return fmt.Errorf("expected %d fields with %q between, and found %d; check csv.delimiter and csv.fields", len(d.Fields), d.Delimiter, len(record))
	}
	for i, place := range d.places {
		switch {
		case !d.defs[i].InValue():
		case place < 0 || record[place] == "" || record[place] == d.Null:
			columns[i].AppendNull()
		default:
			text := unsafe.Slice(unsafe.StringData(record[place]), len(record[place]))
			if err := AppendText(&columns[i], &d.defs[i], text); err != nil {
				return err
			}
		}
	}
	return nil
}
