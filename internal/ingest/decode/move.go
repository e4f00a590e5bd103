package decode

import (
	"slices"

	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
)

// newKeyHeader is on the delete that Debezium sends when an update changes a primary key. An insert follows.
const newKeyHeader = "__debezium.newkey"

// move follows such a delete with a row that takes its values to the new key, where the
// insert then finds the large ones that it lacks. It returns the message's number of rows.
func (d *Decoder) move(m *kafka.Message, columns []row.Column) (rows int) {
	newKey := m.Headers.Last(newKeyHeader)
	if len(newKey) == 0 || !isJSONKey(newKey) {
		return 1
	}
	n := columns[d.identity[0]].Len()
	err := d.keys.fillText(newKey, nil, columns, &d.keys.identity)
	if d.resize(columns, n+1); err != nil || d.lacking(columns, n) != "" {
		d.resize(columns, n)
		return 1
	}
	d.marks = append(d.marks, row.Mark{Row: 1, Kind: row.Moved})
	for i, c := range d.table.Columns {
		if c.Expr == "" && !slices.Contains(d.identity, i) {
			d.marks = append(d.marks, row.Mark{Row: 1, Kind: row.Unchanged, Column: int32(i)})
		}
	}
	return 2
}
