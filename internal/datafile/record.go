package datafile

import (
	"bytes"

	"github.com/stratad/stratad/internal/row"
)

// record is a line of a CSV file, or several where a field in quotes has line ends.
type record struct {
	line int
	// cells have no blanks around them.
	cells [][]byte
}

func (r record) filled() (n int) {
	for _, cell := range r.cells {
		if len(cell) > 0 {
			n++
		}
	}
	return n
}

// take fills the record from row i, and returns how many lines that spans.
func (r *record) take(columns []row.Column, i int, delimiter string) (spans int) {
	spans = 1
	for k := 0; k < len(columns) && !columns[k].IsNull(i); k++ {
		cell := columns[k].Bytes(i)
		if bytes.IndexByte(cell, '\n') >= 0 {
			parts := bytes.Split(cell, []byte("\n"))
			for n := 1; n < len(parts); n++ {
				_, parts[n], _ = bytes.Cut(parts[n], []byte(delimiter))
			}
			cell, spans = bytes.Join(parts, []byte("\n")), spans+len(parts)-1
		}
		r.cells = append(r.cells, trimmed(cell))
	}
	return spans
}

// trimmed also takes off the quotes of a field that is padded to line up. The engine does so after one space only.
func trimmed(cell []byte) []byte {
	text := bytes.TrimSpace(cell)
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' || !bytes.HasPrefix(cell, []byte("  ")) {
		return text
	}
	return bytes.TrimSpace(bytes.ReplaceAll(text[1:len(text)-1], []byte(`""`), []byte(`"`)))
}
