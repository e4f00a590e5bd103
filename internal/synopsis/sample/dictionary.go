package sample

import (
	"maps"
	"slices"
	"sync"

	"github.com/stratad/stratad/internal/row"
)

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
		return !slices.ContainsFunc(rows, func(part segment) bool { return part.ID == key.segment })
	})
	return d
}
