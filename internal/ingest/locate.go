package ingest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	at := o[p.Index]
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
	if err == nil && g.beyond != nil {
		stored, err = g.beyond, in.storeOffsets(ctx, g.beyond)
	}
	switch {
	case err == nil && g.cause != "":
		in.Log.Warn("going on past a gap, as an operator asked", zap.String("gap", g.cause))
	case err != nil && accepted:
		in.control.swapLossAccepted(true)
	}
	return partitions, stored, err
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

// offsetsAt finds a place in each partition. One that gives an error has -1.
func offsetsAt(ctx context.Context, client *kafka.Client, partitions []kafka.Partition, place kafka.Place) ([]int64, error) {
	found := make([]int64, len(partitions))
	var group errgroup.Group
	group.SetLimit(16)
	for i, p := range partitions {
		group.Go(func() (err error) {
			if found[i], err = client.Offset(ctx, p, place); err != nil {
				found[i] = -1
			}
			return err
		})
	}
	return found, group.Wait()
}

// startAt returns the offsets of a topic that has not been read. If an earlier one of its name has, they begin a new epoch.
func startAt(ctx context.Context, client *kafka.Client, partitions []kafka.Partition, earlier offsets, place kafka.Place) (offsets, error) {
	found, err := offsetsAt(ctx, client, partitions, place)
	next := offsets{}
	for i, p := range partitions {
		at := earlier.of(p)
		if at.Next = found[i]; len(earlier) > 0 {
			at.Epoch++
		}
		next[p.Index] = at
	}
	return next, err
}

// gap is where Kafka no longer has what follows the stored offsets. The zero value is none.
type gap struct {
	// remedy says what going on does.
	cause, remedy string
	beyond        offsets
}

func (in *Ingester) haltAt(g gap) error {
	return halt{fmt.Errorf("%s; `stratad resume %s --accept-loss` %s", g.cause, in.Table.Name, g.remedy)}
}

// CheckGap returns why a table that has stopped would stop again, if Kafka can tell.
func (in *Ingester) CheckGap(ctx context.Context) error {
	client := kafka.NewClient(in.Kafka, in.Table.Topic)
	defer client.Reset()
	stored, _ := in.storedOffsets(ctx)
	if partitions, _ := client.Partitions(ctx, in.Table.Topic); len(stored) > 0 && len(partitions) > 0 {
		if g, _ := in.findGap(ctx, client, partitions, stored); g.cause != "" {
			return in.haltAt(g)
		}
	}
	return nil
}

func (in *Ingester) findGap(ctx context.Context, client *kafka.Client, partitions []kafka.Partition, stored offsets) (g gap, err error) {
	was, is := stored[0].TopicID, partitions[0].TopicID.String()
	anew := func(evidence string) (gap, error) {
		beyond, err := startAt(ctx, client, partitions, stored, kafka.Earliest)
		return gap{
			cause:  fmt.Sprintf("topic %s was deleted and made again, or this is another cluster (%s)", in.Table.Topic, evidence),
			remedy: "keeps the rows so far and reads the new topic from its start", beyond: beyond,
		}, err
	}
	if was != "" && is != "" && was != is {
		return anew(fmt.Sprintf("its ID was %s and is %s", was, is))
	}
	// A partition that cannot be asked now must not hold up the others. Its first fetch finds any gap.
	firsts, _ := offsetsAt(ctx, client, partitions, kafka.Earliest)
	ends, _ := offsetsAt(ctx, client, partitions, kafka.LogEnd)
	var causes []string
	beyond, rewound := offsets{}, false
	for i, p := range partitions {
		at := stored.of(p)
		switch {
		case at.Next < firsts[i]:
			causes = append(causes, fmt.Sprintf("retention dropped offsets %d to %d of %s before they were read", at.Next, firsts[i]-1, p))
			at.Next = firsts[i]
		case ends[i] < 0 || at.Next <= ends[i]:
		case was == "" || is == "":
			return anew(fmt.Sprintf("%s ends at offset %d, and %d were read", p, ends[i], at.Next))
		default:
			causes = append(causes, fmt.Sprintf("%s ends at offset %d, and %d were read: the brokers have lost messages", p, ends[i], at.Next))
			at.Next, rewound = ends[i], true
		}
		beyond[p.Index] = at
	}
	if causes == nil {
		return gap{}, nil
	}
	if rewound {
		// Offsets will come a second time, and must not give the same priorities.
		for index, at := range beyond {
			at.Epoch++
			beyond[index] = at
		}
	}
	if len(causes) > 3 {
		causes = append(causes[:3], fmt.Sprintf("%d more partitions have gaps", len(causes)-3))
	}
	return gap{cause: strings.Join(causes, ", and "), remedy: "goes on with what Kafka still has", beyond: beyond}, nil
}
