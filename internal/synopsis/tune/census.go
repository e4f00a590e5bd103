package tune

import (
	"math"
	"math/bits"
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
	slots := make([]slot, 1<<width)
	var withRows [4]float64 // how many values have had so many rows, up to 3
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
	seen, once, twice := withRows[1], withRows[1]-withRows[2], withRows[2]-withRows[3]
	if once == 0 || share == 1 {
		return int64(seen)
	}
	// Haas and Stokes's first-order jackknife is right for even counts, and too low for skewed ones, where Chao and Lin's is nearer.
	jackknife := seen / (1 - (1-share)*once/float64(rows))
	chao := seen + once*once/(2*twice+once*share/(1-share))
	return int64(math.Ceil(max(jackknife, chao)))
}
