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
	isNew       = "it is new or the daemon has just started"
	buildFailed = "the build failed and will be tried again: "
	retryAfter  = 10 * time.Second
	// Catching up holds ingest only for the last few batches, or the last of these rounds.
	catchUpRounds = 8
)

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
	jobs, at := k.begin(m)
	if jobs[0].fresh {
		k.tryCheckpoint(ctx, m, at)
		return
	}
	var builds []func(basetable.Reader)
	started := time.Now()
	for _, j := range jobs {
		builds = append(builds, func(base basetable.Reader) { j.built, j.err = j.build(ctx, base, at) })
	}
	if len(jobs) == 1 {
		builds[0](k.base)
	} else {
		refillTogether(ctx, k.base, at.Batch, builds)
	}
	for _, j := range jobs {
		k.conclude(ctx, j, at, started)
	}
}

// job is one member's turn.
type job struct {
	m       *member
	fresh   bool
	source  string
	reason  string
	waiters []chan<- error
	build   func(context.Context, basetable.Reader, basetable.Position) (Live, error)
	built   Live
	err     error
}

// refiller returns nil unless a refill is all that the member needs.
func (m *member) refiller() Refiller {
	if view, ok := m.view.(Refiller); ok && m.wanted != "" && m.onlyStale() {
		return view
	}
	return nil
}

// begin returns a member's job. A refill takes along all others that are wanted, due or not, so that they share its scans.
func (k *Keeper) begin(first *member) (jobs []*job, at basetable.Position) {
	k.mu.Lock()
	defer k.mu.Unlock()
	members := []*member{first}
	for _, m := range k.members {
		if m != first && first.refiller() != nil && m.refiller() != nil {
			members = append(members, m)
		}
	}
	for _, m := range members {
		j := &job{m: m, fresh: m.fresh, source: "the base table", reason: m.wanted, waiters: m.waiters, build: m.def.Build}
		derive := k.derivation(m)
		m.derived = derive != nil
		if view := m.refiller(); view != nil {
			j.build = view.Refill
		} else if m.derived {
			j.source = "another synopsis"
			j.build = func(ctx context.Context, _ basetable.Reader, _ basetable.Position) (Live, error) { return derive(ctx) }
		}
		jobs, m.fresh, m.waiters = append(jobs, j), false, nil
	}
	return jobs, k.position
}

// derivation returns nil but for a first build. One that is asked for, or follows a failure, goes to the base table.
func (k *Keeper) derivation(m *member) func(context.Context) (Live, error) {
	deriver, ok := m.def.(Deriver)
	if !ok || m.wanted != isNew || len(m.waiters) > 0 {
		return nil
	}
	var sound []View
	for _, other := range k.members {
		if other.live != nil && other.wanted == "" {
			sound = append(sound, other.view)
		}
	}
	return deriver.Derivation(sound)
}

func (k *Keeper) tryCheckpoint(ctx context.Context, m *member, at basetable.Position) {
	log, started := k.log.With(zap.String("name", m.def.Name())), time.Now()
	switch err := k.restore(ctx, m, at); {
	case err == nil:
		log.Info("restored from its checkpoint", zap.Duration("took", time.Since(started)))
	case ctx.Err() == nil && !errors.Is(err, state.ErrNoCheckpoint):
		// Left in place, one that is ahead would look right once the table had grown past it.
		err = errors.Join(err, k.store.Drop(k.checkpointName(m.def)))
		log.Warn("cannot use the checkpoint; rebuilding from the base table", zap.Error(err))
	}
}

// conclude swaps in what a job has built, or notes its failure, and tells those who wait.
func (k *Keeper) conclude(ctx context.Context, j *job, at basetable.Position, started time.Time) {
	m, reason, waiters, err := j.m, j.reason, j.waiters, j.err
	log := k.log.With(zap.String("name", m.def.Name()))
	if err == nil {
		// Resting as long as the build took leaves at least half of the time to ingest and queries.
		err = k.install(ctx, m, j.built, at, time.Since(started))
	}
	switch {
	case err == nil:
		log.Info("built from "+j.source, zap.String("reason", reason), zap.Int64("rows", at.Rows), zap.Duration("took", time.Since(started)))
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
	if k.store.Lacks(k.checkpointName(m.def)) {
		return state.ErrNoCheckpoint // and need not wait while others are saved
	}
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
		if m.derived {
			began = 0 // its source may hold traces of deleted rows
		}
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
