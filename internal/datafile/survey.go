package datafile

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/config"
)

// survey is the first pass over a CSV file, which settles how each column is spelt.
type survey struct {
	csvFile
	Report
	columns []column
	// shown is the decimal mark that the columns of numbers need, where they agree. mixed is true where they do not.
	shown Spelling
	mixed bool
}

func (f csvFile) survey(ctx context.Context, declared []config.Column) (*survey, error) {
	report, err := f.findHeader(ctx, declared)
	if err != nil {
		return nil, err
	}
	s := &survey{csvFile: f, Report: report}
	s.Layout.Spellings = map[int]Spelling{}
	var last record
	body := &body{csvFile: f, Layout: s.Layout}
	body.start = func(names []string) error {
		s.Names, s.columns = names, make([]column, len(names))
		for i, name := range names {
			s.columns[i].name = name
		}
		return nil
	}
	err = body.each(ctx, func(r record) error {
		s.Rows++
		for i, cell := range r.cells {
			s.columns[i].see(r.line, cell)
		}
		last = record{r.line, append(last.cells[:0], r.cells...)}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if body.repeated > 0 {
		s.warn("line %d repeats the header, and such lines are skipped", body.repeated)
	}
	point := slices.ContainsFunc(s.columns, func(c column) bool { return c.mostlyNumbers() && c.needsPoint.seen() })
	comma := slices.ContainsFunc(s.columns, func(c column) bool { return c.mostlyNumbers() && c.needsComma.seen() })
	switch {
	case point && comma:
		s.mixed = true
	case point:
		s.shown = Point
	case comma:
		s.shown = Comma
	}
	return s, s.refuseTotal(ctx, last)
}

func (s *survey) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// decimalMark goes by the user's word, then by the column, then by the rest of the file.
// whole is true for a column that is known to have no fractions.
func (s *survey) decimalMark(c *column, whole bool) (Spelling, error) {
	either := cmp.Or(c.eitherComma, c.eitherPoint)
	// Semicolons part the fields where commas are decimal marks.
	semicolons := s.Layout.Delimiter == ';'
	switch {
	case s.Decimal != asText:
		return s.Decimal, nil
	case c.needsPoint.seen() && c.needsComma.seen():
		return asText, fmt.Errorf("line %d: %s: %q has another decimal mark than %q on line %d; use one for both",
			c.needsComma.line, c.name, c.needsComma.cell, c.needsPoint.cell, c.needsPoint.line)
	case c.needsComma.seen():
		return Comma, nil
	case c.needsPoint.seen() || !either.seen():
		return Point, nil
	case s.shown == Comma && semicolons:
		return Comma, nil
	case s.shown == Point && (!semicolons || !c.eitherComma.seen()):
		return Point, nil
	case s.shown == asText && !s.mixed && !semicolons && !c.eitherComma.seen() && !whole:
		// Nothing in the file speaks against reading 1.234 as a program would have written it.
		return Point, nil
	}
	return asText, c.ambiguity(either, Point, Comma)
}

func (s *survey) timeSpelling(c *column) (Spelling, error) {
	switch {
	case c.layouts == nil:
		return isoTime, nil
	case len(c.layouts) == 1 || !c.eitherOrder.seen() || c.notTime.seen():
		return c.layouts[0], nil
	}
	for _, layout := range c.layouts {
		dayFirst := strings.HasPrefix(string(layout), "%d")
		if (dayFirst && s.DateOrder == DayFirst) || (!dayFirst && s.DateOrder == MonthFirst) {
			return layout, nil
		}
	}
	return asText, c.ambiguity(c.eitherOrder, c.layouts[0], c.layouts[1])
}

// spellingFor is for a column whose type a table declares. The cells that do not fit are refused when they are read.
func (s *survey) spellingFor(c *column, def config.Column) (Spelling, error) {
	switch {
	case def.Type.Numeric():
		return s.decimalMark(c, !def.Type.Float() && def.Type.Scale == 0)
	case def.Type.Temporal() && def.Layout == "" && def.Unit == "":
		return s.timeSpelling(c)
	}
	return asText, nil
}

// spellingOf is for a column of no known type. It is text unless one spelling fits all of it.
func (s *survey) spellingOf(c *column) (Spelling, error) {
	switch {
	case c.values == 0:
		return asText, nil
	case c.truths == c.values:
		return boolean, nil
	case c.times == c.values:
		return s.timeSpelling(c)
	case c.amounts == c.values:
		s.warn("line %d: %s: %.40q has a sign or a unit, so the column is text; to sum it, save it as plain numbers",
			c.notNumber.line, c.name, c.notNumber.cell)
	case c.times > 0 && !c.mostlyNumbers():
		s.warn("line %d: %s: %.40q does not fit the times above it, so the column is text",
			c.notTime.line, c.name, c.notTime.cell)
	}
	if !c.mostlyNumbers() {
		return asText, nil
	}
	mark, err := s.decimalMark(c, false)
	odd := cmp.Or(c.notNumber, c.needsComma)
	if mark == Comma || !c.needsComma.seen() {
		odd = c.notNumber
	}
	if mark == Comma {
		odd = cmp.Or(odd, c.needsPoint)
	}
	if !odd.seen() {
		return mark, err
	}
	// A numeric column of a table would take the text 1.200 for a fraction.
	if mark != Point && c.eitherPoint.seen() && (c.needsComma.seen() || !c.needsPoint.seen()) {
		return asText, fmt.Errorf("line %d: %s: %.40q is among numbers such as %s, which would change their meaning "+
			"as text; mend or remove it", odd.line, c.name, odd.cell, c.eitherPoint.cell)
	}
	s.warn("line %d: %s: %.40q is among numbers, so the column is text; a numeric column rejects that row",
		odd.line, c.name, odd.cell)
	return asText, nil
}

var totalWord = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|sum):?$`)

// refuseTotal fails if the last row says that it is a total, and has the sum of a column above it.
func (s *survey) refuseTotal(ctx context.Context, last record) error {
	if s.Rows < 2 || !slices.ContainsFunc(last.cells, totalWord.Match) {
		return nil
	}
	marks := make([]Spelling, len(s.columns))
	for i := range s.columns {
		marks[i], _ = s.decimalMark(&s.columns[i], false) // a column in doubt adds up to nothing
	}
	number := func(r record, i int) float64 {
		text, ok := marks[i].rewrite(nil, r.cells[i])
		if !ok {
			return 0
		}
		v, _ := strconv.ParseFloat(string(text), 64) // too large is infinite, which equals no sum
		return v
	}
	sums := make([]float64, len(s.columns))
	body := &body{csvFile: s.csvFile, Layout: s.Layout}
	err := body.each(ctx, func(r record) error {
		for i := 0; i < len(sums) && r.line < last.line; i++ {
			sums[i] += number(r, i)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, sum := range sums {
		// A sheet adds up before it rounds.
		if math.Abs(number(last, i)-sum) < math.Abs(sum)/1000 {
			return fmt.Errorf("line %d is a total of the rows above it, and would double them; remove it", last.line)
		}
	}
	s.warn("line %d looks like a total, but counts as a row, since no column adds up to it", last.line)
	return nil
}
