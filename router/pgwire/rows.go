package pgwire

import (
	"context"
	"fmt"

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
			Name: []byte(withoutNUL(o.Name)), DataTypeOID: t.OID, DataTypeSize: t.Size, TypeModifier: pgvalue.Modifier(o.Type),
		})
	}
	return fields
}

// sendRows sends a portal's next rows, or all if limit is 0, and then says whether there are more.
func (c *conn) sendRows(ctx context.Context, p *portal, limit int) error {
	a := p.answer
	if a.Rows == nil {
		c.backend.Send(&pgproto3.CommandComplete{CommandTag: []byte(a.Command)})
		return nil
	}
	c.followZone()
	p.hold.Progress()
	encoders := make([]pgvalue.Encoder, len(p.fields))
	for k, f := range p.fields {
		encoders[k] = c.codec.Encoder(&a.Rows.Columns[k], a.Columns[k], f.DataTypeOID, f.Format)
	}
	from, end := p.sent, a.Len()
	if limit > 0 {
		end = min(end, from+limit)
	}
	data, buffer := &pgproto3.DataRow{Values: make([][]byte, len(encoders))}, make([]byte, 0, 256)
	for waiting := 0; p.sent < end; p.sent++ {
		buffer = buffer[:0]
		for k, encode := range encoders {
			if data.Values[k] = nil; a.Rows.Columns[k].IsNull(p.sent) {
				continue
			}
			start := len(buffer)
			var err error
			if buffer, err = encode(buffer, p.sent); err != nil {
				return answer.DataError.Fail("%v", err)
			}
			data.Values[k] = buffer[start:]
		}
		c.backend.Send(data)
		if waiting += len(buffer) + 4*len(encoders); waiting >= flushBytes {
			if err := c.flush(); err != nil {
				return err
			}
			p.hold.Progress()
			if waiting = 0; ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
	}
	if p.sent < a.Len() {
		c.backend.Send(&pgproto3.PortalSuspended{})
	} else {
		c.backend.Send(&pgproto3.CommandComplete{CommandTag: fmt.Appendf(nil, "SELECT %d", end-from)})
		// The portal may stay open until its transaction ends.
		p.answer = &answer.Answer{Columns: a.Columns, Rows: row.NewBatch(a.Rows.Schema)}
		p.sent = 0
		p.hold.Release()
	}
	return nil
}
