package decode

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// reader reads an object in two steps: it notes where each wanted field's value lies, and then
// converts those. So a field's own name wins over one in another case, whichever comes first.
type reader struct {
	scanner
	declarations
	defs    []config.Column
	columns []row.Column

	// found is whether the present row has any column.
	found bool
	// unavailable is called for each column that has Debezium's placeholder. If it is nil, that is plain text.
	unavailable func(column int)
	// repeated counts the bytes that the message's rows have taken from their parents.
	repeated int

	unescaper               jx.Decoder
	unescaped, lower, spelt []byte
}

func (d *reader) start(text []byte, columns []row.Column) {
	d.text, d.err, d.columns, d.repeated = text, nil, columns, 0
	d.passed = d.knownSchema(text)
	if !utf8.Valid(text) {
		d.err = errNotUTF8
	}
}

func (d *reader) fail(err error) int {
	d.err = err
	return broken
}

// enter passes the object or the array at i, and notes where the values of the parent's children lie.
func (d *reader) enter(parent *field, i, depth int) int {
	for _, f := range parent.children {
		f.match = absent
	}
	if d.text[i] == '[' {
		return d.array(parent, i, depth)
	}
	// Producers mostly send the fields in one order, so the one that came next last time is tried first.
	expected := &parent.first
	i, more := d.open(i, depth)
	for more {
		var end int
		if f := *expected; f != nil && strings.HasPrefix(view(d.text[i:]), f.key) {
			i = d.blanks(i + len(f.key))
			end = d.value(i, depth+1)
			f.claim(exact, i, end)
			expected = &f.follower
		} else if f, end = d.member(parent, i, depth); f != nil && f.key != "" {
			*expected, expected = f, &f.follower
		}
		i, more = d.separator(end, '}')
	}
	return i
}

// leadsOn reports whether the value at i can have the parent's children.
func (d *reader) leadsOn(parent *field, i int) bool {
	return d.at(i) == '{' || (d.at(i) == '[' && parent.hasOnlyPositions())
}

func (d *reader) array(parent *field, i, depth int) int {
	i, more := d.open(i, depth)
	for position := 0; more; position++ {
		end := d.value(i, depth+1)
		if f := parent.positions[position]; f != nil {
			f.claim(exact, i, end)
		}
		i, more = d.separator(end, ']')
	}
	return i
}

// member passes any name and its value, and returns the child that has that very name.
func (d *reader) member(parent *field, i, depth int) (*field, int) {
	name, i := d.key(i)
	if i == broken {
		return nil, broken
	}
	i = d.blanks(i)
	end := d.value(i, depth+1)
	name = d.unquote(name)
	d.lower = appendLower(d.lower[:0], name)
	return parent.claimChild(name, d.lower, i, end), end
}

// unquote returns the text of a string that the scanner has passed. It lasts until the next call.
func (d *reader) unquote(quoted []byte) []byte {
	if !hasEscape(quoted) {
		return quoted[1 : len(quoted)-1]
	}
	d.unescaper.ResetBytes(quoted)
	d.unescaped, _ = d.unescaper.StrAppend(d.unescaped[:0]) // its syntax has been checked
	return d.unescaped
}

// valueOf returns a field's JSON, or nil if its object, which has been passed, lacks it.
func (d *reader) valueOf(f *field) []byte {
	if f.match == absent {
		return nil
	}
	return d.text[f.from:f.to]
}

func givenTwice(f *field) error {
	if f.match == otherCaseTwice {
		return fmt.Errorf("%s: only letter case tells which field is meant; spell the path as the message does", f.path)
	}
	return fmt.Errorf("%s: the message gives it twice", f.path)
}

// fill appends to every column below the parent, whose object has been passed.
func (d *reader) fill(parent *field, depth int) error {
	for _, f := range parent.children {
		switch {
		case f.match == exactTwice || f.match == otherCaseTwice:
			return givenTwice(f)
		case f.match == absent || d.text[f.from] == 'n':
			d.found = d.found || (f.match != absent && f.columns != nil)
			f.eachColumn(d.appendNull)
			continue
		}
		value := d.text[f.from:f.to]
		if d.unavailable != nil && IsUnavailable(value) {
			d.found = true
			f.eachColumn(d.unavailable)
			continue
		}
		for _, i := range f.columns {
			d.found = true
			if err := d.appendValue(i, value); err != nil {
				return err
			}
		}
		if f.children == nil {
			continue
		}
		if err := d.fillBelow(f, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (d *reader) fillBelow(f *field, depth int) error {
	if !d.leadsOn(f, f.from) {
		hint := ""
		if d.text[f.from] == '[' {
			hint = "; name a position, as in " + f.path + ".0, or make its items rows with rows_path"
		}
		return fmt.Errorf("%s: %.80q is not an object, and a column's path leads through it%s",
			f.path, d.valueOf(f), hint)
	}
	d.enter(f, f.from, depth)
	if err := d.refuseChange(f); err != nil {
		return err
	}
	// An empty array is how a message says that it has no first item.
	d.found = d.found || d.text[f.from] == '['
	return d.fill(f, depth)
}

func (d *reader) appendNull(column int) { d.columns[column].AppendNull() }

func (d *reader) appendValue(column int, value []byte) (err error) {
	text, def := value, &d.defs[column]
	quoted := value[0] == '"'
	if quoted {
		text = d.unquote(value)
	}
	// Kafka Connect can be switched from base64 to plain numbers, and 1234 is base64 too.
	plain := !quoted
	switch meaning := d.meaningOf(column); {
	case value[0] == '{' && def.Type.Numeric():
		d.spelt, err = spellVariableScale(d.spelt[:0], value)
		text = d.spelt
	case meaning != nil:
		d.spelt, err = meaning.spell(d.spelt[:0], text, quoted)
		text, plain = d.spelt, true
	}
	if err != nil {
		return fmt.Errorf("%s: %.80q %w", def.Name, value, err)
	}
	if plain && def.Base64 {
		def = &config.Column{Name: def.Name, Type: def.Type}
	}
	err = AppendText(&d.columns[column], def, text)
	if err != nil && d.spellsAll && !plain && def.Type.Kind == row.Decimal && errors.Is(err, errNotNumber) {
		return fmt.Errorf("%w; if it is in base64, give the column `encoding: base64` and the source's scale", err)
	}
	return err
}

// maxRepeated keeps a long value of a parent with many rows from taking all memory.
const maxRepeated = 64 << 20

var errRepeated = fmt.Errorf("the values that its rows share pass the limit of %d MiB in all; "+
	"send fewer rows in a message", maxRepeated>>20)

// repeat gives the last value of some columns to so many more rows.
func (d *reader) repeat(columns []int, more int) error {
	for _, i := range columns {
		c := &d.columns[i]
		last := c.Len() - 1
		if d.repeated += more * len(c.Bytes(last)); d.repeated > maxRepeated {
			return errRepeated
		}
		for range more {
			c.AppendFrom(c, last)
		}
	}
	return nil
}
