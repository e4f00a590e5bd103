package datafile

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/stratad/stratad/internal/row"
)

// sighting is the first cell of some kind. Its line is 0 until there is one.
type sighting struct {
	line int
	cell string
}

func (s *sighting) note(line int, cell []byte) {
	if s.line == 0 {
		*s = sighting{line, string(cell[:min(len(cell), 80)])}
	}
}

func (s sighting) seen() bool { return s.line > 0 }

// column gathers what the cells of one CSV column show of their spelling.
type column struct {
	name string
	// values counts the cells that are not NULL, and the others count some of those.
	values, numbers, truths, times, amounts int64

	// Numbers that need one decimal mark, such as 2.5 and 2,5, and those that take either: 1.200 and 1,200.
	needsPoint, needsComma, eitherPoint, eitherComma sighting
	notNumber                                        sighting

	// layouts have fitted every time that is not ISO, up to notTime. They are nil before the first such.
	layouts              []Spelling
	eitherOrder, notTime sighting
	scratch              row.Column
}

// amount matches a number with a currency sign or a unit.
var amount = regexp.MustCompile(
	`^[-(]?(\p{Sc}\s?-?\d[\d.,]*|\d[\d.,]*([\s\x{a0}]?[\p{Sc}%]|[\s\x{a0}][\pL°]{1,3}))\)?$`)

func (c *column) see(line int, cell []byte) {
	if isNull(cell) {
		return
	}
	c.values++
	if c.truths+1 == c.values && boolean.fits(cell) {
		c.truths++
	}
	if c.amounts+1 == c.values && amount.Match(cell) {
		c.amounts++
	}
	c.seeNumber(line, cell)
	if !c.notTime.seen() {
		c.seeTime(line, cell)
	}
}

func (c *column) seeNumber(line int, cell []byte) {
	if _, rest := cutDigits(cell); len(rest) == 0 && cell[0] != '0' {
		c.numbers++
		return
	}
	var room [32]byte
	_, point := rewriteNumber(room[:0], cell, '.')
	_, comma := rewriteNumber(room[:0], cell, ',')
	switch {
	case !point && !comma:
		c.notNumber.note(line, cell)
		return
	case !comma:
		c.needsPoint.note(line, cell)
	case !point:
		c.needsComma.note(line, cell)
	case bytes.IndexByte(cell, '.') >= 0:
		c.eitherPoint.note(line, cell)
	case bytes.IndexByte(cell, ',') >= 0:
		c.eitherComma.note(line, cell)
	}
	c.numbers++
}

func (c *column) seeTime(line int, cell []byte) {
	if isISOTime(cell, &c.scratch) {
		c.times++
		return
	}
	candidates := c.layouts
	if candidates == nil {
		candidates = slices.Clone(DateLayouts)
	}
	// Nothing is written over unless one fits.
	fitting := candidates[:0]
	var first []byte
	for _, layout := range candidates {
		value, ok := layout.rewrite(nil, cell)
		if !ok {
			continue
		}
		fitting = append(fitting, layout)
		if first == nil {
			first = value
		} else if !bytes.Equal(first, value) {
			c.eitherOrder.note(line, cell)
		}
	}
	if len(fitting) == 0 {
		c.notTime.note(line, cell)
		return
	}
	c.layouts = fitting
	c.times++
}

func (c *column) mostlyNumbers() bool { return 2*c.numbers > c.values }

// ambiguity is the refusal of a cell that both spellings read.
func (c *column) ambiguity(s sighting, one, other Spelling) *Ambiguity {
	a := &Ambiguity{Date: one != Point, Line: s.line, Column: c.name, Value: s.cell}
	for i, spelling := range []Spelling{one, other} {
		value, _ := spelling.rewrite(nil, []byte(s.cell))
		a.Readings[i] = string(value)
	}
	return a
}
