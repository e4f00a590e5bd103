package row

import "slices"

// Runs sorts rows by their group, at a cost that follows the rows and not the number of groups.
type Runs struct {
	groups []int32 // those that have rows
	ends   []int32 // of each one's rows in order
	order  []int32
	next   []int32 // by group; all zero between sorts
}

// Sort takes each row's group, which is below count. A group's rows stay in their order.
func (r *Runs) Sort(groupOf []int32, count int) {
	if len(r.next) < count {
		r.next = append(r.next, make([]int32, count-len(r.next))...)
	}
	r.groups, r.ends, r.order = r.groups[:0], r.ends[:0], slices.Grow(r.order[:0], len(groupOf))[:len(groupOf)]
	next, order := r.next[:count], r.order
	if count <= 4*len(groupOf) {
		// Rising groups let the caller walk its memory in order.
		for _, g := range groupOf {
			next[g]++
		}
		for g, rows := range next {
			if rows > 0 {
				r.groups = append(r.groups, int32(g))
			}
		}
	} else {
		for _, g := range groupOf {
			if next[g]++; next[g] == 1 {
				r.groups = append(r.groups, g)
			}
		}
	}
	var end int32
	for _, g := range r.groups {
		next[g], end = end, end+next[g]
		r.ends = append(r.ends, end)
	}
	for i, g := range groupOf {
		order[next[g]] = int32(i)
		next[g]++
	}
	for _, g := range r.groups {
		next[g] = 0
	}
}

// Each gives every group that has rows, with them.
func (r *Runs) Each(yield func(group int32, rows []int32) bool) {
	var from int32
	for i, g := range r.groups {
		if !yield(g, r.order[from:r.ends[i]]) {
			return
		}
		from = r.ends[i]
	}
}
