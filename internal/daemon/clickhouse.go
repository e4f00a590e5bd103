package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/basetable/clickhouse"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/sql/ddl"
	"go.uber.org/zap"
)

// baseOf returns the store that holds an ingested table's rows.
func (d *Daemon) baseOf(def config.Table) basetable.Store {
	if def.ClickHouse != nil {
		return d.remote
	}
	return d.store
}

const clickHouseRetry = time.Second

// openFirstTables waits for ClickHouse, since only that knows how far a table goes.
func (d *Daemon) openFirstTables(ctx context.Context) error {
	for warned := false; ; warned = true {
		tables, err := d.openTables(ctx, d.allTables())
		if d.setTables(tables); !clickhouse.Unreachable(err) {
			return err
		}
		if !warned {
			d.log.Warn("waiting for ClickHouse", zap.Error(err))
		}
		select {
		case <-time.After(clickHouseRetry):
		case <-ctx.Done():
			return err
		}
	}
}

// sampleKeeper is a base that keeps the statements of its own samples, so that they outlive the data folder.
type sampleKeeper interface {
	Samples() []string
	SetSamples(ctx context.Context, statements []string) error
}

// shareCreated tells each such base which of the statements are its own. A base is told before the data folder is,
// so one that was dropped never comes back.
func (d *Daemon) shareCreated(ctx context.Context, created []*ddl.Create) error {
	for _, t := range d.allTables() {
		var own []string
		for _, c := range created {
			if strings.EqualFold(c.Table, t.Config.Name) {
				own = append(own, c.SQL)
			}
		}
		if base, ok := t.Base.(sampleKeeper); ok && !slices.Equal(own, base.Samples()) {
			if err := base.SetSamples(ctx, own); err != nil {
				return err
			}
		}
	}
	return nil
}

// recoverCreated takes up the statements that only a base has, and shares those that only the data folder has.
func (d *Daemon) recoverCreated(ctx context.Context) error {
	for _, t := range d.allTables() {
		base, ok := t.Base.(sampleKeeper)
		if !ok {
			continue
		}
		for _, text := range base.Samples() {
			c, err := parseCreated(text)
			if err == nil && !d.wasCreated(c.Name) {
				err = errors.Join(d.store.AddSample(ctx, c.Name, c.SQL), d.loadCreated(ctx))
			}
			if err != nil {
				return fmt.Errorf("table %s: %w", t.Config.Name, err)
			}
		}
	}
	return d.shareCreated(ctx, *d.created.Load())
}
