package ingest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"go.uber.org/zap"
)

// control is how others hold ingest, and take turns with it.
type control struct {
	// turn is held to change the base table, and guards the next two fields.
	turn sync.Mutex
	// committed is the last batch from Kafka, and folding ends once that is published.
	committed basetable.Batch
	folding   sync.WaitGroup

	mu     sync.Mutex
	paused bool
	// lossAccepted lets the next attempt pass a gap.
	lossAccepted bool
	// interrupt ends what Run is doing or waiting for, so that it looks again.
	interrupt context.CancelFunc
}

func (c *control) awaitFold() {
	c.turn.Lock()
	defer c.turn.Unlock()
	c.folding.Wait()
}

// Between runs change while no batch is being committed, whether or not Run is running.
// The synopses then take in whatever it has committed, even if it failed.
func (in *Ingester) Between(ctx context.Context, change func(at basetable.Position) error) error {
	in.control.turn.Lock()
	defer in.control.turn.Unlock()
	in.control.folding.Wait()
	at, err := in.Keeper.Sync(ctx)
	if err != nil {
		return err
	}
	err = change(at)
	_, synced := in.Keeper.Sync(context.WithoutCancel(ctx))
	return errors.Join(err, synced)
}

// Pause holds ingest until Resume. Once it returns, no more batches come from Kafka.
func (in *Ingester) Pause() {
	in.setPaused(true)
	in.control.awaitFold()
	in.progress.hold(in.pausedByOperator().Error())
}

// Resume ends a pause, and has a stopped table try again. Reading starts again from the stored offsets.
// With acceptLoss it passes the gap that there is now. Any later gap stops the table again.
func (in *Ingester) Resume(acceptLoss bool) {
	in.control.swapLossAccepted(acceptLoss)
	in.progress.hold("")
	in.progress.setState(Running, "")
	in.setPaused(false)
}

func (c *control) swapLossAccepted(accepted bool) (was bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	was, c.lossAccepted = c.lossAccepted, accepted
	return was
}

func (in *Ingester) setPaused(paused bool) {
	c := &in.control
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.paused = paused; c.interrupt != nil {
		c.interrupt()
	}
}

// interruptible returns a context that the next Pause or Resume ends.
func (c *control) interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, c.interrupt = context.WithCancel(ctx)
	return ctx, c.interrupt
}

// held is a reason to commit nothing for now.
type held struct{ error }

func (in *Ingester) pausedByOperator() error {
	return fmt.Errorf("an operator paused it; `stratad resume %s` goes on", in.Table.Name)
}

// checkHold fails with held if no batch may be committed now.
func (in *Ingester) checkHold() error {
	in.control.mu.Lock()
	paused := in.control.paused
	in.control.mu.Unlock()
	if paused {
		return held{in.pausedByOperator()}
	}
	return in.checkDisk()
}

func (in *Ingester) checkDisk() error {
	if in.DataDir == "" {
		return nil
	}
	if err := datadir.CheckSpace(in.DataDir, in.Storage.MinFree); err != nil {
		return held{fmt.Errorf("%w; ingest then goes on by itself", err)}
	}
	return nil
}

const holdCheckEvery = time.Second

// watchHold ends an attempt once there is a hold, so that an idle table shows it too.
func (in *Ingester) watchHold(ctx context.Context) error {
	for sleep(ctx, holdCheckEvery) {
		if err := in.checkHold(); err != nil {
			return err
		}
	}
	return nil
}

// awaitRelease returns once there is no hold. It keeps the lag true meanwhile.
func (in *Ingester) awaitRelease(ctx context.Context, client *kafka.Client) {
	err := in.checkHold()
	if err != nil {
		in.Log.Warn("ingest is paused", zap.Error(err))
		watching, stop := context.WithCancel(ctx)
		var watcher sync.WaitGroup
		watcher.Go(func() { in.watchEnds(watching, client) })
		defer watcher.Wait()
		defer stop()
	}
	for ; err != nil; err = in.checkHold() {
		if in.progress.hold(err.Error()); !sleep(ctx, holdCheckEvery) {
			return
		}
	}
	in.progress.hold("")
}

// watchEnds keeps the lag true while nothing is fetched, until ctx ends.
func (in *Ingester) watchEnds(ctx context.Context, client *kafka.Client) {
	if ctx.Err() != nil {
		return
	}
	stored, err := in.storedOffsets(ctx)
	if err != nil || len(stored) == 0 {
		in.progress.lostSight(wholeTopic)
		return
	}
	in.progress.restart(stored)
	for more := true; more; more = sleep(ctx, time.Second) {
		partitions, err := client.Partitions(ctx, in.Table.Topic)
		ends, endsErr := offsetsAt(ctx, client, partitions, kafka.Latest)
		if ctx.Err() != nil {
			return
		}
		if err != nil || endsErr != nil {
			client.Reset()
		}
		// The offsets of another topic of the same name say nothing of ours.
		if was := stored[0].TopicID; err != nil || (was != "" && was != partitions[0].TopicID.String()) {
			in.progress.lostSight(wholeTopic)
			continue
		}
		for i, p := range partitions {
			if ends[i] < 0 {
				in.progress.lostSight(p.Index)
			} else {
				in.progress.fetched(p.Index, ends[i])
			}
		}
	}
}
