package row

import (
	"sync"
	"unsafe"
)

// Scratch lends memory for the length of one job. Fresh memory must be cleared and is in no
// cache, which took longer than the passes that a query makes over it. A nil one just allocates.
type Scratch struct {
	block      []Int128 // for its alignment
	used, lent int
}

var scratches = sync.Pool{New: func() any { return &Scratch{} }}

// mostScratch is the largest block that is kept for the next job, in units of 16 bytes.
const mostScratch = 1 << 20

// NewScratch returns a scratch for one goroutine.
func NewScratch() *Scratch { return scratches.Get().(*Scratch) }

// Release ends the life of all that was borrowed.
func (s *Scratch) Release() {
	if s == nil {
		return
	}
	if s.lent > len(s.block) && len(s.block) < mostScratch {
		s.block = make([]Int128, min(s.lent+s.lent/4, mostScratch))
	}
	s.used, s.lent = 0, 0
	scratches.Put(s)
}

// Borrow returns n values of any content. T must hold no pointer.
func Borrow[T any](s *Scratch, n int) []T {
	units := (n*int(unsafe.Sizeof(*new(T))) + 15) / 16
	if s == nil || units == 0 {
		return make([]T, n)
	}
	if s.lent += units; s.used+units > len(s.block) {
		return make([]T, n)
	}
	s.used += units
	return unsafe.Slice((*T)(unsafe.Pointer(&s.block[s.used-units])), n)
}
