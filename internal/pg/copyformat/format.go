// Package copyformat writes rows as PostgreSQL's COPY TO does, byte for byte: in text, CSV or binary.
//
// It takes values that are already in PostgreSQL's text or binary form, and adds what separates and escapes them.
// encoding/csv cannot do that: here quotes tell an empty string from NULL, and users choose the characters.
package copyformat

import (
	"bytes"
	endian "encoding/binary"
	"math"
	"strings"
)

type kind string

const (
	text   kind = "text"
	csv    kind = "csv"
	binary kind = "binary"
)

// Format is how one COPY writes its rows.
type Format struct {
	kind                     kind
	header                   bool
	delimiter, quote, escape byte
	null                     string
	// forced is FORCE_QUOTE's names, or "*". alwaysQuoted is the same by column.
	forced       []string
	alwaysQuoted []bool
	columns      []string
}

// Binary reports whether values must be given in binary.
func (f *Format) Binary() bool { return f.kind == binary }

// binaryHeader is a signature, no flags and no extension.
const binaryHeader = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"

// AppendHeader appends what comes before the rows, if anything does.
func (f *Format) AppendHeader(out []byte) []byte {
	if f.Binary() {
		return append(out, binaryHeader...)
	}
	if !f.header {
		return out
	}
	names := make([][]byte, len(f.columns))
	for i, name := range f.columns {
		names[i] = []byte(name)
	}
	return f.appendLine(out, names, make([]bool, len(names)))
}

// AppendTrailer appends what comes after them.
func (f *Format) AppendTrailer(out []byte) []byte {
	if f.Binary() {
		return endian.BigEndian.AppendUint16(out, math.MaxUint16)
	}
	return out
}

// AppendRow appends one row, in which a NULL is nil.
func (f *Format) AppendRow(out []byte, values [][]byte) []byte {
	if !f.Binary() {
		return f.appendLine(out, values, f.alwaysQuoted)
	}
	out = endian.BigEndian.AppendUint16(out, uint16(len(values)))
	for _, value := range values {
		length := uint32(len(value))
		if value == nil {
			length = math.MaxUint32
		}
		out = append(endian.BigEndian.AppendUint32(out, length), value...)
	}
	return out
}

func (f *Format) appendLine(out []byte, values [][]byte, alwaysQuoted []bool) []byte {
	for i, value := range values {
		if i > 0 {
			out = append(out, f.delimiter)
		}
		switch {
		case value == nil:
			out = append(out, f.null...)
		case f.kind == text:
			out = f.appendEscaped(out, value)
		case alwaysQuoted[i] || f.needsQuotes(value):
			out = f.appendQuoted(out, value)
		default:
			out = append(out, value...)
		}
	}
	return append(out, '\n')
}

// The text format writes each of these controls as a backslash and a letter.
const (
	controls       = "\b\f\n\r\t\v"
	controlLetters = "bfnrtv"
)

func (f *Format) appendEscaped(out, value []byte) []byte {
	for _, b := range value {
		switch {
		case b >= '\b' && b <= '\r':
			out = append(out, '\\', controlLetters[strings.IndexByte(controls, b)])
		case b == '\\', b == f.delimiter:
			out = append(out, '\\', b)
		default:
			out = append(out, b)
		}
	}
	return out
}

// endMarker, alone on a line, ends the rows for whoever reads them back.
const endMarker = `\.`

func (f *Format) needsQuotes(value []byte) bool {
	return string(value) == f.null || (len(f.columns) == 1 && string(value) == endMarker) ||
		bytes.IndexByte(value, f.delimiter) >= 0 || bytes.IndexByte(value, f.quote) >= 0 ||
		bytes.ContainsAny(value, "\r\n")
}

func (f *Format) appendQuoted(out, value []byte) []byte {
	out = append(out, f.quote)
	for _, b := range value {
		if b == f.quote || b == f.escape {
			out = append(out, f.escape)
		}
		out = append(out, b)
	}
	return append(out, f.quote)
}
