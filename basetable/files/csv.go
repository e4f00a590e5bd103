package files

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/sql/ast"
)

// The header is looked for in this much of a file.
const (
	headBytes = 256 << 10
	headLines = 50
)

var (
	delimiters = []rune{',', ';', '\t', '|'}
	lineEnd    = regexp.MustCompile(`\r\n?|\n`)
	errNotUTF8 = errors.New("it is not UTF-8; save it in that encoding")
)

// head returns the first lines of a file.
func head(file io.Reader, compression string) (lines []string, err error) {
	switch compression {
	case "gzip":
		if file, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	case "zstd":
		decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		file = decoder
	}
	text, err := io.ReadAll(io.LimitReader(file, headBytes))
	lines = lineEnd.Split(string(bytes.TrimPrefix(text, []byte("\ufeff"))), headLines+1)
	return lines[:min(len(lines), headLines)], err
}

// layout is how one CSV file is written.
type layout struct {
	delimiter rune
	// skip counts the lines above the header.
	skip  int
	names []string
	// spaced is true where a space follows each delimiter, and so is no part of a value.
	spaced bool
}

// findLayout takes for the header the line and delimiter that give most of the table's columns. The engine's
// own detection goes by the number of fields, and takes a ragged row for the header or a title for names.
func findLayout(lines []string, def config.Table) (best layout) {
	c, candidates, most := def.Files.CSV, delimiters, -1
	if c.Delimiter != 0 {
		candidates = []rune{c.Delimiter}
	}
	for i, line := range lines {
		for _, delimiter := range candidates {
			reader := csv.NewReader(strings.NewReader(line))
			reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, true, delimiter != '\t' && delimiter != ' '
			names, _ := reader.Read() // an empty line has none
			matches := 0
			for k := range names {
				if names[k] = strings.TrimSpace(names[k]); reads(def, names[k]) {
					matches++
				}
			}
			if !c.Header && len(names) == len(c.Fields) {
				return layout{delimiter: delimiter, names: c.Fields}
			}
			if matches > most || (matches == most && len(best.names) < 2 && len(names) > len(best.names)) {
				best, most = layout{delimiter, i, names, len(names) > 1 && strings.Count(line, string(delimiter)+" ") >= len(names)-1}, matches
			}
		}
	}
	if !c.Header {
		return layout{delimiter: candidates[0], names: c.Fields}
	}
	return best
}

// reads reports whether a column is read from the field of this name.
func reads(def config.Table, name string) bool {
	return slices.ContainsFunc(def.Columns, func(c config.Column) bool { return c.Path != nil && strings.EqualFold(strings.Join(c.Path, "."), name) })
}

// csvRows returns SQL for the file's rows. Every field is text, since the table declares the types.
func (r *reading) csvRows(ctx context.Context, compression string) (string, error) {
	lines, err := head(io.NewSectionReader(r.File, 0, r.file.Size), compression)
	if err != nil {
		return "", err
	}
	l, c := findLayout(lines, r.def), r.def.Files.CSV
	if l.names == nil {
		return "", errors.New("it has no header; add one, or list its fields under csv.fields")
	}
	columns, seen := make([]string, len(l.names)), map[string]bool{}
	for i, name := range l.names {
		switch twice := seen[strings.ToLower(name)]; {
		case !utf8.ValidString(name) || strings.Contains(name, "\x00"):
			return "", errNotUTF8
		case twice && reads(r.def, name):
			return "", fmt.Errorf("it has two columns named %q; rename one", name)
		case twice || name == "":
			name = fmt.Sprintf("#%d", i+1)
		}
		columns[i], seen[strings.ToLower(name)] = ast.Text(name)+": 'VARCHAR'", true
	}
	values := "*"
	if l.spaced {
		values = "nullif(nullif(ltrim(COLUMNS(*)), ''), " + ast.Text(c.Null) + `) AS "\0"`
	}
	read := func(header bool) string {
		return fmt.Sprintf(`read_csv(%s, auto_detect = false, columns = {%s}, header = %t, skip = %d, delim = %s, quote = '"', escape = '"',
			nullstr = ['', %s], compression = '%s', hive_partitioning = false, buffer_size = 8000000)`,
			ast.Text(r.name()), strings.Join(columns, ", "), header, l.skip, ast.Text(string(l.delimiter)), ast.Text(c.Null), compression)
	}
	if l.skip > 0 {
		if err := r.checkSkip(ctx, read(false), l); err != nil {
			return "", err
		}
	}
	// Spreadsheets write an empty row as a line of delimiters.
	return fmt.Sprintf(`(SELECT * EXCLUDE ("#any") FROM (SELECT *, coalesce(*COLUMNS(*)) AS "#any" FROM (SELECT %s FROM %s)) WHERE "#any" IS NOT NULL)`,
		values, read(c.Header)), nil
}

// checkSkip fails unless the first of the rows is the header. Where the engine counts
// the lines above it differently, it would drop rows, or all of them, without a word.
func (r *reading) checkSkip(ctx context.Context, rows string, l layout) error {
	first, err := r.db.Query(ctx, "FROM "+rows+" LIMIT 1")
	if err != nil {
		return err
	}
	found := first.Len() == 1
	for i, name := range l.names {
		found = found && (!reads(r.def, name) || strings.Contains(first.Columns[i].Text(0), name))
	}
	if !found {
		return fmt.Errorf("the lines above its header on line %d have another kind of line ending, or an open quote; remove them", l.skip+1)
	}
	return nil
}
