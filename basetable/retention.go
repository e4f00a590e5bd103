package basetable

import (
	"context"
	"time"
)

// Retention is a rule by which rows expire. It is stored, so that a change can be told from what was in force.
// The zero value keeps everything.
type Retention struct {
	// Clock is the time column's name, with its formula if it has one.
	Clock string
	// Rows is 0 for no limit.
	Rows time.Duration
	// Rollups has how long each keeps its buckets, by its name in lower case. One that is missing has no limit.
	Rollups map[string]time.Duration
}

// Retained is a table that remembers the retention in force.
type Retained interface {
	Retention(ctx context.Context) (Retention, error)
	SetRetention(ctx context.Context, r Retention) error
}
