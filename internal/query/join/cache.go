package join

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/query/admit"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/row"
)

// table is a join's source in memory, or why it cannot be joined. It never changes.
type table struct {
	// refusal is empty where it can be.
	refusal  Refusal
	tooLarge bool
	// names lists the columns that were asked for.
	names   []string
	columns *row.Batch
	rows    int
	index   *index
	// hasNull is true if a first key is NULL.
	hasNull bool
	// extremes is by a column's name, and filled as it is needed.
	extremes sync.Map

	versions []version
}

// version is one state of a table that was read. A reload makes a new entry.
type version struct {
	entry      *catalog.Entry
	generation int64
	batch      basetable.Batch
}

func (t *table) bytes() int {
	if t.refusal != "" {
		return 0
	}
	return t.columns.Size() + t.index.bytes()
}

// Cache keeps the tables that were joined last, each in its latest state. It is safe for concurrent use.
type Cache struct {
	limit   int
	flights admit.Flights[string, *table]

	mu     sync.Mutex
	tables *simplelru.LRU[string, *table]
	bytes  int
}

// NewCache returns one that holds up to so many bytes. No larger table is joined.
func NewCache(limit int64) *Cache {
	const mostTables, mostBytes = 512, 1 << 30
	c := &Cache{limit: int(min(limit, mostBytes))}
	// This fails only for a size below 1.
	c.tables, _ = simplelru.NewLRU(mostTables, func(key string, t *table) { c.bytes -= len(key) + t.bytes() })
	return c
}

// get returns what a key stands for, with at least the named columns. A table that is read again keeps the
// columns that it had, where they fit, so that two queries do not take turns in reading it.
func (c *Cache) get(
	ctx context.Context, key string, versions []version, names []string, read func(names []string) (*table, error),
) (*table, error) {
	c.mu.Lock()
	old, known := c.tables.Get(key)
	c.mu.Unlock()
	wider := names
	if known && slices.Equal(old.versions, versions) && old.settles(names) {
		return old, nil
	}
	if known && old.refusal == "" && old.versions[0].entry == versions[0].entry {
		wider = slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, old.names))))
	}
	return c.flights.Do(ctx, fmt.Sprintf("%s %v %q", key, versions, names), func() (*table, error) {
		t, err := read(wider)
		if err == nil && t.tooLarge && len(wider) > len(names) {
			t, err = read(names)
		}
		if err == nil {
			t.versions = versions
			c.put(key, t)
		}
		return t, err
	})
}

// settles reports whether reading the table again, in the named columns, would be of no use.
func (t *table) settles(names []string) bool {
	within := func(some, all []string) bool {
		return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
	}
	switch {
	case t.refusal == "":
		return within(names, t.names)
	case t.tooLarge:
		return within(t.names, names)
	}
	return true
}

func (c *Cache) put(key string, t *table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tables.Remove(key)
	c.tables.Add(key, t)
	c.bytes += len(key) + t.bytes()
	for c.bytes > c.limit && c.tables.Len() > 1 {
		c.tables.RemoveOldest()
	}
}
