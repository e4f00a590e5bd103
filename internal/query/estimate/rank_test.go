package estimate

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRadixSortOrdersAsComparisonsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() float64{
		"whole":      func() float64 { return float64(random.IntN(2000)) },
		"both signs": func() float64 { return float64(random.IntN(2000) - 1000) },
		"negative":   func() float64 { return -random.ExpFloat64() },
		"fractions":  func() float64 { return random.NormFloat64() * 1e6 },
		"equal":      func() float64 { return 3 },
	} {
		values := make(ranked, 500)
		for i := range values {
			values[i] = rankedValue{value: draw(), row: int32(i)}
		}
		want := slices.Clone(values)
		slices.SortStableFunc(want, func(a, b rankedValue) int { return cmp.Compare(a.value, b.value) })
		assert.Equal(t, want, values.radixSort(make(ranked, len(values))), name)
	}
}
