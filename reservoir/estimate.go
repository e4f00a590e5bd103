package reservoir

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Spread gathers, cell by cell, how much an estimated sum Σ weight × y may vary.
// For another statistic, such as an average, y is each row's influence on it.
// The zero value is ready to use.
type Spread struct {
	// Wary takes y as it is, and not less each cell's mean, so it claims no gain from the cells. It is for
	// a y that adds up to 0 and varies too wildly within a cell for a few rows to show, as squares do.
	Wary bool

	variance float64
	third    float64 // the estimate's third central moment
	wobble   float64 // the variance of the variance
	matching int64
	weights  float64
	squares  float64 // of the weights
}

// Add takes y for one cell's sampled rows that match the query. Its other sampled rows count as 0.
// It returns the mean of them all, or 0 for a cell that adds no error.
func (s *Spread) Add(c *Cell, y []float64) (cellMean float64) {
	n, w, matching := float64(c.Kept), c.Weight(), float64(len(y))
	s.matching += int64(len(y))
	s.weights += w * matching
	s.squares += w * w * matching
	if c.Whole() || c.Kept < 2 {
		return 0
	}
	for _, v := range y {
		cellMean += v
	}
	cellMean /= n
	mean := cellMean
	if s.Wary {
		mean = 0
	}
	// Two passes, since sums of raw powers cancel when values are large and close together.
	others := n - matching
	m2, m3, m4 := others*mean*mean, -others*mean*mean*mean, others*mean*mean*mean*mean
	for _, v := range y {
		d := v - mean
		m2, m3, m4 = m2+d*d, m3+d*d*d, m4+d*d*d*d
	}
	f := 1 - 1/w
	s.variance += w * w * f * m2 * n / (n - 1)
	s.third += w * w * w * f * m3
	s.wobble += w * w * w * w * f * f * (m4 - m2*m2*(n-3)/(n*(n-1)))
	return cellMean
}

// StandardError returns the estimate's standard error.
func (s *Spread) StandardError() float64 { return math.Sqrt(s.variance) }

// EffectiveSize returns how many rows of equal weight the matching rows are worth.
func (s *Spread) EffectiveSize() float64 {
	if s.matching == 0 {
		return 0
	}
	return s.weights * s.weights / s.squares
}

func (s *Spread) degreesOfFreedom() float64 {
	most := float64(s.matching - 1)
	if s.wobble <= 0 {
		return max(1, most)
	}
	return max(1, min(2*s.variance*s.variance/s.wobble, most))
}

// MinEffectiveSize is where intervals begin to hold. A count of rows is no
// substitute: a few heavy rows among many light ones decide the estimate alone.
const MinEffectiveSize = 20

// Sound reports whether the rows are enough for an interval, and their powers have not overflowed.
func (s *Spread) Sound() bool {
	return s.EffectiveSize() >= MinEffectiveSize && !math.IsNaN(s.wobble) && !math.IsInf(s.wobble, 0)
}

// Level makes intervals at one confidence. It is safe for concurrent use.
type Level struct {
	// logT holds Student's t by even steps of 1/df, from df = ∞ to 1.
	// Inverting the distribution for each group would cost more than the rest of a query.
	logT [65]float64
	tail float64
}

// NewLevel returns the level at which each side of an interval may miss by the given chance, which is under a half.
func NewLevel(tail float64) *Level {
	l := &Level{tail: tail}
	l.logT[0] = math.Log(-distuv.UnitNormal.Quantile(tail))
	for i := 1; i < len(l.logT); i++ {
		l.logT[i] = math.Log(-distuv.StudentsT{Sigma: 1, Nu: float64(len(l.logT)-1) / float64(i)}.Quantile(tail))
	}
	return l
}

// Tail returns how often each side of an interval may miss.
func (l *Level) Tail() float64 { return l.tail }

// Normal returns how many standard deviations of a normal distribution leave Tail beyond them.
func (l *Level) Normal() float64 { return math.Exp(l.logT[0]) }

func (l *Level) t(df float64) float64 {
	at := float64(len(l.logT)-1) / df
	i := min(int(at), len(l.logT)-2)
	return math.Exp(l.logT[i] + (at-float64(i))*(l.logT[i+1]-l.logT[i]))
}

// half returns half the width of an even interval.
//
// A contract passes the intervals that came out narrow, and those cover less than the rest. So the
// standard error is raised by its own standard error, up to a tenth; past that, t is wide already.
func (l *Level) half(s *Spread) float64 {
	df := s.degreesOfFreedom()
	return l.t(df) * s.StandardError() * (1 + min(1/math.Sqrt(2*df), 0.1))
}

// Interval bounds an estimate, or reports that the sample is too thin to.
//
// It is Student's interval with degrees of freedom from the fourth moments, made longer
// on the side that the skew points to. The textbook z interval covers far less than it
// claims on skewed values. A sample in which all rows agree shows nothing of the rows
// that it lacks, so a standard error near zero gives no bounds either.
func (l *Level) Interval(estimate float64, s *Spread) (low, high float64, ok bool) {
	if !s.Sound() || !(s.StandardError() > 1e-7*math.Abs(estimate)) {
		return 0, 0, false
	}
	below, above := l.Sides(s)
	return estimate - below, estimate + above, true
}

// Sides returns how far Interval reaches each way, for a spread that is Sound.
func (l *Level) Sides(s *Spread) (below, above float64) {
	if s.variance == 0 {
		return 0, 0
	}
	z, half := l.Normal(), l.half(s)
	lean := s.third / s.variance * (2*z*z + 1) / 6
	return half - min(lean, 0), half + max(lean, 0)
}

// ShareSide returns how far from p to read the ends of Woodruff's interval for a quantile.
// below and upTo are the spreads of the share of rows under, and at or under, the
// estimate. Taking the wider of the two keeps the coverage where many values are tied.
func (l *Level) ShareSide(p float64, below, upTo *Spread) (side float64, ok bool) {
	wider := upTo
	if below.variance > upTo.variance {
		wider = below
	}
	if size := wider.EffectiveSize(); size < MinEffectiveSize || size*min(p, 1-p) < 5 || wider.variance == 0 {
		return 0, false
	}
	// The share moves in steps of a row, so half a step is added.
	return l.half(wider) + 0.5/wider.EffectiveSize(), true
}

// Hiding returns how many of the cell's rows can go unsampled for each factor of e by which that is unlikely.
// A kind of row that has three times as many is absent from one sample in 20.
func (c *Cell) Hiding() float64 {
	if c.Whole() {
		return 0
	}
	return min(-1/math.Log1p(-1/c.Weight()), float64(c.Rows-c.Kept)/3)
}

// WithHidden widens one side of an interval for a kind of row that the sample lacks. move is how far
// the estimate would go with a cell's Hiding of such rows, in the cell where that is furthest.
//
// The sample may be unlucky in the rows that it has or in those that it lacks, and the level's
// tail is shared between the two. This is the worst of all the ways to share it.
func (l *Level) WithHidden(side, move float64) float64 {
	hidden := -math.Log(l.tail) * move
	if hidden <= 0 || side >= 2*hidden {
		return side
	}
	return hidden + side*side/(4*hidden)
}

// Beyond returns how far a sum of values that are not negative may exceed its estimate, however few its rows are.
// step is the most that one sampled row can add to the estimate. It is Bernstein's inequality, turned around.
func (l *Level) Beyond(estimate, step float64) float64 {
	hidden := -math.Log(l.tail) * step
	if estimate == 0 {
		return hidden
	}
	return hidden + math.Sqrt(2*hidden*estimate+hidden*hidden)
}
