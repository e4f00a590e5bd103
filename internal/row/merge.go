package row

import (
	"math"
	"runtime"
	"sync"
)

// Grow makes sure that there are at least n groups.
func (t *Totals) Grow(n int) {
	if n > len(t.pages)*pageGroups {
		t.own(int32(n - 1))
	}
}

// Merge counts group i of from, which has the same schema, toward into[i].
func (t *Totals) Merge(from *Totals, into []int32) {
	for i, g := range into {
		t.own(g)
		for k, f := range t.schema {
			t.at(g, k).merge(from.at(int32(i), k), f.Type.Float())
		}
	}
}

func (s *total) merge(o *total, float bool) {
	if o.count == 0 {
		return
	}
	if s.count == 0 {
		s.min, s.max = o.min, o.max
	}
	s.count, s.min, s.max = s.count+o.count, min(s.min, o.min), max(s.max, o.max)
	if float {
		sum, lost := twoSum(high(s.sum), high(o.sum))
		s.sum = packFloats(sum, low(s.sum)+low(o.sum)+lost)
	} else {
		s.sum = s.sum.Add(o.sum)
	}
}

// Regroup returns the totals of one column for n new groups, counting groups[i] toward into[i].
func (t *Totals) Regroup(column int, groups, into []int32, n int) *Totals {
	// Each group is a read from memory, so many are shared among the processors where the parts are quick to merge.
	const groupsEach = 1 << 14
	parts := make([]*Totals, max(min(runtime.GOMAXPROCS(0), len(groups)/max(groupsEach, 4*n)), 1))
	regroup := func(i int) {
		from, to := i*len(groups)/len(parts), (i+1)*len(groups)/len(parts)
		parts[i] = t.regroup(column, groups[from:to], into[from:to], n)
	}
	var others sync.WaitGroup
	for i := 1; i < len(parts); i++ {
		others.Go(func() { regroup(i) })
	}
	regroup(0)
	others.Wait()
	for _, part := range parts[1:] {
		parts[0].Merge(part, Sequence(n))
	}
	return parts[0]
}

func (t *Totals) regroup(column int, groups, into []int32, n int) *Totals {
	merged := make([]total, (n+pageGroups-1)/pageGroups*pageGroups)
	for i := range merged {
		merged[i].min, merged[i].max = math.MaxInt64, math.MinInt64
	}
	float, width := t.schema[column].Type.Float(), uint32(len(t.schema))
	// This loop is most of a rollup's answer, and merge is too large to inline.
	for i, g := range groups {
		s, o := &merged[into[i]], &t.pages[uint32(g)/pageGroups][uint32(g)%pageGroups*width+uint32(column)]
		if o.count == 0 {
			continue
		}
		s.count, s.min, s.max = s.count+o.count, min(s.min, o.min), max(s.max, o.max)
		if float {
			s.sum = packFloats(high(s.sum)+high(o.sum), low(s.sum)+low(o.sum))
		} else {
			s.sum = s.sum.Add(o.sum)
		}
	}
	out := NewTotals(t.schema[column:][:1])
	for ; len(merged) > 0; merged = merged[pageGroups:] {
		out.pages, out.owned = append(out.pages, merged[:pageGroups]), append(out.owned, true)
	}
	return out
}
