package ingest

import (
	"fmt"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
	"github.com/xhit/go-str2duration/v2"
)

// TimeBounds tells the rows whose time is impossible.
type TimeBounds struct {
	table  config.Table
	column int
	// The earliest and the latest value allowed, in the column's own unit.
	earliest, latest int64
}

// NewTimeBounds returns a table's bounds as they are at one moment.
func NewTimeBounds(table config.Table, now time.Time) TimeBounds {
	schema := table.Schema()
	b := TimeBounds{table: table, column: schema.Index(table.TimeColumn)}
	b.earliest, b.latest = now.Add(-table.TimeBounds.Past).UnixMicro(), now.Add(table.TimeBounds.Future).UnixMicro()
	if b.column >= 0 && schema[b.column].Type.Kind == row.Date {
		// A date passes if any of its day does.
		day := (24 * time.Hour).Microseconds()
		b.earliest, b.latest = b.earliest/day, b.latest/day
	}
	return b
}

// Check gives the reason to reject the rows from one on, if any of them is out of bounds. A NULL time is not.
func (b TimeBounds) Check(declared []row.Column, from int) error {
	if b.column < 0 {
		return nil
	}
	times, bounds := &declared[b.column], b.table.TimeBounds
	for i := from; i < times.Len(); i++ {
		switch t := times.Int64(i); {
		case times.IsNull(i):
		case bounds.Future > 0 && t > b.latest:
			return fmt.Errorf("%s: %s is over %s ahead of the clock; see time_bounds.future", b.table.TimeColumn, times.Text(i), str2duration.String(bounds.Future))
		case bounds.Past > 0 && t < b.earliest:
			return fmt.Errorf("%s: %s is over %s behind the clock; see time_bounds.past", b.table.TimeColumn, times.Text(i), str2duration.String(bounds.Past))
		}
	}
	return nil
}
