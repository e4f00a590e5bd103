package engine

/*
void stratadAct(void *, void *, void *);
*/
import "C"

import (
	"crypto/rand"
	"errors"
	"sync"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"
	"github.com/stratad/stratad/internal/row"
)

// Action is a Go function that SQL can call for its effect, as stratad_act(key, number), until it is released.
// Only a statement that is given the key can call it, since that cannot be guessed.
type Action struct {
	Key string
	do  func(int64) (bool, error)
}

var actions sync.Map // key to *Action

// NewAction makes a function callable. Its error fails the statement.
func NewAction(do func(int64) (bool, error)) *Action {
	a := &Action{Key: rand.Text(), do: do}
	actions.Store(a.Key, a)
	return a
}

// Release ends the action.
func (a *Action) Release() { actions.Delete(a.Key) }

func (c *Conn) registerAct() error {
	f := duck.CreateScalarFunction()
	defer duck.DestroyScalarFunction(&f)
	key, number, outcome := logicalType(row.String.Type()), logicalType(row.Int64.Type()), logicalType(row.Bool.Type())
	defer duck.DestroyLogicalType(&key)
	defer duck.DestroyLogicalType(&number)
	defer duck.DestroyLogicalType(&outcome)
	duck.ScalarFunctionSetName(f, "stratad_act")
	duck.ScalarFunctionAddParameter(f, key)
	duck.ScalarFunctionAddParameter(f, number)
	duck.ScalarFunctionSetReturnType(f, outcome)
	duck.ScalarFunctionSetVolatile(f)
	duck.ScalarFunctionSetFunction(f, C.stratadAct)
	if duck.RegisterScalarFunction(c.handle, f) == duck.StateError {
		return errors.New("cannot register the action function with DuckDB")
	}
	return nil
}

//export stratadAct
func stratadAct(p, in, out unsafe.Pointer) {
	info, chunk := duck.FunctionInfo{Ptr: p}, duck.DataChunk{Ptr: in}
	n := int(duck.DataChunkGetSize(chunk))
	keys, numbers := row.Column{Type: row.String.Type()}, row.Column{Type: row.Int64.Type()}
	vectorOf(duck.DataChunkGetVector(chunk, 0), n, keys.Type).appendTo(&keys, 0, n)
	vectorOf(duck.DataChunkGetVector(chunk, 1), n, numbers.Type).appendTo(&numbers, 0, n)
	outcomes := row.Column{Type: row.Bool.Type()}
	for i := range n {
		found, _ := actions.Load(keys.Text(i))
		a, ok := found.(*Action)
		if !ok || numbers.IsNull(i) {
			outcomes.AppendNull()
			continue
		}
		outcome, err := a.do(numbers.Int64(i))
		if err != nil {
			duck.ScalarFunctionSetError(info, err.Error())
			return
		}
		row.Append(&outcomes, outcome)
	}
	writeVector(duck.Vector{Ptr: out}, 0, &outcomes, 0, n)
}
