package row

import (
	"math"
	"slices"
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

// Regrouping adds up one column's totals by other groups.
type Regrouping struct {
	from   *Totals
	column int
	merged []total
}

// Regroup returns a regrouping that has counted nothing yet.
func (t *Totals) Regroup(column int) *Regrouping { return &Regrouping{from: t, column: column} }

func (r *Regrouping) grow(n int) {
	r.merged = slices.Grow(r.merged, max(n-len(r.merged), 0))
	for len(r.merged) < n {
		r.merged = append(r.merged, total{min: math.MaxInt64, max: math.MinInt64})
	}
}

// Add counts groups[i] toward into[i], of n.
func (r *Regrouping) Add(groups, into []int32, n int) *Regrouping {
	r.grow(n)
	merged, pages, first := r.merged, r.from.pages, uint32(r.column*pageGroups)
	float := r.from.schema[r.column].Type.Float()
	// This loop is most of a rollup's answer, and merge is too large to inline.
	for i, g := range groups {
		s, o := &merged[into[i]], &pages[uint32(g)/pageGroups][first+uint32(g)%pageGroups]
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
	return r
}

// Absorb counts another's group i toward into[i], of n.
func (r *Regrouping) Absorb(other *Regrouping, into []int32, n int) {
	r.grow(n)
	for i := range other.merged {
		r.merged[into[i]].merge(&other.merged[i], r.from.schema[r.column].Type.Float())
	}
}

// Totals ends the regrouping, and returns its n groups.
func (r *Regrouping) Totals(n int) *Totals {
	r.grow((n + pageGroups - 1) / pageGroups * pageGroups)
	out := NewTotals(r.from.schema[r.column:][:1])
	for page := range slices.Chunk(r.merged, pageGroups) {
		out.pages, out.owned = append(out.pages, page), append(out.owned, true)
	}
	return out
}
