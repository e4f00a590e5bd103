package chsql

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/row"
)

var escapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "`", "\\`", "\x00", `\0`, "\n", `\n`)

// Text quotes a string as a value.
func Text(s string) string { return "'" + escapes.Replace(s) + "'" }

// Ident quotes a name.
func Ident(name string) string { return "`" + escapes.Replace(name) + "`" }

var typeNames = map[row.Kind]string{
	row.Bool: "Bool", row.Int8: "Int8", row.Int16: "Int16", row.Int32: "Int32", row.Int64: "Int64", row.HugeInt: "Int128",
	row.Uint8: "UInt8", row.Uint16: "UInt16", row.Uint32: "UInt32", row.Uint64: "UInt64", row.Float32: "Float32", row.Float64: "Float64",
	row.Date: "Date32", row.Timestamp: "DateTime64(6, 'UTC')", row.TimestampTZ: "DateTime64(6, 'UTC')", row.String: "String", row.Blob: "String",
}

// Type returns ClickHouse's name for a type.
func Type(t row.Type) string {
	if t.Kind == row.Decimal {
		return fmt.Sprintf("Decimal(%d, %d)", t.Precision, t.Scale)
	}
	return typeNames[t.Kind]
}

// Nullable returns the name of a type that also holds NULL.
func Nullable(t row.Type) string { return "Nullable(" + Type(t) + ")" }

func cast(sql string, t row.Type) string { return "CAST(" + sql + " AS " + Nullable(t) + ")" }

// Columns lists names and types as CREATE TABLE takes them. The first so many are Nullable.
func Columns(schema row.Schema, nullable int) string {
	columns := make([]string, len(schema))
	for i, f := range schema {
		if columns[i] = Ident(f.Name) + " " + Type(f.Type); i < nullable {
			columns[i] = Ident(f.Name) + " " + Nullable(f.Type)
		}
	}
	return strings.Join(columns, ", ")
}

// narrowDecimal is the one type that RowBinary lays out otherwise than a column does: it has four bytes for two.
func narrowDecimal(t row.Type) bool { return t.Kind == row.Decimal && t.Width() == 2 }

// Encode appends a batch as RowBinary. The first so many columns are Nullable.
func Encode(out []byte, b *row.Batch, nullable int) []byte {
	out = slices.Grow(out, b.Size()+b.Len()*nullable)
	for i := range b.Len() {
		for k := range b.Columns {
			c := &b.Columns[k]
			if c.IsNull(i) {
				out = append(out, 1)
				continue
			}
			if k < nullable {
				out = append(out, 0)
			}
			switch value := c.Bytes(i); {
			case c.Ends != nil:
				out = append(binary.AppendUvarint(out, uint64(len(value))), value...)
			case narrowDecimal(c.Type):
				out = binary.LittleEndian.AppendUint32(out, uint32(c.Int64(i)))
			default:
				out = append(out, value...)
			}
		}
	}
	return out
}

// Decode adds up to n rows of RowBinary, all of whose columns are Nullable. It returns io.EOF after the last row.
func Decode(in *bufio.Reader, b *row.Batch, n int) error {
	var value []byte
	for range n {
		if _, err := in.Peek(1); err != nil {
			return err
		}
		for k := range b.Columns {
			var err error
			if value, err = decodeValue(in, &b.Columns[k], value); errors.Is(err, io.EOF) {
				return io.ErrUnexpectedEOF
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

const maxValueBytes = 1 << 30

func decodeValue(in *bufio.Reader, c *row.Column, scratch []byte) ([]byte, error) {
	null, err := in.ReadByte()
	if err != nil || null == 1 {
		c.AppendNull()
		return scratch, err
	}
	size := uint64(c.Type.Width())
	if narrowDecimal(c.Type) {
		size = 4
	} else if size == 0 {
		if size, err = binary.ReadUvarint(in); err == nil && size > maxValueBytes {
			err = fmt.Errorf("a value of %d bytes is too long", size)
		}
		if err != nil {
			return scratch, err
		}
	}
	// Room is taken as the bytes come, since a damaged answer can claim any length.
	scratch = slices.Grow(scratch[:0], 16)
	for left := int(size); left > 0 && err == nil; {
		var chunk []byte
		chunk, err = in.Peek(min(left, in.Size()))
		scratch, left = append(scratch, chunk...), left-len(chunk)
		_, _ = in.Discard(len(chunk)) // they are in the buffer
	}
	if c.Type.Width() == 0 {
		c.AppendBytes(scratch)
	} else {
		c.AppendInt(row.Int128{Lo: binary.LittleEndian.Uint64(scratch[:8]), Hi: int64(binary.LittleEndian.Uint64(scratch[8:16]))})
	}
	return scratch, err
}
