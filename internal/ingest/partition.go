package ingest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/decode"
	"github.com/stratad/stratad/internal/kafka"
	"github.com/stratad/stratad/internal/row"
	"github.com/twmb/franz-go/pkg/kgo"
)

// piece is one fetch, decoded.
type piece struct {
	rows    *row.Batch
	rejects []basetable.Reject
	// offset is where the partition goes on after it.
	offset basetable.Offset
	// lastTime is its last message's, if it has any.
	lastTime time.Time
}

// piecesInFlight lets decoding go on during a commit, in bounded memory.
const piecesInFlight = 16

func (in *Ingester) readPartition(ctx context.Context, client *kafka.Client, partition int32, stored map[int32]basetable.Offset, pieces chan<- piece) error {
	topic := in.Table.Topic
	at, known := stored[partition]
	if !known {
		earliest, err := client.Earliest(ctx, topic, partition)
		if err != nil {
			return fmt.Errorf("find the start of partition %d of %s: %w", partition, topic, err)
		}
		at = basetable.Offset{Topic: topic, Partition: partition, Next: earliest}
		in.progress.committed(partition, earliest, time.Time{})
	}
	decoder, priorities := decode.New(in.Table), NewPriorities(in.Table.Seed, topic, at.Epoch, partition)
	for {
		fetched, err := client.Fetch(ctx, topic, partition, at.Next)
		if errors.Is(err, kafka.ErrOutOfRange) && known {
			return halt{fmt.Errorf("partition %d of %s has no offset %d: retention has dropped unread messages, or the topic was made anew", partition, topic, at.Next)}
		}
		if err != nil {
			return fmt.Errorf("fetch partition %d of %s: %w", partition, topic, err)
		}
		in.progress.fetched(partition, fetched.End)
		if fetched.Next == at.Next {
			continue
		}
		at.Next, known = fetched.Next, true
		select {
		case pieces <- in.decode(decoder, priorities, fetched.Records, at):
		case <-ctx.Done():
			return nil
		}
	}
}

func (in *Ingester) decode(decoder decode.Decoder, priorities Priorities, records []*kgo.Record, after basetable.Offset) piece {
	p := piece{rows: row.NewBatch(in.Table.Schema().Ingested()), offset: after}
	for i := range p.rows.Columns {
		p.rows.Columns[i].Grow(len(records))
	}
	declared, hidden := p.rows.Columns[:len(in.Table.Columns)], p.rows.Columns[len(in.Table.Columns):]
	count := 0
	for _, record := range records {
		p.lastTime = record.Timestamp
		if record.Value == nil {
			continue // a tombstone: tables are append-only
		}
		rows, err := decoder.Decode(record.Value, declared)
		if err != nil {
			p.rows.Truncate(count)
			p.rejects = append(p.rejects, basetable.Reject{
				Topic: after.Topic, Partition: after.Partition, Offset: record.Offset, Reason: err.Error(), Message: record.Value,
			})
			continue
		}
		for index := range rows {
			row.Append(&hidden[0], priorities.Of(record.Offset, index))
			row.Append(&hidden[1], after.Partition)
			row.Append(&hidden[2], record.Offset)
			row.Append(&hidden[3], record.Timestamp.UnixMicro())
		}
		count += rows
	}
	return p
}
