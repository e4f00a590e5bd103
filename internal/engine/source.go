package engine

/*
#include <stdint.h>
#include <stdlib.h>

void stratadSourceBind(void *);
void stratadSourceInit(void *);
void stratadSourceScan(void *, void *);
void stratadSourceFree(void *);
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/cgo"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// Source shows SQL rows that are made while they are read, so that there can be more than fit in memory.
// Any instance can read it, any number of times, until it is released.
type Source struct {
	Schema row.Schema
	// Rows tells the planner about how many rows a version has.
	Rows func() int64
	// Scan gives a version's rows, in the wanted columns alone. emit keeps them, and is safe for concurrent use.
	Scan func(ctx context.Context, version int64, wanted []int, emit Emit) error

	id int64
}

// Emit takes n rows. There may be no columns.
type Emit func(columns []row.Column, n int) error

var (
	sources    sync.Map // id to *Source
	lastSource atomic.Int64
)

// Register makes the source readable.
func (s *Source) Register() {
	s.id = lastSource.Add(1)
	sources.Store(s.id, s)
}

// Release makes it unreadable. Scans that have begun go on.
func (s *Source) Release() { sources.Delete(s.id) }

// DuckDB sees an interrupt only between chunks, and takes an empty one for the end. So a scan that
// is kept waiting gives a row in which presentColumn is false, which the source's SQL drops.
const (
	presentColumn = "#present"
	heartbeat     = 10 * time.Millisecond
)

// SQL returns what stands for a version of the source in a FROM clause.
func (s *Source) SQL(version int64) string {
	return fmt.Sprintf("(SELECT * EXCLUDE (%[1]s) FROM stratad_source(%[2]d, %[3]d) WHERE %[1]s)", ast.Ident(presentColumn), s.id, version)
}

func (c *Conn) registerSource() error {
	f := duck.CreateTableFunction()
	defer duck.DestroyTableFunction(&f)
	number := duck.CreateLogicalType(duck.TypeBigInt)
	defer duck.DestroyLogicalType(&number)
	duck.TableFunctionSetName(f, "stratad_source")
	duck.TableFunctionAddParameter(f, number)
	duck.TableFunctionAddParameter(f, number)
	duck.TableFunctionSupportsProjectionPushdown(f, true)
	duck.TableFunctionSetBind(f, C.stratadSourceBind)
	duck.TableFunctionSetInit(f, C.stratadSourceInit)
	duck.TableFunctionSetFunction(f, C.stratadSourceScan)
	if duck.RegisterTableFunction(c.handle, f) == duck.StateError {
		return errors.New("cannot register the source function with DuckDB")
	}
	return nil
}

// sourceScan is a source as one statement has bound it, and then one scan of that.
type sourceScan struct {
	source  *Source
	version int64

	// projection has the column of each of a chunk's vectors.
	projection []int
	// start waits for the first read, since DuckDB readies all of a statement's scans at once.
	start  func()
	cancel context.CancelFunc
	pieces chan piece
	// err is set before pieces is closed.
	err error
}

// piece is up to one chunk of rows.
type piece struct {
	columns []row.Column
	from, n int
}

// lend gives DuckDB a scan to hold until it calls stratadSourceFree.
func (s *sourceScan) lend() unsafe.Pointer {
	p := C.malloc(C.size_t(unsafe.Sizeof(cgo.Handle(0))))
	*(*cgo.Handle)(p) = cgo.NewHandle(s)
	return p
}

func lentScan(p unsafe.Pointer) *sourceScan {
	s, _ := (*cgo.Handle)(p).Value().(*sourceScan)
	return s
}

//export stratadSourceFree
func stratadSourceFree(p unsafe.Pointer) {
	if s := lentScan(p); s.cancel != nil {
		s.cancel()
	}
	(*cgo.Handle)(p).Delete()
	C.free(p)
}

//export stratadSourceBind
func stratadSourceBind(p unsafe.Pointer) {
	info := duck.BindInfo{Ptr: p}
	parameter := func(i duck.IdxT) int64 {
		value := duck.BindGetParameter(info, i)
		defer duck.DestroyValue(&value)
		return duck.GetInt64(value)
	}
	found, _ := sources.Load(parameter(0))
	source, ok := found.(*Source)
	if !ok {
		duck.BindSetError(info, tableClosed)
		return
	}
	for _, f := range source.Schema.With(row.Field{Name: presentColumn, Type: row.Bool.Type()}) {
		t := logicalType(f.Type)
		duck.BindAddResultColumn(info, f.Name, t)
		duck.DestroyLogicalType(&t)
	}
	duck.BindSetCardinality(info, duck.IdxT(source.Rows()), false)
	duck.BindSetBindData(info, (&sourceScan{source: source, version: parameter(1)}).lend(), C.stratadSourceFree)
}

//export stratadSourceInit
func stratadSourceInit(p unsafe.Pointer) {
	info := duck.InitInfo{Ptr: p}
	bound := lentScan(duck.InitGetBindData(info))
	ctx, cancel := context.WithCancel(context.Background())
	s := &sourceScan{source: bound.source, version: bound.version, cancel: cancel, pieces: make(chan piece, 32)}
	for i := range duck.InitGetColumnCount(info) {
		s.projection = append(s.projection, int(duck.InitGetColumnIndex(info, i)))
	}
	s.start = sync.OnceFunc(func() { go s.produce(ctx) })
	duck.InitSetMaxThreads(info, duck.IdxT(runtime.GOMAXPROCS(0)))
	duck.InitSetInitData(info, s.lend(), C.stratadSourceFree)
}

func (s *sourceScan) produce(ctx context.Context) {
	defer close(s.pieces)
	var wanted []int
	for _, column := range s.projection {
		if column >= 0 && column < len(s.source.Schema) {
			wanted = append(wanted, column)
		}
	}
	s.err = s.source.Scan(ctx, s.version, wanted, func(columns []row.Column, n int) error {
		for from := 0; from < n; from += vectorSize {
			select {
			case s.pieces <- piece{columns, from, min(vectorSize, n-from)}:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
}

//export stratadSourceScan
func stratadSourceScan(p, out unsafe.Pointer) {
	info, chunk := duck.FunctionInfo{Ptr: p}, duck.DataChunk{Ptr: out}
	s := lentScan(duck.FunctionGetInitData(info))
	s.start()
	select {
	case next, more := <-s.pieces:
		if more {
			s.write(chunk, next, true)
		} else if s.err != nil {
			duck.FunctionSetError(info, s.err.Error())
		}
	case <-time.After(heartbeat):
		idle := piece{n: 1}
		for _, column := range s.projection {
			if column >= 0 && column < len(s.source.Schema) {
				idle.columns = append(idle.columns, row.Column{Type: s.source.Schema[column].Type})
				idle.columns[len(idle.columns)-1].AppendNull()
			}
		}
		s.write(chunk, idle, false)
	}
}

func (s *sourceScan) write(chunk duck.DataChunk, p piece, present bool) {
	for i, column := range s.projection {
		switch vector := duck.DataChunkGetVector(chunk, duck.IdxT(i)); {
		case column == len(s.source.Schema):
			flags := unsafe.Slice((*bool)(duck.VectorGetData(vector)), p.n)
			for k := range flags {
				flags[k] = present
			}
		case column >= 0 && column < len(s.source.Schema):
			writeVector(vector, 0, &p.columns[0], p.from, p.n)
			ownStrings(vector, &p.columns[0], p.from, p.n)
			p.columns = p.columns[1:]
		}
	}
	duck.DataChunkSetSize(chunk, duck.IdxT(p.n))
}

// ownStrings has the vector copy the strings that it only points to, since nothing keeps a source's rows.
func ownStrings(vector duck.Vector, c *row.Column, from, n int) {
	for i := 0; c.Type.Width() == 0 && i < n; i++ {
		if text := c.Bytes(from + i); len(text) > len(duckString{}.rest) {
			duck.VectorAssignStringElementLen(vector, duck.IdxT(i), text)
		}
	}
}
