package rollup

import "slices"

const pageLength = 128

// pages is a growing array that is copied on write, so that a snapshot costs what the next batch touches.
type pages[T any] struct {
	pages []*[pageLength]T
	owned []bool // by page: no snapshot shares it
}

func (p *pages[T]) at(i int32) T { return p.pages[uint32(i)/pageLength][uint32(i)%pageLength] }

// grow makes sure that there are at least n values.
func (p *pages[T]) grow(n int) {
	for len(p.pages)*pageLength < n {
		p.pages, p.owned = append(p.pages, new([pageLength]T)), append(p.owned, true)
	}
}

func (p *pages[T]) edit(i int32) *T {
	page := uint32(i) / pageLength
	if !p.owned[page] {
		p.pages[page], p.owned[page] = new(*p.pages[page]), true
	}
	return &p.pages[page][uint32(i)%pageLength]
}

// snapshot returns a read-only copy.
func (p *pages[T]) snapshot() pages[T] {
	clear(p.owned)
	return pages[T]{pages: slices.Clone(p.pages)}
}

// runs sorts rows by their group, at a cost that follows the rows and not the number of groups.
type runs struct {
	groups []int32 // those that have rows
	ends   []int32 // of each one's rows in order
	order  []int32
	next   []int32 // by group; all zero between sorts
}

func (r *runs) sort(groupOf []int32, groups int) {
	r.next = grown(r.next, groups)
	r.groups, r.ends, r.order = r.groups[:0], r.ends[:0], slices.Grow(r.order[:0], len(groupOf))[:len(groupOf)]
	for _, g := range groupOf {
		if r.next[g]++; r.next[g] == 1 {
			r.groups = append(r.groups, g)
		}
	}
	var end int32
	for _, g := range r.groups {
		r.next[g], end = end, end+r.next[g]
		r.ends = append(r.ends, end)
	}
	for i, g := range groupOf {
		r.order[r.next[g]] = int32(i)
		r.next[g]++
	}
	for _, g := range r.groups {
		r.next[g] = 0
	}
}

// each gives every group its rows.
func (r *runs) each(yield func(group int32, rows []int32) bool) {
	var from int32
	for i, g := range r.groups {
		if !yield(g, r.order[from:r.ends[i]]) {
			return
		}
		from = r.ends[i]
	}
}

// gather appends the values at the given places to out.
func gather[T any](out, values []T, places []int32) []T {
	out = slices.Grow(out, len(places))
	for _, i := range places {
		out = append(out, values[i])
	}
	return out
}
