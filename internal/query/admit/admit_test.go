package admit

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLaneServesInOrderAndRefusesPastItsQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lane := NewLane(1, 3)
		leave, err := lane.Enter(t.Context())
		require.NoError(t, err)
		var order []int
		impatient, giveUp := context.WithCancel(t.Context())
		for i, ctx := range []context.Context{t.Context(), impatient, t.Context()} {
			go func() {
				if leave, err := lane.Enter(ctx); err == nil {
					order = append(order, i)
					leave()
				}
			}()
			synctest.Wait()
		}
		_, err = lane.Enter(t.Context())
		require.ErrorIs(t, err, ErrFull)
		giveUp()
		synctest.Wait()
		leave()
		leave()
		synctest.Wait()
		running, queued := lane.Load()
		assert.Equal(t, []int{0, 2}, order)
		assert.Zero(t, running+queued)
	})
}

func TestFlightsShareARunAndOutliveItsLeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var flights Flights[string, int]
		runs, finish, outcomes := 0, make(chan struct{}), make(chan int, 4)
		first, cancel := context.WithCancel(t.Context())
		for _, ctx := range []context.Context{first, t.Context(), t.Context(), t.Context()} {
			go func() {
				value, _ := flights.Do(ctx, "key", func() (int, error) {
					runs++
					select {
					case <-finish:
						return runs, nil
					case <-ctx.Done():
						return -1, ctx.Err()
					}
				})
				outcomes <- value
			}()
			synctest.Wait()
		}
		assert.Equal(t, 1, runs)
		cancel()
		synctest.Wait()
		close(finish)
		assert.Equal(t, []int{-1, 2, 2, 2}, []int{<-outcomes, <-outcomes, <-outcomes, <-outcomes})

		again, err := flights.Do(t.Context(), "key", func() (int, error) { return 3, nil })
		require.NoError(t, err)
		assert.Equal(t, 3, again, "no outcome is kept")
	})
}
