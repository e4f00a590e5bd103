package synopsis

import (
	"context"
	"math"
	"slices"

	"github.com/stratad/stratad/basetable"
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

// Delete removes rows from the base table, and returns how many. One call goes at a time.
// It is a batch in which rows only leave, and the synopses take it in as they do any other.
func (k *Keeper) Delete(ctx context.Context, table basetable.Table, r Removal) (rows int64, err error) {
	d, needed, err := k.plan(ctx, table, r)
	if err != nil || !needed {
		return 0, err
	}
	if err := k.deletes.Acquire(ctx, allHolders); err != nil {
		return 0, err
	}
	defer k.deletes.Release(allHolders)
	err = r.Between(ctx, func(at basetable.Position) error {
		if at.LastLeft != d.From.LastLeft {
			// Updates may have taken some of the rows that were to be archived.
			if d, needed, err = k.plan(ctx, table, r); err != nil || !needed {
				return err
			}
		}
		k.unsure.Store(true)
		after, err := table.Delete(ctx, d)
		if err == nil {
			rows = at.Rows - after.Rows
		}
		return err
	})
	return rows, err
}

// plan returns the deletion as of the published batch, and whether it would change anything.
func (k *Keeper) plan(ctx context.Context, table basetable.Table, r Removal) (d basetable.Deletion, needed bool, err error) {
	s := k.Snapshot()
	old, err := table.Archives(ctx)
	if err != nil {
		return d, false, err
	}
	d = basetable.Deletion{From: s.Position, Where: r.Where, Archives: old}
	doomed, err := table.Doomed(ctx, d)
	if err == nil && r.Expiry != nil {
		d.Archives, err = archive(ctx, s.Members, old, doomed, *r.Expiry)
	}
	if err != nil {
		return d, false, err
	}
	return d, doomed.Rows > 0 || slices.ContainsFunc(s.Members, func(m Member) bool {
		return findArchive(old, m.Definition) != findArchive(d.Archives, m.Definition)
	}), nil
}

// allHolders is the weight with which a delete takes Keeper.deletes. A reader takes 1.
const allHolders = math.MaxInt32

// HoldDeletes keeps rows from being deleted, and leavers from being forgotten, until release is called.
// Take the snapshot after it.
func (k *Keeper) HoldDeletes(ctx context.Context) (release func(), err error) {
	if err := k.deletes.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { k.deletes.Release(1) }, nil
}

// Overtaken reports whether the base table may no longer give the rows of a snapshot.
// If not, all that was read from it before this call agrees with the snapshot.
func (k *Keeper) Overtaken(ctx context.Context, s *Snapshot) bool {
	if !k.unsure.Load() {
		return !k.Readable(s.Position, k.Snapshot().Position)
	}
	now, err := k.base.Position(ctx)
	return err != nil || !k.Readable(s.Position, now)
}

// Readable reports whether the base table, which is at one position now, can be read as of an earlier one.
func (k *Keeper) Readable(at, now basetable.Position) bool {
	return at.ID == now.ID && at.Generation == now.Generation && at.LastDelete == now.LastDelete &&
		int64(at.Batch) >= k.forgotten.Load()
}
