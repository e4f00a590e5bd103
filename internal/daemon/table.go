package daemon

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stratad/stratad/internal/testutil/fault"
	"go.uber.org/zap"
)

// table is a base table with the work that keeps it and its synopses current.
type table struct {
	*catalog.Table
	// One of ingester and external is nil.
	ingester   *ingest.Ingester
	external   *external
	log        *zap.Logger
	stopKeeper func()
	// stopIngest is nil while ingest is not running.
	stopIngest func()
	// objection, unless it is nil or empty, says why retention waits for consent.
	objection atomic.Pointer[string]
	// doubt, unless it is nil, says why ingest does.
	doubt atomic.Pointer[string]
}

func (d *Daemon) openTable(ctx context.Context, def config.Table) (*table, error) {
	if def.Files != nil {
		return d.openExternal(ctx, def, d.openFiles)
	}
	if err := d.checkTable(ctx, def); err != nil {
		return nil, err
	}
	if def.Topic == "" {
		return d.openExternal(ctx, def, func(def config.Table) (basetable.External, error) { return d.remote.External(ctx, def) })
	}
	base, err := d.baseOf(def).Table(ctx, def)
	if err := fault.After(fault.TableOpened, err); err != nil {
		return nil, err
	}
	keeper, err := synopsis.NewKeeper(ctx, def.Name, base, d.state, d.log)
	if err != nil {
		return nil, err
	}
	t := &table{Table: &catalog.Table{Config: def, Base: base, Keeper: keeper}, log: d.log.With(zap.String("table", def.Name))}
	c := d.current.Load()
	t.ingester = &ingest.Ingester{
		Table: def, Kafka: c.Kafka, Storage: c.Storage, DataDir: c.DataDir, Base: base, Keeper: keeper,
		Engine: d.compute, EngineMemory: c.Engine.MemoryLimit, Log: t.log,
	}
	if paused, err := base.Paused(ctx); err != nil {
		return nil, err
	} else if paused {
		t.ingester.Pause()
	}
	if err := d.reviewSources(ctx, t); err != nil {
		return nil, err
	}
	// Defined before the keeper runs, or its first checkpoint would drop them all as gone.
	keeper.Define(d.definitions(def))
	t.stopKeeper = background(context.WithoutCancel(ctx), func(ctx context.Context) { keeper.Run(ctx, d.config.Storage.CheckpointInterval) })
	return t, nil
}

// background runs work until stop is called, which waits for it to end.
func background(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(ctx)
	}()
	return func() {
		cancel()
		<-done
	}
}

func (t *table) close() {
	t.stopKeeper()
	if err := t.Keeper.Checkpoint(); err != nil {
		t.log.Warn("cannot checkpoint; the next start will take longer", zap.Error(err))
	}
}

// definitions returns the synopses that a table should have.
func (d *Daemon) definitions(def config.Table) []synopsis.Definition {
	var defs []synopsis.Definition
	for _, s := range d.samplesOf(def.Name) {
		defs = append(defs, &sample.Definition{Config: s, Schema: def.Schema(), Engine: d.compute})
	}
	return slices.Concat(defs, d.rollupDefinitions(def), d.selfBuiltDefinitions(def, nil))
}

// define gives each table its synopses, and shows queries all the names.
func (d *Daemon) define(ctx context.Context) error {
	d.logCreated(ctx)
	return d.catalog.Set(ctx, d.current.Load().Views, func() (listed []*catalog.Table) {
		for _, t := range d.allTables() {
			t.Keeper.Define(d.definitions(t.Config))
			listed = append(listed, t.Table)
		}
		return listed
	})
}

func (d *Daemon) allTables() []*table {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.tables)
}

func (d *Daemon) setTables(tables []*table) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tables = tables
}
