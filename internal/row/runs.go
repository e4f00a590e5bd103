package row

import "slices"

// Runs sorts rows by their group, at a cost that follows the rows and not the number of groups.
// It does so only when asked for them.
type Runs struct {
	groupOf []int32 // by row
	count   int
	sorted  bool
	groups  []int32 // those that have rows
	ends    []int32 // of each one's rows in order
	order   []int32
	next    []int32 // by group; all zero between sorts
}

// Reset takes each row's group, which is below count. groupOf must not change while the runs are used.
func (r *Runs) Reset(groupOf []int32, count int) {
	r.groupOf, r.count, r.sorted = groupOf, count, false
}

// GroupOf returns each row's group.
func (r *Runs) GroupOf() []int32 { return r.groupOf }

// sort leaves a group's rows in their order.
func (r *Runs) sort() {
	groupOf, count := r.groupOf, r.count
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
	if !r.sorted {
		r.sort()
		r.sorted = true
	}
	var from int32
	for i, g := range r.groups {
		if !yield(g, r.order[from:r.ends[i]]) {
			return
		}
		from = r.ends[i]
	}
}
