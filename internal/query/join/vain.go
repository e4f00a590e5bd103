package join

import (
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Vain remembers the kinds of query that have read a large joined table, and then had to scan all the same.
// That costs about as much as the scan, and pushes out the tables that do spare one. It is safe for concurrent use.
type Vain struct {
	// skips counts, by kind, the queries since.
	skips *lru.Cache[string, *atomic.Int64]
}

// NewVain returns one that knows none.
func NewVain() *Vain {
	skips, _ := lru.New[string, *atomic.Int64](512) // fails only for a size below 1
	return &Vain{skips}
}

// Skip reports whether a query should not read such a table. Now and then one does, as its filter may be a wider one.
func (v *Vain) Skip(kind string) bool {
	const tryEvery = 8
	skips, known := v.skips.Get(kind)
	return known && skips.Add(1)%tryEvery != 0
}

// Note takes in whether a query whose joins are large was spared its scan.
func (v *Vain) Note(kind string, spared bool) {
	if spared {
		v.skips.Remove(kind)
	} else {
		v.skips.ContainsOrAdd(kind, new(atomic.Int64))
	}
}
