package row

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
)

// Time returns value i of a date, time or timestamp column, in UTC.
// It reports false for SQL's infinite dates and timestamps.
func (c *Column) Time(i int) (time.Time, bool) {
	v := c.Int64(i)
	if c.Type.Kind == Date {
		return time.Unix(v*86400, 0).UTC(), v != math.MaxInt32 && v != -math.MaxInt32
	}
	return time.UnixMicro(v).UTC(), v != math.MaxInt64 && v != -math.MaxInt64
}

var timeLayouts = map[Kind]string{
	Date: time.DateOnly, Time: "15:04:05.999999",
	Timestamp: "2006-01-02 15:04:05.999999", TimestampTZ: "2006-01-02 15:04:05.999999-07",
}

// Text returns value i as SQL prints it, and NULL as "NULL".
func (c *Column) Text(i int) string {
	if c.IsNull(i) {
		return "NULL"
	}
	switch c.Type.Kind {
	case String:
		return string(c.Bytes(i))
	case Blob:
		return `\x` + hex.EncodeToString(c.Bytes(i))
	case Bool:
		return strconv.FormatBool(c.Data[i] != 0)
	case Float32, Float64:
		return FormatFloat(c.Float(i), 8*c.Type.Width())
	case Date, Time, Timestamp, TimestampTZ:
		if t, finite := c.Time(i); finite {
			return t.Format(timeLayouts[c.Type.Kind])
		}
		if c.Int64(i) < 0 {
			return "-infinity"
		}
		return "infinity"
	}
	return formatScaled(c.Int(i), int(c.Type.Scale))
}

// AppendText appends Text(i). It allocates nothing for a double or an integer.
func (c *Column) AppendText(out []byte, i int) []byte {
	switch {
	case c.IsNull(i):
	case c.Type.Kind == Float64:
		return appendFloat(out, Values[float64](c)[i], 64)
	case c.Type.Integer():
		if v := c.Int(i); v == Wide(int64(v.Lo)) {
			return strconv.AppendInt(out, int64(v.Lo), 10)
		}
	}
	return append(out, c.Text(i)...)
}

// FormatFloat returns the shortest text that reads back as v, in PostgreSQL's style.
func FormatFloat(v float64, bitSize int) string {
	return string(appendFloat(make([]byte, 0, 24), v, bitSize))
}

func appendFloat(out []byte, v float64, bitSize int) []byte {
	switch abs := math.Abs(v); {
	case math.IsInf(v, 1):
		return append(out, "Infinity"...)
	case math.IsInf(v, -1):
		return append(out, "-Infinity"...)
	case abs != 0 && (abs < 1e-4 || abs >= 1e15):
		return strconv.AppendFloat(out, v, 'e', -1, bitSize)
	}
	return strconv.AppendFloat(out, v, 'f', -1, bitSize)
}

func formatScaled(v Int128, scale int) string {
	var digits string
	if v == Wide(int64(v.Lo)) {
		digits = strconv.FormatInt(int64(v.Lo), 10)
	} else {
		digits = v.Big().String()
	}
	if scale == 0 {
		return digits
	}
	digits, negative := strings.CutPrefix(digits, "-")
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	if negative {
		return "-" + digits
	}
	return digits
}
