package ingest

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
)

const (
	// piecesInFlight lets decoding go on during a commit, in bounded memory.
	piecesInFlight = 16
	// idleWait is how long the broker holds a fetch at the end of a partition.
	idleWait      = 500 * time.Millisecond
	metadataEvery = time.Second
)

// reading is one attempt's fetching and decoding.
type reading struct {
	*Ingester
	client *kafka.Client
	group  *errgroup.Group
	// partitions has the leaders as last seen. It never shrinks.
	partitions atomic.Pointer[[]kafka.Partition]
	// slots bounds the backlog that is in memory, however many partitions there are.
	slots  chan *slot
	pieces chan piece
}

// slot is the room for one fetch, from when it is asked for until it is decoded.
type slot struct {
	kafka.Fetched
	maker *pieceMaker
}

func (in *Ingester) newReading(client *kafka.Client, group *errgroup.Group, partitions []kafka.Partition) *reading {
	r := &reading{Ingester: in, client: client, group: group, slots: make(chan *slot, 2+2*min(runtime.GOMAXPROCS(0), 15)), pieces: make(chan piece, piecesInFlight)}
	r.partitions.Store(&partitions)
	registry := decode.NewRegistry(in.Kafka.Registry, in.Table.Topic)
	for range cap(r.slots) {
		r.slots <- &slot{maker: in.newPieceMaker(registry)}
	}
	return r
}

// watchPartitions reads each partition, those that are added later too, and follows their leaders.
// They are not shared through the group: local state could not follow a rebalance.
func (r *reading) watchPartitions(ctx context.Context, stored offsets) error {
	for started := 0; ; {
		known := *r.partitions.Load()
		for _, p := range known[started:] {
			at, fetches := stored.of(p), make(chan *slot)
			r.progress.update(p.Index, func(*Partition) {}) // a new partition's lag counts before its first fetch
			r.group.Go(func() error { return r.fetchPartition(ctx, at, fetches) })
			r.group.Go(func() error { return r.decodePartition(ctx, at, fetches) })
		}
		if started = len(known); !sleep(ctx, metadataEvery) {
			return nil
		}
		var now []kafka.Partition
		if r.progress.troubled() {
			r.client.Reset()
		}
		err := r.persist(ctx, wholeTopic, func() (err error) {
			if now, err = r.client.Partitions(ctx, r.Table.Topic); err != nil && ctx.Err() == nil {
				r.progress.lostSight(wholeTopic)
				r.client.Reset()
			}
			return err
		})
		switch {
		case err != nil:
			return err
		case now[0].TopicID != known[0].TopicID:
			return kafka.ErrOtherTopic
		case len(now) >= len(known):
			r.partitions.Store(&now)
		}
	}
}

// persist tries until it succeeds, and shows why not in the status. It gives up on a gap, which is for locate to judge.
func (r *reading) persist(ctx context.Context, partition int32, try func() error) error {
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		err := try()
		if err == nil || ctx.Err() != nil || isGap(err) || errors.As(err, new(halt)) {
			return err
		}
		if wait == firstRetry {
			defer r.progress.setTrouble(partition, "")
		}
		if r.progress.setTrouble(partition, err.Error()+"; trying again") {
			r.Log.Warn("ingest is waiting", zap.Error(err))
		}
		if !sleep(ctx, wait) {
			return ctx.Err()
		}
	}
}

func isGap(err error) bool {
	return errors.Is(err, kafka.ErrOutOfRange) || errors.Is(err, kafka.ErrCut) || errors.Is(err, kafka.ErrOtherTopic)
}

func (r *reading) fetchPartition(ctx context.Context, at basetable.Offset, fetches chan<- *slot) error {
	cursor := r.client.NewCursor(positionOf(at))
	for next, behind := at.Next, true; ; {
		var s *slot
		err := r.persist(ctx, at.Partition, func() (err error) {
			s, err = r.fetch(ctx, cursor, (*r.partitions.Load())[at.Partition], behind)
			if err != nil && ctx.Err() == nil {
				behind = false // a broker that hangs must not hold the slots
				r.progress.lostSight(at.Partition)
			}
			return err
		})
		if err != nil {
			return err
		}
		if s.End >= 0 {
			r.progress.fetched(at.Partition, s.End)
		}
		if behind = s.Next > next && s.Next < s.End; s.Next == next {
			r.slots <- s
			r.progress.idle()
			continue
		}
		next = s.Next
		if err := send(ctx, fetches, s); err != nil {
			return err
		}
	}
}

// fetch takes a slot before it asks for a backlog. At a partition's end, where it may wait long for little, it takes one afterwards.
func (r *reading) fetch(ctx context.Context, c *kafka.Cursor, p kafka.Partition, behind bool) (s *slot, err error) {
	var fetched kafka.Fetched
	if !behind {
		if fetched, err = c.Fetch(ctx, p, idleWait, nil); err != nil {
			return nil, err
		}
	}
	if s, err = receive(ctx, r.slots); err != nil {
		return nil, err
	}
	if behind {
		if fetched, err = c.Fetch(ctx, p, 0, s.Messages); err != nil {
			r.slots <- s
			return nil, err
		}
	}
	s.Fetched = fetched
	return s, nil
}

func (r *reading) decodePartition(ctx context.Context, at basetable.Offset, fetches <-chan *slot) error {
	for {
		s, err := receive(ctx, fetches)
		if err != nil {
			return err
		}
		at.LeaderEpoch = s.LeaderEpoch
		for rest := s.Messages; at.Next < s.Next; {
			var p piece
			messages := rest
			// Its trouble is kept apart from the fetcher's.
			if err := r.persist(ctx, ^at.Partition-1, func() (err error) {
				p, rest, err = s.maker.make(ctx, at, messages)
				return err
			}); err != nil {
				return err
			}
			if len(rest) == 0 {
				p.offset.Next = s.Next
			}
			at, p.ready, p.behind = p.offset, time.Now(), s.Next < s.End
			if err := send(ctx, r.pieces, p); err != nil {
				return err
			}
		}
		clear(s.Messages) // or they would keep their fetch in memory
		r.slots <- s
	}
}

func send[T any](ctx context.Context, to chan<- T, v T) error {
	select {
	case to <- v:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func receive[T any](ctx context.Context, from <-chan T) (v T, err error) {
	select {
	case v = <-from:
		return v, nil
	case <-ctx.Done():
		return v, ctx.Err()
	}
}
