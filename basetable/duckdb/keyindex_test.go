package duckdb

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stratad/stratad/basetable"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheKeyIndexNamesOnlyTheZonesThatHoldTheKeys(t *testing.T) {
	const batchRows, batches = 50_000, 24
	random, x := rand.New(rand.NewPCG(1, 0)), newKeyIndex(0, 0)
	priorities, batchOf := make([]uint64, batchRows*batches), make([]basetable.Batch, batchRows*batches)
	for i := range priorities {
		priorities[i], batchOf[i] = random.Uint64(), basetable.Batch(1+i/batchRows)
		x.add(priorities[i], batchOf[i], int64(i))
	}
	assert.Empty(t, x.searches([]uint64{random.Uint64(), random.Uint64()}), "new keys read nothing")
	assert.Equal(t, []search{{0, 3, []int32{1}}, {22, 24, []int32{0}}},
		x.searches([]uint64{priorities[len(priorities)-1], priorities[0]}))

	// A third of the keys are deleted, and another third move to a new batch.
	for i, priority := range priorities {
		if i%3 < 2 {
			x.remove(priority, batchOf[i])
			batchOf[i] = 0
		}
		if i%3 == 1 {
			batchOf[i] = batches + 1
			x.add(priority, batchOf[i], int64(i))
		}
	}
	for i := 0; i < len(priorities); i += 7 {
		found := x.searches(priorities[i:][:1])
		holds := slices.ContainsFunc(found, func(s search) bool { return s.first <= batchOf[i] && batchOf[i] <= s.last })
		right := func(g guess) bool { return g.id == int64(i) }
		holds = holds && slices.ContainsFunc(x.guesses(priorities[i:][:1]), right)
		if (batchOf[i] == 0 && found != nil) || (batchOf[i] > 0 && !holds) {
			require.Failf(t, "wrong zones", "key %d of batch %d: %v", i, batchOf[i], found)
		}
	}
}
