package synopsis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/state"
	"go.uber.org/zap"
)

const (
	buildFailed = "the build failed and will be tried again: "
	retryAfter  = 10 * time.Second
	// Catching up holds ingest only for the last few batches, or the last of these rounds.
	catchUpRounds = 8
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

func (k *Keeper) work(ctx context.Context, m *member) {
	// A build counts and then draws, and no row may go between the two.
	release, err := k.HoldDeletes(ctx)
	if err != nil {
		return
	}
	defer release()
	if k.unsure.Load() {
		return
	}
	k.mu.Lock()
	fresh, reason, waiters, at := m.fresh, m.wanted, m.waiters, k.position
	build := m.def.Build
	if view, ok := m.view.(Refiller); ok && m.onlyStale() {
		build = view.Refill
	}
	m.fresh, m.waiters = false, nil
	k.mu.Unlock()

	log, started := k.log.With(zap.String("name", m.def.Name())), time.Now()
	if fresh {
		switch err := k.restore(ctx, m, at); {
		case err == nil:
			log.Info("restored from its checkpoint", zap.Duration("took", time.Since(started)))
		case ctx.Err() == nil && !errors.Is(err, state.ErrNoCheckpoint):
			// Left in place, one that is ahead would look right once the table had grown past it.
			log.Warn("cannot use the checkpoint; rebuilding from the base table", zap.Error(errors.Join(err, k.store.Drop(k.checkpointName(m.def)))))
		}
		return
	}
	live, err := build(ctx, k.base, at)
	if err == nil {
		// Resting as long as the build took leaves at least half of the time to ingest and queries.
		err = k.install(ctx, m, live, at, time.Since(started))
	}
	switch {
	case err == nil:
		log.Info("built from the base table", zap.String("reason", reason), zap.Int64("rows", at.Rows), zap.Duration("took", time.Since(started)))
	case ctx.Err() != nil:
		err = ErrStopped
	case errors.Is(err, errRowsChanged):
		k.mu.Lock()
		m.waiters, waiters = append(m.waiters, waiters...), nil
		k.mu.Unlock()
	default:
		log.Error("the build failed", zap.Error(err))
		k.mu.Lock()
		m.wanted, m.notBefore = buildFailed+err.Error(), time.Now().Add(retryAfter)
		k.publish()
		k.mu.Unlock()
		err = fmt.Errorf("%s: %w", m.def.Name(), err)
	}
	tell(waiters, err)
}

func (k *Keeper) restore(ctx context.Context, m *member, at basetable.Position) error {
	k.saving.Lock() // a save drops the parts that it replaces
	header, content, err := k.store.Load(k.checkpointName(m.def))
	k.saving.Unlock()
	switch {
	case err != nil:
		return err
	case header.TableID != at.ID:
		return errors.New("it is of another table of this name")
	case header.Definition != m.def.Fingerprint():
		return errors.New("the definition has changed")
	case header.Generation != at.Generation:
		return errRowsChanged
	case header.Batch > int64(at.Batch):
		return errors.New("it is ahead of the base table")
	}
	live, err := m.def.Restore(content)
	if err != nil {
		return err
	}
	at.Batch = basetable.Batch(header.Batch)
	return k.install(ctx, m, live, at, 0)
}

// install brings live from its position up to the published one, and swaps it in. rest is 0 for one from a checkpoint.
func (k *Keeper) install(ctx context.Context, m *member, live Live, at basetable.Position, rest time.Duration) error {
	began := at.Batch
	at, err := k.approach(ctx, live, at)
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if !slices.Contains(k.members, m) {
		return nil
	}
	if err := k.catchUp(ctx, live, at, k.position); err != nil {
		return err
	}
	m.live, m.view = live, live.View()
	if rest > 0 {
		m.builds++
		m.builtAt, m.repairAfter = began, time.Now().Add(repairRest*rest)
	}
	if len(m.waiters) == 0 {
		m.judge()
		m.notBefore = time.Now().Add(rest)
	}
	k.publish()
	return nil
}

// approach brings live near the published position without holding ingest, and returns how far it got.
func (k *Keeper) approach(ctx context.Context, live Live, at basetable.Position) (basetable.Position, error) {
	for range catchUpRounds {
		now := k.Snapshot().Position
		if now.Batch-at.Batch <= 1 {
			break
		}
		if err := k.catchUp(ctx, live, at, now); err != nil {
			return at, err
		}
		at = now
	}
	return at, nil
}
