package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/decode"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/row"
)

// piece is a run of one partition's messages, decoded.
type piece struct {
	rows    *row.Batch
	rejects []basetable.Reject
	// tombstones has the offsets of its messages that had no value or gave no row.
	tombstones []int64
	// offset is where the partition goes on after it.
	offset basetable.Offset
	// lastTime is its last message's, if it has any.
	lastTime time.Time
	// ready is when it was decoded. behind is true if its partition had more to fetch.
	ready  time.Time
	behind bool
}

// cut ends the piece after n rows, and returns the rest. It leaves the piece whole if that would part a message's rows.
func (p piece) cut(n int) (head piece, rest *piece) {
	offsets := row.Values[int64](p.rows.Column(row.OffsetColumn))
	if n >= len(offsets) || offsets[n-1] == offsets[n] {
		return p, nil
	}
	next, all := offsets[n], row.Sequence(len(offsets))
	head = piece{rows: p.rows.Take(all[:n]), offset: p.offset, lastTime: time.UnixMicro(p.rows.Column(row.KafkaTimeColumn).Int64(n - 1)), behind: p.behind}
	rest = &piece{rows: p.rows.Take(all[n:]), offset: p.offset, lastTime: p.lastTime, ready: p.ready, behind: p.behind}
	before, _ := slices.BinarySearch(p.tombstones, next)
	rest.tombstones = p.tombstones[before:]
	head.offset.Next, head.offset.Tombstones = next, p.offset.Tombstones-int64(len(rest.tombstones))
	for _, r := range p.rejects {
		if r.Offset < next {
			head.rejects = append(head.rejects, r)
		} else {
			rest.rejects = append(rest.rejects, r)
		}
	}
	return head, rest
}

// pieceBytes ends a piece early, since short messages can give long rows.
const pieceBytes = 4 << 20

// pieceMaker decodes messages. One goroutine at a time uses it.
type pieceMaker struct {
	*Ingester
	decoder *decode.Decoder
	// computed is nil if no column is.
	computed *computed
	// widths has the mean bytes of each column in the last piece, by which the next one is given room.
	widths []int
}

func (in *Ingester) newPieceMaker(registry *decode.Registry) *pieceMaker {
	return &pieceMaker{Ingester: in, decoder: decode.New(in.Table, registry), computed: newComputed(in.Table, in.Engine)}
}

// make decodes messages of the partition that is at an offset, and returns those that are left for another piece.
// An error is no fault of theirs, and they are all to be tried again.
func (m *pieceMaker) make(ctx context.Context, at basetable.Offset, messages []kafka.Message) (piece, []kafka.Message, error) {
	p := piece{rows: m.newRows(len(messages)), offset: at}
	declared, hidden := p.rows.Columns[:len(m.Table.Columns)], p.rows.Columns[len(m.Table.Columns):]
	priorities := NewPriorities(m.Table.Seed, at.Topic, at.Epoch, at.Partition)
	taken, count, sinceCheck := 0, 0, 0
	for taken < len(messages) {
		message := &messages[taken]
		rows, err := m.decoder.Message(ctx, message, declared)
		switch taken++; {
		case message.Unread > 0:
			p.reject(message, fmt.Errorf("the batch of offsets %d to %d decompresses to more than the limit of %d MiB, so none of it is read or kept; have the producer send smaller batches",
				message.Offset, message.Offset+int64(message.Unread)-1, kafka.MaxBatchBytes>>20))
		case err != nil && errors.As(err, new(*decode.Outage)):
			return piece{}, nil, err
		case err != nil && errors.As(err, new(*decode.Unapplied)):
			return piece{}, nil, m.haltForChange(err, at.Partition, message.Offset)
		case err != nil:
			rows = 0
			m.truncate(p.rows, count)
			p.reject(message, err)
		case rows == 0 || len(message.Value) == 0:
			p.offset.Tombstones, p.tombstones = p.offset.Tombstones+1, append(p.tombstones, message.Offset)
		}
		for index := range rows {
			row.Append(&hidden[0], priorities.Of(message.Offset, index))
			row.Append(&hidden[1], at.Partition)
			row.Append(&hidden[2], message.Offset)
			row.Append(&hidden[3], cmp.Or(m.decoder.EventTime(), message.Time))
		}
		if m.Table.Keyed() {
			appendMarks(&hidden[4], m.decoder.Marks(), rows)
			if rows > 0 && kindOf(&hidden[4], count+rows-1) == row.Moved {
				row.Values[int64](&hidden[3])[count+rows-1]-- // so that it never ties with the insert that follows
			}
		}
		count += rows
		if sinceCheck += rows + len(message.Value)>>10; sinceCheck >= 256 {
			if sinceCheck = 0; p.rows.Size() >= pieceBytes {
				break
			}
		}
	}
	if taken > 0 {
		p.offset.Next, p.lastTime = messages[taken-1].Offset+1, time.UnixMicro(messages[taken-1].Time)
	}
	return p, messages[taken:], m.finish(ctx, &p, messages[:taken])
}

func (m *pieceMaker) haltForChange(err error, partition int32, offset int64) error {
	change, _ := errors.AsType[*decode.Unapplied](err)
	return halt{fmt.Errorf("offset %d of partition %d is a Debezium %s, which would make this table's answers wrong; "+
		"%s; then reload", offset, partition, change.Change, change.Remedy(m.Table))}
}

func (m *pieceMaker) newRows(messages int) *row.Batch {
	rows := row.NewBatch(pieceSchema(m.Table))
	messages = min(messages, pieceBytes/(4*len(rows.Columns)))
	for i := range rows.Columns {
		c := &rows.Columns[i]
		if c.Grow(messages); c.Type.Kind == row.String && m.widths != nil {
			c.Data = make([]byte, 0, min(messages*m.widths[i], pieceBytes))
		}
	}
	return rows
}

// truncate drops a half-decoded message. The computed columns are still empty.
func (m *pieceMaker) truncate(rows *row.Batch, count int) {
	for i, def := range m.Table.Columns {
		if def.Expr == "" {
			rows.Columns[i].Truncate(count)
		}
	}
}

// emptyHeader tells a reject whose value has no bytes, as a Protobuf message of zeros has none, from a tombstone.
const emptyHeader = "__stratad_empty_value"

func (p *piece) reject(message *kafka.Message, reason error) {
	r := basetable.Reject{
		Topic: p.offset.Topic, Epoch: p.offset.Epoch, Partition: p.offset.Partition, Offset: message.Offset,
		KafkaTime: message.Time, Reason: reason.Error(),
	}
	if len(message.Value)+len(message.Key)+len(message.Headers) <= config.MessageSizeCeiling {
		// Without the copies, it would keep its whole fetch in memory.
		r.Message, r.Key, r.Headers = bytes.Clone(message.Value), bytes.Clone(message.Key), bytes.Clone(message.Headers)
		if message.Value != nil && len(message.Value) == 0 {
			r.Headers = message.Headers.With(emptyHeader, "true")
		}
	} else {
		r.Reason += "; no table can read so many, so they are not kept"
	}
	p.rejects = append(p.rejects, r)
}

// finish computes the computed columns, and then rejects each message with a row that fails that or the time bounds.
func (m *pieceMaker) finish(ctx context.Context, p *piece, messages []kafka.Message) error {
	offsets := row.Values[int64](p.rows.Column(row.OffsetColumn))
	if len(offsets) == 0 {
		return nil
	}
	faults := map[int64]error{}
	note := func(i int, fault error) {
		if faults[offsets[i]] == nil {
			faults[offsets[i]] = fault
		}
	}
	noteExpr, noteTime := note, note
	if m.Table.Keyed() {
		*p.rows.Column(row.PriorityColumn) = basetable.KeyPriorities(m.Table, p.rows)
		checkKeys(m.Table, p.rows, note)
		marks := p.rows.Column(marksColumn)
		noteExpr = unless(note, func(i int) bool { return kindOf(marks, i) != 0 })
		noteTime = unless(note, func(i int) bool { return removes(marks, i) })
	}
	if m.computed != nil {
		if err := m.computed.fill(ctx, p.rows, noteExpr); err != nil {
			return fmt.Errorf("compute the columns that have an expr: %w", err)
		}
	}
	if err := m.unstorable(ctx, p.rows, noteTime); err != nil {
		return err
	}
	NewTimeBounds(m.Table, time.Now()).Each(p.rows.Columns, noteTime)
	m.widths = slices.Grow(m.widths[:0], len(p.rows.Columns))
	for _, c := range p.rows.Columns {
		m.widths = append(m.widths, len(c.Data)/len(offsets)+1)
	}
	if len(faults) == 0 {
		return nil
	}
	for i := range messages {
		if fault := faults[messages[i].Offset]; fault != nil {
			p.reject(&messages[i], fault)
		}
	}
	p.rows = p.rows.Take(slices.DeleteFunc(row.Sequence(len(offsets)), func(i int32) bool { return faults[offsets[i]] != nil }))
	return nil
}
