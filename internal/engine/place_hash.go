package engine

/*
void stratadPlaceHash(void *, void *, void *);
*/
import "C"

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unsafe"

	"github.com/dchest/siphash"
	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
)

// PlaceHash hashes the places of one file's rows. It must never change: stored samples depend on it.
type PlaceHash struct{ seed, file uint64 }

// NewPlaceHash is for the file of some name.
func NewPlaceHash(seed uint64, name []byte) PlaceHash {
	return PlaceHash{seed, siphash.Hash(seed, 0, name)}
}

// Of returns what stratad_place_hash(seed, name, number) does in SQL.
func (h PlaceHash) Of(number int64) uint64 {
	var place [8]byte
	binary.LittleEndian.PutUint64(place[:], uint64(number))
	return siphash.Hash(h.seed, h.file, place[:])
}

func (c *Conn) registerPlaceHash() error {
	f := duck.CreateScalarFunction()
	defer duck.DestroyScalarFunction(&f)
	duck.ScalarFunctionSetName(f, "stratad_place_hash")
	for _, kind := range []row.Kind{row.Uint64, row.String, row.Int64} {
		parameter := logicalType(kind.Type())
		duck.ScalarFunctionAddParameter(f, parameter)
		duck.DestroyLogicalType(&parameter)
	}
	hash := logicalType(row.Uint64.Type())
	defer duck.DestroyLogicalType(&hash)
	duck.ScalarFunctionSetReturnType(f, hash)
	duck.ScalarFunctionSetFunction(f, C.stratadPlaceHash)
	if duck.RegisterScalarFunction(c.handle, f) == duck.StateError {
		return errors.New("cannot register the place hash with DuckDB")
	}
	return nil
}

// stratadPlaceHash takes one seed for all rows.
//
//export stratadPlaceHash
func stratadPlaceHash(_, in, out unsafe.Pointer) {
	chunk := duck.DataChunk{Ptr: in}
	n := int(duck.DataChunkGetSize(chunk))
	seeds := unsafe.Slice((*uint64)(duck.VectorGetData(duck.DataChunkGetVector(chunk, 0))), n)
	names := vectorOf(duck.DataChunkGetVector(chunk, 1), n, row.String.Type())
	numbers := unsafe.Slice((*int64)(duck.VectorGetData(duck.DataChunkGetVector(chunk, 2))), n)
	hashes := unsafe.Slice((*uint64)(duck.VectorGetData(duck.Vector{Ptr: out})), n)
	var hash PlaceHash
	var last []byte
	for i := range hashes {
		var name []byte
		if !names.valid.null(i) {
			name = names.texts[i].bytes()
		}
		if i == 0 || !bytes.Equal(name, last) {
			hash, last = NewPlaceHash(seeds[i], name), name
		}
		hashes[i] = hash.Of(numbers[i])
	}
}
