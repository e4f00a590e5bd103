package row

import "math"

// Grow makes sure that there are at least n groups.
func (t *Totals) Grow(n int) {
	if n > len(t.pages)*pageGroups {
		t.own(int32(n - 1))
	}
}

// Merge counts one column of from's groups[i] toward column k of into[i].
func (t *Totals) Merge(k int, into []int32, from *Totals, column int, groups []int32) {
	float := t.schema[k].Type.Float()
	for i, g := range groups {
		if page := int(uint32(into[i]) / pageGroups); page >= len(t.owned) || !t.owned[page] {
			t.own(into[i])
		}
		s, o := t.at(into[i], k), from.at(g, column)
		switch {
		case o.count == 0:
			continue
		case s.count == 0:
			*s = *o
			continue
		case float:
			s.sum.Lo = math.Float64bits(math.Float64frombits(s.sum.Lo) + math.Float64frombits(o.sum.Lo))
		default:
			s.sum = s.sum.Add(o.sum)
		}
		s.count, s.min, s.max = s.count+o.count, min(s.min, o.min), max(s.max, o.max)
	}
}
