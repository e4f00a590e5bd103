package trials

import (
	"math"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/testutil/testbed"
)

// share counts how often something held.
type share struct{ held, of int }

func (s *share) add(held bool) {
	if s.of++; held {
		s.held++
	}
}

func (s *share) merge(o share) { s.held, s.of = s.held+o.held, s.of+o.of }

// ratio is NaN, which passes no check, where nothing was counted.
func (s *share) ratio() float64 { return float64(s.held) / float64(s.of) }

// score is how one query did over all seeds.
type score struct {
	// draws is by seed. Each has the query's values in the same order.
	draws [][]testbed.Paired
	// met is of the inexact values, and true is of those that met the contract.
	met, true share
}

// nearZero is above what doubles leave of values that cancel.
const nearZero = 1e-9

func relativeError(v testbed.Paired) float64 {
	switch {
	case math.Abs(v.Value-v.Truth) < nearZero:
		return 0
	case v.Missing || math.IsNaN(v.Value) || math.Abs(v.Truth) < nearZero:
		return 1
	}
	return math.Abs(v.Value-v.Truth) / math.Abs(v.Truth)
}

// addContract takes an answer in which the values that miss the contract are omitted.
func (s *score) addContract(values []testbed.Paired) {
	for _, v := range values {
		if v.Certainty != contract.Exact && !v.Missing {
			s.met.add(v.Certainty == contract.Bounded)
		}
		if v.Certainty == contract.Bounded {
			s.true.add(relativeError(v) <= contractError)
		}
	}
}

// meanError counts a missing group as 1.
func (s *score) meanError() float64 {
	var sum float64
	for _, draw := range s.draws {
		for _, v := range draw {
			sum += relativeError(v)
		}
	}
	return sum / float64(len(s.draws)*len(s.draws[0]))
}

// intervals returns how many of the inexact values have bounds, and how many of those hold the truth.
func (s *score) intervals() (bounded, covered share) {
	for _, draw := range s.draws {
		for _, v := range draw {
			if v.Certainty != contract.Exact && !v.Missing {
				bounded.add(v.Certainty == contract.Bounded)
			}
			if v.Certainty == contract.Bounded {
				covered.add(v.Covered())
			}
		}
	}
	return bounded, covered
}

// width returns the intervals' mean width over that of ±1.96 true standard errors, both relative to the
// truth. A value's true standard error is its root mean square error over the seeds.
func (s *score) width() float64 {
	var given, needed float64
	for i, first := range s.draws[0] {
		var squares, present, widths, bounded float64
		for _, draw := range s.draws {
			if v := draw[i]; !v.Missing && !math.IsNaN(v.Value) {
				squares, present = squares+(v.Value-v.Truth)*(v.Value-v.Truth), present+1
				if v.Certainty == contract.Bounded {
					widths, bounded = widths+v.High-v.Low, bounded+1
				}
			}
		}
		if size := math.Abs(first.Truth); bounded > 0 && size > nearZero {
			given, needed = given+widths/size, needed+bounded*2*1.96*math.Sqrt(squares/present)/size
		}
	}
	return given / needed
}
