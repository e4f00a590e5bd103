package sample

import (
	"maps"
	"slices"
	"sync"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/reservoir"
)

// Segment is some of a sample's rows, as a query reads them.
type Segment struct {
	// Batch ends with _priority and basetable.CellColumn. It has evicted rows too.
	Batch *row.Batch
	// Held lists the rows that are in the sample, in order.
	Held []int32
	// Stretches divides Held by cell.
	Stretches []Stretch
}

// Stretch is the places From up to To of a list of rows, all of one cell.
type Stretch struct {
	Cell     reservoir.CellID
	From, To int32
}

// SegmentOf finds the held rows of a batch that ends as a segment's does.
func (v *View) SegmentOf(b *row.Batch) Segment {
	s, cells := Segment{Batch: b, Held: held(b, v.Cells)}, row.Values[reservoir.CellID](&b.Columns[len(b.Columns)-1])
	for from, to := 0, 0; from < len(s.Held); from = to {
		cell := cells[s.Held[from]]
		for to < len(s.Held) && cells[s.Held[to]] == cell {
			to++
		}
		s.Stretches = append(s.Stretches, Stretch{cell, int32(from), int32(to)})
	}
	return s
}

// Segments returns the stored rows. The view's first query finds which are held, for all.
func (v *View) Segments() (row.Schema, []Segment) {
	v.read.Do(func() {
		for _, part := range v.rows {
			v.segments = append(v.segments, v.SegmentOf(part.Batch))
		}
	})
	return v.Definition.rowSchema(), v.segments
}

// Dictionary is a column of one segment as its distinct values, and each row's number among them.
type Dictionary struct {
	Values row.Column
	Codes  []uint16
}

// dictionaries holds those that queries have asked for, as long as their segments last.
type dictionaries struct {
	mu   sync.Mutex
	made map[dictionaryKey]func() *Dictionary
}

type dictionaryKey struct {
	segment string
	column  int
}

// Dictionary returns nil where a segment's column has too many values to gain by one.
func (v *View) Dictionary(segment, column int) *Dictionary {
	d, part := v.dictionaries, v.rows[segment]
	key := dictionaryKey{part.ID, column}
	d.mu.Lock()
	if d.made[key] == nil {
		d.made[key] = sync.OnceValue(func() *Dictionary { return newDictionary(part.Batch.Columns[column]) })
	}
	made := d.made[key]
	d.mu.Unlock()
	return made()
}

func newDictionary(column row.Column) *Dictionary {
	const mostValues = 1 << 14
	index, numbers := row.NewKeyIndex([]row.Type{column.Type}, mostValues), make([]int32, column.Len())
	if index.Assign([]row.Column{column}, nil, numbers); index.Len() == mostValues {
		return nil
	}
	d := &Dictionary{Values: index.Keys()[0], Codes: make([]uint16, len(numbers))}
	for i, number := range numbers {
		d.Codes[i] = uint16(number)
	}
	return d
}

// keep forgets the segments that are gone.
func (d *dictionaries) keep(rows segments) *dictionaries {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.made == nil {
		d.made = map[dictionaryKey]func() *Dictionary{}
	}
	maps.DeleteFunc(d.made, func(key dictionaryKey, _ func() *Dictionary) bool {
		return !slices.ContainsFunc(rows, func(part state.Part) bool { return part.ID == key.segment })
	})
	return d
}
