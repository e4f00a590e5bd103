package row

import (
	"encoding/binary"
	"math"
	"slices"
)

// doubt is what rows that have left have done to a total. The zero value is that of one which none has left.
type doubt struct {
	// drift bounds the rounding that they have left behind in a sum of doubles.
	drift float32
	flags uint32
}

const (
	// A loose minimum or maximum is still a bound, but a row that held it has left.
	looseMin = 1 << iota
	looseMax
	disturbed
)

const (
	// mostDrift is the share of a sum of doubles by which it may be off, and still be served.
	mostDrift = 1e-10
	epsilon   = 0x1p-53
	doubtSize = 8
)

func (t *Totals) doubtsOf(group int32) []doubt {
	page := int(group / pageGroups)
	if page >= len(t.doubts) || t.doubts[page] == nil {
		return nil
	}
	return t.doubts[page][int(group%pageGroups)*len(t.schema):][:len(t.schema)]
}

// ownDoubts returns a group's, to be changed.
func (t *Totals) ownDoubts(group int32) []doubt {
	t.own(group)
	page := int(group / pageGroups)
	for len(t.doubts) <= page {
		t.doubts = append(t.doubts, nil)
	}
	if t.doubts[page] == nil {
		t.doubts[page] = make([]doubt, pageGroups*len(t.schema))
	}
	return t.doubtsOf(group)
}

// Subtract takes rows that were added out of their groups.
func (t *Totals) Subtract(columns []Column, byGroup *Runs) {
	for k, f := range t.schema {
		add := adder(&columns[k])
		for g, rows := range byGroup.Each {
			var left total
			add(&left, rows)
			d := &t.ownDoubts(g)[k]
			t.at(g, k).subtract(&left, d, f.Type)
		}
	}
}

func (s *total) subtract(left *total, d *doubt, typ Type) {
	d.flags |= disturbed
	had := s.count
	s.count -= left.count
	switch {
	case s.count == 0:
		*s, *d = total{}, doubt{flags: disturbed}
		return
	case left.count == 0 || !typ.Keeps(StatMin):
		return
	case typ.Float():
		s.sum = addFloat(addFloat(s.sum, -high(left.sum)), -low(left.sum))
		// A sum from a scan or a checkpoint has lost the digits that these values were too large to leave room for.
		size := float64(left.count) * max(math.Abs(floatOf(left.min)), math.Abs(floatOf(left.max)))
		d.drift += float32(size * epsilon * math.Sqrt(float64(had)))
	default:
		s.sum = s.sum.Add(left.sum.Neg())
	}
	if s.min == s.max {
		return // all its values are the same
	}
	if left.min == s.min {
		d.flags |= looseMin
	}
	if left.max == s.max {
		d.flags |= looseMax
	}
}

// addAfterLeavers is Add. A new value that reaches a loose bound makes it exact again.
func (t *Totals) addAfterLeavers(columns []Column, byGroup *Runs) {
	for k, f := range t.schema {
		add := adder(&columns[k])
		for g, rows := range byGroup.Each {
			var came total
			add(&came, rows)
			t.own(g)
			s := t.at(g, k)
			s.merge(&came, f.Type.Float())
			doubts := t.doubtsOf(g)
			if doubts == nil || came.count == 0 {
				continue
			}
			if came.min == s.min {
				doubts[k].flags &^= looseMin
			}
			if came.max == s.max {
				doubts[k].flags &^= looseMax
			}
		}
	}
}

// adder returns what counts one or more of a column's rows toward a total.
func adder(c *Column) func(*total, []int32) {
	var add func(*total, []int32)
	switch {
	case !c.Type.Keeps(StatMin):
		add = func(s *total, rows []int32) { s.count += int64(len(rows)) }
	case c.Type.Kind == Float64:
		add = floatAdder(Values[float64](c))
	case c.Type.Width() == 2:
		add = integerAdder(Values[int16](c))
	case c.Type.Width() == 4:
		add = integerAdder(Values[int32](c))
	default:
		add = integerAdder(Values[int64](c))
	}
	if c.Nulls == nil {
		return add
	}
	var present []int32
	return func(s *total, rows []int32) {
		present = present[:0]
		for _, i := range rows {
			if !c.Nulls[i] {
				present = append(present, i)
			}
		}
		if len(present) > 0 {
			add(s, present)
		}
	}
}

func integerAdder[T int16 | int32 | int64](values []T) func(*total, []int32) {
	return func(s *total, rows []int32) {
		// The halves of fewer than 2^31 values cannot overflow.
		var high, low int64
		least, most := int64(math.MaxInt64), int64(math.MinInt64)
		for _, i := range rows {
			v := int64(values[i])
			high, low, least, most = high+v>>32, low+v&math.MaxUint32, min(least, v), max(most, v)
		}
		s.sum = s.sum.Add(Int128{Hi: high >> 32, Lo: uint64(high) << 32}).Add(Wide(low))
		s.see(len(rows), least, most)
	}
}

func floatAdder(values []float64) func(*total, []int32) {
	return func(s *total, rows []int32) {
		sum, lost, least, most := high(s.sum), low(s.sum), int64(math.MaxInt64), int64(math.MinInt64)
		for _, i := range rows {
			ordered := orderedBits(values[i])
			next, rounding := twoSum(sum, values[i])
			sum, lost, least, most = next, lost+rounding, min(least, ordered), max(most, ordered)
		}
		s.sum = packFloats(sum, lost)
		s.see(len(rows), least, most)
	}
}

// Disturbed reports whether a row may have left any group.
func (t *Totals) Disturbed() bool { return t.doubts != nil }

// Left reports whether a row has left a group.
func (t *Totals) Left(group int32) bool {
	return slices.ContainsFunc(t.doubtsOf(group), func(d doubt) bool { return d.flags&disturbed != 0 })
}

// Marked reports whether rows that have left have spoilt one stat of a group. It must not be served,
// though a minimum or a maximum still holds as a bound.
func (t *Totals) Marked(group int32, column int, stat Stat) bool {
	doubts := t.doubtsOf(group)
	if doubts == nil {
		return false
	}
	d, s := doubts[column], t.at(group, column)
	switch {
	case stat == StatMin:
		return d.flags&looseMin != 0
	case stat == StatMax:
		return d.flags&looseMax != 0
	case stat == StatCount || d.drift == 0:
		return false
	}
	// Values that cancel make a sum small, and no less exact than a scan would give it.
	size := math.Abs(floatSum(s.sum))
	if d.flags&looseMin == 0 {
		size = max(size, math.Abs(floatOf(s.min)))
	}
	if d.flags&looseMax == 0 {
		size = max(size, math.Abs(floatOf(s.max)))
	}
	return math.IsInf(size, 0) || !(float64(d.drift) <= mostDrift*size) // a NaN is marked too
}

// AppendDoubts adds what Export leaves out of a group. That is nothing unless a row has left it.
func (t *Totals) AppendDoubts(to []byte, group int32) []byte {
	if !t.Left(group) {
		return to
	}
	for _, d := range t.doubtsOf(group) {
		to = binary.LittleEndian.AppendUint32(to, math.Float32bits(d.drift))
		to = binary.LittleEndian.AppendUint32(to, d.flags)
	}
	return to
}

// SetDoubts takes in what AppendDoubts gave.
func (t *Totals) SetDoubts(group int32, encoded []byte) {
	for k := range len(encoded) / doubtSize {
		own := encoded[k*doubtSize:]
		drift := math.Float32frombits(binary.LittleEndian.Uint32(own))
		t.ownDoubts(group)[k] = doubt{drift: drift, flags: binary.LittleEndian.Uint32(own[4:])}
	}
}
