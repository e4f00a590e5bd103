package engine

/*
#include <stdint.h>
#include <stdlib.h>

void stratadInputBind(void *);
void stratadInputInit(void *);
void stratadInputScan(void *, void *);
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
)

// Input shows batches to SQL as a table, in order, without storing them.
// Any instance can read it until it is released.
type Input struct {
	id      int64
	schema  row.Schema
	batches []*row.Batch
	pins    runtime.Pinner
}

var (
	inputs    sync.Map // id to *Input
	lastInput atomic.Int64
)

// NewInput makes a table of batches whose first columns match schema.
// They must not change until Release.
func NewInput(schema row.Schema, batches ...*row.Batch) *Input {
	in := &Input{id: lastInput.Add(1), schema: schema, batches: batches}
	for _, b := range batches {
		for i, f := range schema {
			if data := b.Columns[i].Data; f.Type.Width() == 0 && len(data) > 0 {
				in.pins.Pin(&data[0])
			}
		}
	}
	inputs.Store(in.id, in)
	return in
}

// InputOf makes a table of one batch.
func InputOf(b *row.Batch) *Input { return NewInput(b.Schema, b) }

// SQL returns what stands for the input in a FROM clause.
func (in *Input) SQL() string { return fmt.Sprintf("stratad_input(%d)", in.id) }

// Release ends the input. No statement may still be reading it.
func (in *Input) Release() {
	inputs.Delete(in.id)
	in.pins.Unpin()
}

func findInput(id int64) *Input {
	found, _ := inputs.Load(id)
	in, _ := found.(*Input)
	return in
}

func (c *Conn) registerInput() error {
	f := duck.CreateTableFunction()
	defer duck.DestroyTableFunction(&f)
	id := duck.CreateLogicalType(duck.TypeBigInt)
	defer duck.DestroyLogicalType(&id)
	duck.TableFunctionSetName(f, "stratad_input")
	duck.TableFunctionAddParameter(f, id)
	duck.TableFunctionSupportsProjectionPushdown(f, true)
	duck.TableFunctionSetBind(f, C.stratadInputBind)
	duck.TableFunctionSetInit(f, C.stratadInputInit)
	duck.TableFunctionSetFunction(f, C.stratadInputScan)
	if duck.RegisterTableFunction(c.handle, f) == duck.StateError {
		return errors.New("cannot register the input function with DuckDB")
	}
	return nil
}

// cursor is one scan of an input. It lives in C memory, followed by the
// numbers of the columns that the scan wants.
type cursor struct{ input, batch, row, columns int64 }

func newCursor(input int64, columns int) *cursor {
	c := (*cursor)(C.calloc(C.size_t(unsafe.Sizeof(cursor{}))+8*C.size_t(columns+1), 1))
	c.input, c.columns = input, int64(columns)
	return c
}

func (c *cursor) projection() []int64 {
	return unsafe.Slice((*int64)(unsafe.Add(unsafe.Pointer(c), unsafe.Sizeof(*c))), c.columns)
}

//export stratadInputBind
func stratadInputBind(p unsafe.Pointer) {
	info := duck.BindInfo{Ptr: p}
	id := duck.BindGetParameter(info, 0)
	defer duck.DestroyValue(&id)
	in := findInput(duck.GetInt64(id))
	if in == nil {
		duck.BindSetError(info, "no such input")
		return
	}
	for _, f := range in.schema {
		t := logicalType(f.Type)
		duck.BindAddResultColumn(info, f.Name, t)
		duck.DestroyLogicalType(&t)
	}
	duck.BindSetCardinality(info, duck.IdxT(row.Count(in.batches)), true)
	duck.BindSetBindData(info, unsafe.Pointer(newCursor(in.id, 0)), C.free)
}

//export stratadInputInit
func stratadInputInit(p unsafe.Pointer) {
	info := duck.InitInfo{Ptr: p}
	c := newCursor((*cursor)(duck.InitGetBindData(info)).input, int(duck.InitGetColumnCount(info)))
	for i := range c.projection() {
		c.projection()[i] = int64(duck.InitGetColumnIndex(info, duck.IdxT(i)))
	}
	duck.InitSetMaxThreads(info, 1)
	duck.InitSetInitData(info, unsafe.Pointer(c), C.free)
}

var vectorSize = int(duck.VectorSize())

//export stratadInputScan
func stratadInputScan(p, out unsafe.Pointer) {
	info, chunk := duck.FunctionInfo{Ptr: p}, duck.DataChunk{Ptr: out}
	c := (*cursor)(duck.FunctionGetInitData(info))
	in := findInput(c.input)
	if in == nil {
		duck.FunctionSetError(info, "no such input")
		return
	}
	filled := 0
	for filled < vectorSize && int(c.batch) < len(in.batches) {
		b := in.batches[c.batch]
		n := min(vectorSize-filled, b.Len()-int(c.row))
		for i, column := range c.projection() {
			// count(*) asks for a column that is not one of ours.
			if column >= 0 && int(column) < len(in.schema) {
				writeVector(duck.DataChunkGetVector(chunk, duck.IdxT(i)), filled, &b.Columns[column], int(c.row), n)
			}
		}
		filled += n
		if c.row += int64(n); int(c.row) == b.Len() {
			c.batch, c.row = c.batch+1, 0
		}
	}
	duck.DataChunkSetSize(chunk, duck.IdxT(filled))
}
