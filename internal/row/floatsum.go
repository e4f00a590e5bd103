package row

import "math"

// A sum of doubles is compensated. An Int128 holds the bits of the rounded sum in Lo, and of what rounding lost in Hi.

func high(sum Int128) float64 { return math.Float64frombits(sum.Lo) }

func low(sum Int128) float64 { return math.Float64frombits(uint64(sum.Hi)) }

func packFloats(high, low float64) Int128 {
	return Int128{Lo: math.Float64bits(high), Hi: int64(math.Float64bits(low))}
}

// twoSum returns a+b and, exactly, its rounding error.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	ofB := sum - a
	return sum, (a - (sum - ofB)) + (b - ofB)
}

func addFloat(sum Int128, v float64) Int128 {
	next, lost := twoSum(high(sum), v)
	return packFloats(next, low(sum)+lost)
}

func floatSum(sum Int128) float64 {
	if math.IsNaN(low(sum)) {
		return high(sum) // it is not finite
	}
	return high(sum) + low(sum)
}

// floatOf undoes orderedBits.
func floatOf(ordered int64) float64 { return math.Float64frombits(uint64(flipNegative(ordered))) }
