package pgwire

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/query/admit"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

// The limits on what one connection holds.
const (
	maxStatements = 4096
	maxHeldBytes  = 8 << 20
	maxPortals    = 16
)

// portal is a statement with its values, and its answer once it has run.
type portal struct {
	statement *statement
	sql       string
	formats   []int16
	// fields is how the client takes the rows to be. It is nil until they are described or there.
	fields []pgproto3.FieldDescription
	answer *answer.Answer
	hold   *admit.Hold
	sent   int
}

// take gives a portal its answer, which counts as unread until the portal closes.
func (c *conn) take(p *portal, a *answer.Answer) (err error) {
	// A deadline ends a write that is under way, which closing a TLS connection would wait for.
	if p.hold, err = c.server.router.Hold(a, func() { _ = c.socket.SetDeadline(time.Now()) }); err == nil {
		p.answer = a
	}
	return err
}

func (c *conn) closePortal(name string) {
	if p := c.portals[name]; p != nil {
		p.hold.Release()
		delete(c.portals, name)
	}
}

func (c *conn) closePortals() {
	for name := range c.portals {
		c.closePortal(name)
	}
}

func (c *conn) parse(ctx context.Context, m *pgproto3.Parse) error {
	if m.Name == "" {
		c.deallocate("")
	}
	if c.statements[m.Name] != nil {
		return duplicateStatement.Fail("the prepared statement %q already exists", m.Name)
	}
	s, err := newStatement(m.Query, m.ParameterOIDs)
	if err != nil {
		return err
	}
	if len(c.statements) >= maxStatements || c.heldBytes+len(m.Name)+s.size() > maxHeldBytes {
		return answer.TooLarge.Fail("a connection may hold %d prepared statements, of %d bytes in all; close some", maxStatements, maxHeldBytes)
	}
	c.inferTypes(ctx, s)
	if err := context.Cause(ctx); err != nil {
		return err
	}
	c.statements[m.Name] = s
	c.heldBytes += len(m.Name) + s.size()
	c.backend.Send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) deallocate(name string) {
	if s := c.statements[name]; s != nil {
		c.heldBytes -= len(name) + s.size()
		delete(c.statements, name)
	}
}

func (c *conn) statement(name string) (*statement, error) {
	if s := c.statements[name]; s != nil {
		return s, nil
	}
	return nil, unknownStatement.Fail("no prepared statement %q", name)
}

func (c *conn) portal(name string) (*portal, error) {
	if p := c.portals[name]; p != nil {
		return p, nil
	}
	return nil, unknownPortal.Fail("no portal %q; one lasts until its transaction ends", name)
}

// formatOf reads a list of formats, which has one for each value, one for all, or none for text.
func formatOf(formats []int16, i int) int16 {
	if len(formats) == 0 {
		return pgtype.TextFormatCode
	}
	return formats[min(i, len(formats)-1)]
}

func formatsFit(formats []int16, values int) bool {
	return (len(formats) <= 1 || len(formats) == values) &&
		!slices.ContainsFunc(formats, func(f int16) bool { return f != pgtype.TextFormatCode && f != pgtype.BinaryFormatCode })
}

func (c *conn) bind(m *pgproto3.Bind) error {
	s, err := c.statement(m.PreparedStatement)
	if err != nil {
		return err
	}
	c.closePortal("")
	switch {
	case c.portals[m.DestinationPortal] != nil:
		return duplicatePortal.Fail("the portal %q already exists", m.DestinationPortal)
	case len(c.portals) >= maxPortals:
		return answer.TooLarge.Fail("a connection may have %d portals open; close some", maxPortals)
	case len(m.Parameters) != len(s.types) || !formatsFit(m.ParameterFormatCodes, len(s.types)):
		return answer.BadRequest.Fail("the statement has %d parameters, but got %d values and %d formats", len(s.types), len(m.Parameters), len(m.ParameterFormatCodes))
	}
	sql, err := c.withValues(s, m)
	if err != nil {
		return err
	}
	c.portals[m.DestinationPortal] = &portal{statement: s, sql: sql, formats: slices.Clone(m.ResultFormatCodes)}
	c.backend.Send(&pgproto3.BindComplete{})
	return nil
}

// settle fixes how a portal's rows are sent: as its statement was described, if it was, and in the formats asked for.
func (p *portal) settle(own []pgproto3.FieldDescription) error {
	if p.statement.described {
		// With no parameters to blame, other types mean that a reload has changed the table.
		same := func(a, b pgproto3.FieldDescription) bool {
			return a.DataTypeOID == b.DataTypeOID || len(p.statement.places) > 0
		}
		if !slices.EqualFunc(own, p.statement.fields, same) {
			// Drivers know these words, and prepare the statement again.
			return answer.CannotAnswer.Fail("cached plan must not change result type")
		}
		own = slices.Clone(p.statement.fields)
	}
	if own != nil && !formatsFit(p.formats, len(own)) {
		return answer.BadRequest.Fail("the query has %d columns, but got %d formats", len(own), len(p.formats))
	}
	for i := range own {
		own[i].Format = formatOf(p.formats, i)
	}
	p.fields = own
	return nil
}

// fields describes the rows of a statement that has no parameters left.
func (c *conn) fields(ctx context.Context, s *statement, sql string) ([]pgproto3.FieldDescription, error) {
	if s.empty || connectionCommand(s.word) != nil {
		return nil, nil
	}
	scanned, err := parse.Scan(sql)
	if err != nil {
		return nil, s.blame(err)
	}
	if readSetConfig(scanned) != nil {
		return fieldsOf(setConfigAnswer("").Columns), nil
	}
	columns, err := c.session.Describe(ctx, c.withArrayLiterals(scanned))
	return fieldsOf(columns), s.blame(err)
}

func (c *conn) describe(ctx context.Context, m *pgproto3.Describe) error {
	var fields []pgproto3.FieldDescription
	if m.ObjectType == 'S' {
		s, err := c.statement(m.Name)
		if err != nil {
			return err
		}
		if fields, err = c.exampleFields(ctx, s); err != nil {
			return err
		}
		s.fields, s.described = fields, true
		c.backend.Send(&pgproto3.ParameterDescription{ParameterOIDs: s.types})
	} else {
		p, err := c.portal(m.Name)
		if err != nil {
			return err
		}
		if fields, err = c.fields(ctx, p.statement, p.sql); err != nil {
			return err
		}
		if err := p.settle(fields); err != nil {
			return err
		}
		fields = p.fields
	}
	if fields == nil {
		c.backend.Send(&pgproto3.NoData{})
	} else {
		c.backend.Send(&pgproto3.RowDescription{Fields: fields})
	}
	return nil
}

func (c *conn) execute(ctx context.Context, m *pgproto3.Execute) error {
	p, err := c.portal(m.Portal)
	if err != nil {
		return err
	}
	if p.statement.empty {
		c.backend.Send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	if p.answer == nil {
		a, err := c.run(ctx, p.sql)
		if err != nil {
			return p.statement.blame(err)
		}
		if len(p.fields) != len(a.Columns) {
			if p.fields != nil {
				return answer.CannotAnswer.Fail("the table changed while the query was on its way; send it again")
			}
			if err := p.settle(fieldsOf(a.Columns)); err != nil {
				return err
			}
		}
		if err := c.take(p, a); err != nil {
			return err
		}
	}
	return c.sendRows(ctx, p, int(m.MaxRows))
}

func (c *conn) close(m *pgproto3.Close) {
	if m.ObjectType == 'S' {
		c.deallocate(m.Name)
	} else {
		c.closePortal(m.Name)
	}
	c.backend.Send(&pgproto3.CloseComplete{})
}

func (c *conn) deallocateCommand(_ context.Context, s *parse.Statement) (string, error) {
	cursor := s.Cursor()
	cursor.Next()
	if cursor.Take("prepare"); cursor.Take("all") {
		c.statements, c.heldBytes = map[string]*statement{}, 0
		return "DEALLOCATE ALL", nil
	}
	name := nameOf(cursor.Next())
	_, err := c.statement(name)
	c.deallocate(name)
	return "DEALLOCATE", err
}
