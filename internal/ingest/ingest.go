// Package ingest moves one table's rows from Kafka to its base table and synopses, exactly once.
//
// Each partition is fetched and decoded in a goroutine of its own. One more gathers
// the pieces into batches, and for each batch, in this order:
//
//  1. commits its rows, offsets and rejects to the base table, in one transaction;
//  2. folds it into the synopses, which publishes it to queries;
//  3. has the offsets told to the Kafka group, for lag monitors. They are never read back.
//
// Step 1 is the only commit point. After a crash, or any failure, all that is in
// flight is dropped and reading starts again from the offsets in the base table.
package ingest

import (
	"context"
	"errors"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/kafka"
	"github.com/stratad/stratad/internal/synopsis"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
)

// Ingester reads one table's topic.
type Ingester struct {
	Table   config.Table
	Kafka   config.Kafka
	Storage config.Storage
	Base    basetable.Table
	Keeper  *synopsis.Keeper
	Log     *zap.Logger

	progress progress
}

// halt is a failure that trying again cannot mend without losing or doubling rows.
type halt struct{ error }

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// Run ingests until ctx ends or the table has to stop.
func (in *Ingester) Run(ctx context.Context) {
	client := kafka.NewClient(in.Kafka)
	defer client.Reset()
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		before := in.Keeper.Snapshot().Batch
		err := in.attempt(ctx, client)
		if ctx.Err() != nil {
			return
		}
		if errors.As(err, new(halt)) {
			in.Log.Error("ingest has stopped", zap.Error(err))
			in.progress.setState(Stopped, err.Error())
			return
		}
		if in.progress.setState(Paused, err.Error()+"; trying again") {
			in.Log.Warn("ingest is waiting", zap.Error(err))
		}
		if in.Keeper.Snapshot().Batch != before {
			wait = firstRetry
		}
		client.Reset()
		if !sleep(ctx, wait) {
			return
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// attempt runs the pipeline from the stored offsets until something fails.
func (in *Ingester) attempt(ctx context.Context, client *kafka.Client) error {
	position, err := in.Keeper.Sync(ctx)
	if err != nil {
		return err
	}
	offsets, err := in.Base.Offsets(ctx)
	if err != nil {
		return err
	}
	stored := map[int32]basetable.Offset{}
	for _, o := range offsets {
		if o.Topic == in.Table.Topic {
			stored[o.Partition] = o
			in.progress.committed(o.Partition, o.Next, time.Time{})
		}
	}
	pieces := make(chan piece, piecesInFlight)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return in.commitBatches(ctx, position.Batch, pieces) })
	group.Go(func() error { return in.reportOffsets(ctx, client) })
	group.Go(func() error {
		return in.watchPartitions(ctx, client, func(partition int32) {
			group.Go(func() error { return in.readPartition(ctx, client, partition, stored, pieces) })
		})
	})
	return group.Wait()
}

// watchPartitions calls start for each partition, and for those that are added later.
// They are not shared through the group: local state could not follow a rebalance.
func (in *Ingester) watchPartitions(ctx context.Context, client *kafka.Client, start func(partition int32)) error {
	for started := map[int32]bool{}; ; {
		partitions, err := client.Partitions(ctx, in.Table.Topic)
		if err != nil {
			return err
		}
		for _, p := range partitions {
			if !started[p] {
				started[p] = true
				start(p)
			}
		}
		if !sleep(ctx, time.Second) {
			return nil
		}
	}
}

func (in *Ingester) reportOffsets(ctx context.Context, client *kafka.Client) error {
	reported, warned := basetable.Batch(0), false
	for sleep(ctx, time.Second) {
		batch := in.Keeper.Snapshot().Batch
		if batch == reported {
			continue
		}
		next := map[int32]int64{}
		for _, p := range in.Status().Partitions {
			next[p.Partition] = p.Next
		}
		err := client.CommitOffsets(ctx, in.Table.Topic, next)
		if err == nil {
			reported = batch
		} else if !warned && ctx.Err() == nil {
			in.Log.Warn("cannot tell the Kafka group the offsets; lag monitors will be behind", zap.Error(err))
		}
		warned = err != nil
	}
	return nil
}
