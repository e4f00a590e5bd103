package synopsis

import (
	"context"
	"math"
	"slices"

	"github.com/stratad/stratad/basetable"
	"go.uber.org/zap"
)

// Removal is a request to delete rows.
type Removal struct {
	// Where is as in basetable.Deletion.
	Where string
	// Expiry is set if this is retention, which rollups may outlive.
	Expiry *Expiry
	// Between runs a change while no batch is being committed, and then calls Sync.
	Between func(context.Context, func(basetable.Position) error) error
}

// repair is a synopsis as it will be after a deletion. Its live is nil if the build failed.
type repair struct {
	live Live
	at   basetable.Position
}

// Delete removes rows from the base table and every synopsis, and returns how many. One call goes at a time.
//
// Minimums and sketches cannot be subtracted, so each synopsis is built anew from the rows that will remain.
// That is done first, while the old ones answer; the new ones are published with the table's new generation.
func (k *Keeper) Delete(ctx context.Context, table basetable.Table, r Removal) (int64, error) {
	k.mu.Lock()
	d, members := basetable.Deletion{From: k.position, Where: r.Where}, slices.Clone(k.members)
	k.mu.Unlock()
	old, err := table.Archives(ctx)
	if err != nil {
		return 0, err
	}
	d.Archives = old
	split, err := table.Split(ctx, d)
	if err == nil && r.Expiry != nil {
		if d.Archives, err = archive(ctx, members, old, split.Doomed, *r.Expiry); err == nil {
			split, err = table.Split(ctx, d)
		}
	}
	if err != nil {
		return 0, err
	}
	if split.Rows == 0 {
		members = slices.DeleteFunc(members, func(m *member) bool { return findArchive(old, m.def) == findArchive(d.Archives, m.def) })
		if len(members) == 0 {
			return 0, nil
		}
	}
	repairs, err := k.prepare(ctx, members, split.Remaining)
	if err != nil {
		return 0, err
	}
	if err := k.deletes.Acquire(ctx, allHolders); err != nil {
		return 0, err
	}
	defer k.deletes.Release(allHolders)
	return split.Rows, r.Between(ctx, func(basetable.Position) error { return k.swap(ctx, table, d, repairs, split.Rows > 0) })
}

// prepare builds the members from the remaining rows. One that fails must not keep rows from being deleted.
func (k *Keeper) prepare(ctx context.Context, members []*member, remaining basetable.Reader) (map[*member]repair, error) {
	at, err := remaining.Position(ctx)
	if err != nil {
		return nil, err
	}
	repairs := map[*member]repair{}
	for _, m := range members {
		live, err := m.def.Build(ctx, remaining, at)
		if err != nil && ctx.Err() == nil {
			k.log.Warn("cannot repair it ahead of the delete", zap.String("name", m.def.Name()), zap.Error(err))
		}
		if repairs[m] = (repair{}); err == nil {
			repairs[m] = repair{live, at}
		}
	}
	for m, r := range repairs {
		if r.live == nil {
			continue
		}
		if r.at, err = k.approach(ctx, r.live, r.at); err != nil {
			r.live = nil
		}
		repairs[m] = r
	}
	return repairs, context.Cause(ctx)
}

// swap deletes, and publishes the repairs. If rows go, a member with no repair is rebuilt.
func (k *Keeper) swap(ctx context.Context, table basetable.Table, d basetable.Deletion, repairs map[*member]repair, rowsGo bool) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	for m, r := range repairs {
		if r.live != nil && k.catchUp(ctx, r.live, r.at, k.position) != nil {
			repairs[m] = repair{}
		}
	}
	k.unsure.Store(true)
	position, err := table.Delete(ctx, d)
	if err != nil {
		return err
	}
	for _, m := range k.members {
		switch r, affected := repairs[m]; {
		case r.live != nil:
			if m.live, m.view, m.fresh = r.live, r.live.View(), false; len(m.waiters) == 0 {
				m.judge()
			}
		case affected || rowsGo:
			m.live, m.view, m.wanted = nil, nil, errRowsDeleted.Error()
		}
	}
	k.position = position
	k.publish()
	return nil
}

// allHolders is the weight with which a delete takes Keeper.deletes. A reader takes 1.
const allHolders = math.MaxInt32

// HoldDeletes keeps rows from being deleted until release is called. Take the snapshot after it.
func (k *Keeper) HoldDeletes(ctx context.Context) (release func(), err error) {
	if err := k.deletes.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { k.deletes.Release(1) }, nil
}

// Overtaken reports whether rows may have been deleted since a snapshot was published.
// If not, all that was read from the base table before this call agrees with the snapshot.
func (k *Keeper) Overtaken(ctx context.Context, s *Snapshot) bool {
	if !k.unsure.Load() {
		return k.Snapshot().Generation != s.Generation
	}
	position, err := k.base.Position(ctx)
	return err != nil || position.Generation != s.Generation
}
