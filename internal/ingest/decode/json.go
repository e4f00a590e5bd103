package decode

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// jsonFormat finds the rows in a message's value.
type jsonFormat struct {
	reader
	// levels lead to the rows, one for each name of the way there.
	levels []level
	// root has the columns that a row gives, and identity those of them that are in the table's key.
	root, identity field
	// whole is the child of root that takes an array's item which is no object, or nil.
	whole *field
	// others are the columns of root that identity lacks.
	others []int
	// wrapper is nil unless a path leads into the payload of Kafka Connect.
	wrapper  *wrapper
	envelope *envelope

	// replaces is true where the message may be a later version of another.
	replaces bool
	marks    *[]row.Mark
	rows     int
}

// level is an object that holds rows.
type level struct {
	// next, which is a child of way, leads on to them.
	way  field
	next *field
	// own has the columns that they take from this object.
	own     field
	columns []int
}

// wholeItem is the path of an array's item itself.
const wholeItem = "$"

func newJSON(table config.Table, marks *[]row.Mark) *jsonFormat {
	way := table.Messages.RowsPath
	if table.Messages.Debezium {
		way = []string{"after"}
	}
	d := &jsonFormat{reader: reader{defs: table.Columns}, levels: make([]level, len(way)), marks: marks}
	for k := range d.levels {
		l := &d.levels[k]
		l.way.path = strings.Join(way[:k], ".")
		l.own.path, l.next = l.way.path, l.way.descend(way[k:k+1])
	}
	d.paths, d.spellsAll = make([][]string, len(d.defs)), table.Messages.Debezium
	for i, def := range table.Columns {
		switch {
		case def.Path == nil || def.From == config.FromKey:
			continue
		case def.From == config.FromMessage:
			d.paths[i] = def.Path
		default:
			d.paths[i] = slices.Concat(way, def.Path)
		}
		d.place(i, way, slices.Contains(table.Key, def.Name))
		if d.wrapper == nil && strings.EqualFold(d.paths[i][0], "payload") && !isBinary(table) {
			d.wrapper = newWrapper(new(field))
		}
	}
	d.whole = named(d.root.children, wholeItem)
	d.watchChanges(table)
	return d
}

// place gives a column to the innermost level that its path goes through, so that each row gets its own parent's value.
func (d *jsonFormat) place(column int, way []string, inKey bool) {
	path, k := d.paths[column], 0
	for k < len(way) && k+1 < len(path) && strings.EqualFold(path[k], way[k]) {
		k++
	}
	// A position picks one item for all rows.
	for d.defs[column].From == config.FromMessage && k > 0 && isPosition(path[k]) {
		k--
	}
	switch {
	case k < len(way):
		l := &d.levels[k]
		l.own.add(path[k:], column)
		l.columns = append(l.columns, column)
		return
	case inKey:
		d.identity.add(path[k:], column)
	default:
		d.others = append(d.others, column)
	}
	d.root.add(path[k:], column)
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

var errFramed = errors.New("not JSON: it starts as a Schema Registry's messages do; " +
	"set `format: avro` or `format: protobuf`")

var errKeyedItems = errors.New("its rows_path leads to an array, and " + config.NoKeyedItems)

func (d *jsonFormat) decode(message []byte, columns []row.Column) (int, error) {
	d.start(JSONText(message), columns)
	d.rows = 0
	for i := d.blanks(0); d.err == nil && i < len(d.text); {
		if d.wrapper != nil {
			d.declare(nil)
			if d.at(i) == '{' && d.enter(d.wrapper.root, i, 0) != broken {
				d.readSchema(d.wrapper, "payload")
			}
		}
		i = d.blanks(d.each(0, i, 0))
	}
	if message[0] == 0 && (d.err != nil || d.rows == 0) && !strings.HasPrefix(view(d.text), "{") {
		return 0, errFramed
	}
	return d.rows, d.err
}

// each reads the object at i, or each item of the array at i. They are rows if k is past the levels.
func (d *jsonFormat) each(k, i, depth int) int {
	switch {
	case d.at(i) == 'n':
		return d.word(i, "null")
	case d.at(i) == '[' && (k == len(d.levels) || len(d.levels[k].way.positions) == 0):
		if d.replaces && k > 0 {
			return d.fail(errKeyedItems)
		}
		i, more := d.open(i, depth)
		for more {
			i, more = d.separator(d.one(k, i, depth+1), ']')
		}
		return i
	}
	return d.one(k, i, depth)
}

func (d *jsonFormat) one(k, i, depth int) int {
	switch {
	case k == len(d.levels) && (d.leadsOn(&d.root, i) || d.whole != nil):
		return d.row(i, depth)
	case k == len(d.levels) || !d.leadsOn(&d.levels[k].way, i):
		return d.fail(fmt.Errorf("expected a JSON object at byte %d, not %.12q", i+1, d.text[i:]))
	}
	end := d.enter(&d.levels[k].way, i, depth)
	if end == broken {
		return broken
	}
	if d.err = d.refuseChange(&d.levels[k].way); d.err != nil || d.below(k, i, depth) == broken {
		return broken
	}
	return end
}

// below reads the rows of a level's object, which has been entered.
func (d *jsonFormat) below(k, i, depth int) int {
	next, before := d.levels[k].next, d.rows
	switch {
	case next.match == absent:
		return d.fail(fmt.Errorf("it has no %s; check rows_path", next.path))
	case next.match != exact && next.match != otherCase:
		return d.fail(givenTwice(next))
	case d.each(k+1, next.from, depth+1) == broken:
		return broken
	}
	if d.err = d.fillOwn(&d.levels[k], i, depth, d.rows-before); d.err != nil {
		return broken
	}
	return i
}

// fillOwn gives the latest rows the values of the object that holds them.
func (d *jsonFormat) fillOwn(l *level, i, depth, rows int) error {
	if l.columns == nil || rows == 0 {
		return nil
	}
	d.enter(&l.own, i, depth)
	if err := d.fill(&l.own, depth); err != nil {
		return err
	}
	return d.repeat(l.columns, rows-1)
}

func (d *jsonFormat) row(i, depth int) int {
	if (d.rows+1)*len(d.defs) > MaxValues {
		return d.fail(errTooMany)
	}
	end := d.enterRow(i, depth)
	if end == broken {
		return broken
	}
	err := d.fillRow(i, depth)
	if d.rows++; err == nil {
		return end
	}
	if d.rows > 1 {
		err = fmt.Errorf("row %d: %w", d.rows, err)
	}
	return d.fail(err)
}

func (d *jsonFormat) enterRow(i, depth int) (end int) {
	if d.leadsOn(&d.root, i) {
		end = d.enter(&d.root, i, depth)
	} else {
		end = d.value(i, depth)
		for _, f := range d.root.children {
			f.match = absent
		}
	}
	if d.whole != nil && d.whole.match == absent {
		d.whole.claim(exact, i, end)
	}
	return end
}

func (d *jsonFormat) fillRow(i, depth int) error {
	if d.root.signs != nil {
		if d.root.applies && d.change(&d.root) == opDelete {
			return d.fillDeleted(i, depth)
		}
		if err := d.refuseChange(&d.root); err != nil {
			return err
		}
	}
	d.found = d.others == nil && d.identity.children == nil
	if err := d.fill(&d.root, depth); err != nil || d.found {
		return err
	}
	return ErrNoColumns
}
