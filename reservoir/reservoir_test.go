package reservoir_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stratad/stratad/reservoir"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
)

type item struct {
	stratum  reservoir.StratumID
	value    float64
	priority reservoir.Priority
	cell     reservoir.CellID
}

// population has strata of very different sizes, and log-normal values.
func population(random *rand.Rand, rows, strata int) []item {
	zipf, items := rand.NewZipf(random, 1.3, 1, uint64(strata-1)), make([]item, rows)
	for i := range items {
		items[i] = item{stratum: reservoir.StratumID(zipf.Uint64()), value: math.Exp(1.5 * random.NormFloat64())}
	}
	return items
}

// stream gives the items priorities and cells as it offers them, and calls settled after each batch.
func stream(random *rand.Rand, policy reservoir.Policy, items []item, banded bool, settled func(*reservoir.Sample, []item)) *reservoir.Sample {
	s, cells := reservoir.New(policy), map[[2]int]reservoir.CellID{}
	for to := 0; to < len(items); {
		from := to
		to = min(from+1+random.IntN(len(items)/4+1), len(items))
		for i := from; i < to; i++ {
			it := &items[i]
			key := [2]int{int(it.stratum)}
			if banded {
				key[1] = math.Ilogb(it.value) >> 1
			}
			if _, ok := cells[key]; !ok {
				cells[key] = s.AddCell(it.stratum)
			}
			it.cell, it.priority = cells[key], reservoir.Priority(random.Uint64N(uint64(reservoir.Unlimited)))
			s.Offer(it.cell, []int32{0}, []reservoir.Priority{it.priority}, [][]float64{{it.value}}, nil)
		}
		s.Settle()
		settled(s, items[:to])
	}
	return s
}

func TestTheSampleIsTheRowsBelowTheirThreshold(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		policy := reservoir.Policy{Fraction: random.Float64() / 2, MinRows: random.Int64N(200), MaxRows: 200 + random.Int64N(1000), MinRowsPerStratum: random.Int64N(60)}
		items := population(random, 1+random.IntN(4000), 2+random.IntN(80))
		if seed%3 == 0 {
			slices.SortFunc(items, func(a, b item) int { return int(a.stratum - b.stratum) })
		}
		var before []reservoir.Cell
		stream(random, policy, items, seed%2 == 0, func(s *reservoir.Sample, seen []item) {
			cells := s.Cells()
			rows, below := make([]int64, len(cells)), make([]int64, len(cells))
			for _, it := range seen {
				if rows[it.cell]++; it.priority < cells[it.cell].Threshold {
					below[it.cell]++
				}
			}
			var kept, minimums int64
			for i, c := range cells {
				require.Equal(t, [2]int64{rows[i], below[i]}, [2]int64{c.Rows, c.Kept}, "seed %d: rows and kept rows", seed)
				require.GreaterOrEqual(t, c.Kept, min(c.Rows, 2), "seed %d", seed)
				require.True(t, i >= len(before) || c.Threshold <= before[i].Threshold, "seed %d: a threshold rose", seed)
				kept, minimums = kept+c.Kept, minimums+min(c.Rows, 2)
			}
			require.Equal(t, kept, s.Kept())
			require.LessOrEqual(t, float64(kept), 1.005*float64(max(s.Budget(), minimums)), "seed %d", seed)
			before = slices.Clone(cells)
		})
	}
}

func TestAllocationSpendsTheBudgetAndKeepsTheFloors(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 2))
		policy := reservoir.Policy{Fraction: random.Float64() / 5, MaxRows: math.MaxInt32, MinRowsPerStratum: random.Int64N(60)}
		var cells []reservoir.Cell
		strata := make([]struct{ rows, floor, share int64 }, 1+random.IntN(50))
		var rows, minimums, floors int64
		for stratum := range strata {
			for range 1 + random.IntN(5) {
				n := 1 + int64(math.Exp(10*random.Float64()))
				cells = append(cells, reservoir.Cell{Stratum: reservoir.StratumID(stratum), Rows: n, Squares: [3]float64{float64(n) * random.ExpFloat64()}})
				strata[stratum].rows += n
				strata[stratum].floor += min(n, reservoir.CellFloor)
				rows, minimums = rows+n, minimums+min(n, 2)
			}
			strata[stratum].floor = max(strata[stratum].floor, min(strata[stratum].rows, policy.MinRowsPerStratum))
			floors += strata[stratum].floor
		}
		var total int64
		for i, share := range policy.Allocate(cells) {
			require.True(t, min(cells[i].Rows, 2) <= share && share <= cells[i].Rows, "seed %d: %d of %d rows", seed, share, cells[i].Rows)
			strata[cells[i].Stratum].share += share
			total += share
		}
		require.Equal(t, max(policy.Budget(rows), minimums), total, "seed %d", seed)
		for _, s := range strata {
			require.True(t, floors > policy.Budget(rows) || s.share >= s.floor, "seed %d: %+v", seed, s)
		}
	}
}

func TestStrataShareByTheSquareRootOfTheirRowsAboveOneLevel(t *testing.T) {
	policy := reservoir.Policy{Fraction: 1, MaxRows: 1020, MinRowsPerStratum: 50}
	cells := []reservoir.Cell{{Stratum: 0, Rows: 90_000}, {Stratum: 1, Rows: 10_000}, {Stratum: 2, Rows: 20}}
	assert.Equal(t, []int64{750, 250, 20}, policy.Allocate(cells))
	// A third of the budget is 20 rows and twice 160.
	cells[0].Rows = 9_000_000
	assert.Equal(t, []int64{840, 160, 20}, policy.Allocate(cells))
}

func TestEstimatesAreUnbiasedAndTheirIntervalsCover(t *testing.T) {
	const seeds = 1500
	items := population(rand.New(rand.NewPCG(1, 3)), 5000, 12)
	// Rising values are the worst order for a sampler that favours early or late rows.
	slices.SortFunc(items, func(a, b item) int { return int(math.Copysign(1, a.value-b.value)) })
	matches := func(i int) bool { return i%3 != 0 }
	var truth float64
	for i, it := range items {
		if matches(i) {
			truth += it.value
		}
	}
	level := reservoir.NewLevel(0.025)
	for _, banded := range []bool{false, true} {
		var estimates, variances []float64
		covered := 0
		for seed := range uint64(seeds) {
			policy := reservoir.Policy{Fraction: 0.2, MaxRows: math.MaxInt32, MinRowsPerStratum: 20}
			cells := stream(rand.New(rand.NewPCG(seed, 4)), policy, items, banded, func(*reservoir.Sample, []item) {}).Cells()
			values := make([][]float64, len(cells))
			var estimate float64
			for i, it := range items {
				if c := &cells[it.cell]; c.Holds(it.priority) && matches(i) {
					values[it.cell], estimate = append(values[it.cell], it.value), estimate+c.Weight()*it.value
				}
			}
			var spread reservoir.Spread
			for i := range cells {
				spread.Add(&cells[i], values[i])
			}
			if low, high, ok := level.Interval(estimate, &spread); ok && low <= truth && truth <= high {
				covered++
			}
			estimates, variances = append(estimates, estimate), append(variances, spread.StandardError()*spread.StandardError())
		}
		mean, deviation := stat.MeanStdDev(estimates, nil)
		assert.InDelta(t, truth, mean, 4*deviation/math.Sqrt(seeds), "banded %t: the mean estimate", banded)
		assert.InEpsilon(t, deviation, math.Sqrt(stat.Mean(variances, nil)), 0.1, "banded %t: the standard error", banded)
		assert.GreaterOrEqual(t, float64(covered)/seeds, 0.93, "banded %t: coverage", banded)
	}
}
