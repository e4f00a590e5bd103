package reservoir

import (
	"math"
	"sort"
)

// Policy says how large a sample should be.
type Policy struct {
	// Fraction of the table's rows, kept between MinRows and MaxRows, is the budget.
	Fraction         float64
	MinRows, MaxRows int64
	// MinRowsPerStratum holds while the budget allows.
	MinRowsPerStratum int64
}

const (
	// CellFloor is the rows that a cell gets while its stratum's share allows.
	CellFloor = 3
	// cellMinimum holds whatever the budget: a variance needs two rows.
	cellMinimum = 2
)

// Budget returns the sample's size for a table of so many rows.
func (p Policy) Budget(rows int64) int64 {
	return min(max(int64(math.Round(p.Fraction*float64(rows))), p.MinRows), p.MaxRows, rows)
}

// Allocate returns each cell's share of the budget, for a draw from the full table.
func (p Policy) Allocate(cells []Cell) []int64 {
	return p.share(cells, func(c *Cell) int64 { return c.Rows })
}

// share splits the budget among strata and then among each one's cells.
// What a cell cannot use, given the rows that it has available, goes to the others.
func (p Policy) share(cells []Cell, available func(*Cell) int64) []int64 {
	if shares := p.leastShares(cells, available); shares != nil {
		return shares
	}
	strata := groupCells(cells)
	shares := make([]int64, len(cells))
	var claims []claim
	for i, total := range p.shareAmongStrata(cells, strata, available) {
		if len(strata[i]) == 1 {
			shares[strata[i][0]] = total
			continue
		}
		claims = cellClaims(claims[:0], cells, strata[i], available, total)
		for k, got := range divide(total, claims) {
			shares[strata[i][k]] = got
		}
	}
	return shares
}

// leastShares returns each cell's minimum if those alone pass the budget, and otherwise nil.
func (p Policy) leastShares(cells []Cell, available func(*Cell) int64) []int64 {
	shares := make([]int64, len(cells))
	var rows, total int64
	for i := range cells {
		shares[i] = min(available(&cells[i]), cellMinimum)
		rows, total = rows+cells[i].Rows, total+shares[i]
	}
	if total <= p.Budget(rows) {
		return nil
	}
	return shares
}

// groupCells lists each stratum's cells.
func groupCells(cells []Cell) [][]CellID {
	var counts []int32
	for i := range cells {
		for int(cells[i].Stratum) >= len(counts) {
			counts = append(counts, 0)
		}
		counts[cells[i].Stratum]++
	}
	strata, room := make([][]CellID, len(counts)), make([]CellID, len(cells))
	for i, n := range counts {
		strata[i], room = room[:0], room[n:]
	}
	for i := range cells {
		strata[cells[i].Stratum] = append(strata[cells[i].Stratum], CellID(i))
	}
	return strata
}

// shareAmongStrata first raises the smallest shares to one level, as far as a third of the budget goes: an answer
// is only as good as its worst group. Above that level it goes by the square root of their rows,
// since the busy strata decide every answer that is not grouped by the QCS.
func (p Policy) shareAmongStrata(cells []Cell, strata [][]CellID, available func(*Cell) int64) []int64 {
	claims := make([]claim, len(strata))
	minimums, floors := make([]int64, len(strata)), make([]int64, len(strata))
	var allRows, highest, largest int64
	for i, members := range strata {
		var rows int64
		for _, id := range members {
			has := available(&cells[id])
			rows += cells[id].Rows
			claims[i].most += has
			minimums[i] += min(has, cellMinimum)
			floors[i] += min(has, CellFloor)
		}
		claims[i].weight = math.Sqrt(float64(rows))
		floors[i] = max(floors[i], min(p.MinRowsPerStratum, claims[i].most))
		allRows, largest = allRows+rows, max(largest, claims[i].most)
	}
	budget := p.Budget(allRows)
	even := int64(sort.Search(int(min(largest, budget)), func(level int) bool {
		var total int64
		for _, c := range claims {
			total += min(c.most, int64(level)+1)
		}
		return 3*total > budget
	}))
	for i, c := range claims {
		floors[i] = max(floors[i], min(c.most, even))
		highest = max(highest, floors[i])
	}
	capFloors := func(level int64) (total int64) {
		for i := range claims {
			claims[i].least = max(minimums[i], min(floors[i], level))
			total += claims[i].least
		}
		return total
	}
	if capFloors(highest) > budget {
		tooHigh := sort.Search(int(highest), func(level int) bool { return capFloors(int64(level)) > budget })
		capFloors(int64(tooHigh - 1))
	}
	return divide(budget, claims)
}

// cellClaims weighs a stratum's cells half by their rows, and half by their rows times
// the measures' root mean square, so that the cells with the largest values are kept whole.
func cellClaims(claims []claim, cells []Cell, members []CellID, available func(*Cell) int64, total int64) []claim {
	var rows float64
	var floors int64
	var masses [MaxMeasures]float64
	for _, id := range members {
		rows += float64(cells[id].Rows)
		floors += min(available(&cells[id]), CellFloor)
		for m := range masses {
			masses[m] += cells[id].mass(m)
		}
	}
	floor := int64(CellFloor)
	if floors > total {
		floor = cellMinimum
	}
	for _, id := range members {
		c := &cells[id]
		var byMeasures, measures float64
		for m, all := range masses {
			if all > 0 {
				byMeasures, measures = byMeasures+c.mass(m)/all, measures+1
			}
		}
		weight := float64(c.Rows)/rows + byMeasures/max(measures, 1)
		claims = append(claims, claim{weight: weight, least: min(available(c), floor), most: available(c)})
	}
	return claims
}

// mass is the cell's rows times a measure's root mean square. It is rounded to 24
// bits so that the order in which the squares were added cannot move a share.
func (c *Cell) mass(measure int) float64 {
	const dropped = 1<<28 - 1
	bits := math.Float64bits(math.Sqrt(c.Squares[measure] * float64(c.Rows)))
	return math.Float64frombits((bits + dropped/2) &^ dropped)
}

type claim struct {
	weight      float64
	least, most int64
}

// divide splits total in proportion to the weights, in whole rows, within each
// claim's limits. The limits win where they cannot add up to total.
func divide(total int64, claims []claim) []int64 {
	got := make([]int64, len(claims))
	open := make([]int, 0, len(claims))
	for i, c := range claims {
		if c.weight > 0 {
			open = append(open, i)
		}
	}
	// Each round pins the claims that break a limit on the side where the breach
	// is larger: no later round could bring those back within their limits.
	for len(open) > 0 {
		var weights, under, over float64
		for _, i := range open {
			weights += claims[i].weight
		}
		rate := float64(total) / weights
		for _, i := range open {
			under += max(0, float64(claims[i].least)-rate*claims[i].weight)
			over += max(0, rate*claims[i].weight-float64(claims[i].most))
		}
		if under == 0 && over == 0 {
			round(got, claims, open, rate, total)
			break
		}
		rest := open[:0]
		for _, i := range open {
			switch c := claims[i]; {
			case under >= over && rate*c.weight < float64(c.least):
				got[i] = c.least
			case under < over && rate*c.weight > float64(c.most):
				got[i] = c.most
			default:
				rest = append(rest, i)
			}
			total -= got[i]
		}
		open = rest
	}
	return got
}

// round rounds the running sum and not each claim, so that no row is lost.
func round(got []int64, claims []claim, open []int, rate float64, total int64) {
	var due float64
	var given int64
	for _, i := range open {
		due += rate * claims[i].weight
		got[i] = min(max(min(int64(math.Round(due)), total)-given, claims[i].least), claims[i].most)
		given += got[i]
	}
}
