package contract

import (
	"math"
	"sort"
)

// Certainty is what is known of a value.
type Certainty uint8

// The certainties.
const (
	Exact Certainty = iota
	Bounded
	// Unbounded is an estimate from too few rows to say how wrong it may be.
	Unbounded
)

// Interval is a value and, if it is Bounded, its bounds at the confidence.
type Interval struct {
	Certainty
	Value, Low, High float64
}

// Side returns a bounded interval's longer side.
func (i Interval) Side() float64 { return max(i.Value-i.Low, i.High-i.Value) }

// Meets reports whether the value, taken alone, is as close as a contract asks.
func (i Interval) Meets(c Contract) bool {
	return i.Certainty == Exact || math.IsInf(c.Error, 1) ||
		(i.Certainty == Bounded && (i.Side() <= c.Error*math.Abs(i.Value) || i.Side() < c.Absolute))
}

// Reach is how far the truth may lie below and above an estimate. It is infinite where that is unknown.
type Reach struct{ Below, Above float64 }

// Unlimited is the reach of an estimate of which nothing is known.
var Unlimited = Reach{math.Inf(1), math.Inf(1)}

// Estimate is a value with all that its model knows of its error.
type Estimate struct {
	Interval
	// Reach gives, for a rung, what each side passes no more often than the rung's Tail. It may be nil.
	// An Unbounded estimate can have one that is too loose to show, and still rules its group out.
	Reach func(rung int) Reach
}

// At is Reach for any estimate.
func (e *Estimate) At(rung int) Reach {
	switch {
	case e.Certainty == Exact:
		return Reach{}
	case e.Reach == nil || math.IsNaN(e.Value):
		return Unlimited
	}
	return e.Reach(rung)
}

// rungShares is each rung's tail, as a share of the first's.
var rungShares = [...]float64{1, 0.5, 0.25, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4, 1e-5, 1e-6, 1e-7, 1e-9}

// Rungs counts the rungs of the ladder.
const Rungs = len(rungShares)

// Tail returns how often the truth may pass one side of the bounds at a rung. Rung 0 is the interval that is shown.
func Tail(confidence float64, rung int) float64 { return (1 - confidence) / 2 * rungShares[rung] }

// rungFor returns the first rung whose tail is at most the given one, or else the last.
func (c Contract) rungFor(tail float64) int {
	return sort.Search(Rungs-1, func(rung int) bool { return Tail(c.Confidence, rung) <= tail })
}

// risk is the chance of a mistake.
type risk struct {
	chance float64
	// shortfall is how many times too wide the estimates behind it are. It is infinite where that is unknown.
	shortfall float64
}

var certain = risk{1, math.Inf(1)}

func (r *risk) add(other risk, weight float64) {
	r.chance += weight * other.chance
	r.shortfall = max(r.shortfall, other.shortfall)
}

func lesser(a, b risk) risk {
	return risk{min(a.chance, b.chance), min(a.shortfall, b.shortfall)}
}

// passing returns the risk that an error, whose reach is given by rung, passes the room that it has.
// aim is the rung at which it would be no trouble.
func (c Contract) passing(reach func(rung int) float64, room float64, aim int) risk {
	if reach(Rungs-1) <= room {
		return risk{chance: Tail(c.Confidence, Rungs-1)}
	}
	fitting := sort.Search(Rungs-1, func(rung int) bool { return !(reach(rung) <= room) })
	r := risk{chance: 1, shortfall: reach(aim) / room}
	if fitting > 0 {
		r.chance = Tail(c.Confidence, fitting-1)
	}
	if !(r.shortfall >= 0) {
		r.shortfall = math.Inf(1)
	}
	return r
}

// room returns how far the truth may lie from a value. The error holds whether it is taken
// relative to the value or to the truth, so there is less room toward zero.
func (c Contract) room(value float64) Reach {
	away := c.Error * math.Abs(value)
	toward := max(away/(1+c.Error), c.Absolute)
	away = max(away, c.Absolute)
	if value < 0 {
		return Reach{Below: away, Above: toward}
	}
	return Reach{Below: toward, Above: away}
}

// offBy returns the risk that a value is outside the error.
func (c Contract) offBy(e *Estimate, aim int) risk {
	switch e.Certainty {
	case Exact:
		return risk{}
	case Unbounded:
		return certain
	}
	room := c.room(e.Value)
	r := c.passing(func(rung int) float64 { return e.At(rung).Below }, room.Below, aim)
	r.add(c.passing(func(rung int) float64 { return e.At(rung).Above }, room.Above, aim), 1)
	return r
}

// changingSign returns the risk that the truth is not on the same side of zero as the estimate.
func (c Contract) changingSign(e *Estimate, aim int) risk {
	if e.Certainty == Exact {
		return risk{}
	}
	toward := func(rung int) float64 {
		if e.Value > 0 {
			return e.At(rung).Below
		}
		return e.At(rung).Above
	}
	// Reaching zero is enough to turn a comparison.
	return c.passing(toward, math.Nextafter(math.Abs(e.Value), -1), aim)
}

// Within reports whether a value is within the error of the truth.
func (c Contract) Within(value, truth float64) bool {
	return math.Abs(value-truth) <= max(c.Error*math.Abs(truth), c.Absolute)
}
