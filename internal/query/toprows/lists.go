package toprows

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
)

const (
	// A list has leastLength rows, and more for a query that takes over an eighth of those, up to mostTaken.
	leastLength, mostTaken = 2048, 1000
	mostLists              = 8
	// mostMisses is how many of the latest scans are remembered.
	mostMisses = 32
	unfitFor   = 10 * time.Minute
)

// Engines are those for base tables, and for rows that are in memory.
type Engines struct{ Base, Compute *engine.DB }

// Lists holds the lists of all tables. It is safe for concurrent use, and its zero value has none.
type Lists struct {
	mu sync.Mutex
	// kept has the one that was used last at its end.
	kept   []*list
	misses []shape
	wanted []shape
	// unfit has those that could not be made, or that lost rows before they were used. It is emptied at forgiven.
	unfit    []shape
	forgiven time.Time
}

// Query asks for a table's first rows, as of a position.
type Query struct {
	*plan.Aggregation
	Base basetable.Reader
	At   basetable.Position
	// Admit waits until so many of the base table's rows may be read.
	Admit func(rows int64) error
}

// Taken returns the LIMIT.
func (q Query) Taken() int { return count(q.Steps[0].Limit) }

func count(literal *ast.Expr) int {
	if literal == nil {
		return 0
	}
	n, err := strconv.ParseUint(literal.Name, 10, 31)
	if err != nil {
		return mostTaken + 1
	}
	return int(n)
}

// shape returns that of a list for this query alone, and whether there can be one.
func (q Query) shape(ctx context.Context) (shape, bool) {
	step := q.Steps[0]
	reach, used := q.Taken()+count(step.Offset), slices.Concat(q.Outputs, q.Filter.Conjuncts())
	for _, order := range step.OrderBy {
		used = append(used, order.Expr)
	}
	return shape{
		base: q.Base, zone: engine.Zone(ctx), order: step.OrderBy[0], conditions: q.Filter.Conjuncts(),
		columns: slices.Sorted(slices.Values(ast.Fn("", used...).Columns())), length: max(leastLength, 8*reach),
	}, reach <= mostTaken
}

// Offer gives answer the rows of each list that suits a query, until it reports that they are enough.
// whole is true if they are all that can pass the query's filter. Offer reports whether any were enough.
func (l *Lists) Offer(ctx context.Context, e Engines, q Query, answer func(rows *row.Batch, whole bool) (enough bool)) bool {
	asked, fit := q.shape(ctx)
	if !fit {
		return false
	}
	l.mu.Lock()
	suiting := slices.DeleteFunc(slices.Clone(l.kept), func(kept *list) bool { return !kept.holds(asked) })
	l.mu.Unlock()
	for _, kept := range slices.Backward(suiting) {
		c, current := kept.asOf(ctx, e, q)
		if current && answer(c.rows, c.beyond == nil) {
			l.touch(kept)
			return true
		}
	}
	l.noteMiss(asked)
	return false
}

// asOf brings a list up to a query's position, and reports whether it could. One that is of no more use is emptied.
func (l *list) asOf(ctx context.Context, e Engines, q Query) (contents, bool) {
	c := l.load()
	switch {
	case c.rows == nil || c.at.Batch > q.At.Batch || !continues(q.At, c.at):
		return c, false
	case c.at.Batch == q.At.Batch:
		return c, true
	case q.Admit(q.At.Rows-c.at.Rows) != nil:
		return c, false
	}
	c, err := l.advance(ctx, e, c, q.At)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil && l.at.Batch < c.at.Batch {
		l.contents = c
	} else if err != nil && ctx.Err() == nil {
		l.rows = nil
	}
	return c, err == nil
}

func (l *list) load() contents {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.contents
}

func (l *Lists) touch(used *list) {
	l.mu.Lock()
	defer l.mu.Unlock()
	used.answered = true
	if i := slices.Index(l.kept, used); i >= 0 {
		l.kept = append(slices.Delete(l.kept, i, i+1), used)
	}
}

// noteMiss asks for a list where an earlier query of the same order has scanned too. The list takes the conditions
// that the two share, so that a moving range of time is left out and a fixed filter is kept.
func (l *Lists) noteMiss(asked shape) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, earlier := range slices.Backward(l.misses) {
		both := asked
		both.conditions = shared(asked.conditions, earlier.conditions)
		same := func(s shape) bool { return s.holds(both) && len(s.conditions) == len(both.conditions) }
		tried := slices.ContainsFunc(l.kept, func(kept *list) bool { return same(kept.shape) }) || slices.ContainsFunc(l.unfit, same)
		if earlier.alike(asked) && !tried {
			if len(l.wanted) < mostLists && !slices.ContainsFunc(l.wanted, same) {
				l.wanted = append(l.wanted, both)
			}
			break
		}
	}
	l.misses = latest(append(l.misses, asked), mostMisses)
}

func latest[T any](items []T, n int) []T { return slices.Delete(items, 0, max(len(items)-n, 0)) }

// Tend drops the lists of which rows have gone, and makes those that queries have called for, within so many bytes
// in all. tables has the position of each table that may have lists. It returns the memory that they may come to take.
func (l *Lists) Tend(ctx context.Context, e Engines, tables map[basetable.Reader]basetable.Position, bytes int64) int64 {
	each := int(bytes / mostLists)
	gone := func(s shape) bool { return tables[s.base].ID == "" || each == 0 }
	l.mu.Lock()
	l.kept = slices.DeleteFunc(l.kept, func(kept *list) bool {
		c := kept.load()
		spoilt := c.rows == nil || !continues(tables[kept.base], c.at)
		if spoilt && !kept.answered {
			l.unfit = append(l.unfit, kept.shape)
		}
		return spoilt || gone(kept.shape) || kept.bytes > each
	})
	if time.Since(l.forgiven) > unfitFor {
		l.unfit, l.forgiven = nil, time.Now()
	}
	wanted := slices.DeleteFunc(slices.Clone(l.wanted), gone)
	l.misses = slices.DeleteFunc(l.misses, gone)
	l.mu.Unlock()

	var made []*list
	var unfit []shape
	for _, s := range wanted {
		fresh := &list{shape: s, bytes: each}
		c, err := fresh.advance(engine.WithZone(ctx, s.zone), e, contents{}, tables[s.base])
		if fresh.contents = c; err == nil {
			made = append(made, fresh)
		} else {
			unfit = append(unfit, s)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.kept, l.unfit, l.wanted = latest(append(l.kept, made...), mostLists), latest(append(l.unfit, unfit...), mostMisses), nil
	return int64(each * len(l.kept))
}
