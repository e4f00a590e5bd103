package synopsis

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

type anyLive struct{ Live }

func TestOnlyARefillWaitsForABacklogAndNotForEver(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Keeper, *member)
		waits  bool
	}{
		"a backlog":       {func(*Keeper, *member) {}, true},
		"caught up":       {func(k *Keeper, _ *member) { k.SetBehind(false) }, false},
		"waited too long": {func(_ *Keeper, m *member) { m.staleAt = m.staleAt.Add(-mostPostponed) }, false},
		"urgent":          {func(_ *Keeper, m *member) { m.stale.CanWait = false }, false},
		"requested":       {func(_ *Keeper, m *member) { m.waiters = make([]chan<- error, 1) }, false},
		"failed":          {func(_ *Keeper, m *member) { m.live = nil }, false},
	} {
		m := &member{live: anyLive{}, wanted: "short", stale: Staleness{Reason: "short", CanWait: true}, staleAt: time.Now()}
		k := &Keeper{members: []*member{m}}
		k.SetBehind(true)
		now := time.Now()
		c.change(k, m)
		assert.Equal(t, c.waits, k.due(m).After(now), name)
	}
}
