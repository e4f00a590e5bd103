package daemon

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/synopsis"
	"go.uber.org/zap"
)

// handoverWait is the longest that a changed table's ingest waits for its synopses to be built.
// Until then the old ones answer; after it, the base table does.
const handoverWait = 30 * time.Second

// Reload takes up the configuration that load returns. After an error the old one goes on.
func (d *Daemon) Reload(ctx context.Context, load func() (*config.Config, error)) error {
	return d.exclusively(ctx, func() error {
		var outcome api.ReloadStatus
		if last := d.reloaded.Load(); last != nil {
			outcome.NeedsRestart = last.NeedsRestart
		}
		c, err := load()
		if err == nil {
			next, fixed := keepFixed(d.config, *c)
			if err = d.takeUp(ctx, &next); err == nil {
				outcome.NeedsRestart = fixed
			}
		}
		if err != nil {
			outcome.Error = err.Error()
			d.log.Error("cannot reload; the old configuration goes on", zap.Error(err))
		} else {
			for _, warning := range c.Warnings {
				d.log.Warn(warning)
			}
			d.log.Info("reloaded the configuration", zap.Strings("needs_restart", outcome.NeedsRestart))
		}
		outcome.Time = time.Now().UTC()
		d.reloaded.Store(&outcome)
		return err
	})
}

// keepFixed puts back the settings that only a start reads, and names those that differed.
func keepFixed(started *config.Config, c config.Config) (_ config.Config, differed []string) {
	keep(&differed, "data_dir", &c.DataDir, started.DataDir)
	keep(&differed, "clickhouse", &c.ClickHouse, started.ClickHouse)
	keep(&differed, "engine", &c.Engine, started.Engine)
	keep(&differed, "router.http", &c.Router.HTTP, started.Router.HTTP)
	keep(&differed, "router.postgres", &c.Router.Postgres, started.Router.Postgres)
	keep(&differed, "router.socket", &c.Router.Socket, started.Router.Socket)
	keep(&differed, "router.socket_mode", &c.Router.SocketMode, started.Router.SocketMode)
	keep(&differed, "router.dialect", &c.Router.Dialect, started.Router.Dialect)
	keep(&differed, "router's default contract", &c.Router.Contract, started.Router.Contract)
	keep(&differed, "storage.checkpoint_interval", &c.Storage.CheckpointInterval, started.Storage.CheckpointInterval)
	return c, differed
}

func keep[T comparable](differed *[]string, name string, setting *T, started T) {
	if *setting != started {
		*setting, *differed = started, append(*differed, name)
	}
}

// takeUp does all that can be refused before anything that queries can see.
func (d *Daemon) takeUp(ctx context.Context, c *config.Config) (err error) {
	d.lifecycle.Lock()
	defer d.lifecycle.Unlock()
	old, before := d.current.Swap(c), d.allTables()
	defer func() {
		if err != nil {
			d.current.Store(old)
			err = errors.Join(err, d.reloadAccess(old))
		}
	}()
	for _, def := range c.Tables {
		err = errors.Join(err, d.checkTable(ctx, def))
	}
	if err != nil {
		return err
	}
	if err := d.reloadAccess(c); err != nil {
		return err
	}
	sameIngest := reflect.DeepEqual(old.Kafka, c.Kafka) && old.Storage == c.Storage
	kept := slices.DeleteFunc(slices.Clone(before), func(t *table) bool {
		def, listed := c.Table(t.Config.Name)
		return !listed || !reflect.DeepEqual(def, t.Config) || (t.ingester != nil && !sameIngest)
	})
	if err := d.replaceTables(ctx, before, kept); err != nil {
		d.current.Store(old)
		return errors.Join(err, d.define(context.WithoutCancel(ctx)))
	}
	d.state.SetMinFree(c.Storage.MinFree)
	d.reschedule()
	d.reviewRetention(ctx)
	return nil
}

// checkTable refuses a definition that would lose data. It changes nothing.
func (d *Daemon) checkTable(ctx context.Context, def config.Table) error {
	if def.ClickHouse != nil && d.remote == nil {
		return fmt.Errorf("table %s: the clickhouse section is new, and only a start reads it; restart the daemon", def.Name)
	}
	if def.ClickHouse == nil && slices.ContainsFunc(d.allTables(), func(t *table) bool {
		return strings.EqualFold(t.Config.Name, def.Name) && t.Config.ClickHouse != nil && t.Config.Topic != ""
	}) {
		return fmt.Errorf("table %s: its rows are in ClickHouse; put base: clickhouse back, or give the table a new name", def.Name)
	}
	if def.Topic == "" {
		return nil
	}
	archives, err := d.baseOf(def).Check(ctx, def)
	if err != nil {
		return err
	}
	return synopsis.CheckArchives(archives, d.definitions(def))
}

// replaceTables opens the configured tables that are not kept. Those they replace answer until they are ready.
func (d *Daemon) replaceTables(ctx context.Context, before, kept []*table) error {
	for _, t := range without(before, kept) {
		t.setIngesting(false)
		t.Keeper.Retire()
	}
	next, err := d.openTables(ctx, kept)
	if err == nil {
		awaitSuccessors(ctx, without(next, kept), before)
		d.setTables(next)
		err = d.define(ctx)
	}
	staying, going := next, without(before, kept)
	if err != nil {
		staying, going = before, without(next, kept)
		d.setTables(before)
	}
	for _, t := range going {
		t.close()
		if find(staying, t.Config.Name) == nil {
			t.log.Info("the table is no longer configured; its rows stay stored")
			t.Keeper.Forget()
		}
	}
	if err != nil {
		for _, t := range without(before, kept) {
			err = errors.Join(err, d.restoreFormulas(context.WithoutCancel(ctx), t))
		}
	}
	for _, t := range staying {
		t.Keeper.Reinstate()
		t.setIngesting(d.ingesting)
	}
	return err
}

// restoreFormulas undoes what a reload that then failed may have computed. If it cannot, the table takes no more rows.
func (d *Daemon) restoreFormulas(ctx context.Context, t *table) error {
	if t.ingester == nil || len(t.Config.Formulas()) == 0 {
		return nil
	}
	_, err := d.baseOf(t.Config).Table(ctx, t.Config)
	if err != nil {
		t.ingester.Pause()
	}
	_, unsynced := t.Keeper.Sync(ctx)
	return errors.Join(err, unsynced)
}

// openTables returns the configured tables, or those up to a failure. It opens all but the kept ones.
func (d *Daemon) openTables(ctx context.Context, kept []*table) (tables []*table, err error) {
	for _, def := range d.current.Load().Tables {
		t := find(kept, def.Name)
		if t == nil {
			if t, err = d.openTable(ctx, def); err != nil {
				break
			}
		}
		tables = append(tables, t)
	}
	return tables, err
}

func awaitSuccessors(ctx context.Context, opened, before []*table) {
	ctx, cancel := context.WithTimeout(ctx, handoverWait)
	defer cancel()
	// Once a column is computed again, the old synopses disagree with the base table, and must go at once.
	if slices.ContainsFunc(opened, func(t *table) bool { return recomputed(find(before, t.Config.Name), t) }) {
		return
	}
	for _, t := range opened {
		if find(before, t.Config.Name) != nil {
			_, _ = t.Keeper.Await(ctx, (*synopsis.Snapshot).Built) // past the limit, the builds go on
		}
	}
}

func recomputed(old, t *table) bool {
	return old != nil && t.ingester != nil && old.Keeper.Snapshot().Generation != t.Keeper.Snapshot().Generation
}

func find(tables []*table, name string) *table {
	if i := slices.IndexFunc(tables, func(t *table) bool { return strings.EqualFold(t.Config.Name, name) }); i >= 0 {
		return tables[i]
	}
	return nil
}

func without(tables, others []*table) []*table {
	return slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return slices.Contains(others, t) })
}
