package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/row"
)

// moved returns the rows that are row.Moved.
func (c *changes) moved() (rows []int32) {
	for i := 0; i < c.fresh && len(c.marks.Data) > 0; i++ {
		if kindOf(c.marks, i) == row.Moved {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

// findDonors goes by time, since a row may move on from one partition to another.
func (c *changes) findDonors() {
	c.donors = map[int32]int32{}
	moved, times := c.moved(), c.times()
	slices.SortStableFunc(moved, func(i, j int32) int { return cmp.Compare(times[i], times[j]) })
	for _, i := range moved {
		if donor := c.present(c.earlier[i-1]); donor != row.NoKey && !c.gone[donor] {
			c.donors[i] = donor
		}
	}
}

// present goes back from a row past any moves whose old key had no row, as when they are sent again.
func (c *changes) present(i int32) int32 {
	for ; i != row.NoKey && kindOf(c.marks, int(i)) == row.Moved; i = c.earlier[i] {
		if _, found := c.donors[i]; found {
			break
		}
	}
	return i
}

// What source returns where no row of the batch has the value.
const (
	noValue     = -1
	storedValue = -2
)

// source returns the row that has a row's value of a column.
func (c *changes) source(i int32, column int) int32 {
	moved := false
	// Moves whose times contradict each other could lead round in a circle.
	for range len(c.gone) + 1 {
		switch i = c.present(i); {
		case i == row.NoKey && !moved:
			return storedValue
		case i == row.NoKey || c.gone[i]:
			return noValue
		case !slices.Contains(unchangedColumns(c.marks, int(i)), column):
			return i
		case kindOf(c.marks, int(i)) == row.Moved:
			i, moved = c.donors[i], true
		default:
			i = c.earlier[i]
		}
	}
	return noValue
}

// keepUnchanged fills in the columns that updates have left out. The rows are those of the changes at some places.
func (in *Ingester) keepUnchanged(ctx context.Context, c *changes, places []int32, rows *row.Batch) error {
	var partial []int32
	lacking := map[int]bool{}
	for at, i := range places {
		columns := unchangedColumns(c.marks, int(i))
		for _, column := range columns {
			lacking[column] = true
		}
		if columns != nil {
			partial = append(partial, int32(at))
		}
	}
	if partial == nil {
		return nil
	}
	keys := basetable.KeysOf(in.Table, rows)
	stored, err := in.Base.Find(ctx, keys.Take(partial))
	if err != nil {
		return fmt.Errorf("find the unchanged values: %w", err)
	}
	storedAt := basetable.Match(in.Table, keys, stored)
	for column := range lacking {
		filled := row.Column{Type: rows.Schema[column].Type}
		for at, i := range places {
			if source := c.source(i, column); source == storedValue {
				filled.AppendFrom(&stored.Columns[column], int(storedAt[at]))
			} else {
				filled.AppendFrom(&c.rows.Columns[column], int(source))
			}
		}
		rows.Columns[column] = filled
	}
	if computed := newComputed(in.Table, in.Engine); computed != nil {
		// The message can no longer be rejected, so an expr that fails on the stored value gives NULL.
		return computed.fill(ctx, rows, func(int, error) {})
	}
	return nil
}
