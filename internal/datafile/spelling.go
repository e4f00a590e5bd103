package datafile

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/row"
)

// Spelling is how a CSV column writes its values: one of the constants, or one of DateLayouts.
type Spelling string

// The spellings that are no layouts.
const (
	asText Spelling = ""
	// Point and Comma are numbers, by their decimal mark.
	Point   Spelling = "point"
	Comma   Spelling = "comma"
	boolean Spelling = "boolean"
	isoTime Spelling = "iso"
)

// DateOrder is which of the day and the month comes first.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// rewrite appends a cell's value as a message would have it, if the cell has this spelling.
func (s Spelling) rewrite(to, cell []byte) (value []byte, ok bool) {
	switch s {
	case Point:
		return rewriteNumber(to, cell, '.')
	case Comma:
		return rewriteNumber(to, cell, ',')
	case boolean:
		for _, word := range []string{"true", "false"} {
			if bytes.EqualFold(cell, []byte(word)) {
				return append(to, word...), true
			}
		}
		return to, false
	case asText, isoTime:
		return to, false
	}
	t, err := time.Parse(goLayouts[s], string(cell))
	if strings.Contains(string(s), "%M") {
		return t.AppendFormat(to, "2006-01-02 15:04:05.999999"), err == nil
	}
	return t.AppendFormat(to, time.DateOnly), err == nil
}

// DateLayouts are the spellings of times, beside the ISO ones, that are known unasked. All have the year in full.
var DateLayouts = func() (layouts []Spelling) {
	dates := []Spelling{
		"%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d",
		"%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y",
	}
	for _, date := range dates {
		for _, clock := range []Spelling{"", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "T%H:%M:%S"} {
			layouts = append(layouts, date+clock)
		}
	}
	return layouts
}()

var goLayouts = func() map[Spelling]string {
	layouts := map[Spelling]string{}
	for _, s := range DateLayouts {
		layouts[s], _ = config.TimeLayout(string(s)) // the tests read every one
	}
	return layouts
}()

func (s Spelling) fits(cell []byte) bool {
	var room [32]byte
	_, ok := s.rewrite(room[:0], cell)
	return ok
}

var timestampColumn = &config.Column{Type: row.Timestamp.Type()}

func isISOTime(cell []byte, scratch *row.Column) bool {
	return len(cell) >= len(time.DateOnly) && cell[4] == '-' && decode.Fits(timestampColumn, cell, scratch)
}

// isValue reports whether a cell is a number or a time, in any spelling.
func isValue(cell []byte) bool {
	fits := func(s Spelling) bool { return s.fits(cell) }
	return bytes.ContainsAny(cell, "0123456789") &&
		(fits(Point) || fits(Comma) || isISOTime(cell, new(row.Column)) || slices.ContainsFunc(DateLayouts, fits))
}

var nullWords = []string{"na", "n/a", "#n/a", "nan", "null", "none", `\n`, "-"}

// isNull reports whether a cell stands for no value among numbers, truths and times. Among texts a word is text.
func isNull(cell []byte) bool {
	if len(cell) == 0 || len(cell) > 4 || isDigit(cell[0]) {
		return len(cell) == 0
	}
	return slices.ContainsFunc(nullWords, func(word string) bool { return bytes.EqualFold(cell, []byte(word)) })
}
