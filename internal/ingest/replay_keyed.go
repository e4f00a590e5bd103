package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
)

// lateness judges the rows of replayed messages of a keyed table, which must not undo a later message of their key.
//
// A stored row tells which of the two is later. Where there is none, the key may have been deleted
// since, and only the topic knows: it is read from the rejects up to where ingest is.
type lateness struct {
	*Ingester
	maker *pieceMaker
	// place has the messages' partition and epoch.
	place basetable.Offset
	rows  *row.Batch

	// The topic has been read from one offset up to another. Both are 0 until then.
	from, to int64
	// inLog has the replayed offsets, true where the log still has the message. Compaction drops one that has a successor.
	inLog map[int64]bool
	// deletedAt has, for the rows' priorities, the last offset at which the key was deleted.
	deletedAt   map[uint64]int64
	truncatedAt int64
}

var (
	errLateTruncate = errors.New("it is a truncate, which cannot be replayed after later messages; use `stratad delete`")
	errUnjudged     = errors.New("its key has no row, and Kafka no longer has the later messages, which may have deleted it")
)

func (in *Ingester) newLateness(maker *pieceMaker, p piece) *lateness {
	l := &lateness{Ingester: in, maker: maker, place: p.offset, rows: p.rows, inLog: map[int64]bool{}, deletedAt: map[uint64]int64{}}
	for i, offset := range row.Values[int64](p.rows.Column(row.OffsetColumn)) {
		l.inLog[offset], l.deletedAt[priorityAt(p.rows, i)] = false, 0
	}
	return l
}

func priorityAt(rows *row.Batch, i int) uint64 {
	return row.Values[uint64](rows.Column(row.PriorityColumn))[i]
}

// judge returns the rows that still count, and by offset the messages that must stay rejects.
func (l *lateness) judge(ctx context.Context) (*row.Batch, map[int64]error, error) {
	keys, marks := basetable.KeysOf(l.Table, l.rows), l.rows.Column(marksColumn)
	stored, err := l.Base.Find(ctx, keys)
	if err != nil {
		return nil, nil, err
	}
	current, err := l.storedOffsets(ctx)
	if err != nil {
		return nil, nil, err
	}
	now := current[l.place.Partition]
	sameLog := now.Topic == l.place.Topic && now.Epoch == l.place.Epoch
	storedAt := basetable.Match(l.Table, keys, stored)
	if sameLog && slices.Contains(storedAt, row.NoKey) {
		if err := l.readOn(ctx, now.Next); err != nil {
			return nil, nil, fmt.Errorf("look for later deletes in the topic: %w", err)
		}
	}
	offsets, refused := row.Values[int64](l.rows.Column(row.OffsetColumn)), map[int64]error{}
	var counting []int32
	for i, offset := range offsets {
		var counts bool
		switch kind := kindOf(marks, i); {
		case kind == row.Truncated:
			refused[offset] = errLateTruncate
		case kind == row.Moved: // the insert under the new key has been read since
		case storedAt[i] != row.NoKey:
			counts = l.follows(i, stored, int(storedAt[i]), sameLog)
		case kind == row.Deleted:
			counts = true
		case !sameLog || offset < l.from:
			refused[offset] = errUnjudged
		default:
			counts = l.inLog[offset] && max(l.deletedAt[priorityAt(l.rows, i)], l.truncatedAt) <= offset
		}
		if counts {
			counting = append(counting, int32(i))
		}
	}
	counting = slices.DeleteFunc(counting, func(i int32) bool { return refused[offsets[i]] != nil })
	return l.rows.Take(counting), refused, nil
}

// follows reports whether a replayed row may be later than a stored one.
func (l *lateness) follows(i int, stored *row.Batch, at int, sameLog bool) bool {
	if stored.Column(row.PartitionColumn).Int64(at) != int64(l.place.Partition) {
		return true // the commit puts partitions in order
	}
	order := row.KafkaTimeColumn
	if sameLog {
		order = row.OffsetColumn
	}
	return l.rows.Column(order).Int64(i) > stored.Column(order).Int64(at)
}

// readOn reads the partition up to an offset.
func (l *lateness) readOn(ctx context.Context, end int64) error {
	if l.to >= end {
		return nil
	}
	client := kafka.NewClient(l.Kafka, l.Table.Topic)
	defer client.Reset()
	partitions, err := client.Partitions(ctx, l.Table.Topic)
	if err != nil {
		return err
	}
	if int(l.place.Partition) >= len(partitions) {
		return kafka.ErrOtherTopic
	}
	partition := partitions[l.place.Partition]
	if l.to == 0 {
		if l.from, err = client.Offset(ctx, partition, kafka.Earliest); err != nil {
			return err
		}
		l.to = max(l.from, l.rows.Column(row.OffsetColumn).Int64(0))
	}
	cursor := client.NewCursor(kafka.Position{Next: l.to, LeaderEpoch: kafka.NoEpoch})
	for l.to < end {
		fetched, err := cursor.Fetch(ctx, partition, idleWait, nil)
		if err != nil {
			return err
		}
		if fetched.Next == l.to && fetched.End >= 0 && fetched.End <= l.to {
			return kafka.ErrCut
		}
		if err := l.note(ctx, fetched.Messages); err != nil {
			return err
		}
		l.to = fetched.Next
	}
	return nil
}

func (l *lateness) note(ctx context.Context, messages []kafka.Message) error {
	for _, m := range messages {
		if _, replayed := l.inLog[m.Offset]; replayed {
			l.inLog[m.Offset] = true
		}
	}
	for len(messages) > 0 {
		p, rest, err := l.maker.make(ctx, l.place, messages)
		if err != nil {
			return err
		}
		messages = rest
		marks := p.rows.Column(marksColumn)
		for i, offset := range row.Values[int64](p.rows.Column(row.OffsetColumn)) {
			priority := priorityAt(p.rows, i)
			_, wanted := l.deletedAt[priority]
			if kind := kindOf(marks, i); kind == row.Truncated {
				l.truncatedAt = offset
			} else if kind == row.Deleted && wanted {
				l.deletedAt[priority] = offset
			}
		}
	}
	return nil
}
