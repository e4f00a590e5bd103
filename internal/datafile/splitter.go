package datafile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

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

// pieceBytes is how much text the engine gets for one query. It keeps all that it has read from a pipe.
const pieceBytes = 3 << 20

// splitter has the engine split lines into fields.
//
// Left to itself, the engine refuses mixed line ends, does not tell which line a row is from, and drops all
// that follows an open quote without a word. So each line goes to it with one kind of end, and with its
// number as a first field. An empty line follows the last. Any number that does not come back is a fault.
type splitter struct {
	*File
	delimiter string
	// width is the most fields that a record may have.
	width      int
	pieceBytes int
	yield      func(record) error

	// piece has the numbered lines from first on, and starts where each of them begins.
	piece  []byte
	starts []int
	first  int
}

// records gives each record of the text. Its list of cells lasts until the next.
func (f *File) records(ctx context.Context, text lines, delimiter rune, width int, yield func(record) error) error {
	s := splitter{File: f, delimiter: string(delimiter), width: width, pieceBytes: pieceBytes, yield: yield}
	return s.run(ctx, text)
}

func (s *splitter) run(ctx context.Context, text lines) error {
	s.first = 1
	carried := 0
	err := text(func(number int, line []byte) error {
		s.starts = append(s.starts, len(s.piece))
		s.piece = s.appendLine(s.piece, number, line)
		if len(s.piece)-carried < s.pieceBytes {
			return nil
		}
		err := s.splitPiece(ctx)
		// A field in quotes may go on in the next piece, which then starts with its record.
		done, from := len(s.starts), len(s.piece)
		if unread, ok := errors.AsType[unreadLine](err); ok && unread.open {
			done = unread.line - s.first
			from = s.starts[done]
		} else if err != nil {
			return err
		}
		carried = len(s.piece) - from
		if carried > maxLineBytes {
			return err
		}
		s.piece, s.starts, s.first = slices.Delete(s.piece, 0, from), slices.Delete(s.starts, 0, done), s.first+done
		for i := range s.starts {
			s.starts[i] -= from
		}
		return nil
	})
	if err != nil || len(s.piece) == 0 {
		return err
	}
	return s.splitPiece(ctx)
}

func (s *splitter) appendLine(to []byte, number int, line []byte) []byte {
	to = append(strconv.AppendInt(to, int64(number), 10), s.delimiter...)
	return append(append(to, line...), '\n')
}

func (s *splitter) splitPiece(ctx context.Context) error {
	end := s.first + len(s.starts)
	query := func(name string) string { return readCSV(name, s.delimiter, s.width) }
	// A record is held back until the next shows that it was whole.
	var held, spare record
	next := s.first
	err := s.piped(ctx, s.appendLine(s.piece, end, nil), query, func(b *row.Batch) error {
		for i, number := range row.Values[int64](b.Column("line")) {
			if held.line > 0 {
				if err := s.yield(held); err != nil {
					return err
				}
			}
			if number != int64(next) {
				return unreadLine{line: next}
			}
			held, spare = record{line: next, cells: spare.cells[:0]}, held
			next += held.take(b.Columns[1:], i, s.delimiter)
		}
		return nil
	})
	if err == nil && held.line != end {
		return unreadLine{line: max(held.line, s.first), open: true}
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
