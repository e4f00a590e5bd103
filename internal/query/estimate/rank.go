package estimate

import (
	"math"
	"slices"

	"github.com/stratad/stratad/internal/row"
)

// ranked is a group's values in order. Each stands for as many equal values as its weight.
type ranked []rankedValue

type rankedValue struct {
	value float64
	// upTo is the weight of this value and of those before it.
	upTo float64
	row  int32
}

// plainLimit is where doubles begin to lose the digits of integers and decimals.
const plainLimit = 1 << 40

// rank's result lasts until its next call.
func (l *leaf) rank(group int) ranked {
	runs := l.runsOf(group)
	if size := int(runs[len(runs)-1].to - runs[0].from); size > len(l.ranking)/2 {
		l.ranking = row.Borrow[rankedValue](l.scratch, max(2*size, 2*len(l.ranking)))
	}
	r, plain := l.ranking[:0], true
	for _, run := range runs {
		w := l.cells[run.cell].Weight()
		for at := run.from; at < run.to; at++ {
			if !l.isNull(at) {
				r, plain = append(r, rankedValue{l.y[at], w, l.order[at]}), plain && math.Abs(l.y[at]) < plainLimit
			}
		}
	}
	if plain && len(r) >= 128 {
		r = r.radixSort(l.ranking[len(r):][:len(r)])
	} else {
		slices.SortFunc(r, l.compare)
	}
	for i := 1; i < len(r); i++ {
		r[i].upTo += r[i-1].upTo
	}
	return r
}

func (l *leaf) compare(a, b rankedValue) int {
	switch {
	case a.value < b.value:
		return -1
	case a.value > b.value:
		return 1
	case a.value == b.value && math.Abs(a.value) < plainLimit:
		return 0
	}
	return l.column.Compare(int(a.row), int(b.row)) // a NaN, or more digits than a double has
}

// radixSort returns the values in order, in r or in spare. It passes over the bytes that all
// magnitudes share, which for whole numbers is most of them.
func (r ranked) radixSort(spare ranked) ranked {
	var differing uint64
	for _, v := range r {
		differing |= math.Float64bits(v.value) ^ math.Float64bits(r[0].value)
	}
	for shift := 0; shift < 64; shift += 8 {
		if differing>>shift&0xff == 0 {
			continue
		}
		var next [256]int32
		for i := range r {
			next[r[i].digit(shift)]++
		}
		var before int32
		for digit, count := range next {
			next[digit], before = before, before+count
		}
		for i := range r {
			place := &next[r[i].digit(shift)]
			spare[*place] = r[i]
			*place++
		}
		r, spare = spare, r
	}
	return r
}

// digit is one byte of the value, in a form that sorts as doubles do.
func (v *rankedValue) digit(shift int) uint8 {
	bits := math.Float64bits(v.value)
	return uint8((bits ^ (uint64(int64(bits)>>63) | 1<<63)) >> (shift & 63))
}
