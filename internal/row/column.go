package row

import (
	"math"
	"slices"
	"unsafe"
)

// Fixed is the Go form of a fixed-width value.
type Fixed interface {
	~bool | ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64 | Int128
}

// Column is a vector of one type. It only grows, so a copy of the struct stays
// valid, and safe to read, while the original is appended to.
type Column struct {
	Type Type
	// Data holds fixed-width values as DuckDB lays them out, or the bytes of all strings.
	// A NULL takes up a value, which is zero or empty.
	Data []byte
	// Ends holds where each string ends in Data.
	Ends []uint32
	// Nulls is nil until the first NULL.
	Nulls []bool
}

// Of wraps values, without copying, as a column of type t.
func Of[T Fixed](t Type, values []T) Column {
	return Column{Type: t, Data: bytesOf(values)}
}

// Values returns the column's values in place. T must have the column's width.
func Values[T Fixed](c *Column) []T {
	var zero T
	if len(c.Data) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&c.Data[0])), len(c.Data)/int(unsafe.Sizeof(zero)))
}

func bytesOf[T Fixed](values []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(zero)))
}

// Append adds one value. T must have the column's width.
func Append[T Fixed](c *Column, v T) {
	c.Data = append(c.Data, unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v))...)
	c.markValid()
}

// AppendBytes adds a string or a blob.
func (c *Column) AppendBytes(v []byte) {
	c.Data = append(c.Data, v...)
	c.Ends = append(c.Ends, uint32(len(c.Data)))
	c.markValid()
}

// AppendString adds a string.
func (c *Column) AppendString(v string) { c.AppendBytes(unsafe.Slice(unsafe.StringData(v), len(v))) }

// AppendInt adds an integer, a time or a decimal's unscaled digits, cut to the column's width.
func (c *Column) AppendInt(v Int128) {
	c.Data = append(c.Data, (*[16]byte)(unsafe.Pointer(&v))[:c.Type.Width()]...)
	c.markValid()
}

// AppendNull adds a NULL.
func (c *Column) AppendNull() {
	if c.Nulls == nil {
		c.Nulls = make([]bool, c.Len())
	}
	c.Nulls = append(c.Nulls, true)
	if w := c.Type.Width(); w > 0 {
		c.Data = append(c.Data, make([]byte, w)...)
	} else {
		c.Ends = append(c.Ends, uint32(len(c.Data)))
	}
}

func (c *Column) markValid() {
	if c.Nulls != nil {
		c.Nulls = append(c.Nulls, false)
	}
}

// AppendFrom adds value i of src, which has the same type. A negative i adds a NULL.
func (c *Column) AppendFrom(src *Column, i int) {
	switch {
	case i < 0 || src.IsNull(i):
		c.AppendNull()
	case c.Type.Width() == 0:
		c.AppendBytes(src.Bytes(i))
	default:
		c.Data = append(c.Data, src.Bytes(i)...)
		c.markValid()
	}
}

// AppendRows adds the given values of src, as AppendFrom does.
func (c *Column) AppendRows(src *Column, rows []int32) {
	if len(rows) == 0 {
		return
	}
	had, width := c.Len(), c.Type.Width()
	c.Grow(len(rows))
	var signs int32
	for _, i := range rows {
		signs |= i
	}
	if signs < 0 {
		for _, i := range rows {
			c.AppendFrom(src, int(i))
		}
		return
	}
	c.Data = c.Data[:len(c.Data)+len(rows)*width]
	switch width {
	case 0:
		c.gatherStrings(src, rows)
	case 1:
		gather(Values[uint8](c)[had:], Values[uint8](src), rows)
	case 2:
		gather(Values[uint16](c)[had:], Values[uint16](src), rows)
	case 4:
		gather(Values[uint32](c)[had:], Values[uint32](src), rows)
	case 8:
		gather(Values[uint64](c)[had:], Values[uint64](src), rows)
	default:
		gather(Values[Int128](c)[had:], Values[Int128](src), rows)
	}
	if c.Nulls != nil || (src.Nulls != nil && slices.ContainsFunc(rows, func(i int32) bool { return src.Nulls[i] })) {
		if c.Nulls = append(c.Nulls, make([]bool, had+len(rows)-len(c.Nulls))...); src.Nulls != nil {
			gather(c.Nulls[had:], src.Nulls, rows)
		}
	}
}

func gather[T Fixed](to, from []T, rows []int32) {
	for i, at := range rows[:len(to)] {
		to[i] = from[at]
	}
}

func (c *Column) gatherStrings(src *Column, rows []int32) {
	at, end := len(c.Data), uint32(len(c.Data))
	ends := c.Ends[len(c.Ends):][:len(rows)]
	for i, row := range rows {
		end += src.Ends[row] - src.start(int(row))
		ends[i] = end
	}
	c.Ends, c.Data = c.Ends[:len(c.Ends)+len(rows)], slices.Grow(c.Data, int(end)-at)[:end]
	to, from := c.Data, src.Data
	for i, row := range rows {
		// A short string is moved as one word. What that writes past its end, the next one overwrites.
		start, size := int(src.start(int(row))), int(ends[i])-at
		if size <= 8 && start+8 <= len(from) && at+8 <= len(to) {
			*(*[8]byte)(to[at:]) = [8]byte(from[start:])
		} else {
			copy(to[at:], from[start:start+size])
		}
		at += size
	}
}

// AppendAll adds every value of src, which has the same type.
func (c *Column) AppendAll(src *Column) {
	if c.Nulls == nil && src.Nulls != nil {
		c.Nulls = make([]bool, c.Len())
	}
	if src.Nulls != nil {
		c.Nulls = append(c.Nulls, src.Nulls...)
	} else if c.Nulls != nil {
		c.Nulls = append(c.Nulls, make([]bool, src.Len())...)
	}
	for _, end := range src.Ends {
		c.Ends = append(c.Ends, uint32(len(c.Data))+end)
	}
	c.Data = append(c.Data, src.Data...)
}

// Take returns the given values as a new column. A negative row gives a NULL.
func (c *Column) Take(rows []int32) Column {
	out := Column{Type: c.Type}
	out.AppendRows(c, rows)
	return out
}

// Grow makes room for n more values.
func (c *Column) Grow(n int) {
	if w := c.Type.Width(); w > 0 {
		c.Data = slices.Grow(c.Data, n*w)
	} else {
		c.Ends = slices.Grow(c.Ends, n)
	}
}

// Truncate drops all but the first n values. No copy of the column may exist.
func (c *Column) Truncate(n int) {
	if w := c.Type.Width(); w > 0 {
		c.Data = c.Data[:n*w]
	} else {
		c.Data, c.Ends = c.Data[:c.start(n)], c.Ends[:n]
	}
	if c.Nulls != nil {
		c.Nulls = c.Nulls[:n]
	}
}

// Len returns the number of values.
func (c *Column) Len() int {
	if w := c.Type.Width(); w > 0 {
		return len(c.Data) / w
	}
	return len(c.Ends)
}

// IsNull reports whether value i is NULL.
func (c *Column) IsNull(i int) bool { return c.Nulls != nil && c.Nulls[i] }

func (c *Column) start(i int) uint32 {
	if i == 0 {
		return 0
	}
	return c.Ends[i-1]
}

// Bytes returns value i as it is stored.
func (c *Column) Bytes(i int) []byte {
	if c.Ends != nil {
		return c.Data[c.start(i):c.Ends[i]]
	}
	w := c.Type.Width()
	return c.Data[i*w : (i+1)*w]
}

// Int returns value i of a boolean, integer or time column, or a decimal's unscaled digits.
func (c *Column) Int(i int) Int128 {
	switch c.Type.Kind {
	case Int64, Timestamp:
		return Wide(Values[int64](c)[i])
	case Int32:
		return Wide(int64(Values[int32](c)[i]))
	case HugeInt:
		return Values[Int128](c)[i]
	}
	b := c.Bytes(i)
	var v Int128
	unsigned := c.Type.Kind >= Uint8 && c.Type.Kind <= Uint64
	if !unsigned && b[len(b)-1] >= 0x80 {
		v = Wide(-1)
	}
	copy((*[16]byte)(unsafe.Pointer(&v))[:], b)
	return v
}

// Int64 returns Int(i), which must fit.
func (c *Column) Int64(i int) int64 { return int64(c.Int(i).Lo) }

// Float returns value i of a numeric column.
func (c *Column) Float(i int) float64 {
	switch c.Type.Kind {
	case Float64:
		return Values[float64](c)[i]
	case Float32:
		return float64(Values[float32](c)[i])
	}
	return c.Int(i).Float() / math.Pow10(int(c.Type.Scale))
}

// Floats returns all values of a numeric column, in place where they are doubles.
func (c *Column) Floats() []float64 { return c.FloatsIn(nil) }

// FloatsIn is Floats in borrowed memory.
func (c *Column) FloatsIn(scratch *Scratch) []float64 {
	if c.Type.Kind == Float64 {
		return Values[float64](c)
	}
	out, unit := Borrow[float64](scratch, c.Len()), math.Pow10(int(c.Type.Scale))
	switch signed := c.Type.Kind == Int32 || c.Type.Kind == Int64 || c.Type.Kind == Decimal; {
	case signed && c.Type.Width() == 4:
		scale(out, Values[int32](c), unit)
	case signed && c.Type.Width() == 8:
		scale(out, Values[int64](c), unit)
	default:
		for i := range out {
			out[i] = c.Float(i)
		}
	}
	return out
}

func scale[T int32 | int64](out []float64, values []T, unit float64) {
	for i, v := range values {
		if out[i] = float64(v); unit != 1 {
			out[i] /= unit
		}
	}
}

// FloatsAt fills out with the given values of a numeric column, and returns it.
func (c *Column) FloatsAt(out []float64, rows []int32) []float64 {
	switch c.Type.Kind {
	case Int32:
		gatherFloats(out, Values[int32](c), rows)
	case Int64:
		gatherFloats(out, Values[int64](c), rows)
	default:
		gather(out, c.Floats(), rows)
	}
	return out
}

func gatherFloats[T int32 | int64](to []float64, from []T, rows []int32) {
	for i, at := range rows[:len(to)] {
		to[i] = float64(from[at])
	}
}
