package tune

import (
	"math"
	"math/bits"

	"github.com/stratad/stratad/internal/row"
)

// Census estimates how many values some expressions take together in a table, from a random share of its rows.
// Each of hashes has one expression's hash for each of those rows.
func Census(hashes [][]uint32, share float64) int64 {
	type slot struct{ hash, rows uint32 }
	rows := len(hashes[0])
	if rows == 0 {
		return 0
	}
	width := bits.Len(uint(rows)) + 1
	scratch := row.NewScratch()
	defer scratch.Release()
	slots := row.Borrow[slot](scratch, 1<<width)
	clear(slots)
	var withRows [5]float64 // how many values have had at least so many rows
	for i := range rows {
		var hash uint64
		for _, of := range hashes {
			hash = (hash ^ hash>>32 ^ uint64(of[i])) * 0x9e3779b97f4a7c15
		}
		at, mark := hash>>(64-width), uint32(hash>>8)
		for slots[at].rows > 0 && slots[at].hash != mark {
			at = (at + 1) & (1<<width - 1)
		}
		slots[at] = slot{mark, slots[at].rows + 1}
		if n := slots[at].rows; n < uint32(len(withRows)) {
			withRows[n]++
		}
	}
	seen := withRows[1]
	once, twice, thrice := withRows[1]-withRows[2], withRows[2]-withRows[3], withRows[3]-withRows[4]
	if once == 0 || share == 1 {
		return int64(seen)
	}
	return int64(math.Ceil(seen + min(unseen(once, twice, thrice, 1/share-1), once*(1/share-1))))
}

// unseen estimates how many new values so many times more rows would bring, from those seen once, twice and thrice.
func unseen(once, twice, thrice, more float64) float64 {
	// Chao and Lin's is right where all values are equally common, and otherwise too low.
	even := once * once / (2*twice + once/more)
	const fewestThrice = 20
	if thrice < fewestThrice {
		return even
	}
	// In a long tail new values keep coming. This is Fisher's model, in which their rates have a gamma distribution.
	spread := 3*thrice/twice - 2*twice/once
	power := 1 - 2*twice/once/spread
	if spread <= 0 || power == 0 {
		return even
	}
	return max(even, once/(spread*power)*(math.Pow(1+spread*more, power)-1))
}
