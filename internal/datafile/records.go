package datafile

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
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

// unreadLine is the first line that the engine gave no whole record for: it has too many fields, or a stray quote.
type unreadLine struct {
	line int
	// open is true where a quote is still open at the end of the text.
	open bool
}

func (l unreadLine) Error() string {
	return fmt.Sprintf("line %d has a quote that is not closed where its field ends; "+
		"put the field in double quotes, and write each quote in it twice", l.line)
}

// records has the engine split lines into at most width fields. A record's list of cells lasts until the next.
//
// Left to itself, the engine refuses mixed line ends, does not tell which line a row is from, and drops all
// that follows an open quote without a word. So each line goes to it with one kind of end, and with its
// number as a first field. An empty line follows the last. Any number that does not come back is a fault.
func (f *File) records(ctx context.Context, text lines, delimiter rune, width int, yield func(record) error) error {
	mark := string(delimiter)
	last := 0
	fill := func(w *bufio.Writer) error {
		write := func(number int, line []byte) error {
			last = number
			numbered := append(strconv.AppendInt(w.AvailableBuffer(), int64(number), 10), mark...)
			_, err := w.Write(append(append(numbered, line...), '\n'))
			return err
		}
		if err := text(write); err != nil {
			return err
		}
		return write(last+1, nil)
	}
	// A record is held back until the next shows that it was whole.
	var held, spare record
	next := 1
	err := f.piped(ctx, fill, func(name string) string { return readCSV(name, mark, width) }, func(b *row.Batch) error {
		for i, number := range row.Values[int64](&b.Columns[0]) {
			if held.line > 0 {
				if err := yield(held); err != nil {
					return err
				}
			}
			if number != int64(next) {
				return unreadLine{line: next}
			}
			held, spare = record{line: next, cells: spare.cells[:0]}, held
			next += held.take(b.Columns[1:], i, mark)
		}
		return nil
	})
	if err == nil && held.line != last {
		return unreadLine{line: max(held.line, 1), open: true}
	}
	return err
}

// readCSV has no spelling of NULL that can occur, so a NULL is a field that the line does not have.
func readCSV(name, delimiter string, width int) string {
	columns := []string{"line: 'BIGINT'"}
	for i := range width {
		columns = append(columns, fmt.Sprintf("c%d: 'VARCHAR'", i))
	}
	return fmt.Sprintf(`FROM read_csv(%s, auto_detect = false, header = false, columns = {%s}, delim = %s,
		quote = '"', escape = '"', nullstr = chr(10), null_padding = true, ignore_errors = true, parallel = false,
		compression = 'none', hive_partitioning = false, max_line_size = %d, buffer_size = %d)`,
		ast.Text(name), strings.Join(columns, ", "), ast.Text(delimiter), maxLineBytes+100, 2*maxLineBytes)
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
