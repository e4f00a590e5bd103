package pgwire

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/engine"
	pgvalue "github.com/stratad/stratad/internal/pg/value"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/row"
)

// flushBytes bounds the output that waits in memory.
const flushBytes = 64 << 10

// fieldsOf describes columns, in text. It returns nil for a statement that gives no rows.
func fieldsOf(columns []engine.Output) (fields []pgproto3.FieldDescription) {
	for _, o := range columns {
		t := pgvalue.Of(o)
		fields = append(fields, pgproto3.FieldDescription{
			Name:        []byte(withoutNUL(o.Name)),
			DataTypeOID: t.OID, DataTypeSize: t.Size, TypeModifier: pgvalue.Modifier(o.Type),
		})
	}
	return fields
}

// send sends up to limit of an output's rows as the fields describe them, and then says whether there may be more.
func (c *conn) send(ctx context.Context, o *output, fields []pgproto3.FieldDescription, limit int64) error {
	var sent int64
	var err error
	switch {
	case o.cursor == nil:
		c.backend.Send(&pgproto3.CommandComplete{CommandTag: []byte(o.tag)})
		return nil
	case o.copy != nil:
		sent, err = c.copyOut(ctx, o)
	default:
		data := new(pgproto3.DataRow)
		sent, err = c.eachRow(ctx, o, fields, limit, func(values [][]byte) {
			data.Values = values
			c.backend.Send(data)
		})
		if err == nil && sent == limit {
			c.backend.Send(&pgproto3.PortalSuspended{})
			return nil
		}
	}
	// Its portal may stay open until the transaction ends.
	o.close()
	if err == nil {
		c.backend.Send(&pgproto3.CommandComplete{CommandTag: fmt.Appendf(nil, "%s %d", o.tag, sent)})
	}
	return err
}

// eachRow encodes up to limit rows for send, in which a NULL is nil. It flushes what that sends.
func (c *conn) eachRow(
	ctx context.Context, o *output, fields []pgproto3.FieldDescription, limit int64, send func(values [][]byte),
) (sent int64, err error) {
	c.followZone()
	encoder := rowEncoder{codec: c.codec, fields: fields, buffer: make([]byte, 0, 256)}
	for waiting := 0; sent < limit; sent++ {
		rows, i, err := o.next(ctx)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return sent, err
		}
		if rows != encoder.rows {
			encoder.use(rows, o.cursor.result.Columns)
			o.cursor.result.Progress()
		}
		if err := encoder.encode(i); err != nil {
			return sent, answer.DataError.Fail("%v", err)
		}
		send(encoder.values)
		waiting += len(encoder.buffer) + 4*len(fields)
		if waiting >= flushBytes {
			if err := errors.Join(c.flush(), context.Cause(ctx)); err != nil {
				return sent, err
			}
			o.cursor.result.Progress()
			waiting = 0
		}
	}
	return sent, nil
}

// rowEncoder turns rows into values, each of which lasts until the next row's.
type rowEncoder struct {
	codec    *pgvalue.Codec
	fields   []pgproto3.FieldDescription
	rows     *row.Batch
	encoders []pgvalue.Encoder
	buffer   []byte
	values   [][]byte
}

func (e *rowEncoder) use(rows *row.Batch, columns []engine.Output) {
	e.rows, e.encoders, e.values = rows, nil, make([][]byte, len(e.fields))
	for k, f := range e.fields {
		e.encoders = append(e.encoders, e.codec.Encoder(&rows.Columns[k], columns[k], f.DataTypeOID, f.Format))
	}
}

func (e *rowEncoder) encode(i int) (err error) {
	e.buffer = e.buffer[:0]
	for k, encode := range e.encoders {
		e.values[k] = nil
		if e.rows.Columns[k].IsNull(i) {
			continue
		}
		start := len(e.buffer)
		if e.buffer, err = encode(e.buffer, i); err != nil {
			return err
		}
		e.values[k] = e.buffer[start:]
	}
	return nil
}
