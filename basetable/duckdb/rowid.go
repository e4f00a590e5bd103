package duckdb

import (
	"context"
	"fmt"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
)

const rowID = "rowid"

// rowID returns SQL for a row's ID, or for a stand-in where that cannot be named.
func (t *table) rowID() string {
	if t.hidesRowID {
		return "0::BIGINT"
	}
	return rowID
}

// misplaced ends a transaction that has deleted by wrong guesses, which were about some zones.
type misplaced struct{ zones []int32 }

func (*misplaced) Error() string { return "rows are not where the key index has them" }

// removeByID is a remover that reads only the rows which the index guesses at.
//
// Each stored row of the keys has a guess. So if there are as many rows of the keys as guesses, none is missed.
func (t *table) removeByID(ctx context.Context, c *engine.Conn, keys *row.Batch) (*row.Batch, error) {
	guesses := t.index.guesses(prioritiesOf(keys))
	if guesses == nil {
		return nil, nil
	}
	ids, guessed := make([]int64, len(guesses)), make([]int32, len(guesses))
	for i, g := range guesses {
		ids[i], guessed[i] = g.id, g.key
	}
	wanted := &row.Batch{}
	wanted.Add("id", row.Of(row.Int64.Type(), ids))
	in := engine.InputOf(wanted)
	defer in.Release()
	left, err := c.Query(ctx, fmt.Sprintf("DELETE FROM %s r USING %s k WHERE r.rowid = k.id RETURNING r.*",
		t.from, in.SQL()))
	if err != nil {
		return nil, err
	}
	var zones []int32
	claimed := make([]bool, left.Len())
	for i, at := range basetable.Match(t.def, keys.Take(guessed), left) {
		if at == row.NoKey || claimed[at] {
			zones = append(zones, guesses[i].zone)
		} else {
			claimed[at] = true
		}
	}
	if zones != nil {
		slices.Sort(zones)
		return nil, &misplaced{slices.Compact(zones)}
	}
	return left, nil
}

// findRows tells the index the IDs that the rows of some zones have now.
func (t *table) findRows(ctx context.Context, zones []int32) error {
	for _, number := range zones {
		x, zone, first := t.index, int(number), true
		sql := fmt.Sprintf("SELECT _priority, rowid AS id FROM %s WHERE _batch BETWEEN %d AND %d",
			t.from, x.firsts[zone], x.lastOf(zone))
		err := t.db.Stream(ctx, sql, func(b *row.Batch) error {
			ids := row.Values[int64](b.Column("id"))
			for i, priority := range x.ahead(prioritiesOf(b)) {
				if first {
					x.origins[zone], first = ids[i], false
				}
				x.move(priority, zone, ids[i])
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
