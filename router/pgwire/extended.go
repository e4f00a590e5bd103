package pgwire

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

func (c *conn) parse(ctx context.Context, m *pgproto3.Parse) error {
	if m.Name == "" {
		c.deallocate("")
	}
	if _, err := c.addStatement(ctx, m.Name, m.Query, m.ParameterOIDs); err != nil {
		return err
	}
	c.backend.Send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) bind(m *pgproto3.Bind) error {
	s, err := c.statement(m.PreparedStatement)
	if err != nil {
		return err
	}
	c.closePortal("")
	if err := c.checkNewPortal(m.DestinationPortal); err != nil {
		return err
	}
	if len(m.Parameters) != len(s.types) || !formatsFit(m.ParameterFormatCodes, len(s.types)) {
		return answer.BadRequest.Fail("the statement has %d parameters, but got %d values and %d formats",
			len(s.types), len(m.Parameters), len(m.ParameterFormatCodes))
	}
	sql, err := s.withValues(func(p place) (string, error) {
		return c.literal(p, s.types[p.index], formatOf(m.ParameterFormatCodes, p.index), m.Parameters[p.index])
	})
	if err != nil {
		return err
	}
	c.addPortal(m.DestinationPortal, &portal{statement: s, sql: sql, formats: slices.Clone(m.ResultFormatCodes)})
	c.backend.Send(&pgproto3.BindComplete{})
	return nil
}

// fields describes the rows of a statement that has no parameters left.
func (c *conn) fields(ctx context.Context, sql string) ([]pgproto3.FieldDescription, error) {
	scanned, err := parse.Scan(sql)
	if err != nil {
		return nil, err
	}
	switch word := firstWord(scanned); {
	case len(scanned.Tokens) == 0, word == "copy", connectionCommand(word) != nil:
		return nil, nil
	case word == "fetch":
		_, source, err := c.cursorFor(ctx, scanned)
		if err != nil {
			return nil, err
		}
		return fieldsOf(source.columns), nil
	case word == "execute":
		if sql, err = c.readExecute(scanned); err != nil {
			return nil, err
		}
		fields, err := c.fields(ctx, sql)
		return fields, withoutPosition(err)
	case readSetConfig(scanned) != nil:
		return fieldsOf(setConfigAnswer("").Columns), nil
	}
	columns, err := c.session.Describe(ctx, c.withArrayLiterals(scanned))
	return fieldsOf(columns), err
}

func (c *conn) describe(ctx context.Context, m *pgproto3.Describe) error {
	describe := c.describePortal
	if m.ObjectType == 'S' {
		describe = c.describeStatement
	}
	switch fields, err := describe(ctx, m.Name); {
	case err != nil:
		return err
	case fields == nil:
		c.backend.Send(&pgproto3.NoData{})
	default:
		c.backend.Send(&pgproto3.RowDescription{Fields: fields})
	}
	return nil
}

func (c *conn) describeStatement(ctx context.Context, name string) ([]pgproto3.FieldDescription, error) {
	s, err := c.statement(name)
	if err != nil {
		return nil, err
	}
	fields, err := c.exampleFields(ctx, s)
	if err != nil {
		return nil, err
	}
	s.fields, s.described = fields, true
	c.backend.Send(&pgproto3.ParameterDescription{ParameterOIDs: s.types})
	return fields, nil
}

func (c *conn) describePortal(ctx context.Context, name string) ([]pgproto3.FieldDescription, error) {
	p, err := c.portal(name)
	if err != nil {
		return nil, err
	}
	if p.output == nil {
		fields, err := c.fields(ctx, p.sql)
		if err != nil {
			return nil, p.statement.blame(err)
		}
		if err := p.settle(fields); err != nil {
			return nil, err
		}
	}
	return p.fields, nil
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
	c.client.Run(p.statement.source)
	ctx, cancel := c.timed(ctx)
	defer cancel()
	if p.output == nil {
		err = c.startPortal(ctx, p)
	} else {
		err = c.checkTransaction(p.statement.word)
	}
	if err != nil {
		return err
	}
	limit := int64(m.MaxRows)
	if limit == 0 {
		limit = everyRow
	}
	return c.send(ctx, p.output, p.fields, limit)
}

// startPortal runs a portal's statement as far as its first row.
func (c *conn) startPortal(ctx context.Context, p *portal) error {
	o, err := c.run(ctx, p.sql)
	if err != nil {
		return p.statement.blame(err)
	}
	switch {
	case len(p.fields) == len(o.columns):
	case p.fields != nil:
		err = answer.CannotAnswer.Fail("the table changed while the query was on its way; send it again")
	default:
		err = p.settle(fieldsOf(o.columns))
	}
	if err != nil {
		o.close()
		return err
	}
	p.output = o
	return nil
}

func (c *conn) close(m *pgproto3.Close) {
	if m.ObjectType == 'S' {
		c.deallocate(m.Name)
	} else {
		c.closePortal(m.Name)
	}
	c.backend.Send(&pgproto3.CloseComplete{})
}
