package ingest

import (
	"context"
	"fmt"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/row"
	"github.com/xhit/go-str2duration/v2"
)

// unstorable tells reject of each row that the base table cannot hold.
func (in *Ingester) unstorable(ctx context.Context, rows *row.Batch, reject func(i int, reason error)) error {
	if base, ok := in.Base.(basetable.Selective); ok {
		return base.Unstorable(ctx, rows, reject)
	}
	return nil
}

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

// Each tells reject of each row that is out of bounds. A NULL time is not: such a row is kept.
func (b TimeBounds) Each(declared []row.Column, reject func(i int, reason error)) {
	if b.column < 0 {
		return
	}
	times, bounds := &declared[b.column], b.table.TimeBounds
	var micros []int64
	if times.Type.Kind == row.Timestamp {
		micros = row.Values[int64](times)
	}
	for i := range times.Len() {
		var t int64
		if micros != nil {
			t = micros[i]
		} else {
			t = int64(row.Values[int32](times)[i])
		}
		switch {
		case times.IsNull(i):
		case bounds.Future > 0 && t > b.latest:
			reject(i, fmt.Errorf("%s: %s is over %s ahead of the clock; see time_bounds.future", b.table.TimeColumn, times.Text(i), str2duration.String(bounds.Future)))
		case bounds.Past > 0 && t < b.earliest:
			reject(i, fmt.Errorf("%s: %s is over %s behind the clock; see time_bounds.past", b.table.TimeColumn, times.Text(i), str2duration.String(bounds.Past)))
		}
	}
}
