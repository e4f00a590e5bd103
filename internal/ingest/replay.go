package ingest

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/ingest/kafka"
)

// Replayed says what came of trying the stored rejects again.
type Replayed struct {
	// Tried and Accepted count messages. Rows is what the accepted ones gave.
	Tried, Accepted, Rows int64
}

const replayPageBytes = 16 << 20

// Replay tries each stored reject again, while ingest goes on. A message's rows are stored in
// the transaction that takes it off the rejects, so they come once however often it is replayed.
func (in *Ingester) Replay(ctx context.Context) (total Replayed, err error) {
	began, err := in.storedOffsets(ctx)
	if err != nil {
		return total, err
	}
	registry := decode.NewRegistry(in.Kafka.Registry, in.Table.Topic)
	registry.SetPatience(0) // what fails stays a reject, so there is nothing to wait for
	maker := in.newPieceMaker(registry)
	for after := (basetable.Reject{}); ; {
		page, err := in.Base.Rejects(ctx, after, replayPageBytes)
		if err != nil || len(page) == 0 {
			return total, err
		}
		first := page[0]
		if other := slices.IndexFunc(page, func(r basetable.Reject) bool {
			return r.Topic != first.Topic || r.Epoch != first.Epoch || r.Partition != first.Partition
		}); other >= 0 {
			page = page[:other]
		}
		// What has been rejected since has had its try, and may keep coming.
		if at := began[first.Partition]; at.Topic == first.Topic && at.Epoch == first.Epoch && first.Offset >= at.Next {
			after, after.Offset = first, math.MaxInt64
			continue
		}
		switch done, err := in.replayRun(ctx, maker, page); {
		case errors.Is(err, basetable.ErrRejectGone):
			// Newer rejects have pushed some out. The page is read again.
		case err != nil:
			return total, err
		default:
			total = Replayed{total.Tried + done.Tried, total.Accepted + done.Accepted, total.Rows + done.Rows}
			after = page[done.Tried-1]
		}
	}
}

// replayRun tries the first of some rejects of one partition, as many as make a piece.
func (in *Ingester) replayRun(ctx context.Context, maker *pieceMaker, run []basetable.Reject) (Replayed, error) {
	messages := make([]kafka.Message, len(run))
	for i, r := range run {
		messages[i] = kafka.Message{Offset: r.Offset, Time: r.KafkaTime, Key: r.Key, Value: r.Message, Headers: r.Headers}
		if messages[i].Headers.Last(emptyHeader) != nil {
			messages[i].Value = []byte{}
		}
	}
	p, rest, err := maker.make(ctx, basetable.Offset{Topic: run[0].Topic, Epoch: run[0].Epoch, Partition: run[0].Partition}, messages)
	if err != nil {
		return Replayed{}, err
	}
	run = run[:len(run)-len(rest)]
	reasons := map[int64]string{}
	for _, r := range p.rejects {
		reasons[r.Offset] = r.Reason
	}
	var late *lateness
	if in.Table.Keyed() && p.rows.Len() > 0 {
		// Most of the topic is read here, so that ingest is held only for the rest.
		late = in.newLateness(maker, p)
		if _, _, err := late.judge(ctx); err != nil {
			return Replayed{}, err
		}
	}
	var done Replayed
	err = in.Between(ctx, func(at basetable.Position) error {
		commit := basetable.Commit{After: at.Batch, Rows: p.rows}
		if late != nil {
			var refused map[int64]error
			if commit.Rows, refused, err = late.judge(ctx); err != nil {
				return err
			}
			for offset, reason := range refused {
				reasons[offset] = reason.Error()
			}
		}
		if done = settleRejects(&commit, run, reasons); commit.Replayed == nil {
			return nil
		}
		if err := in.checkDisk(); err != nil {
			return err
		}
		_, err := in.store(ctx, &commit)
		done.Rows = int64(commit.Rows.Len())
		return err
	})
	return done, err
}

// settleRejects has a commit drop the tried rejects that now have no reason, and renew those that have another.
func settleRejects(commit *basetable.Commit, tried []basetable.Reject, reasons map[int64]string) Replayed {
	done := Replayed{Tried: int64(len(tried))}
	for _, old := range tried {
		switch reason, failed := reasons[old.Offset]; {
		case old.Size() == 0: // it was not kept
		case !failed:
			done.Accepted++
			commit.Replayed = append(commit.Replayed, old)
		case reason != old.Reason:
			renewed := old
			renewed.Reason = reason
			commit.Replayed, commit.Rejects = append(commit.Replayed, old), append(commit.Rejects, renewed)
		}
	}
	return done
}
