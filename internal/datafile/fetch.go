package datafile

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// tailBytes holds most Parquet footers, and the whole of a small object.
const tailBytes = 256 << 10

func (f *File) needFooter(ctx context.Context) error {
	if f.Need == nil {
		return nil
	}
	if err := f.need(ctx, Span{f.Size - tailBytes, f.Size}); err != nil || f.Size <= tailBytes {
		return err
	}
	var end [8]byte
	if _, err := f.Data.ReadAt(end[:], f.Size-8); err != nil || string(end[4:]) != "PAR1" {
		return err // the engine says what is wrong with such a file
	}
	// The file starts with the same mark, which is not worth a request.
	if _, err := f.Data.WriteAt(end[4:], 0); err != nil {
		return err
	}
	return f.need(ctx, Span{f.Size - 8 - int64(binary.LittleEndian.Uint32(end[:])), f.Size - tailBytes})
}

// needFields asks for the chunks that hold the fields.
func (p *parquetFile) needFields(ctx context.Context, fields []field) error {
	if p.Need == nil || p.Size <= tailBytes {
		return nil
	}
	tests := []string{"false"}
	for _, f := range fields {
		if !f.absent() {
			tests = append(tests, fmt.Sprintf("starts_with(path_in_schema || ', ', %s)", ast.Text(f.Name+", ")))
		}
	}
	chunks, err := p.Engine.Query(ctx, fmt.Sprintf(`SELECT total_compressed_size AS size,
		least(nullif(dictionary_page_offset, 0), data_page_offset) AS start FROM parquet_metadata(%s) WHERE %s`,
		ast.Text(descriptor(p.Data.Fd())), strings.Join(tests, " OR ")))
	if err != nil {
		return err
	}
	starts, sizes := chunks.Column("start"), chunks.Column("size")
	spans := make([]Span, chunks.Len())
	for i := range spans {
		spans[i] = Span{starts.Int64(i), starts.Int64(i) + sizes.Int64(i)}
	}
	return p.need(ctx, spans...)
}
