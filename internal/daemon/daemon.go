// Package daemon puts stratad together and sees to its life: stores, tables, listeners and jobs.
package daemon

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/stratad/stratad/basetable/clickhouse"
	"github.com/stratad/stratad/basetable/duckdb"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/observe/metrics"
	pgcatalog "github.com/stratad/stratad/internal/pg/catalog"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/sql/ddl"
	"github.com/stratad/stratad/internal/state"
	"github.com/stratad/stratad/router"
	"go.uber.org/zap"
)

// Daemon is one running stratad.
type Daemon struct {
	// config is as the daemon started. What a reload can change is read from current.
	config  *config.Config
	current atomic.Pointer[config.Config]
	log     *zap.Logger

	lock  *flock.Flock
	store *duckdb.Store
	// remote is nil with no clickhouse section.
	remote  *clickhouse.Store
	compute *engine.DB
	state   *state.Store
	catalog *catalog.Catalog
	router  *router.Router
	gate    *access.Gate
	jobs    []*job
	history history
	tuner   tuner
	counts  *metrics.Queries
	ready   atomic.Bool

	fileReader fileReader

	pgCatalog pgcatalog.Catalog
	// created has the statements of the samples that SQL made. It changes under the changing lock.
	created atomic.Pointer[[]*ddl.Create]

	// reloaded is nil until the first reload. rescheduled tells of each.
	reloaded    atomic.Pointer[api.ReloadStatus]
	rescheduled chan struct{}

	// The locks, in the order in which they are taken. See exclusively for changing.
	changing chan struct{}
	// lifecycle is held to start, stop, pause or replace a table.
	lifecycle sync.Mutex
	ingesting bool

	mu     sync.Mutex
	tables []*table
}

// Open takes the data folder and starts to restore or build the samples.
// The router answers from then on; ingest, the listeners and the schedule wait for Serve.
func Open(ctx context.Context, c *config.Config, log *zap.Logger) (*Daemon, error) {
	d := &Daemon{config: c, log: log, counts: metrics.NewQueries(), changing: make(chan struct{}, 1), rescheduled: make(chan struct{}, 1)}
	d.current.Store(c)
	if err := d.open(ctx); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Daemon) open(ctx context.Context) error {
	if err := d.openGate(); err != nil {
		return err
	}
	if err := d.openStores(ctx); err != nil {
		return err
	}
	if err := errors.Join(d.openHistory(ctx), d.loadCreated(ctx), d.openTuner()); err != nil {
		return err
	}
	views, err := d.views(ctx)
	if err != nil {
		return err
	}
	d.catalog = catalog.New(d.compute, views...)
	d.router = router.New(router.Options{Catalog: d.catalog, Compute: d.compute, Base: d.store.Engine(), Contract: d.config.Router.Contract, Limits: d.config.Engine, Log: d.log,
		Dialect: d.config.Router.Dialect, MinFree: d.config.Storage.MinFree, Barred: d.history.auditor.Barred,
		TopRows:         &d.tuner.topRows,
		PostgresCatalog: &d.pgCatalog, Definer: d, Observers: []answer.Observer{d.remember, d.counts.Observe}})
	d.jobs = d.defineJobs()
	if err := d.openFirstTables(ctx); err != nil {
		return err
	}
	if err := d.recoverCreated(ctx); err != nil {
		return err
	}
	if err := d.renameInCreated(ctx); err != nil {
		return err
	}
	d.reviewRetention(ctx)
	return d.define(ctx)
}

func (d *Daemon) openStores(ctx context.Context) (err error) {
	dir := d.config.DataDir
	if d.lock, err = datadir.Take(dir); err != nil {
		return err
	}
	// The engine that reads samples stores nothing, so it needs the smaller part.
	limits := d.config.Engine
	computeMemory := limits.MemoryLimit / 4
	d.store, err = duckdb.Open(ctx, filepath.Join(dir, datadir.BaseFile), engine.Options{
		MemoryLimit: limits.MemoryLimit - computeMemory, Threads: limits.Threads,
		Spill: engine.Spill{Dir: limits.SpillDir, Limit: limits.MaxSpill, MinFree: d.config.Storage.MinFree},
	})
	if err != nil {
		return err
	}
	if d.config.ClickHouse.URL != "" {
		if d.remote, err = clickhouse.Open(ctx, d.config.ClickHouse, d.store); err != nil {
			return err
		}
	}
	if d.compute, err = engine.Open(engine.Options{MemoryLimit: computeMemory, Threads: limits.Threads}); err != nil {
		return err
	}
	d.state, err = state.Open(filepath.Join(dir, datadir.StateDir), d.config.Storage.MinFree, d.log)
	return err
}

// Router returns the router, for asking with no socket between.
func (d *Daemon) Router() *router.Router { return d.router }

// Catalog returns the tables.
func (d *Daemon) Catalog() *catalog.Catalog { return d.catalog }

// Export writes a backup's content.
func (d *Daemon) Export(ctx context.Context, w io.Writer) error { return d.store.Export(ctx, w) }

// Close checkpoints and frees the data folder. Serve must have returned.
func (d *Daemon) Close() (err error) {
	for _, t := range d.allTables() {
		t.close()
	}
	d.history.close()
	d.closeTuner()
	d.pgCatalog.Close()
	if d.state != nil {
		err = d.state.Close()
	}
	if d.compute != nil {
		d.compute.Close()
	}
	if d.remote != nil {
		d.remote.Close()
	}
	if d.store != nil {
		d.store.Close()
	}
	d.fileReader.close()
	if d.lock != nil {
		err = errors.Join(err, d.lock.Close())
	}
	return err
}
