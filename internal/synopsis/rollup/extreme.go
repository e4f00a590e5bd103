package rollup

import (
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// extreme keeps each group's least or greatest value, of any type.
type extreme struct {
	// flip is all ones for the least, and reverses the order.
	flip int64
	// best is by group: an entry of the values that are being seen, from 1.
	best []int32
	// settled is by group: the best of the values before those.
	settled row.Column
}

func newExtreme(call *ast.Expr, t row.Type) *extreme {
	e := &extreme{settled: row.Column{Type: t}}
	if call.Name == "min" {
		e.flip = -1
	}
	return e
}

// see takes in the value at entries[i], which is not NULL, for group into[i] of n.
func (e *extreme) see(order []int64, entries, into []int32, n int) {
	e.best = grown(e.best, n)
	bests, flip := e.best, e.flip
	for i, entry := range entries {
		if best := &bests[into[i]]; *best == 0 || order[entry]^flip > order[*best-1]^flip {
			*best = entry + 1
		}
	}
}

// found returns the best entries, and their groups.
func (e *extreme) found() (entries, groups []int32) {
	for group, best := range e.best {
		if best > 0 {
			entries, groups = append(entries, best-1), append(groups, int32(group))
		}
	}
	return entries, groups
}

// settle ends the seeing of some values.
func (e *extreme) settle(values *row.Column, n int) {
	entries, groups := e.found()
	if entries == nil && e.settled.Len() == n {
		return
	}
	rivals := values.Take(entries)
	for group := range e.settled.Len() {
		if !e.settled.IsNull(group) {
			rivals.AppendFrom(&e.settled, group)
			groups = append(groups, int32(group))
		}
	}
	clear(e.best)
	e.see(rivals.Order(), row.Sequence(len(groups)), groups, n)
	e.settled = row.Column{Type: rivals.Type}
	e.settled.Grow(n)
	for _, best := range e.best {
		e.settled.AppendFrom(&rivals, int(best)-1)
	}
	clear(e.best)
}
