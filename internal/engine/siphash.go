package engine

/*
void stratadSipHash(void *, void *, void *);
*/
import "C"

import (
	"encoding/binary"
	"errors"
	"unsafe"

	"github.com/dchest/siphash"
	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
)

// registerSipHash adds ClickHouse's sipHash64. Stored sample keys depend on it: it must never change.
func (c *Conn) registerSipHash() error {
	f := duck.CreateScalarFunction()
	defer duck.DestroyScalarFunction(&f)
	anything, hash := duck.CreateLogicalType(duck.TypeAny), duck.CreateLogicalType(duck.TypeUBigInt)
	defer duck.DestroyLogicalType(&anything)
	defer duck.DestroyLogicalType(&hash)
	duck.ScalarFunctionSetName(f, "siphash64")
	duck.ScalarFunctionAddParameter(f, anything)
	duck.ScalarFunctionSetVarargs(f, anything)
	duck.ScalarFunctionSetReturnType(f, hash)
	duck.ScalarFunctionSetFunction(f, C.stratadSipHash)
	if duck.RegisterScalarFunction(c.handle, f) == duck.StateError {
		return errors.New("cannot register sipHash64 with DuckDB")
	}
	return nil
}

// stratadSipHash hashes each argument's bytes with a zero key, and folds the hashes from the left.
//
//export stratadSipHash
func stratadSipHash(info, in, out unsafe.Pointer) {
	chunk, result := duck.DataChunk{Ptr: in}, duck.Vector{Ptr: out}
	n := int(duck.DataChunkGetSize(chunk))
	hashes := unsafe.Slice((*uint64)(duck.VectorGetData(result)), n)
	duck.VectorEnsureValidityWritable(result)
	valid := validityOf(result, n)
	for arg := range duck.DataChunkGetColumnCount(chunk) {
		vector := duck.DataChunkGetVector(chunk, arg)
		values := row.Column{Type: takeType(duck.VectorGetColumnType(vector))}
		if values.Type.Kind == row.Invalid {
			duck.ScalarFunctionSetError(duck.FunctionInfo{Ptr: info}, "sipHash64 takes text, numbers, booleans, dates and timestamps; cast the argument to one")
			return
		}
		vectorOf(vector, n, values.Type).appendTo(&values, 0, n)
		// ClickHouse's narrowest decimal has four bytes.
		widen := values.Type.Kind == row.Decimal && values.Type.Width() == 2
		var scratch [16]byte
		for i := range hashes {
			if values.IsNull(i) {
				valid[i/64] &^= 1 << (i % 64)
			}
			bytes := values.Bytes(i)
			if widen {
				bytes = binary.LittleEndian.AppendUint32(scratch[:0], uint32(values.Int64(i)))
			}
			hash := siphash.Hash(0, 0, bytes)
			if arg > 0 {
				hash = siphash.Hash(0, 0, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(scratch[:0], hashes[i]), hash))
			}
			hashes[i] = hash
		}
	}
}
