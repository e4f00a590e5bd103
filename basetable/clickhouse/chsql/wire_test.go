package chsql

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/require"
)

// FuzzRowBinary checks that any bytes give an error, or rows that come back the same from their own encoding.
func FuzzRowBinary(f *testing.F) {
	schema := row.Schema{
		{Name: "s", Type: row.String.Type()}, {Name: "i", Type: row.Int32.Type()}, {Name: "h", Type: row.HugeInt.Type()},
		{Name: "d", Type: row.Type{Kind: row.Decimal, Precision: 4, Scale: 1}}, {Name: "f", Type: row.Float64.Type()},
	}
	decode := func(data []byte) (*row.Batch, error) {
		b := row.NewBatch(schema)
		return b, Decode(bufio.NewReader(bytes.NewReader(data)), b, len(data)+1)
	}
	f.Add([]byte("\x00\x02hi\x00\x07\x00\x00\x00\x01\x00\xff\xff\xff\xff\x01"))
	f.Add([]byte("\x00\xff\xff\xff\xff\x03"))
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := decode(data)
		require.LessOrEqual(t, b.Size(), 32*len(data)+128, "a claimed length takes no memory until its bytes come")
		if !errors.Is(err, io.EOF) {
			require.Error(t, err)
			return
		}
		encoded := Encode(nil, b, len(schema))
		again, err := decode(encoded)
		require.ErrorIs(t, err, io.EOF)
		require.Equal(t, encoded, Encode(nil, again, len(schema)))
		require.Equal(t, b.Len(), again.Len())
	})
}
