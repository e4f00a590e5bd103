package eval

import (
	"math"
	"slices"
	"unsafe"

	"github.com/stratad/stratad/internal/row"
)

// chunk is the rows of a batch that are being worked on.
type chunk struct {
	batch    *row.Batch
	rows     []int32
	declined bool
	scratch  *row.Scratch
}

// vector has a value for each of a chunk's rows, in the slice that suits its type. It lasts until its node runs again.
// Under a NULL lies any finite value, but a boolean is 0 there.
type vector struct {
	// ints holds booleans, integers, times and a decimal's unscaled digits.
	ints   []int64
	floats []float64
	texts  []string
	// nulls may be nil if there are none.
	nulls []bool
}

func (v vector) null(i int) bool { return v.nulls != nil && v.nulls[i] }

// value is how a vector holds a type.
type value interface{ int64 | float64 | string }

// values returns the slice of v that holds Ts.
func values[T value](v *vector) *[]T {
	if p, ok := any(&v.ints).(*[]T); ok {
		return p
	}
	if p, ok := any(&v.floats).(*[]T); ok {
		return p
	}
	return any(&v.texts).(*[]T)
}

// sized gives a buffer the chunk's length, and returns it.
func sized[T value | bool](buffer *[]T, c *chunk) []T {
	if cap(*buffer) < len(c.rows) {
		scratch := c.scratch
		if _, pointers := any(buffer).(*[]string); pointers {
			scratch = nil
		}
		*buffer = row.Borrow[T](scratch, min(2*len(c.rows), chunkRows))
	}
	*buffer = (*buffer)[:len(c.rows)]
	return *buffer
}

// either returns the rows that are NULL in a or in b.
func either(buffer *[]bool, c *chunk, a, b []bool) []bool {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	out := sized(buffer, c)
	for i := range out {
		out[i] = a[i] || b[i]
	}
	return out
}

// falseIfNull restores the rule for booleans.
func (v vector) falseIfNull() vector {
	for i, null := range v.nulls {
		v.ints[i] &^= truth(null)
	}
	return v
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// finite declines at a NaN or an infinity, which SQL orders and reports in its own way.
func (c *chunk) finite(floats []float64) {
	for _, v := range floats {
		if !(math.Abs(v) <= math.MaxFloat64) {
			c.declined = true
		}
	}
}

// within declines at a value whose magnitude is over most.
func (c *chunk) within(ints []int64, most int64) {
	for _, v := range ints {
		if uint64(v+most) > 2*uint64(most) {
			c.declined = true
		}
	}
}

// holdable reports whether a vector can hold a type's values.
func holdable(t row.Type) bool {
	switch t.Kind {
	case row.Bool, row.Int8, row.Int16, row.Int32, row.Int64, row.HugeInt, row.Decimal, row.Float64, row.Date, row.Timestamp, row.TimestampTZ, row.String:
		return true
	}
	return false
}

// reader gathers a chunk's values of a column.
type reader struct {
	vector
	nullBuffer []bool
}

func (r *reader) read(column *row.Column, c *chunk) vector {
	if r.nulls = nil; column.Nulls != nil {
		r.nulls = sized(&r.nullBuffer, c)
		for i, at := range c.rows {
			r.nulls[i] = column.Nulls[at]
		}
	}
	switch width := column.Type.Width(); {
	case column.Type.Kind == row.Float64:
		c.finite(gather(sized(&r.floats, c), row.Values[float64](column), c.rows))
	case width == 0:
		texts, all := sized(&r.texts, c), unsafe.String(unsafe.SliceData(column.Data), len(column.Data))
		for i, at := range c.rows {
			var start uint32
			if at > 0 {
				start = column.Ends[at-1]
			}
			texts[i] = all[start:column.Ends[at]]
		}
	case width == 1:
		gather(sized(&r.ints, c), row.Values[int8](column), c.rows)
	case width == 2:
		gather(sized(&r.ints, c), row.Values[int16](column), c.rows)
	case width == 4:
		gather(sized(&r.ints, c), row.Values[int32](column), c.rows)
	case width == 8:
		gather(sized(&r.ints, c), row.Values[int64](column), c.rows)
	default:
		ints, wide := sized(&r.ints, c), row.Values[row.Int128](column)
		for i, at := range c.rows {
			ints[i] = int64(wide[at].Lo)
			c.declined = c.declined || row.Wide(ints[i]) != wide[at]
		}
	}
	return r.vector
}

func gather[From int8 | int16 | int32 | int64 | float64, To int64 | float64](to []To, from []From, rows []int32) []To {
	for i, at := range rows[:len(to)] {
		to[i] = To(from[at])
	}
	return to
}

// appendTo adds the vector's n values to a column of its type.
func (v vector) appendTo(column *row.Column, n int) {
	had, width := column.Len(), column.Type.Width()
	if width == 0 {
		for i, text := range v.texts[:n] {
			if v.null(i) {
				column.AppendNull()
			} else {
				column.AppendString(text)
			}
		}
		return
	}
	column.Data = slices.Grow(column.Data, n*width)[:(had+n)*width]
	switch {
	case column.Type.Kind == row.Float64:
		copy(row.Values[float64](column)[had:], v.floats)
	case width == 1:
		narrow(row.Values[int8](column)[had:], v.ints)
	case width == 2:
		narrow(row.Values[int16](column)[had:], v.ints)
	case width == 4:
		narrow(row.Values[int32](column)[had:], v.ints)
	case width == 8:
		copy(row.Values[int64](column)[had:], v.ints)
	default:
		for i, wide := 0, row.Values[row.Int128](column)[had:]; i < n; i++ {
			wide[i] = row.Wide(v.ints[i])
		}
	}
	if column.Nulls == nil && !slices.Contains(v.nulls, true) {
		return
	}
	column.Nulls = append(column.Nulls, make([]bool, had+n-len(column.Nulls))...)
	for i, null := range v.nulls {
		if column.Nulls[had+i] = null; null {
			clear(column.Data[(had+i)*width:][:width])
		}
	}
}

func narrow[T int8 | int16 | int32](to []T, from []int64) {
	for i, v := range from[:len(to)] {
		to[i] = T(v)
	}
}
