package daemon

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron/v3"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"go.uber.org/zap"
)

// job is a piece of maintenance. One run of it goes at a time.
type job struct {
	name string
	work func(context.Context) error
	turn chan struct{}

	mu      sync.Mutex
	lastRun time.Time
	lastErr error
}

func (d *Daemon) defineJobs() []*job {
	jobs := []*job{
		{name: "resample", work: d.resample},
		{name: "retention", work: func(ctx context.Context) error { return d.Expire(ctx, time.Now()) }},
		{name: "audit", work: d.audit},
		{name: "compact", work: d.compact},
		{name: "refresh", work: d.refresh},
	}
	for _, j := range jobs {
		j.turn = make(chan struct{}, 1)
	}
	return jobs
}

func (d *Daemon) resample(ctx context.Context) (err error) {
	for _, t := range d.allTables() {
		err = errors.Join(err, t.Keeper.Rebuild(ctx, "the resample job is running", func(def synopsis.Definition) bool {
			_, ok := def.(*sample.Definition)
			return ok
		}))
	}
	return err
}

func (d *Daemon) compact(ctx context.Context) (err error) {
	for _, t := range d.allTables() {
		err = errors.Join(err, t.Keeper.Checkpoint())
	}
	if d.remote != nil {
		err = errors.Join(err, d.remote.Compact(ctx))
	}
	return errors.Join(err, d.state.Compact(), d.store.Compact(ctx), d.erase(ctx))
}

// RunJob runs a job, after any run of it that is under way.
func (d *Daemon) RunJob(ctx context.Context, name string) (api.JobStatus, error) {
	var names []string
	for _, j := range d.jobs {
		if names = append(names, j.name); strings.EqualFold(j.name, name) {
			err := d.run(ctx, j)
			return d.jobStatus(j), err
		}
	}
	return api.JobStatus{}, answer.NotFound.Fail("no job %q; %s", name, ast.Suggest(name, names))
}

func (d *Daemon) run(ctx context.Context, j *job) error {
	select {
	case j.turn <- struct{}{}:
		defer func() { <-j.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	started := time.Now()
	err := j.work(ctx)
	j.mu.Lock()
	j.lastRun, j.lastErr = started, err
	j.mu.Unlock()
	if err != nil {
		d.log.Error("a job failed", zap.String("job", j.name), zap.Error(err))
		return fmt.Errorf("%s: %w", j.name, err)
	}
	d.log.Info("a job is done", zap.String("job", j.name), zap.Duration("took", time.Since(started)))
	return nil
}

func (d *Daemon) jobStatus(j *job) api.JobStatus {
	j.mu.Lock()
	defer j.mu.Unlock()
	status := api.JobStatus{Name: j.name, Schedule: d.current.Load().Schedule[j.name], Running: len(j.turn) > 0, LastRun: j.lastRun.UTC()}
	if schedule, err := cron.ParseStandard(status.Schedule); err == nil {
		status.Next = schedule.Next(time.Now()).UTC()
	}
	if j.lastErr != nil {
		status.Error = j.lastErr.Error()
	}
	return status
}
