package admit

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABudgetEvictsOnlyTheStalledAndOnlyForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := NewBudget(100, time.Minute)
		var evicted []string
		take := func(name string, bytes int64) (*Hold, error) {
			return budget.Take(bytes, func() { evicted = append(evicted, name) })
		}
		alone, err := take("alone", 500)
		require.NoError(t, err)
		alone.Release()

		reading, _ := take("reading", 40)
		stalled, _ := take("stalled", 30)
		_, err = take("stalled later", 30)
		require.NoError(t, err)
		_, err = take("early", 1)
		require.ErrorIs(t, err, ErrFull)

		time.Sleep(time.Minute)
		reading.Progress()
		_, err = take("too large", 70)
		require.ErrorIs(t, err, ErrFull)
		assert.Empty(t, evicted)

		_, err = take("new", 20)
		require.NoError(t, err)
		assert.Equal(t, []string{"stalled"}, evicted)
		stalled.Release()
		assert.EqualValues(t, 90, budget.Used())
	})
}
