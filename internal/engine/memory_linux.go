package engine

/*
#cgo CXXFLAGS: -std=c++17
#include <stdint.h>

void *stratadMemoryWatch(void *);
void stratadMemoryForget(void *);
int stratadMemoryEnter(int64_t);
void stratadMemoryLeave(int);
*/
import "C"

import (
	"errors"
	"runtime"

	duck "github.com/duckdb/duckdb-go-bindings"
)

// watchMemory starts to count the allocations of the connection's instance. forget must come before that closes.
func (c *Conn) watchMemory() (forget func(), err error) {
	var client duck.ClientContext
	duck.ConnectionGetClientContext(c.handle, &client)
	defer duck.DestroyClientContext(&client)
	pool := C.stratadMemoryWatch(client.Ptr)
	if pool == nil {
		return nil, errors.New("cannot count DuckDB's memory; build stratad with the DuckDB that go.mod names")
	}
	return func() { C.stratadMemoryForget(pool) }, nil
}

// enterStatement marks this goroutine's calls as a user's statement, or as the daemon's own if the allowance is 0.
func enterStatement(allowance int64) (leave func()) {
	runtime.LockOSThread()
	outer := C.stratadMemoryEnter(C.int64_t(allowance))
	return func() {
		C.stratadMemoryLeave(outer)
		runtime.UnlockOSThread()
	}
}
