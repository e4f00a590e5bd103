package engine

import (
	"fmt"
	"slices"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
)

// stepBytes is about the most text that is copied before the reader sees the batch again. A chunk has no
// such bound: each of its values may point at the same huge string, which costs DuckDB nothing.
const stepBytes = 256 << 10

// vector is one column of a chunk, in DuckDB's memory.
type vector struct {
	data  unsafe.Pointer
	valid validity
	// texts is nil for values of fixed width.
	texts []duckString
}

func vectorOf(v duck.Vector, n int, t row.Type) vector {
	out := vector{data: duck.VectorGetData(v), valid: validityOf(v, n)}
	if t.Width() == 0 {
		out.texts = unsafe.Slice((*duckString)(out.data), n)
	}
	return out
}

// readResult copies a result's rows out, and returns the last batch. No row may have more than maxRowBytes of text.
func readResult(result duck.Result, schema row.Schema, maxRowBytes int, next nextBatch) (batch *row.Batch, err error) {
	batch = row.NewBatch(schema)
	for err == nil {
		chunk := duck.FetchChunk(result)
		if chunk.Ptr == nil {
			break
		}
		batch, err = readChunk(chunk, batch, maxRowBytes, next)
	}
	return batch, err
}

// readChunk also frees the chunk.
func readChunk(chunk duck.DataChunk, batch *row.Batch, maxRowBytes int, next nextBatch) (_ *row.Batch, err error) {
	defer duck.DestroyDataChunk(&chunk)
	n := int(duck.DataChunkGetSize(chunk))
	vectors := make([]vector, len(batch.Columns))
	var texts []vector
	for i := range vectors {
		vectors[i] = vectorOf(duck.DataChunkGetVector(chunk, duck.IdxT(i)), n, batch.Schema[i].Type)
		if vectors[i].texts != nil {
			texts = append(texts, vectors[i])
		}
	}
	for from := 0; from < n && err == nil; {
		to, widest := nextStep(texts, from, n)
		if widest > maxRowBytes {
			return nil, fmt.Errorf("%w: a row is over %d bytes", ErrTooLarge, maxRowBytes)
		}
		for i, v := range vectors {
			v.appendTo(&batch.Columns[i], from, to)
		}
		from = to
		batch, err = next(batch)
	}
	return batch, err
}

// nextStep returns where the rows to copy next end, and the bytes of text in the widest of them.
func nextStep(texts []vector, from, n int) (to, widest int) {
	if texts == nil {
		return n, 0
	}
	total := 0
	for to = from; to < n && total < stepBytes; to++ {
		bytes := 0
		for _, v := range texts {
			if !v.valid.null(to) {
				bytes += int(v.texts[to].length)
			}
		}
		total += bytes
		widest = max(widest, bytes)
	}
	return to, widest
}

func (v vector) appendTo(c *row.Column, from, to int) {
	if v.texts != nil && v.valid == nil && c.Nulls == nil {
		appendTexts(c, v.texts[from:to])
		return
	}
	if v.texts != nil {
		for i := from; i < to; i++ {
			if v.valid.null(i) {
				c.AppendNull()
			} else {
				c.AppendBytes(v.texts[i].bytes())
			}
		}
		return
	}
	had, n, width := c.Len(), to-from, c.Type.Width()
	if had > 0 && cap(c.Data)-len(c.Data) < n*width {
		c.Grow(had + n) // append alone grows large slices by only a quarter
	}
	c.Data = append(c.Data, unsafe.Slice((*byte)(v.data), to*width)[from*width:]...)
	if c.Nulls != nil {
		c.Nulls = append(c.Nulls, make([]bool, n)...)
	}
	for i := 0; v.valid != nil && i < n; i++ {
		if v.valid.null(from + i) {
			if c.Nulls == nil {
				c.Nulls = make([]bool, had+n)
			}
			c.Nulls[had+i] = true
			clear(c.Bytes(had + i))
		}
	}
}

// appendTexts is for a column with no NULL.
func appendTexts(c *row.Column, texts []duckString) {
	const inlined = 12
	size := inlined
	for i := range texts {
		size += int(texts[i].length)
	}
	end, had := len(c.Data), len(c.Ends)
	if cap(c.Data)-end < size {
		c.Data = slices.Grow(c.Data, end+size) // append alone grows large slices by only a quarter
	}
	c.Ends = append(c.Ends, make([]uint32, len(texts))...)
	data, ends := c.Data[:end+size], c.Ends[had:]
	for i := range texts {
		// A copy of a fixed size is no call. The next text overwrites what is too much.
		if text := texts[i].bytes(); len(text) <= inlined {
			*(*[inlined]byte)(data[end:]) = *(*[inlined]byte)(unsafe.Add(unsafe.Pointer(&texts[i]), 4))
		} else {
			copy(data[end:], text)
		}
		end += int(texts[i].length)
		ends[i] = uint32(end)
	}
	c.Data = data[:end]
}
