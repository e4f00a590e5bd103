package contract

import "math"

// Share returns the contract for each of a statement's estimated blocks, if their relative error grows gain times on
// its way to the output. Their chances of a miss add up to the statement's. decides is true if a miss could bring a
// wrong row, which counts for as much as a wrong group does.
func (c Contract) Share(blocks int, gain float64, decides bool) Contract {
	risk := (1 - c.Confidence) / float64(blocks)
	if decides {
		risk /= groupWeight
	}
	if blocks > 1 || decides {
		c.Confidence = 1 - risk
	}
	if gain > 1 {
		c.Error, c.Absolute = math.Pow(1+c.Error, 1/gain)-1, c.Absolute/gain
	}
	return c
}

// Range returns where the truth lies if a value keeps the promise.
func (c Contract) Range(value float64) (low, high float64) {
	room := c.room(value)
	return value - room.Below, value + room.Above
}

// Shortfall returns how many times too wide a range is for a value to keep the promise. At most 1 is none.
func (c Contract) Shortfall(value, low, high float64) float64 {
	if sum := value + low + high; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return math.Inf(1)
	}
	// The ends have been through other arithmetic than the value, and are rounded otherwise.
	noise, room := 1e-9*math.Abs(value), c.room(value)
	shortfall := 0.0
	for _, side := range [][2]float64{{value - low, room.Below}, {high - value, room.Above}} {
		if side[0] > noise {
			shortfall = max(shortfall, (side[0]-noise)/side[1])
		}
	}
	return shortfall
}
