package synopsis

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"go.uber.org/zap"
)

var errRowsChanged = errors.New("the base table's rows have been computed or read anew")

// catchUp takes in the batches between two positions.
func (k *Keeper) catchUp(ctx context.Context, live Folder, from, to basetable.Position) error {
	switch {
	case from.Generation != to.Generation:
		return errRowsChanged
	case from.Batch == to.Batch:
		return nil
	}
	if err := k.takeLeavers(ctx, live, from, to); err != nil {
		return err
	}
	err := k.base.Scan(ctx, from.Batch, to.Batch, func(rows *row.Batch) error { return live.Fold(ctx, rows) })
	if follower, ok := live.(DeleteFollower); ok && err == nil && to.LastDelete > from.Batch {
		return follower.AfterDelete(ctx, k.base, to.Batch)
	}
	return err
}

// takeLeavers removes the rows that have left between two positions. Those that came go in after them.
func (k *Keeper) takeLeavers(ctx context.Context, live Folder, from, to basetable.Position) error {
	leavers, ok := k.base.(basetable.Leavers)
	if !ok || to.LastLeft <= from.Batch {
		return nil
	}
	return leavers.Left(ctx, from.Batch, to.Batch, func(rows *row.Batch) error { return live.Remove(ctx, rows) })
}

// everyMember folds rows into all of a keeper's synopses, so that the base table is read once for them.
// One that fails is rebuilt, and the others go on. The keeper's lock is held.
type everyMember struct{ *Keeper }

func (e everyMember) each(change func(Live) error) error {
	for _, m := range e.members {
		if m.live == nil {
			continue
		}
		if err := change(m.live); err != nil {
			e.log.Warn("rebuilding", zap.String("name", m.def.Name()), zap.Error(err))
			m.live, m.view, m.wanted = nil, nil, err.Error()
		}
	}
	return nil
}

func (e everyMember) Fold(ctx context.Context, rows *row.Batch) error {
	return e.each(func(live Live) error { return live.Fold(ctx, rows) })
}

func (e everyMember) Remove(ctx context.Context, rows *row.Batch) error {
	ctx = WithSharing(ctx)
	return e.each(func(live Live) error { return live.Remove(ctx, rows) })
}

func (e everyMember) AfterDelete(ctx context.Context, base basetable.Reader, upTo basetable.Batch) error {
	return e.each(func(live Live) error {
		if follower, ok := live.(DeleteFollower); ok {
			return follower.AfterDelete(ctx, base, upTo)
		}
		return nil
	})
}

// Leavers are kept while they are few beside the table's rows, so that the audit can check older answers.
const (
	fewestForgotten = 100_000
	mostKept        = 10_000_000
)

// TrimLeavers frees the rows that left up to a batch, if they are many and no build or query holds them.
// A checkpoint from before that batch is then of no use.
func (k *Keeper) TrimLeavers(ctx context.Context, upTo basetable.Batch) error {
	s := k.Snapshot()
	leavers, ok := k.base.(basetable.Leavers)
	if !ok || int64(min(upTo, s.LastLeft)) <= k.forgotten.Load() || k.restoring() {
		return nil
	}
	kept, err := leavers.KeptLeavers(ctx)
	// After a delete no earlier batch is read, so there is nothing to keep them for.
	few := kept < min(max(fewestForgotten, s.Rows/4), mostKept) && s.LastDelete < s.LastLeft
	if err != nil || few || !k.deletes.TryAcquire(allHolders) {
		return err
	}
	return k.forget(ctx, leavers, upTo)
}

// forget releases the hold on deletes that the caller has taken, as soon as no new reader can want the rows.
func (k *Keeper) forget(ctx context.Context, leavers basetable.Leavers, upTo basetable.Batch) error {
	upTo = min(upTo, k.Snapshot().LastLeft)
	k.forgotten.Store(max(k.forgotten.Load(), int64(upTo)))
	k.deletes.Release(allHolders)
	return leavers.Forget(ctx, upTo)
}

func (k *Keeper) restoring() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.ContainsFunc(k.members, func(m *member) bool { return m.fresh })
}

// Erase rids the table's checkpoints and leavers of every row that has left. No delete may run meanwhile.
//
// That takes a build, since such a value may linger as a bound, a stratum's key or an evicted row.
func (k *Keeper) Erase(ctx context.Context) error {
	s := k.Snapshot()
	leavers, ok := k.base.(basetable.Leavers)
	if !ok || s.LastLeft == 0 {
		return errors.Join(k.Checkpoint(), k.DropOutdated())
	}
	lingering := k.builtBefore(s.LastLeft)
	err := k.Rebuild(ctx, "deleted values are being erased", func(def Definition) bool { return lingering[def.Name()] })
	upTo := k.Snapshot().Batch
	if err := errors.Join(err, k.Checkpoint(), k.DropOutdated()); err != nil {
		return err
	}
	if err := k.deletes.Acquire(ctx, allHolders); err != nil {
		return err
	}
	return k.forget(ctx, leavers, upTo)
}

// builtBefore names the synopses that may have held a row which left in a batch.
func (k *Keeper) builtBefore(batch basetable.Batch) map[string]bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	names := map[string]bool{}
	for _, m := range k.members {
		failing := m.live == nil && strings.HasPrefix(m.wanted, buildFailed)
		names[m.def.Name()] = m.builtAt < batch && !failing
	}
	return names
}
