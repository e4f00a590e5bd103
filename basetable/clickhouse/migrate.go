package clickhouse

import (
	"context"
	"fmt"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/testutil/fault"
)

// migrateRows is about how many rows a migration commits at once, and so the most that a new start repeats.
const migrateRows = 500_000

// Migrate copies a table from the embedded store, which nothing may change meanwhile, and goes on where an earlier call stopped.
// The copy keeps the table's identity and batches, so the checkpoints of its synopses stay good.
// It returns the zero Position if the embedded store has no such table.
func (s *Store) Migrate(ctx context.Context, def config.Table, progress func(rows, total int64)) (basetable.Position, error) {
	at, err := s.local.Stored(ctx, def.Name)
	if err != nil || at.Batch == 0 {
		return basetable.Position{}, err
	}
	from, err := s.local.Table(ctx, def)
	if err != nil {
		return at, err
	}
	// Opening it may have computed a column again.
	if at, err = from.Position(ctx); err != nil {
		return at, err
	}
	t, err := s.open(ctx, def, record{Migrating: true, Position: basetable.Position{ID: at.ID, Generation: at.Generation, LastLeft: at.LastLeft}})
	if err != nil {
		return at, err
	}
	switch r := t.now(); {
	case r.ID != at.ID:
		return at, fmt.Errorf("%s is another table of the same name; drop it and those that start with its name and _stratad, or use another database", t.path(rowsTable))
	case !r.Migrating && r.Migrated != versionOf(at):
		return at, t.forked()
	case !r.Migrating:
		return at, nil
	case r.Generation != at.Generation || r.LastLeft != at.LastLeft || r.Batch > at.Batch:
		return at, fmt.Errorf("rows were deleted since the migration began; drop %s and the tables that start with its name and _stratad, and run it again", t.path(rowsTable))
	}
	steps, err := s.local.Engine().Query(ctx, fmt.Sprintf(`SELECT max(_batch) FROM (SELECT _batch, sum(count(*)) OVER (ORDER BY _batch) // %d AS step
		FROM %s WHERE _batch > %d GROUP BY 1) GROUP BY step ORDER BY 1`, migrateRows, from.Relation(at.Batch, []string{row.BatchColumn}), t.now().Batch))
	if err != nil {
		return at, err
	}
	for _, upTo := range row.Values[basetable.Batch](&steps.Columns[0]) {
		if _, err := t.change(ctx, func(r *record) error {
			return t.copyRows(ctx, r, from, at.Batch, upTo, func() { progress(r.Rows, at.Rows) })
		}); err != nil {
			return at, err
		}
	}
	_, err = t.change(ctx, func(r *record) error { return t.copyRest(ctx, r, from, at) })
	return at, err
}

// versionOf tells one state of an embedded table from another.
func versionOf(at basetable.Position) [2]int64 { return [2]int64{at.Generation, int64(at.Batch)} }

// forked is for an old copy that was used again. It has rows that ClickHouse may lack, and its checkpoints would pass for ClickHouse's.
func (l *ledger) forked() error {
	return fmt.Errorf("its old copy in the data folder has changed since it was migrated; to keep that copy, drop %s and the tables that start with "+
		"its name and _stratad, and migrate again; to keep ClickHouse's, start on an empty data folder", l.path(rowsTable))
}

func (t *Table) copyRows(ctx context.Context, r *record, from basetable.Table, last, upTo basetable.Batch, advanced func()) error {
	sql := fmt.Sprintf("FROM %s WHERE _batch > %d AND _batch <= %d",
		from.Relation(last, row.Schema{}.Ingested().With(number(row.BatchColumn)).Names()), r.Batch, upTo)
	r.Batch = upTo
	return t.local.Engine().Stream(ctx, sql, func(b *row.Batch) error {
		r.Rows += int64(b.Len())
		defer advanced()
		return fault.After(fault.CommitRows, t.insertRows(ctx, r, b))
	})
}

// copyRest takes all that is not rows, under a batch of its own, and ends the migration if the rows are all there.
func (t *Table) copyRest(ctx context.Context, r *record, from basetable.Table, at basetable.Position) (err error) {
	arrived, err := t.count(ctx, t.path(rowsTable)+" WHERE "+r.committed())
	if err != nil {
		return err
	}
	if arrived != at.Rows {
		return fmt.Errorf("ClickHouse has %d of the table's %d rows", arrived, at.Rows)
	}
	r.Position, r.Migrating, r.Migrated = at, false, versionOf(at)
	r.Batch, r.Forgotten = r.Batch+1, at.LastLeft
	if r.Offsets, err = from.Offsets(ctx); err != nil {
		return err
	}
	if r.Retention, err = from.Retention(ctx); err != nil {
		return err
	}
	if r.Sources, err = from.Sources(ctx); err != nil {
		return err
	}
	if r.Paused, err = from.Paused(ctx); err != nil {
		return err
	}
	if err := t.copyTombstones(ctx, r, from); err != nil {
		return err
	}
	for after := (basetable.Reject{}); ; {
		rejects, err := from.Rejects(ctx, after, 16<<20)
		if err != nil {
			return err
		}
		if len(rejects) == 0 {
			break
		}
		if err := t.changeRejects(ctx, r, basetable.Commit{Rejects: rejects}); err != nil {
			return err
		}
		after = rejects[len(rejects)-1]
	}
	archives, err := from.Archives(ctx)
	if err != nil {
		return err
	}
	return t.storeArchives(ctx, r, archives)
}
