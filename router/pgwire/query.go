package pgwire

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/row"
)

var oids = map[row.Kind]uint32{
	row.Invalid: pgtype.TextOID, row.Bool: pgtype.BoolOID, row.Int8: pgtype.Int2OID, row.Int16: pgtype.Int2OID, row.Int32: pgtype.Int4OID,
	row.Int64: pgtype.Int8OID, row.HugeInt: pgtype.NumericOID, row.Uint8: pgtype.Int2OID, row.Uint16: pgtype.Int4OID, row.Uint32: pgtype.Int8OID,
	row.Uint64: pgtype.NumericOID, row.Float32: pgtype.Float4OID, row.Float64: pgtype.Float8OID, row.Decimal: pgtype.NumericOID,
	row.Date: pgtype.DateOID, row.Time: pgtype.TimeOID, row.Timestamp: pgtype.TimestampOID, row.TimestampTZ: pgtype.TimestamptzOID,
	row.String: pgtype.TextOID, row.Blob: pgtype.ByteaOID,
}

// flushRows bounds the output that waits in memory.
const flushRows = 1024

// query answers one statement. Its error is the connection's.
func (c *conn) query(ctx context.Context, sql string) error {
	a, err := c.session.Execute(ctx, sql)
	if err != nil {
		c.fail(err)
		return nil
	}
	if a.Rows == nil {
		c.backend.Send(&pgproto3.CommandComplete{CommandTag: []byte(a.Command)})
		return nil
	}
	if !a.Exact {
		c.backend.Send(&pgproto3.NoticeResponse{Severity: "NOTICE", SeverityUnlocalized: "NOTICE", Code: "00000", Message: a.Summary()})
	}
	description := &pgproto3.RowDescription{}
	for _, column := range a.Columns {
		description.Fields = append(description.Fields,
			pgproto3.FieldDescription{Name: []byte(column.Name), DataTypeOID: oids[column.Type.Kind], DataTypeSize: -1, TypeModifier: -1})
	}
	c.backend.Send(description)
	data := &pgproto3.DataRow{Values: make([][]byte, len(a.Columns))}
	for i := range a.Len() {
		for k := range data.Values {
			data.Values[k] = text(&a.Rows.Columns[k], i)
		}
		if c.backend.Send(data); i%flushRows == flushRows-1 {
			if err := c.backend.Flush(); err != nil {
				return err
			}
		}
	}
	c.backend.Send(&pgproto3.CommandComplete{CommandTag: fmt.Appendf(nil, "SELECT %d", a.Len())})
	return nil
}

func text(c *row.Column, i int) []byte {
	switch {
	case c.IsNull(i):
		return nil
	case c.Type.Kind == row.Bool:
		return []byte(c.Text(i)[:1])
	}
	return []byte(c.Text(i))
}
