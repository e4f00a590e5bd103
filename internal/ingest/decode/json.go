package decode

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// jsonFormat reads an object in two steps: it notes where each wanted field's value lies, and then
// converts those. So a field's own name wins over one in another case, whichever comes first.
type jsonFormat struct {
	scanner
	defs []config.Column
	// envelope leads to the rows, and has no child if they are the message itself.
	envelope, root field

	columns []row.Column
	rows    int
	// found is whether the present row has any column.
	found            bool
	unescaper        jx.Decoder
	unescaped, lower []byte
}

func newJSON(table config.Table) *jsonFormat {
	d := &jsonFormat{defs: table.Columns}
	d.envelope.descend(table.Messages.RowsPath)
	for i, def := range table.Columns {
		if def.Path != nil {
			f := d.root.descend(def.Path)
			f.columns = append(f.columns, i)
		}
	}
	return d
}

// JSONText returns a JSON message without what may come before it: a byte order mark,
// or the schema's number, which a Schema Registry's JSON serializer puts there.
func JSONText(message []byte) []byte {
	if len(message) > frameSize && message[0] == 0 {
		return message[frameSize:]
	}
	if len(message) > guidFrameSize && message[0] == byGUID {
		return message[guidFrameSize:]
	}
	return withoutMark(message)
}

func (d *jsonFormat) decode(_ context.Context, message []byte, columns []row.Column) (int, error) {
	d.text, d.err, d.columns, d.rows = JSONText(message), nil, columns, 0
	if !utf8.Valid(d.text) {
		d.err = errNotUTF8
	}
	for i := d.blanks(0); d.err == nil && i < len(d.text); {
		i = d.blanks(d.each(&d.envelope, i, 0))
	}
	if message[0] == 0 && (d.err != nil || d.rows == 0) && !strings.HasPrefix(view(d.text), "{") {
		return 0, errors.New("not JSON: it starts as a Schema Registry's messages do; if it is Avro, set `format: avro`")
	}
	return d.rows, d.err
}

func (d *jsonFormat) fail(err error) int {
	d.err = err
	return broken
}

// each reads the object at i, or each object of the array at i. They are rows if the envelope has no child.
func (d *jsonFormat) each(envelope *field, i, depth int) int {
	switch d.at(i) {
	case 'n':
		return d.word(i, "null")
	case '[':
		i, more := d.open(i, depth)
		for more {
			i, more = d.separator(d.one(envelope, i, depth+1), ']')
		}
		return i
	}
	return d.one(envelope, i, depth)
}

func (d *jsonFormat) one(envelope *field, i, depth int) int {
	switch {
	case d.at(i) != '{':
		return d.fail(fmt.Errorf("expected a JSON object at byte %d, not %.12q", i+1, d.text[i:]))
	case envelope.children == nil:
		return d.row(i, depth)
	}
	end, inner := d.object(envelope, i, depth), envelope.children[0]
	switch {
	case end == broken:
	case inner.match == absent:
		return d.fail(fmt.Errorf("it has no %s; check rows_path", inner.path))
	case inner.match != exact && inner.match != otherCase:
		return d.fail(givenTwice(inner))
	case d.each(inner, inner.from, depth+1) == broken:
		return broken
	}
	return end
}

func (d *jsonFormat) row(i, depth int) int {
	if (d.rows+1)*len(d.defs) > MaxValues {
		return d.fail(errTooMany)
	}
	if i = d.object(&d.root, i, depth); i == broken {
		return broken
	}
	d.found = false
	err := d.fill(&d.root, depth)
	if err == nil && !d.found {
		err = ErrNoColumns
	}
	if d.rows++; err == nil {
		return i
	}
	if d.rows > 1 {
		err = fmt.Errorf("row %d: %w", d.rows, err)
	}
	return d.fail(err)
}

// object passes the object at i, and notes where the values of the parent's children lie.
func (d *jsonFormat) object(parent *field, i, depth int) int {
	for _, f := range parent.children {
		f.match = absent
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

// member passes any name and its value, and returns the child that has that very name.
func (d *jsonFormat) member(parent *field, i, depth int) (*field, int) {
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
func (d *jsonFormat) unquote(quoted []byte) []byte {
	if !hasEscape(quoted) {
		return quoted[1 : len(quoted)-1]
	}
	d.unescaper.ResetBytes(quoted)
	d.unescaped, _ = d.unescaper.StrAppend(d.unescaped[:0]) // its syntax has been checked
	return d.unescaped
}

func givenTwice(f *field) error {
	if f.match == otherCaseTwice {
		return fmt.Errorf("%s: only letter case tells which field is meant; spell the path as the message does", f.path)
	}
	return fmt.Errorf("%s: the message gives it twice", f.path)
}

// fill appends to every column below the parent, whose object has been passed.
func (d *jsonFormat) fill(parent *field, depth int) error {
	for _, f := range parent.children {
		switch {
		case f.match == exactTwice || f.match == otherCaseTwice:
			return givenTwice(f)
		case f.match == absent || d.text[f.from] == 'n':
			d.found = d.found || (f.match != absent && f.columns != nil)
			d.fillNulls(f)
			continue
		}
		value := d.text[f.from:f.to]
		for _, i := range f.columns {
			text, def := value, &d.defs[i]
			if d.found = true; value[0] == '"' {
				text = d.unquote(value)
			} else if def.Base64 {
				// Kafka Connect can be switched to plain numbers, and 1234 is base64 too.
				def = &config.Column{Name: def.Name, Type: def.Type}
			}
			if err := AppendText(&d.columns[i], def, text); err != nil {
				return err
			}
		}
		if f.children == nil {
			continue
		}
		if value[0] != '{' {
			return fmt.Errorf("%s: %.80q is not an object, and a column's path leads through it", f.path, value)
		}
		d.object(f, f.from, depth+1)
		if err := d.fill(f, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (d *jsonFormat) fillNulls(f *field) {
	for _, i := range f.columns {
		d.columns[i].AppendNull()
	}
	for _, child := range f.children {
		d.fillNulls(child)
	}
}
