package daemon

import (
	"context"
	"fmt"

	"github.com/robfig/cron/v3"
	"go.uber.org/zap"
)

// keepSchedule runs the jobs as the current configuration says, until ctx ends.
func (d *Daemon) keepSchedule(ctx context.Context) error {
	logger := cron.PrintfLogger(zap.NewStdLog(d.log))
	// In the other order, a panic would leave the job marked as running for good.
	scheduler := cron.New(cron.WithLogger(logger), cron.WithChain(cron.SkipIfStillRunning(logger), cron.Recover(logger)))
	scheduler.Start()
	defer func() { <-scheduler.Stop().Done() }()
	specs, entries := map[*job]string{}, map[*job]cron.EntryID{}
	for {
		for _, j := range d.jobs {
			spec := d.current.Load().Schedule[j.name]
			if spec == specs[j] {
				continue
			}
			scheduler.Remove(entries[j])
			if specs[j] = spec; spec == "" {
				continue
			}
			var err error
			if entries[j], err = scheduler.AddFunc(spec, func() { _ = d.run(ctx, j) }); err != nil { // run logs its failure
				return fmt.Errorf("schedule %s: %w", j.name, err)
			}
		}
		select {
		case <-d.rescheduled:
		case <-ctx.Done():
			return nil
		}
	}
}

func (d *Daemon) reschedule() {
	select {
	case d.rescheduled <- struct{}{}:
	default:
	}
}
