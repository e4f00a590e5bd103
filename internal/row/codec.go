package row

import (
	"bytes"
	"encoding/gob"
	"fmt"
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

// Decode reads what Encode wrote. The caller has checked that the bytes are intact.
func Decode(data []byte) (*Batch, error) {
	var stored storedBatch
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&stored); err != nil {
		return nil, fmt.Errorf("decode batch: %w", err)
	}
	b := NewBatch(stored.Schema)
	for i, s := range stored.Columns {
		c := &b.Columns[i]
		c.Data, c.Ends, c.Nulls = s.Data, Values[uint32](&Column{Data: s.Ends}), Values[bool](&Column{Data: s.Nulls})
	}
	return b, nil
}
