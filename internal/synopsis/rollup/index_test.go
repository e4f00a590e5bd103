package rollup

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stratad/stratad/internal/row"
	"github.com/stretchr/testify/require"
)

// The codes grow wider from batch to batch, until a key no longer fits in a slot.
func TestAnIndexNumbersGroupsAsAMapDoes(t *testing.T) {
	const dimensions, rows = 4, 3000
	random, x, numbers := rand.New(rand.NewPCG(1, 2)), newIndex(dimensions), map[string]int32{}
	for width := 1; width <= 30; width += 3 {
		codes, want := make([][]int32, dimensions), make([]int32, rows)
		for i := range want {
			key := ""
			for d := range codes {
				code := random.Int32N(4) << (random.IntN(3) * (width - 1) / 2)
				codes[d], key = append(codes[d], code), key+fmt.Sprintln(code)
			}
			if number, known := numbers[key]; !known {
				numbers[key] = int32(len(numbers))
				require.Equal(t, row.NoKey, x.find(codes, i, 0, int32(x.count)))
			} else if int(number) < x.count {
				require.Equal(t, number, x.find(codes, i, 0, int32(x.count)))
			}
			want[i] = numbers[key]
		}
		got := make([]int32, rows)
		x.assign(codes, 0, got)
		require.Equal(t, want, got, "width %d", width)
	}
	require.False(t, x.whole())
}
