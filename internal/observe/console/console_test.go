package console_test

import (
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/observe/console"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAChartSpansTheLargestToTheSmallest(t *testing.T) {
	assert.Empty(t, console.Chart(nil))
	for _, count := range []int{1, 2, 240, 241, 100_000} {
		strata := make([]sample.Stratum, count)
		for i := range strata {
			strata[i] = sample.Stratum{Label: strings.Repeat("é", 100), Rows: int64(i + 1)}
		}
		bars := console.Chart(strata)
		require.Len(t, bars, min(count, 240))
		assert.Equal(t, console.Bar{Rank: 1, Label: strings.Repeat("é", 80), Rows: int64(count)}, bars[0])
		assert.Equal(t, console.Bar{Rank: count, Label: bars[0].Label, Rows: 1}, bars[len(bars)-1])
	}
}
