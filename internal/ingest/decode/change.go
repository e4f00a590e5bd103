package decode

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
)

// Unapplied is a change of Debezium's that the table is not set up to apply. Storing or skipping it would
// make answers wrong, so the table is to stop.
type Unapplied struct {
	// Change is "update", "delete" or "truncate".
	Change string
	// Flattened is true if a transform has taken the envelope off.
	Flattened bool
}

func (u *Unapplied) Error() string { return "it is a Debezium " + u.Change }

// Remedy names the settings that would apply it.
func (u *Unapplied) Remedy(table config.Table) string {
	const (
		key      = "`key: [...]` with the source table's primary key"
		envelope = "`envelope: debezium` in place of `rows_path`, with paths that start at the row"
		none     = "; or write `key: none` to keep every version of every row"
	)
	switch {
	case table.Keyed():
		return "give the table " + envelope
	case u.Flattened || table.Messages.Debezium:
		return "give the table " + key + none
	}
	return "give the table " + key + ", and " + envelope + none
}

var changeNames = map[op]string{opUpdate: "update", opDelete: "delete", opTruncate: "truncate"}

// watchChanges adds the fields by which a change shows.
func (d *jsonFormat) watchChanges(table config.Table) {
	if table.Messages.Debezium {
		d.envelope = newEnvelope(&d.levels[0].way)
	}
	if table.Messages.Debezium || table.Keyed() {
		d.unavailable = func(column int) {
			d.appendNull(column)
			if table.Keyed() && d.defs[column].From == config.FromRow {
				d.mark(row.Mark{Kind: row.Unchanged, Column: int32(column)})
			}
		}
	}
	if table.Topic == "" || table.KeyNone || table.Messages.Debezium {
		return
	}
	for k := range d.levels {
		if l := &d.levels[k]; strings.EqualFold(l.next.name, "after") {
			l.way.watch("op")
		}
	}
	watchEnvelopes(&d.root)
	if d.root.signs == nil {
		// The transform that takes the envelope off adds these.
		d.root.watch("__op", "__deleted")
		d.root.flattened, d.root.applies = true, table.Keyed()
	}
}

// watchEnvelopes finds the objects through whose `after` a column's path leads.
func watchEnvelopes(parent *field) {
	for _, f := range parent.children {
		watchEnvelopes(f)
	}
	if slices.ContainsFunc(parent.similar["after"], func(f *field) bool { return f.children != nil }) {
		parent.watch("op")
	}
}

// change returns what the signs say of the parent's object, which has been passed.
func (d *reader) change(parent *field) (said op) {
	for _, sign := range parent.signs {
		switch value := d.valueOf(sign); {
		case value == nil:
		case sign.name != "__deleted":
			said = opOf(value)
		case string(value) == `"true"` || string(value) == "true":
			return opDelete
		}
	}
	return said
}

func (d *reader) refuseChange(parent *field) error {
	if parent.signs == nil || parent.applies {
		return nil
	}
	switch said := d.change(parent); said {
	case opUpdate, opDelete, opTruncate:
		return &Unapplied{Change: changeNames[said], Flattened: parent.flattened}
	default:
		return nil
	}
}

// mark is for the row that is being read.
func (d *jsonFormat) mark(m row.Mark) {
	m.Row = int32(d.rows)
	*d.marks = append(*d.marks, m)
}

// fillDeleted reads only the key of the row at i, whose other values may be stand-ins.
func (d *jsonFormat) fillDeleted(i, depth int) error {
	d.mark(row.Mark{Kind: row.Deleted})
	for _, column := range d.others {
		d.appendNull(column)
	}
	return d.fillIdentity(i, depth)
}

func (d *jsonFormat) fillIdentity(i, depth int) error {
	d.enter(&d.identity, i, depth)
	return d.fill(&d.identity, depth)
}

// tombstone deletes the row that the message's key names.
func (d *Decoder) tombstone(ctx context.Context, m *kafka.Message, columns []row.Column) (rows int, err error) {
	if !d.table.Keyed() || len(m.Key) == 0 {
		return 0, nil
	}
	at := columns[d.identity[0]].Len()
	if err := d.keys.fillIdentity(ctx, m, columns); err != nil {
		return 0, err
	}
	d.resize(columns, at+1)
	switch lacking := d.lacking(columns, at); {
	case lacking == "":
		d.marks = append(d.marks, row.Mark{Kind: row.Deleted})
		return 1, nil
	case d.table.Messages.Debezium:
		// The delete before it has named the row.
		d.resize(columns, at)
		return 0, nil
	default:
		return 0, fmt.Errorf("it is a tombstone whose key has no %s; "+
			"check the table's key, and that column's path", lacking)
	}
}

// resize cuts the columns that are read to a length, or fills them up with NULLs.
func (d *Decoder) resize(columns []row.Column, n int) {
	for i := range d.table.Columns {
		if d.table.Columns[i].Path == nil {
			continue
		}
		c := &columns[i]
		for c.Truncate(min(n, c.Len())); c.Len() < n; {
			c.AppendNull()
		}
	}
}

// lacking names a column of the table's key that is NULL in a row, or returns "".
func (d *Decoder) lacking(columns []row.Column, at int) string {
	for _, i := range d.identity {
		if columns[i].IsNull(at) {
			return d.table.Columns[i].Name
		}
	}
	return ""
}
