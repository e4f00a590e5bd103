package clickhouse

import (
	"context"
	"fmt"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

func (l *ledger) storeTombstones(ctx context.Context, tombstones *row.Batch) error {
	if tombstones == nil || tombstones.Len() == 0 {
		return nil
	}
	return l.insert(ctx, l.replicas, l.path(tombstonesTable), tombstones, 0)
}

// Tombstones implements basetable.Tombstones.
func (t *Table) Tombstones(ctx context.Context, priorities []uint64, since int64, fn func(*row.Batch) error) error {
	r, err := t.sure(ctx)
	if err != nil {
		return err
	}
	from := fmt.Sprintf("%s WHERE _kafka_time >= %d AND %s", t.path(tombstonesTable), since, t.upToDate(r))
	// There are seldom any, and the list of priorities is long.
	if count, err := t.count(ctx, from); err != nil || count == 0 {
		return err
	}
	if priorities != nil {
		from += " AND " + among(priorities)
	}
	found, err := t.query(ctx, basetable.TombstoneSchema, from)
	if err != nil {
		return err
	}
	return fn(found)
}

// Rekeyed implements basetable.Tombstones.
func (t *Table) Rekeyed(context.Context) (bool, error) { return t.now().Rekeyed, nil }

// copyTombstones takes those of a table that is being migrated.
func (t *Table) copyTombstones(ctx context.Context, r *record, from basetable.Table) (err error) {
	if !t.def.Keyed() {
		return nil
	}
	if r.Rekeyed, err = from.Rekeyed(ctx); err != nil {
		return err
	}
	return from.Tombstones(ctx, nil, basetable.BeforeAll, func(b *row.Batch) error { return t.storeTombstones(ctx, b) })
}
