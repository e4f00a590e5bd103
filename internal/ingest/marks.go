package ingest

import (
	"encoding/binary"
	"fmt"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
)

// marksColumn ends the rows of a keyed table until they are resolved, so that a row's marks go wherever it does.
// A value is empty for a plain row. Otherwise it has the kind, and then two bytes for each unchanged column.
const marksColumn = "#marks"

// pieceSchema is that of a table's decoded rows.
func pieceSchema(table config.Table) row.Schema {
	schema := table.Schema().Ingested()
	if !table.Keyed() {
		return schema
	}
	return schema.With(row.Field{Name: marksColumn, Type: row.Blob.Type()})
}

// appendMarks adds a value for each of a message's rows.
func appendMarks(to *row.Column, marks []row.Mark, rows int) {
	for i := range int32(rows) {
		var own []byte
		for ; len(marks) > 0 && marks[0].Row == i; marks = marks[1:] {
			if own == nil {
				own = []byte{byte(row.Unchanged)}
			}
			if marks[0].Kind == row.Unchanged {
				own = binary.LittleEndian.AppendUint16(own, uint16(marks[0].Column))
			} else {
				own[0] = byte(marks[0].Kind)
			}
		}
		to.AppendBytes(own)
	}
}

// kindOf returns 0 for a plain row.
func kindOf(marks *row.Column, i int) row.MarkKind {
	if own := marks.Bytes(i); len(own) > 0 {
		return row.MarkKind(own[0])
	}
	return 0
}

// removes reports whether a row stands for a delete or a truncate, and so has no values to store.
func removes(marks *row.Column, i int) bool {
	kind := kindOf(marks, i)
	return kind == row.Deleted || kind == row.Truncated
}

// unchangedColumns returns the places of those whose stored value a row keeps.
func unchangedColumns(marks *row.Column, i int) (places []int) {
	if kind := kindOf(marks, i); kind != row.Unchanged && kind != row.Moved {
		return nil
	}
	for own := marks.Bytes(i)[1:]; len(own) > 0; own = own[2:] {
		places = append(places, int(binary.LittleEndian.Uint16(own)))
	}
	return places
}

// checkKeys tells reject of each row that has a NULL in its key.
func checkKeys(table config.Table, rows *row.Batch, reject func(i int, reason error)) {
	marks := rows.Column(marksColumn)
	for _, name := range table.Key {
		for i, null := range rows.Column(name).Nulls {
			if null && kindOf(marks, i) != row.Truncated {
				reject(i, fmt.Errorf("%s: it is in the table's key, and has no value", name))
			}
		}
	}
}

// unless returns a way to note faults that passes over some rows.
func unless(note func(i int, fault error), exempt func(i int) bool) func(int, error) {
	return func(i int, fault error) {
		if !exempt(i) {
			note(i, fault)
		}
	}
}
