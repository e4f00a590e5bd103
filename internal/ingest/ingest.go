// Package ingest moves one table's rows from Kafka to its base table and synopses, exactly once.
//
// Each partition has a goroutine that fetches and one that decodes. One more gathers
// the pieces into batches, and for each batch, in this order:
//
//  1. commits its rows, offsets and rejects to the base table, in one transaction;
//  2. folds it into the synopses, which publishes it to queries, while the next is committed;
//  3. has the offsets told to the Kafka group, for lag monitors. They are never read back.
//
// On a table with a key, a batch is first resolved: only each key's last version (order.go)
// is stored, and the same transaction removes the stored rows of all its keys.
//
// Step 1 is the only commit point. After a crash, or any failure to store, all that is in
// flight is dropped and reading starts again from the offsets in the base table.
package ingest

import (
	"context"
	"errors"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/ingest/kafka"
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
	// Engine computes the columns that have an expr.
	Engine *engine.DB
	// EngineMemory is the limit of the one that stores the rows.
	EngineMemory int64
	Log          *zap.Logger
	// DataDir is on the disk that must keep Storage.MinFree.
	DataDir string

	control  control
	progress progress
	// awaitedTopic is true once the topic was found missing, so that all of its messages are new.
	awaitedTopic bool
}

// halt is a failure that trying again cannot mend without losing or doubling rows.
type halt struct{ error }

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 2 * time.Second
)

// Run ingests until ctx ends.
func (in *Ingester) Run(ctx context.Context) {
	client := kafka.NewClient(in.Kafka, in.Table.Topic)
	defer client.Reset()
	for ctx.Err() == nil {
		spell, end := in.control.interruptible(ctx)
		in.keepTrying(spell, client)
		in.watchEnds(spell, client)
		<-spell.Done() // a table that has stopped waits for Resume
		end()
	}
}

// keepTrying ingests until ctx ends or the table has to stop.
func (in *Ingester) keepTrying(ctx context.Context, client *kafka.Client) {
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		in.awaitRelease(ctx, client)
		before := in.Keeper.Snapshot().Batch
		err := in.attempt(ctx, client)
		switch {
		case ctx.Err() != nil:
			return
		case errors.As(err, new(held)):
			continue
		case errors.As(err, new(halt)):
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

// attempt runs the pipeline from the stored offsets until something fails that a partition cannot wait out alone.
func (in *Ingester) attempt(ctx context.Context, client *kafka.Client) error {
	partitions, stored, err := in.locate(ctx, client)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	r := in.newReading(client, group, partitions)
	group.Go(func() error { return in.commitBatches(ctx, r.pieces) })
	group.Go(func() error { return in.watchHold(ctx) })
	group.Go(func() error { return in.reportOffsets(ctx, client) })
	group.Go(func() error { return r.watchPartitions(ctx, stored) })
	return group.Wait()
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
