package rollup

import (
	"cmp"
	"slices"

	"github.com/stratad/stratad/internal/row"
)

// A query goes through the groups a block at a time, so that what it notes of them stays in the processor's cache.
const blockGroups = 2048

// test is a condition, by the groups' entries.
type test struct {
	verdicts []verdict
	entries  []int32
	// share is that of its dimension's values of which any row passes.
	share float64
}

// testsOf leaves out the conditions that every group passes, and puts the strictest first.
func (q *Query) testsOf(conditions []*term) (tests []test) {
	for _, t := range conditions {
		verdicts := row.Values[verdict](&t.values)
		passing := 0
		for _, v := range verdicts {
			passing += int(min(v, some))
		}
		if passing < len(verdicts) {
			tests = append(tests, test{verdicts, q.entries(t), float64(passing) / float64(len(verdicts))})
		}
	}
	slices.SortStableFunc(tests, func(a, b test) int { return cmp.Compare(a.share, b.share) })
	return tests
}

// Verdicts come in no order, so these loops have no branch on them.

// among writes to room the groups that may pass, of as many from one on as there is room for.
func (t *test) among(from int, room []int32) []int32 {
	n, verdicts := 0, t.verdicts
	for i, entry := range t.entries[from:][:len(room)] {
		room[n] = int32(from + i)
		n += int(verdicts[entry]+1) >> 1
	}
	return room[:n]
}

// keep leaves the groups that may pass.
func (t *test) keep(groups []int32) []int32 {
	n, verdicts, entries := 0, t.verdicts, t.entries
	for _, g := range groups {
		groups[n] = g
		n += int(verdicts[entries[g]]+1) >> 1
	}
	return groups[:n]
}

// blocks gives the groups, from one up to another, of which any row may pass the filter. A block lasts until the next.
func (q *Query) blocks(from, to int) func(yield func([]int32) bool) {
	return func(yield func([]int32) bool) {
		room := make([]int32, min(blockGroups, to-from))
		for ; from < to; from += blockGroups {
			groups := q.sift(from, room[:min(blockGroups, to-from)])
			if len(groups) > 0 && !yield(groups) {
				return
			}
		}
	}
}

func (q *Query) sift(from int, groups []int32) []int32 {
	if len(q.tests) == 0 {
		for i := range groups {
			groups[i] = int32(from + i)
		}
	} else {
		groups = q.tests[0].among(from, groups)
		for i := range q.tests[1:] {
			groups = q.tests[1+i].keep(groups)
		}
	}
	if q.Empty > 0 {
		groups = slices.DeleteFunc(groups, func(g int32) bool { return q.rows.at(g) == 0 })
	}
	if q.skipsEdges {
		groups = slices.DeleteFunc(groups, q.atEdge)
	}
	return groups
}

// passing gives all those groups one by one.
func (q *Query) passing(yield func(int32) bool) {
	for groups := range q.blocks(q.first, q.Groups) {
		for _, g := range groups {
			if !yield(g) {
				return
			}
		}
	}
}

// key is one of the query's group expressions. Entries with the same value have one class.
type key struct {
	entries, classOf []int32
	classes          int
}

func (q *Query) keys() (keys []key, mixes float64) {
	mixes = 1
	for _, t := range q.groups {
		classOf, classes := q.classes(t)
		keys, mixes = append(keys, key{q.entries(t), classOf, classes}), mixes*float64(classes)
	}
	return keys, mixes
}

// numbering gives the rollup's groups the query's, from 0 in order of first sight.
type numbering struct {
	keys []key
	// firsts has, for each of the query's groups, one of the rollup's.
	firsts []int32
	// numbers is by a mix of the keys' classes, from 1. index takes its place where the mixes are too many.
	numbers []int32
	index   *index
	classes [][]int32
}

func newNumbering(keys []key, mixes float64, groups int) *numbering {
	if mixes <= float64(min(4*groups+1<<12, 1<<26)) {
		return &numbering{keys: keys, numbers: make([]int32, int(mixes))}
	}
	return &numbering{keys: keys, index: newIndex(len(keys)), classes: make([][]int32, len(keys))}
}

// count is 1 for a query with no keys, which has its row even if no group passes.
func (x *numbering) count() int { return max(len(x.firsts), 1-len(x.keys)) }

// assign writes the query's group for each of groups.
func (x *numbering) assign(groups, into []int32) {
	clear(into)
	if x.index != nil {
		x.assignSparse(groups, into)
		return
	}
	for _, k := range x.keys {
		entries, classOf, classes := k.entries, k.classOf, int32(k.classes)
		for i, g := range groups {
			into[i] = into[i]*classes + classOf[entries[g]]
		}
	}
	if len(x.keys) == 0 && len(x.firsts) > 0 {
		return
	}
	numbers := x.numbers
	for i, mix := range into {
		if numbers[mix] == 0 {
			x.firsts = append(x.firsts, groups[i])
			numbers[mix] = int32(len(x.firsts))
		}
		into[i] = numbers[mix] - 1
	}
}

func (x *numbering) assignSparse(groups, into []int32) {
	for d, k := range x.keys {
		x.classes[d] = x.classes[d][:0]
		for _, g := range groups {
			x.classes[d] = append(x.classes[d], k.classOf[k.entries[g]])
		}
	}
	x.index.assign(x.classes, 0, into)
	for i, g := range groups {
		if int(into[i]) == len(x.firsts) {
			x.firsts = append(x.firsts, g)
		}
	}
}
