package datafile

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
)

// header is one delimiter's account of where a file's rows start.
//
// The engine can detect that too, but takes the commonest width for the right one and skips the lines above it.
// Here the first line is the header, unless something shows that it is a title.
type header struct {
	head
	// index is among the head's records, and -1 for a file with no header.
	index int
	// matches counts the table's columns that it names.
	matches int
	warning string
	fault   error
}

// findHeader fills in all of a layout but its spellings. The table's columns, if there are any, help.
func (f *File) findHeader(ctx context.Context, columns []config.Column) (Report, error) {
	start, err := f.excerpt(1)
	if err != nil {
		return Report{}, err
	}
	delimiters := slices.DeleteFunc([]rune("\t;|,"), func(d rune) bool { return start.most(d) == 0 })
	if f.Delimiter != 0 {
		delimiters = []rune{f.Delimiter}
	} else if !slices.Contains(delimiters, ',') {
		delimiters = append(delimiters, ',') // for a file of one column, whose values may hold the others
	}
	var candidates []header
	for _, delimiter := range delimiters {
		split, err := f.split(ctx, start, delimiter)
		if err != nil {
			return Report{}, err
		}
		candidates = append(candidates, f.headerOf(split, columns))
	}
	best := slices.MaxFunc(candidates, func(a, b header) int { return slices.Compare(f.merits(a), f.merits(b)) })
	const spareFields = 2
	width := max(best.widest, len(f.Fields)) + spareFields
	report := Report{Layout: Layout{Delimiter: best.delimiter, Width: width}}
	if best.index >= 0 {
		report.Layout.HeaderLine = best.records[best.index].line
	}
	if best.warning != "" {
		report.Warnings = []string{best.warning}
	}
	return report, best.fault
}

// merits ranks delimiters: by the table's names that they show, then by whether all rows fit, then by how many.
func (f *File) merits(h header) []int {
	names := len(f.Fields)
	if h.index >= 0 {
		names = len(h.records[h.index].cells)
	}
	fits := 1
	ragged := slices.ContainsFunc(h.records[h.index+1:], func(r record) bool { return len(r.cells) != names })
	if ragged || h.fault != nil || (h.unread.line > 0 && h.agreeing == 0) {
		fits = 0
	}
	return []int{h.matches, fits, h.agreeing}
}

func (f *File) headerOf(split head, columns []config.Column) header {
	h := header{head: split, index: -1}
	if f.Fields != nil {
		return h
	}
	for i, r := range h.records {
		matches := 0
		for _, c := range columns {
			name := []byte(fieldName(c))
			if slices.ContainsFunc(r.cells, func(cell []byte) bool { return bytes.EqualFold(cell, name) }) {
				matches++
			}
		}
		if matches > h.matches {
			h.index, h.matches = i, matches
		}
	}
	switch {
	case h.matches > 0:
		h.passTitles(true)
	case len(h.records) > 0:
		h.findNames()
	case h.unread.line > 0:
		h.fault = h.unread
	}
	return h
}

func fieldName(c config.Column) string { return strings.Join(c.Path, ".") }

// findNames takes the first line that is about as full as the rows are.
func (h *header) findNames() {
	fullest := 1
	for _, r := range h.records {
		if len(r.cells) == h.usual && (h.agreeing > 1 || 2*h.agreeing >= len(h.records)) {
			fullest = max(fullest, r.filled())
		}
	}
	h.index = max(0, slices.IndexFunc(h.records, func(r record) bool { return r.full(fullest) && !r.remark() }))
	shown := h.index > 0 && h.namesOverValues()
	if first := h.records[0]; !shown && first.full(fullest) && !first.hint() {
		h.index = 0
	}
	h.passTitles(shown)
	names := h.records[h.index]
	if i := slices.IndexFunc(names.cells, isValue); i >= 0 && h.fault == nil {
		h.fault = fmt.Errorf("line %d has %s where a column's name should be; give the file a header of names",
			names.line, names.cells[i])
	}
	if h.fault == nil && !h.namesOverValues() {
		h.doubtNames()
	}
}

// address matches an e-mail address or a URL.
var address = regexp.MustCompile(`^([^\s@]+@[^\s@]+\.\pL+|https?://\S+)$`)

// doubtNames looks for signs that a header above nothing but text is a row: a column's name is seldom among its values.
func (h *header) doubtNames() {
	names := h.records[h.index]
	for i, name := range names.cells {
		var lines []int
		for _, r := range h.records[h.index+1:] {
			// A line that is all the same is the header again, as in joined files.
			if len(name) > 0 && i < len(r.cells) && bytes.Equal(r.cells[i], name) && !slices.EqualFunc(r.cells, names.cells, bytes.Equal) {
				lines = append(lines, r.line)
			}
		}
		switch {
		case len(lines) > 1 || address.Match(name):
			h.fault = fmt.Errorf("line %d has %.80q, which looks like a value, where a column's name should be; "+
				"give the file a header of names", names.line, name)
		case len(lines) == 1 && h.warning == "":
			h.warning = fmt.Sprintf("line %d is taken for the header, though line %d has its %.80q as a value; "+
				"if it is a row, give the file a header of names", names.line, lines[0], name)
		}
	}
}

// full reports whether the record fills over two thirds of so many fields.
func (r record) full(fields int) bool {
	n := r.filled()
	if len(r.cells[0]) == 0 && n == len(r.cells)-1 {
		n++ // a data frame's index has no name
	}
	return 3*n > 2*fields
}

// hint reports whether the record tells a spreadsheet the delimiter.
func (r record) hint() bool { return bytes.HasPrefix(r.cells[0], []byte("sep=")) && r.filled() == 1 }

func (r record) remark() bool { return r.hint() || bytes.HasPrefix(r.cells[0], []byte("# ")) }

// namesOverValues reports whether the header has only words, and one of them above numbers or times.
func (h *header) namesOverValues() bool {
	names := h.records[h.index].cells
	if slices.ContainsFunc(names, isValue) {
		return false
	}
	for i, name := range names {
		values, words := 0, 0
		for _, r := range h.records[h.index+1:] {
			switch {
			case i >= len(r.cells) || isNull(r.cells[i]):
			case isValue(r.cells[i]):
				values++
			default:
				words++
			}
		}
		if !isNull(name) && values > 4*words {
			return true
		}
	}
	return false
}

// passTitles judges the lines above the header. sure is true where the header is known to be one.
func (h *header) passTitles(sure bool) {
	names := h.records[h.index]
	titles := slices.DeleteFunc(slices.Clone(h.records[:h.index]), record.remark)
	if len(titles) == 0 {
		return
	}
	first, last := titles[0], titles[len(titles)-1]
	oneCell := !slices.ContainsFunc(titles, func(r record) bool { return r.filled() > 1 })
	apart := last.line+1 < names.line
	likeRow := len(last.cells) == len(names.cells) && last.full(names.filled())
	switch {
	case sure && likeRow && !apart:
		h.fault = fmt.Errorf("line %d looks like a row, and is above the header on line %d; "+
			"move or remove it, or put an empty line below it", last.line, names.line)
	case !sure && (!oneCell || (len(titles) > 1 && !apart)):
		h.fault = fmt.Errorf("line %d has %d fields, and the header on line %d has %d; "+
			"mend that line, or remove what is above the real header",
			names.line, names.filled(), first.line, first.filled())
	case sure && oneCell && !likeRow:
	case len(titles) == 1:
		h.warning = fmt.Sprintf("line %d is taken for a title, and line %d for the header", first.line, names.line)
	default:
		h.warning = fmt.Sprintf("lines %d to %d are taken for titles, and line %d for the header",
			first.line, last.line, names.line)
	}
}
