package duckdb

import (
	"context"
	"fmt"
)

func (t *table) Paused(ctx context.Context) (bool, error) {
	b, err := t.db.Query(ctx, "SELECT 1 FROM base.stratad.pauses WHERE table_name = "+t.name)
	return err == nil && b.Len() > 0, err
}

func (t *table) SetPaused(ctx context.Context, paused bool) error {
	t.writes.RLock()
	defer t.writes.RUnlock()
	if !paused {
		return t.db.Exec(ctx, "DELETE FROM base.stratad.pauses WHERE table_name = "+t.name)
	}
	return t.db.Exec(ctx, fmt.Sprintf("INSERT INTO base.stratad.pauses SELECT %s EXCEPT FROM base.stratad.pauses", t.name))
}
