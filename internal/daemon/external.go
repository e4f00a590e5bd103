package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/ingest"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/synopsis"
	"go.uber.org/zap"
)

const (
	// firstLookWait is how long a start waits for a table's first refresh, before it leaves that to the background.
	firstLookWait = 10 * time.Second
	// firstLookRetry is for a table that has nothing to answer with, which should not wait for the schedule.
	firstLookRetry = 30 * time.Second
)

// external keeps one external table current. Refreshes run in its own goroutine, so that one who asks can leave.
type external struct {
	base     basetable.External
	keeper   *synopsis.Keeper
	log      *zap.Logger
	requests chan chan<- error
	closed   chan struct{}
	// failure is the last refresh's.
	failure atomic.Pointer[error]
}

func (d *Daemon) openExternal(ctx context.Context, def config.Table, open func(config.Table) (basetable.External, error)) (*table, error) {
	base, err := open(def)
	if err != nil {
		return nil, err
	}
	keeper, err := synopsis.NewKeeper(ctx, def.Name, base, d.state, d.log)
	if err != nil {
		base.Close()
		return nil, err
	}
	e := &external{base: base, keeper: keeper, log: d.log.With(zap.String("table", def.Name)), requests: make(chan chan<- error), closed: make(chan struct{})}
	t := &table{Table: &catalog.Table{Config: def, Base: base, Keeper: keeper, External: e}, external: e, log: e.log}
	keeper.Define(d.definitions(def))
	looked := make(chan struct{})
	t.stopKeeper = background(context.WithoutCancel(ctx), func(ctx context.Context) {
		defer close(e.closed)
		defer base.Close()
		// Checkpoints are of no use if the table has changed meanwhile, so this goes first.
		_ = e.refresh(ctx) // status shows a failure
		close(looked)
		defer background(ctx, func(ctx context.Context) { keeper.Run(ctx, d.config.Storage.CheckpointInterval) })()
		e.serve(ctx)
	})
	select {
	case <-looked:
	case <-time.After(firstLookWait):
	case <-ctx.Done():
	}
	return t, nil
}

func (e *external) serve(ctx context.Context) {
	for {
		var retry <-chan time.Time
		if e.keeper.Snapshot().Batch == 0 {
			retry = time.After(firstLookRetry)
		}
		select {
		case outcome := <-e.requests:
			outcome <- e.refresh(ctx)
		case <-retry:
			_ = e.refresh(ctx) // status shows a failure
		case <-ctx.Done():
			return
		}
	}
}

func (e *external) refresh(ctx context.Context) error {
	before := e.keeper.Snapshot().Position
	err := e.base.Refresh(ctx)
	if err == nil {
		_, err = e.keeper.Sync(ctx)
	}
	switch at := e.keeper.Snapshot(); {
	case ctx.Err() != nil:
		return err
	case err != nil:
		e.log.Warn("cannot refresh the table; it stays as it was", zap.Error(err))
	case at.Batch != before.Batch:
		e.log.Info("the table has changed", zap.Int64("rows", at.Rows), zap.Bool("only_added", at.Generation == before.Generation))
	}
	e.failure.Store(&err)
	return err
}

// Refresh waits for a refresh that starts after it was called.
func (e *external) Refresh(ctx context.Context) error {
	outcome := make(chan error, 1)
	for requests := e.requests; ; {
		select {
		case requests <- outcome:
			requests = nil
		case err := <-outcome:
			return err
		case <-e.closed:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (e *external) status(name string) api.TableStatus {
	status := api.TableStatus{Name: name, State: string(ingest.Running)}
	status.LagMessages, status.LagSeconds = new(int64), new(float64)
	switch failure := e.failure.Load(); {
	case failure != nil && *failure != nil:
		status.State, status.Reason = string(ingest.Stopped), (*failure).Error()
	case e.keeper.Snapshot().Batch == 0:
		status.Reason = "its first refresh is under way"
	default:
		status.Reason = e.base.Note()
	}
	return status
}

// Reason implements catalog.External.
func (e *external) Reason() string { return e.status("").Reason }

// refresh takes up the changes to every external table, and waits for the synopses that must be built again.
func (d *Daemon) refresh(ctx context.Context) (failures error) {
	for _, t := range d.allTables() {
		if t.external == nil {
			continue
		}
		if err := t.external.Refresh(ctx); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", t.Config.Name, err))
			continue
		}
		failures = errors.Join(failures, t.external.awaitBuilds(ctx))
	}
	return failures
}

func (e *external) awaitBuilds(ctx context.Context) error {
	open, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-e.closed:
			cancel()
		case <-open.Done():
		}
	}()
	_, _ = e.keeper.Await(open, func(s *synopsis.Snapshot) bool { // a table that a reload has closed needs no more waiting
		return !slices.ContainsFunc(s.Members, func(m synopsis.Member) bool { return m.View == nil && !m.Failed() })
	})
	return context.Cause(ctx)
}
