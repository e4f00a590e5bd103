package row

// Add counts the rows of columns, which match the schema, toward their groups.
func (t *Totals) Add(columns []Column, byGroup *Runs) {
	if len(t.schema) == 0 {
		return
	}
	if t.Disturbed() {
		t.addAfterLeavers(columns, byGroup)
		return
	}
	for _, g := range byGroup.groupOf {
		if page := int(g / pageGroups); page >= len(t.owned) || !t.owned[page] {
			t.own(g)
		}
	}
	// Row by row is faster than run by run: the values are read in order, and no run's end is mispredicted.
	for k := range t.schema {
		c, s := &columns[k], scattering{t.pages, uint32(k * pageGroups), byGroup.groupOf, columns[k].Nulls}
		switch {
		case !c.Type.Keeps(StatMin):
			s.count()
		case c.Type.Kind == Float64:
			s.floats(Values[float64](c))
		case c.Type.Width() == 2:
			scatterIntegers(s, Values[int16](c))
		case c.Type.Width() == 4:
			scatterIntegers(s, Values[int32](c))
		default:
			scatterIntegers(s, Values[int64](c))
		}
	}
}

// scattering counts one column's rows. Its totals start at first in each page.
type scattering struct {
	pages   [][]total
	first   uint32
	groupOf []int32
	nulls   []bool
}

func (s *scattering) at(g int32) *total {
	return &s.pages[uint32(g)/pageGroups][s.first+uint32(g)%pageGroups]
}

func (s *scattering) count() {
	for i, g := range s.groupOf {
		if s.nulls == nil || !s.nulls[i] {
			s.at(g).count++
		}
	}
}

func (s *scattering) floats(values []float64) {
	for i, g := range s.groupOf {
		if s.nulls == nil || !s.nulls[i] {
			t, ordered := s.at(g), orderedBits(values[i])
			sum, lost := twoSum(high(t.sum), values[i])
			t.sum = packFloats(sum, low(t.sum)+lost)
			t.see(1, ordered, ordered)
		}
	}
}

func scatterIntegers[T int16 | int32 | int64](s scattering, values []T) {
	for i, g := range s.groupOf {
		if s.nulls == nil || !s.nulls[i] {
			t, v := s.at(g), int64(values[i])
			t.sum = t.sum.Add(Wide(v))
			t.see(1, v, v)
		}
	}
}
