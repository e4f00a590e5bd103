package ingest

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
)

// offsets has, by partition, where a table goes on in the present epoch of its topic.
type offsets map[int32]basetable.Offset

// of starts a partition that was added later at its very first offset, so that any loss there is noticed too.
func (o offsets) of(p kafka.Partition) basetable.Offset {
	at, known := o[p.Index]
	if !known {
		at.LeaderEpoch = basetable.NoLeaderEpoch
	}
	at.Topic, at.TopicID, at.Epoch, at.Partition = p.Topic, p.TopicID.String(), o[0].Epoch, p.Index
	return at
}

func (in *Ingester) storedOffsets(ctx context.Context) (offsets, error) {
	all, err := in.Base.Offsets(ctx)
	all = slices.DeleteFunc(all, func(o basetable.Offset) bool { return o.Topic != in.Table.Topic })
	stored, epoch := offsets{}, int32(0)
	for _, o := range all {
		epoch = max(epoch, o.Epoch)
	}
	for _, o := range all {
		// A topic that was made anew may have fewer partitions.
		if o.Epoch == epoch {
			stored[o.Partition] = o
		}
	}
	return stored, err
}

// locate finds where each partition goes on. A first start, or one past a gap, is stored
// for all partitions at once before anything is read, so that a restart does not choose again.
func (in *Ingester) locate(ctx context.Context, client *kafka.Client) (partitions []kafka.Partition, stored offsets, err error) {
	// The last attempt may have failed without knowing whether its batch was stored.
	if err := in.Between(ctx, func(basetable.Position) (err error) {
		stored, err = in.storedOffsets(ctx)
		return err
	}); err != nil {
		return nil, nil, err
	}
	in.progress.restart(stored)
	if partitions, err = client.Partitions(ctx, in.Table.Topic); err != nil {
		in.progress.lostSight(wholeTopic)
		in.awaitedTopic = in.awaitedTopic || errors.Is(err, kafka.ErrNoTopic)
		return nil, nil, err
	}
	accepted := in.control.swapLossAccepted(false)
	var g gap
	if len(stored) == 0 {
		g.beyond, err = startAt(ctx, client, partitions, stored, in.firstPlace())
	} else {
		g, err = in.findGap(ctx, client, partitions, stored)
	}
	if err == nil && g.cause != "" && !accepted {
		return nil, nil, in.haltAt(g)
	}
	if err == nil {
		stored, err = in.settle(ctx, client, partitions, stored, g.beyond)
	}
	switch {
	case err == nil && g.cause != "":
		in.Log.Warn("going on past a gap, as an operator asked", zap.String("gap", g.cause))
	case err != nil && accepted:
		in.control.swapLossAccepted(true)
	}
	return partitions, stored, err
}

// settle returns the offsets to go on from, which are the chosen ones if there are any, and stores what is new in them.
func (in *Ingester) settle(
	ctx context.Context, client *kafka.Client, partitions []kafka.Partition, stored, chosen offsets,
) (offsets, error) {
	if chosen != nil {
		stored = chosen
	}
	if learnt := withEpochs(ctx, client, partitions, stored); learnt != nil {
		return learnt, in.storeOffsets(ctx, learnt)
	}
	if chosen != nil {
		return chosen, in.storeOffsets(ctx, chosen)
	}
	return stored, nil
}

func (in *Ingester) firstPlace() kafka.Place {
	switch start := in.Table.Messages.Start; {
	case !start.Time.IsZero():
		return kafka.At(start.Time)
	case start.Latest && !in.awaitedTopic:
		return kafka.Latest
	}
	return kafka.Earliest
}

func (in *Ingester) storeOffsets(ctx context.Context, next offsets) error {
	return in.Between(ctx, func(at basetable.Position) error {
		if err := in.checkHold(); err != nil {
			return err
		}
		_, err := in.Base.Commit(ctx, basetable.Commit{After: at.Batch, Rows: row.NewBatch(in.Table.Schema().Ingested()), Offsets: slices.Collect(maps.Values(next))})
		if err == nil {
			in.progress.restart(next)
		}
		return err
	})
}

// askEach asks something of each partition. One that gives an error has -1.
func askEach[T int32 | int64](partitions []kafka.Partition, ask func(kafka.Partition) (T, error)) ([]T, error) {
	found := make([]T, len(partitions))
	var group errgroup.Group
	group.SetLimit(16)
	for i, p := range partitions {
		group.Go(func() (err error) {
			if found[i], err = ask(p); err != nil {
				found[i] = -1
			}
			return err
		})
	}
	return found, group.Wait()
}

func offsetsAt(ctx context.Context, c *kafka.Client, partitions []kafka.Partition, place kafka.Place) ([]int64, error) {
	return askEach(partitions, func(p kafka.Partition) (int64, error) { return c.Offset(ctx, p, place) })
}

// startAt returns the offsets of a topic that has not been read. If an earlier one of its name has, they begin a new epoch.
func startAt(ctx context.Context, client *kafka.Client, partitions []kafka.Partition, earlier offsets, place kafka.Place) (offsets, error) {
	found, err := offsetsAt(ctx, client, partitions, place)
	next := offsets{}
	for i, p := range partitions {
		at := earlier.of(p)
		at.Next, at.LeaderEpoch, at.TruncatedAt = found[i], basetable.NoLeaderEpoch, 0
		if len(earlier) > 0 {
			at.Epoch++
		}
		next[p.Index] = at
	}
	return next, err
}

// withEpochs finds the leader epochs of offsets that were chosen and not read, so that a cut before the next
// message is noticed too. It returns nil if it has found none.
func withEpochs(ctx context.Context, client *kafka.Client, partitions []kafka.Partition, known offsets) offsets {
	epochs, _ := askEach(partitions, func(p kafka.Partition) (int32, error) {
		if at := known.of(p); at.LeaderEpoch == basetable.NoLeaderEpoch {
			return client.EpochBefore(ctx, p, at.Next)
		}
		return kafka.NoEpoch, nil
	})
	if slices.Max(epochs) == kafka.NoEpoch {
		return nil
	}
	next := maps.Clone(known)
	for i, p := range partitions {
		if at := known.of(p); epochs[i] != kafka.NoEpoch {
			at.LeaderEpoch = epochs[i]
			next[p.Index] = at
		}
	}
	return next
}
