package engine

import (
	"encoding/binary"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
)

// duckString is duckdb_string_t. A string of up to 12 bytes lies in rest; a longer
// one has its first 4 bytes there, and then its address.
type duckString struct {
	length uint32
	rest   [12]byte
}

func (s *duckString) bytes() []byte {
	if s.length <= uint32(len(s.rest)) {
		return s.rest[:s.length]
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&s.rest[4])), s.length)
}

// set makes s stand for v, which must stay pinned while DuckDB may read it.
func (s *duckString) set(v []byte) {
	*s = duckString{length: uint32(len(v))}
	if copy(s.rest[:], v) < len(v) {
		binary.NativeEndian.PutUint64(s.rest[4:], uint64(uintptr(unsafe.Pointer(&v[0]))))
	}
}

// validity has a bit set for each value that is not NULL. A nil one has no NULLs.
type validity []uint64

func validityOf(vector duck.Vector, n int) validity {
	if p := duck.VectorGetValidity(vector); p != nil {
		return unsafe.Slice((*uint64)(p), (n+63)/64)
	}
	return nil
}

func (v validity) null(i int) bool { return v != nil && v[i/64]>>(i%64)&1 == 0 }

// writeVector copies n values of c, starting at from, to the vector's positions starting at to.
func writeVector(vector duck.Vector, to int, c *row.Column, from, n int) {
	data := duck.VectorGetData(vector)
	if width := c.Type.Width(); width > 0 {
		copy(unsafe.Slice((*byte)(data), (to+n)*width)[to*width:], c.Data[from*width:])
	} else {
		values := unsafe.Slice((*duckString)(data), to+n)[to:]
		for i := range values {
			values[i].set(c.Bytes(from + i))
		}
	}
	if c.Nulls == nil {
		return
	}
	duck.VectorEnsureValidityWritable(vector)
	valid := validityOf(vector, to+n)
	for i, null := range c.Nulls[from : from+n] {
		if null {
			valid[(to+i)/64] &^= 1 << ((to + i) % 64)
		}
	}
}
