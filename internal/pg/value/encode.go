package value

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

// Codec converts the values of one connection.
type Codec struct {
	// Zone is where a timestamp with a time zone is shown.
	Zone  *time.Location
	types *pgtype.Map
}

// NewCodec returns a codec in UTC.
func NewCodec() *Codec { return &Codec{Zone: time.UTC, types: pgtype.NewMap()} }

// Encoder appends a column's value i, which is not NULL.
type Encoder func(out []byte, i int) ([]byte, error)

// Encoder returns how to send a column as the type that the client was told. That is
// the column's own, unless the statement was described before its parameters had values.
func (c *Codec) Encoder(column *row.Column, o engine.Output, told OID, format int16) Encoder {
	own := Of(o).OID
	if format == pgtype.TextFormatCode || told == pgtype.TextOID || told == pgtype.JSONOID {
		return func(out []byte, i int) ([]byte, error) { return c.appendText(out, column, own, i), nil }
	}
	if own == told && own != pgtype.NumericOID && o.Type.Kind != row.Invalid {
		return func(out []byte, i int) ([]byte, error) { return appendBinary(out, column, own, i), nil }
	}
	target, _ := c.types.TypeForOID(told)
	return func(out []byte, i int) ([]byte, error) {
		value, err := target.Codec.DecodeValue(c.types, told, pgtype.TextFormatCode, c.appendText(nil, column, own, i))
		if err != nil {
			return nil, fmt.Errorf("cannot send %s as %s; cast it, or its parameters, in the query: %w", o.Name, target.Name, err)
		}
		start := len(out)
		out, err = c.types.Encode(told, format, value, out)
		if err == nil && told == pgtype.NumericOID {
			out = out[:start+len(withoutLastZeros(out[start:]))]
		}
		return out, err
	}
}

// withoutLastZeros gives a binary numeric PostgreSQL's own form. It has a count, a weight, a sign, a scale and digits.
func withoutLastZeros(numeric []byte) []byte {
	const header, digit = 8, 2
	for len(numeric) > header && binary.BigEndian.Uint16(numeric[len(numeric)-digit:]) == 0 {
		numeric = numeric[:len(numeric)-digit]
	}
	binary.BigEndian.PutUint16(numeric, uint16((len(numeric)-header)/digit))
	if len(numeric) == header {
		binary.BigEndian.PutUint16(numeric[2:], 0)
	}
	return numeric
}

func (c *Codec) appendText(out []byte, column *row.Column, oid OID, i int) []byte {
	switch oid {
	case pgtype.BoolOID:
		return append(out, column.Text(i)[0])
	case pgtype.TextOID, pgtype.JSONOID:
		return append(out, column.Bytes(i)...)
	case pgtype.IntervalOID:
		return append(out, intervalText(column.Text(i))...)
	case pgtype.TimeOID:
		if column.Int64(i) == (24 * time.Hour).Microseconds() {
			return append(out, "24:00:00"...)
		}
	case pgtype.DateOID, pgtype.TimestampOID, pgtype.TimestamptzOID:
		if t, finite := column.Time(i); finite {
			return c.appendTime(out, t, oid)
		}
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.NumericOID, pgtype.Float4OID, pgtype.Float8OID:
	default:
		if c.IsArray(oid) {
			return appendArray(out, column.Text(i), oid)
		}
	}
	return column.AppendText(out, i)
}

func (c *Codec) appendTime(out []byte, t time.Time, oid OID) []byte {
	layout := "-01-02"
	if oid != pgtype.DateOID {
		layout += " 15:04:05.999999"
	}
	if oid == pgtype.TimestamptzOID {
		t = t.In(c.Zone)
		switch _, offset := t.Zone(); {
		case offset%3600 == 0:
			layout += "-07"
		case offset%60 == 0:
			layout += "-07:00"
		default:
			layout += "-07:00:00"
		}
	}
	if t.Year() < 1 {
		return t.AppendFormat(fmt.Appendf(out, "%04d", 1-t.Year()), layout+" BC")
	}
	return t.AppendFormat(out, "2006"+layout)
}

// PostgreSQL counts time from 2000.
const (
	epochDays   = 10957
	epochMicros = epochDays * 86400 * 1_000_000
)

func appendBinary(out []byte, column *row.Column, oid OID, i int) []byte {
	switch oid {
	case pgtype.Int2OID:
		return binary.BigEndian.AppendUint16(out, uint16(column.Int64(i)))
	case pgtype.Int4OID:
		return binary.BigEndian.AppendUint32(out, uint32(column.Int64(i)))
	case pgtype.Int8OID, pgtype.TimeOID:
		return binary.BigEndian.AppendUint64(out, uint64(column.Int64(i)))
	case pgtype.Float4OID:
		return binary.BigEndian.AppendUint32(out, math.Float32bits(float32(column.Float(i))))
	case pgtype.Float8OID:
		return binary.BigEndian.AppendUint64(out, math.Float64bits(column.Float(i)))
	case pgtype.DateOID:
		return binary.BigEndian.AppendUint32(out, uint32(rebase(column.Int64(i), epochDays, math.MaxInt32)))
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		return binary.BigEndian.AppendUint64(out, uint64(rebase(column.Int64(i), epochMicros, math.MaxInt64)))
	}
	return append(out, column.Bytes(i)...)
}

// rebase moves a time to another epoch. PostgreSQL's minus infinity is one lower than the engine's.
func rebase(v, epoch, infinity int64) int64 {
	switch v {
	case infinity:
		return v
	case -infinity:
		return v - 1
	}
	return v - epoch
}
