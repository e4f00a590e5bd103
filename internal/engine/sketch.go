package engine

/*
void stratadSketch(void *, void *, void *);
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/synopsis/sketch"
)

// The aggregates are macros over list(), so that their memory counts toward the engine's limit.
const sketchMacros = `
CREATE MACRO hll_accumulate(x) AS stratad_hll_of(coalesce(list(DISTINCT stratad_hll_coupon(x)), []));
CREATE MACRO hll_combine(s) AS hll_union(coalesce(list(s), []))`

// sketchFunction is a scalar function of one argument. NULL gives NULL.
type sketchFunction struct {
	name string
	// parameter is Invalid for any type.
	parameter, result row.Kind
	// ofList makes the argument a list of the parameter's type.
	ofList bool
	// apply appends the result for values, which are the list's or the one argument. It is nil for the hash.
	apply func(values *row.Column, from, to int, out *row.Column) error
}

var sketchFunctions = []sketchFunction{
	{name: "stratad_hll_coupon", result: row.Uint32},
	{name: "stratad_hll_of", parameter: row.Uint32, result: row.Blob, ofList: true, apply: sketchOfCoupons},
	{name: "hll_union", parameter: row.Blob, result: row.Blob, ofList: true, apply: unionOfSketches},
	{name: "hll_import", parameter: row.Blob, result: row.Blob, apply: checkedSketch},
	{name: "hll_export", parameter: row.Blob, result: row.Blob, apply: checkedSketch},
	{name: "hll_estimate", parameter: row.Blob, result: row.Int64, apply: estimateOfSketch},
}

func sketchOfCoupons(coupons *row.Column, from, to int, out *row.Column) error {
	h := sketch.NewHLL(sketch.DefaultPrecision)
	h.Add(row.Values[sketch.Item](coupons)[from:to])
	built, err := sketch.Import(h.Bytes()) // a query can pass any numbers
	out.AppendBytes(built)
	return err
}

func checkedSketch(sketches *row.Column, at, _ int, out *row.Column) error {
	checked, err := sketch.Import(sketches.Bytes(at))
	out.AppendBytes(checked)
	return err
}

func merged(sketches *row.Column, from, to int) (*sketch.HLL, error) {
	var all [][]byte
	for i := from; i < to; i++ {
		if sketches.IsNull(i) {
			continue
		}
		checked, err := sketch.Import(sketches.Bytes(i))
		if err != nil {
			return nil, err
		}
		all = append(all, checked)
	}
	return sketch.Union(all), nil
}

func unionOfSketches(sketches *row.Column, from, to int, out *row.Column) error {
	h, err := merged(sketches, from, to)
	if err == nil {
		out.AppendBytes(h.Bytes())
	}
	return err
}

func estimateOfSketch(sketches *row.Column, from, to int, out *row.Column) error {
	h, err := merged(sketches, from, to)
	if err != nil {
		return err
	}
	n, err := h.Count()
	row.Append(out, n)
	return err
}

// functionNumbers is C memory that holds 0, 1, 2 and so on: DuckDB may not keep a pointer to Go's.
var functionNumbers = func() []byte {
	numbers := make([]byte, len(sketchFunctions))
	for i := range numbers {
		numbers[i] = byte(i)
	}
	return unsafe.Slice((*byte)(C.CBytes(numbers)), len(numbers))
}()

func (c *Conn) registerSketches() error {
	for i, s := range sketchFunctions {
		f, parameter, result := duck.CreateScalarFunction(), duck.CreateLogicalType(duck.TypeAny), logicalType(s.result.Type())
		types := []duck.LogicalType{parameter, result}
		if s.parameter != row.Invalid {
			parameter = logicalType(s.parameter.Type())
			types = append(types, parameter)
		}
		if s.ofList {
			parameter = duck.CreateListType(parameter)
			types = append(types, parameter)
		}
		duck.ScalarFunctionSetName(f, s.name)
		duck.ScalarFunctionAddParameter(f, parameter)
		duck.ScalarFunctionSetReturnType(f, result)
		duck.ScalarFunctionSetExtraInfo(f, unsafe.Pointer(&functionNumbers[i]), nil)
		duck.ScalarFunctionSetFunction(f, C.stratadSketch)
		state := duck.RegisterScalarFunction(c.handle, f)
		duck.DestroyScalarFunction(&f)
		for k := range types {
			duck.DestroyLogicalType(&types[k])
		}
		if state == duck.StateError {
			return fmt.Errorf("cannot register %s with DuckDB", s.name)
		}
	}
	return c.exec(sketchMacros)
}

//export stratadSketch
func stratadSketch(p, in, out unsafe.Pointer) {
	info, chunk, result := duck.FunctionInfo{Ptr: p}, duck.DataChunk{Ptr: in}, duck.Vector{Ptr: out}
	f := &sketchFunctions[*(*byte)(duck.ScalarFunctionGetExtraInfo(info))]
	n := int(duck.DataChunkGetSize(chunk))
	values, err := f.call(duck.DataChunkGetVector(chunk, 0), n)
	if err != nil {
		duck.ScalarFunctionSetError(info, err.Error())
		return
	}
	writeVector(result, 0, &values, 0, n)
	// The result outlives the call, so DuckDB must have bytes of its own.
	for i := 0; i < n && f.result == row.Blob; i++ {
		if !values.IsNull(i) {
			duck.VectorAssignStringElementLen(result, duck.IdxT(i), values.Bytes(i))
		}
	}
}

func (f *sketchFunction) call(argument duck.Vector, n int) (out row.Column, err error) {
	valid, count := validityOf(argument, n), n
	var lists []struct{ offset, length uint64 }
	if f.ofList {
		lists = unsafe.Slice((*struct{ offset, length uint64 })(duck.VectorGetData(argument)), n)
		argument, count = duck.ListVectorGetChild(argument), int(duck.ListVectorGetSize(argument))
	}
	values := row.Column{Type: takeType(duck.VectorGetColumnType(argument))}
	if values.Type.Kind == row.Invalid {
		return out, errors.New("hll_accumulate takes text, numbers, booleans, dates and timestamps; cast the argument to one")
	}
	vectorOf(argument, count, values.Type).appendTo(&values, 0, count)
	if f.apply == nil {
		return row.Of(f.result.Type(), new(sketch.HLL).Items(&values)), nil
	}
	out.Type = f.result.Type()
	for i := 0; i < n && err == nil; i++ {
		switch {
		case valid.null(i):
			out.AppendNull()
		case f.ofList:
			err = f.apply(&values, int(lists[i].offset), int(lists[i].offset+lists[i].length), &out)
		default:
			err = f.apply(&values, i, i+1, &out)
		}
	}
	return out, err
}
