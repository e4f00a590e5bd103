package produce

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// The header is looked for in this much of a file.
const (
	headBytes   = 256 << 10
	headRecords = 200
)

// sheet is how a CSV file is laid out. DuckDB's detection takes a title for the names and
// chooses between day and month without a word, so the engine does not read these files.
type sheet struct {
	delimiter rune
	// headerLine counts from 1.
	headerLine int
	names      []string
}

func newReader(text io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
	return reader
}

func filled(record []string) (n int) {
	for _, cell := range record {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// findSheet takes the delimiter that gives most lines one width, and for the header the first line that is mostly filled.
func findSheet(head []byte) sheet {
	best, most := sheet{delimiter: ',', headerLine: 1}, 0
	for _, delimiter := range "\t;|," {
		reader := newReader(bytes.NewReader(head), delimiter)
		reader.LazyQuotes = true
		var candidates []sheet
		// By width: the lines that have it, and the most cells that one of those fills.
		lines, fills, width := map[int]int{}, map[int]int{}, 0
		for range headRecords {
			record, err := reader.Read()
			if err != nil {
				break
			}
			if line, _ := reader.FieldPos(0); filled(record) > 0 && !strings.HasPrefix(record[0], "# ") {
				candidates = append(candidates, sheet{delimiter, line, record})
				if n := len(record); n > 1 {
					if lines[n], fills[n] = lines[n]+1, max(fills[n], filled(record)); lines[n] > lines[width] {
						width = n
					}
				}
			}
		}
		agreeing, fullest := lines[width], max(1, fills[width])
		if 2*agreeing < len(candidates) && agreeing < 2 {
			fullest, agreeing = 1, 0
		}
		if candidates != nil && (agreeing > most || (most == 0 && delimiter == ',')) {
			most, best = agreeing, candidates[slices.IndexFunc(candidates, func(s sheet) bool {
				n := filled(s.names)
				if s.names[0] == "" && n == len(s.names)-1 {
					n++ // a data frame's index has no name
				}
				return 3*n > 2*fullest
			})]
		}
	}
	return best
}

func (s *sheet) checkNames() error {
	seen := map[string]bool{}
	for i, name := range s.names {
		name = strings.TrimSpace(name)
		switch s.names[i] = name; {
		case !utf8.ValidString(name) || strings.Contains(name, "\x00"):
			return errNotUTF8
		case plainNumber.MatchString(name):
			return fmt.Errorf("line %d has %s where a column's name should be; give the file a header of names", s.headerLine, name)
		case name != "" && seen[name]:
			return fmt.Errorf("line %d names two columns %q; rename one", s.headerLine, name)
		}
		seen[name] = true
	}
	return nil
}

// firstLine passes over line ends in quotes, and over a quote that is never closed.
var firstLine = regexp.MustCompile(`^("[^"]*"|[^\r\n])*\r*\n?`)

// withLines is withText for a file whose lines may end in a bare carriage return, as Excel's "CSV (Macintosh)" has them.
func (f *File) withLines(use func(*bufio.Reader) error) error {
	return f.withText(func(text *bufio.Reader) error {
		head, _ := text.Peek(headBytes) // reading the rows reports any failure
		if end := firstLine.Find(head); !bytes.HasSuffix(end, []byte("\r")) {
			return use(text)
		}
		return use(bufio.NewReaderSize(returnsToFeeds{text}, headBytes))
	})
}

// returnsToFeeds leaves all other bytes alone, so that text which is not UTF-8 is still noticed.
type returnsToFeeds struct{ io.Reader }

func (r returnsToFeeds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

// eachRecord gives each row below the header, with a cell for each name.
func (f *File) eachRecord(ctx context.Context, s sheet, yield func(line int, cells []string) error) error {
	return f.withLines(func(text *bufio.Reader) error {
		for range s.headerLine - 1 {
			if _, err := text.ReadString('\n'); err != nil {
				return err
			}
		}
		reader := newReader(text, s.delimiter)
		reader.ReuseRecord = true
		named := len(s.names)
		for named > 0 && s.names[named-1] == "" {
			named--
		}
		for first := true; ctx.Err() == nil; first = false {
			cells, err := reader.Read()
			if fault, ok := errors.AsType[*csv.ParseError](err); ok {
				return fmt.Errorf("line %d: %w; put the field in double quotes, and write each quote in it twice", fault.StartLine+s.headerLine-1, fault.Err)
			} else if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			line, _ := reader.FieldPos(0)
			switch line += s.headerLine - 1; {
			case first || filled(cells) == 0 || slices.Equal(cells, s.names):
			case len(cells) < named || (len(cells) > len(s.names) && filled(cells[len(s.names):]) > 0):
				return fmt.Errorf("line %d has %d fields, and the header on line %d has %d; mend or remove that line", line, len(cells), s.headerLine, named)
			case slices.ContainsFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }):
				return fmt.Errorf("line %d: %w", line, errNotUTF8)
			default:
				for len(cells) < len(s.names) {
					cells = append(cells, "")
				}
				if err := yield(line, cells[:len(s.names)]); err != nil {
					return err
				}
			}
		}
		return ctx.Err()
	})
}

var totalWord = regexp.MustCompile(`(?i)^\s*(grand |sub)?(totals?|sum):?\s*$`)

func (f *File) readCSV(ctx context.Context) error {
	var s sheet
	if err := f.withLines(func(text *bufio.Reader) error {
		head, _ := text.Peek(headBytes) // reading the rows reports any failure
		s = findSheet(head)
		return s.checkNames()
	}); err != nil {
		return err
	}
	columns := make([]column, len(s.names))
	for i, name := range s.names {
		columns[i] = newColumn(cmp.Or(name, fmt.Sprint("column", i+1)), s.delimiter)
	}
	var lastLine int
	var last []string
	var mayBeLong bool
	if err := f.eachRecord(ctx, s, func(line int, cells []string) error {
		f.Rows++
		size := 0
		for i, cell := range cells {
			columns[i].see(line, cell)
			size += len(columns[i].name) + len(cell) + 2
		}
		// JSON spells no byte with more than six.
		mayBeLong = mayBeLong || 6*size > maxMessageBytes
		lastLine, last = line, append(last[:0], cells...)
		return nil
	}); err != nil {
		return err
	}
	if slices.ContainsFunc(last, totalWord.MatchString) {
		f.Warnings = append(f.Warnings, fmt.Sprintf("%s: line %d looks like a total, and counts as a row; if it is one, remove it", f.Path, lastLine))
	}
	for i := range columns {
		if doubt := columns[i].settle(); doubt != "" {
			f.Warnings = append(f.Warnings, f.Path+": "+doubt)
		}
	}
	f.Each = func(ctx context.Context, yield func([]byte) error) error {
		var w jx.Writer
		return f.eachRecord(ctx, s, func(_ int, cells []string) error {
			w.Reset()
			w.ObjStart()
			for i, cell := range cells {
				if s.names[i] == "" && columns[i].values == 0 {
					continue
				}
				if len(w.Buf) > 1 {
					w.Comma()
				}
				w.FieldStart(columns[i].name)
				columns[i].write(&w, cell)
			}
			w.ObjEnd()
			return yield(w.Buf)
		})
	}
	if mayBeLong {
		return f.measure(ctx)
	}
	return nil
}
