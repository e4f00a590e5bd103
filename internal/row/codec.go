package row

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
)

// storedBatch is a Batch as checkpoints hold it. Its field names are part of the format.
type storedBatch struct {
	Schema  Schema
	Columns []storedColumn
}

type storedColumn struct{ Data, Ends, Nulls []byte }

// Encode returns the batch as bytes that Decode reads.
func (b *Batch) Encode() ([]byte, error) {
	stored := storedBatch{Schema: b.Schema}
	for _, c := range b.Columns {
		stored.Columns = append(stored.Columns, storedColumn{Data: c.Data, Ends: bytesOf(c.Ends), Nulls: bytesOf(c.Nulls)})
	}
	var buf bytes.Buffer
	err := gob.NewEncoder(&buf).Encode(stored)
	return buf.Bytes(), err
}

var errMisshapen = errors.New("decode batch: its columns do not fit its schema or each other")

// Decode reads what Encode wrote. It checks the batch's shape, and leaves damage to the values to a checksum.
func Decode(data []byte) (*Batch, error) {
	var stored storedBatch
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&stored); err != nil {
		return nil, fmt.Errorf("decode batch: %w", err)
	}
	if len(stored.Schema) == 0 || len(stored.Columns) != len(stored.Schema) {
		return nil, errMisshapen
	}
	b := NewBatch(stored.Schema)
	for i, s := range stored.Columns {
		c := &b.Columns[i]
		c.Data, c.Ends, c.Nulls = s.Data, Values[uint32](&Column{Data: s.Ends}), Values[bool](&Column{Data: s.Nulls})
		if !c.wellFormed() || c.Len() != b.Len() || slices.ContainsFunc(s.Nulls, func(b byte) bool { return b > 1 }) {
			return nil, errMisshapen
		}
	}
	return b, nil
}

// wellFormed reports whether every value can be read.
func (c *Column) wellFormed() bool {
	if int(c.Type.Kind) >= len(kinds) || (c.Nulls != nil && len(c.Nulls) != c.Len()) {
		return false
	}
	if width := c.Type.Width(); width > 0 {
		return c.Ends == nil && len(c.Data)%width == 0
	}
	return slices.IsSorted(c.Ends) && int(c.start(len(c.Ends))) <= len(c.Data)
}
