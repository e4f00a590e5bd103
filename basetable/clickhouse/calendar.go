package clickhouse

import (
	"context"
	"fmt"
	"time"

	"github.com/stratad/stratad/internal/row"
)

// An older server's calendar has only these years. It stores any other date, and then computes with it wrongly.
const firstShortYear, lastShortYear = 1900, 2299

// hasShortCalendar asks the server, until it has once shown a whole one.
func (c *client) hasShortCalendar(ctx context.Context) (bool, error) {
	if c.wholeCalendar.Load() {
		return false, nil
	}
	ctx, cancel := c.briefly(ctx)
	defer cancel()
	years, err := c.query(ctx, row.Schema{number("toYear(toDate32('0001-01-01'))")}, "system.one")
	if err != nil {
		return false, err
	}
	c.wholeCalendar.Store(years.Columns[0].Int64(0) == 1)
	return !c.wholeCalendar.Load(), nil
}

// Unstorable implements basetable.Selective.
func (t *Table) Unstorable(ctx context.Context, rows *row.Batch, reject func(i int, reason error)) error {
	asked := false
	for _, f := range t.declared {
		if !f.Type.Temporal() {
			continue
		}
		from := time.Date(firstShortYear, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
		to := time.Date(lastShortYear+1, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
		if day := (24 * time.Hour).Microseconds(); f.Type.Kind == row.Date {
			from, to = from/day, to/day
		}
		times := rows.Column(f.Name)
		for i := 0; i < times.Len() && !t.wholeCalendar.Load(); i++ {
			if value := times.Int64(i); value >= from && value < to {
				continue // so is a NULL, which is stored as 1970
			}
			if !asked {
				short, err := t.hasShortCalendar(ctx)
				if err != nil || !short {
					return err
				}
				asked = true
			}
			reject(i, fmt.Errorf("%s: %s is outside the years %d to %d, which are all that this ClickHouse has; upgrade it",
				f.Name, times.Text(i), firstShortYear, lastShortYear))
		}
	}
	return nil
}

// checkStorable is for rows that no one has asked about, as in a migration.
func (t *Table) checkStorable(ctx context.Context, rows *row.Batch) (fault error) {
	if err := t.Unstorable(ctx, rows, func(_ int, reason error) { fault = reason }); err != nil {
		return err
	}
	return fault
}
