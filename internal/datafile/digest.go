package datafile

import (
	"encoding/binary"
	"hash/maphash"

	"github.com/stratad/stratad/internal/row"
)

// digest tells one column's values from another's, however they are cut into batches.
type digest struct {
	kind                 row.Type
	rows                 uint64
	data, lengths, nulls maphash.Hash
}

var digestSeed = maphash.MakeSeed()

// digests is by the columns' names.
type digests map[string]*digest

func (all digests) add(b *row.Batch) error {
	for k, field := range b.Schema {
		all.addColumn(field.Name, &b.Columns[k])
	}
	return nil
}

func (all digests) addColumn(name string, c *row.Column) {
	d := all[name]
	if d == nil {
		d = &digest{kind: c.Type}
		for _, h := range []*maphash.Hash{&d.data, &d.lengths, &d.nulls} {
			h.SetSeed(digestSeed)
		}
		all[name] = d
	}
	var lengths, nulls []byte
	var start uint32
	for _, end := range c.Ends {
		lengths, start = binary.LittleEndian.AppendUint32(lengths, end-start), end
	}
	for i, null := range c.Nulls {
		if null {
			nulls = binary.LittleEndian.AppendUint64(nulls, d.rows+uint64(i))
		}
	}
	// These writes never fail.
	_, _ = d.data.Write(c.Data)
	_, _ = d.lengths.Write(lengths)
	_, _ = d.nulls.Write(nulls)
	d.rows += uint64(c.Len())
}

// equal is false if either has seen no rows.
func (d *digest) equal(other *digest) bool {
	return d != nil && other != nil && d.kind == other.kind && d.rows == other.rows &&
		d.data.Sum64() == other.data.Sum64() && d.lengths.Sum64() == other.lengths.Sum64() &&
		d.nulls.Sum64() == other.nulls.Sum64()
}
