package synopsis

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/internal/testutil/fault"
	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"
)

// Keeper holds one table's synopses. It is safe for concurrent use.
type Keeper struct {
	table string
	base  basetable.Reader
	store *state.Store
	log   *zap.Logger

	snapshot atomic.Pointer[Snapshot]

	// deletes is shared by those whose reads of the base table must agree. It is taken before mu.
	deletes *semaphore.Weighted
	// unsure is true from the start of a delete until its outcome is published.
	unsure atomic.Bool
	// forgotten is the batch up to which it has had the base table free its leavers.
	forgotten atomic.Int64

	mu       sync.Mutex // queries never take it
	position basetable.Position
	members  []*member
	// behindUntil is how long ingest's last word of a backlog holds.
	behindUntil time.Time

	saving sync.Mutex
	saved  map[string]View // by checkpoint name
	// savedGeneration is the table's when they were saved.
	savedGeneration int64
	retired         bool

	// stopped is closed when Run ends.
	stopped chan struct{}
}

type member struct {
	def  Definition
	live Live // nil while it has nothing to answer with
	view View
	// wanted says why it is to be built, or is being built.
	wanted string
	// stale is what live last said of itself, and staleAt when.
	stale   Staleness
	staleAt time.Time
	// fresh is true until its checkpoint has been tried.
	fresh     bool
	notBefore time.Time
	builds    int64
	// builtAt is the batch as of which live was built, or 0 if it is from a checkpoint or another synopsis.
	builtAt basetable.Batch
	// derived is true if its latest build is from another synopsis.
	derived bool
	// repairAfter is when it may next be built for its marked values.
	repairAfter time.Time
	// waiters are told the outcome of the next build to start.
	waiters []chan<- error
}

// judge asks a synopsis whether it is stale.
func (m *member) judge() {
	m.stale, m.staleAt = m.live.Stale(), time.Now()
	m.wanted = m.stale.Reason
}

// onlyStale reports whether it is wanted for nothing else, such as a failure or a request.
func (m *member) onlyStale() bool {
	return m.live != nil && m.wanted == m.stale.Reason && len(m.waiters) == 0
}

// NewKeeper returns a keeper with no synopses, at the base table's last batch.
func NewKeeper(ctx context.Context, table string, base basetable.Reader, store *state.Store, log *zap.Logger) (*Keeper, error) {
	position, err := base.Position(ctx)
	if err != nil {
		return nil, err
	}
	k := &Keeper{table: table, base: base, store: store, log: log.With(zap.String("table", table)), position: position, deletes: semaphore.NewWeighted(allHolders), stopped: make(chan struct{})}
	k.publish()
	return k, nil
}

// Snapshot returns what was last published.
func (k *Keeper) Snapshot() *Snapshot { return k.snapshot.Load() }

// ErrStopped is returned to those who wait on a keeper that has stopped running.
var ErrStopped = errors.New("a reload or a stop has closed the table; try again")

// Await returns the first snapshot that done accepts.
func (k *Keeper) Await(ctx context.Context, done func(*Snapshot) bool) (*Snapshot, error) {
	for {
		s := k.Snapshot()
		if done(s) {
			return s, nil
		}
		select {
		case <-s.replaced:
		case <-k.stopped:
			return s, ErrStopped
		case <-ctx.Done():
			return s, context.Cause(ctx)
		}
	}
}

func (k *Keeper) publish() {
	s := &Snapshot{Position: k.position, replaced: make(chan struct{})}
	for _, m := range k.members {
		shown := Member{Definition: m.def, State: Ready, Reason: m.wanted, View: m.view, Builds: m.builds}
		switch {
		case m.live == nil:
			shown.State = Building
		case m.wanted != "":
			shown.State = Refilling
		}
		s.Members = append(s.Members, shown)
	}
	if old := k.snapshot.Swap(s); old != nil {
		close(old.replaced)
	}
}

// Define sets the synopses. Those that are unchanged go on as they are; the others are built in the background.
func (k *Keeper) Define(defs []Definition) {
	k.mu.Lock()
	defer k.mu.Unlock()
	old := k.members
	k.members = nil
	for _, def := range defs {
		i := slices.IndexFunc(old, func(m *member) bool {
			return m.def.Name() == def.Name() && m.def.Fingerprint() == def.Fingerprint()
		})
		if i < 0 {
			k.members = append(k.members, &member{def: def, wanted: isNew, fresh: true})
			continue
		}
		k.members, old = append(k.members, old[i]), slices.Delete(old, i, i+1)
	}
	for _, dropped := range old {
		tell(dropped.waiters, nil)
		dropped.waiters = nil
	}
	k.publish()
}

// Fold takes in the batch that was just committed, and publishes it to queries in one step.
func (k *Keeper) Fold(ctx context.Context, position basetable.Position, rows *row.Batch) {
	k.mu.Lock()
	defer k.mu.Unlock()
	all := everyMember{k}
	err := k.takeLeavers(ctx, all, k.position, position)
	if err == nil {
		ctx := WithSharing(ctx)
		err = all.each(func(live Live) error { return fault.After(fault.Fold, live.Fold(ctx, rows)) })
	}
	k.advance(position, err)
	_ = fault.After(fault.Published, nil) // nothing is left to fail but the process
}

// Sync catches up with the base table, whatever has happened to it.
func (k *Keeper) Sync(ctx context.Context) (basetable.Position, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	position, err := k.base.Position(ctx)
	if err != nil {
		return position, err
	}
	if position != k.position {
		k.advance(position, k.catchUp(ctx, everyMember{k}, k.position, position))
	}
	k.unsure.Store(false)
	return position, nil
}

// advance publishes the synopses as of a position, or has them all rebuilt after a failure to bring them there.
func (k *Keeper) advance(position basetable.Position, failure error) {
	_ = everyMember{k}.each(func(Live) error { return failure })
	for _, m := range k.members {
		if m.live == nil {
			continue
		}
		if m.view = m.live.View(); m.wanted == "" {
			m.judge()
		}
	}
	k.position = position
	k.publish()
}

// Rebuild builds the chosen synopses anew from the base table, and waits. They go on answering meanwhile.
func (k *Keeper) Rebuild(ctx context.Context, reason string, chosen func(Definition) bool) error {
	k.mu.Lock()
	outcomes, expected := make(chan error, len(k.members)), 0
	for _, m := range k.members {
		if chosen(m.def) {
			m.wanted, m.fresh, m.notBefore, m.waiters = reason, false, time.Time{}, append(m.waiters, outcomes)
			expected++
		}
	}
	k.publish()
	k.mu.Unlock()
	var err error
	for range expected {
		select {
		case outcome := <-outcomes:
			err = errors.Join(err, outcome)
		case <-k.stopped:
			return ErrStopped
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return err
}

func tell(waiters []chan<- error, outcome error) {
	for _, w := range waiters {
		w <- outcome
	}
}
