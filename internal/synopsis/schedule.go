package synopsis

import (
	"context"
	"slices"
	"time"
)

const (
	// A refill waits up to mostPostponed for a backlog, whose rows would soon call for another.
	mostPostponed = time.Minute
	// behindFor ends the wait if ingest stops.
	behindFor = 5 * time.Second
)

// Run builds, refills and checkpoints until ctx ends.
func (k *Keeper) Run(ctx context.Context, checkpointEvery time.Duration) {
	defer close(k.stopped)
	done := make(chan struct{})
	go func() {
		defer close(done)
		k.keepCheckpointing(ctx, checkpointEvery)
	}()
	for ctx.Err() == nil {
		seen := k.Snapshot()
		m, wait := k.next()
		if m != nil && wait <= 0 {
			k.work(ctx, m)
			continue
		}
		select {
		case <-seen.replaced:
		case <-time.After(k.untilNextLook(wait)):
		case <-ctx.Done():
		}
	}
	<-done
}

// next returns the member to work on, and how long until it is due. Checkpoints go first, being quick.
func (k *Keeper) next() (next *member, wait time.Duration) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.unsure.Load() {
		return nil, missesEvery // the base table may lack rows of the published batch
	}
	k.noticeMisses()
	for _, m := range k.members {
		switch {
		case m.fresh:
			return m, 0
		case m.wanted != "" && (next == nil || k.due(m).Before(k.due(next))):
			next = m
		}
	}
	if next == nil {
		return nil, time.Hour
	}
	return next, time.Until(k.due(next))
}

func (k *Keeper) due(m *member) time.Time {
	if !m.onlyStale() || !m.stale.CanWait {
		return m.notBefore
	}
	postponed := slices.MinFunc([]time.Time{k.behindUntil, m.staleAt.Add(mostPostponed)}, time.Time.Compare)
	return slices.MaxFunc([]time.Time{m.notBefore, postponed}, time.Time.Compare)
}

// SetBehind says whether a backlog follows the batch that is folded next.
func (k *Keeper) SetBehind(behind bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.behindUntil = (time.Time{}); behind {
		k.behindUntil = time.Now().Add(behindFor)
	}
}
