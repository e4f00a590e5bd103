package pgwire

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
	pgvalue "github.com/stratad/stratad/internal/pg/value"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

// The limits on a connection's prepared statements, which Parse and PREPARE both make.
const (
	maxStatements = 4096
	maxHeldBytes  = 8 << 20
)

// addStatement prepares a statement under a name.
func (c *conn) addStatement(ctx context.Context, name, sql string, declared []pgvalue.OID) (*statement, error) {
	if c.statements[name] != nil {
		return nil, duplicateStatement.Fail("the prepared statement %q already exists", name)
	}
	s, err := newStatement(sql, declared)
	if err != nil {
		return nil, err
	}
	if len(c.statements) >= maxStatements || c.heldBytes+len(name)+s.size() > maxHeldBytes {
		return nil, answer.TooLarge.Fail("a connection may hold %d prepared statements, of %d bytes in all; close some",
			maxStatements, maxHeldBytes)
	}
	c.inferTypes(ctx, s)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	c.statements[name] = s
	c.heldBytes += len(name) + s.size()
	return s, nil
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

// prepare runs PREPARE name (types) AS query.
func (c *conn) prepare(ctx context.Context, s *parse.Statement) (string, error) {
	cursor := s.Cursor()
	cursor.Next()
	name, err := readName(cursor)
	if err != nil {
		return "", err
	}
	declared, err := c.readTypes(ctx, s, cursor)
	if err != nil {
		return "", err
	}
	part := parse.Span{From: cursor.Peek().To, To: len(s.Source)}
	if !cursor.Take("as") {
		return "", cursor.Expected("AS")
	}
	query, err := queryIn(s, part)
	if err != nil {
		return "", err
	}
	prepared, err := c.addStatement(ctx, name, strings.Clone(query.Source), declared)
	if err != nil {
		return "", shifted(err, s.Source[:part.From])
	}
	if _, err := c.exampleFields(ctx, prepared); err != nil {
		c.deallocate(name)
		return "", shifted(err, s.Source[:part.From])
	}
	return "PREPARE", nil
}

// readTypes reads the types of PREPARE's parameters, if it gives any. One that is left open is 0.
func (c *conn) readTypes(ctx context.Context, s *parse.Statement, cursor *parse.Cursor) ([]pgvalue.OID, error) {
	if !cursor.Peek().Is("(") {
		return nil, nil
	}
	_, items, err := readList(cursor)
	types := make([]pgvalue.OID, len(items))
	for i, item := range items {
		name, isArray := strings.CutSuffix(strings.TrimSpace(s.Source[item.From:item.To]), "[]")
		if strings.EqualFold(name, "unknown") {
			continue
		}
		columns, err := c.session.Describe(ctx, "SELECT CAST(NULL AS "+name+"\n)")
		if err != nil {
			return nil, s.Mistake(parse.Syntax, item.From, "no type "+name)
		}
		types[i] = pgvalue.Of(columns[0]).OID
		if isArray {
			types[i] = pgvalue.Of(columns[0]).Array
		}
	}
	return types, err
}

// executePrepared runs EXECUTE name (values).
func (c *conn) executePrepared(ctx context.Context, s *parse.Statement) (*output, error) {
	sql, err := c.readExecute(s)
	if err != nil {
		return nil, err
	}
	o, err := c.run(ctx, sql)
	return o, withoutPosition(err)
}

// readExecute returns the text of the statement that EXECUTE names, with the values filled in.
func (c *conn) readExecute(s *parse.Statement) (string, error) {
	cursor := s.Cursor()
	cursor.Next()
	name, err := readName(cursor)
	if err != nil {
		return "", err
	}
	var items []parse.Span
	if cursor.Peek().Kind != parse.End {
		if _, items, err = readList(cursor); err != nil {
			return "", err
		}
	}
	if err := expectEnd(cursor); err != nil {
		return "", err
	}
	prepared, err := c.statement(name)
	if err != nil {
		return "", err
	}
	switch {
	case prepared.word == "execute", prepared.word == "fetch", prepared.word == "move":
		// Parse can prepare these, and they could name themselves.
		return "", answer.CannotAnswer.Fail("EXECUTE cannot run %s; send that itself", strings.ToUpper(prepared.word))
	case len(items) != len(prepared.types):
		return "", answer.SyntaxError.Fail("the prepared statement %q has %d parameters, but got %d values",
			name, len(prepared.types), len(items))
	}
	return prepared.withValues(func(p place) (string, error) {
		return c.argument(p, prepared.types[p.index], s.Source[items[p.index].From:items[p.index].To])
	})
}

// argument returns SQL for one of EXECUTE's values. A constant is written as Bind's would be, and takes the same route.
func (c *conn) argument(p place, oid pgvalue.OID, expression string) (string, error) {
	scanned, err := parse.Scan(expression)
	if err != nil {
		return "", err
	}
	cursor := scanned.Cursor()
	value, _ := cursor.Value()
	alone := cursor.Peek().Kind == parse.End
	switch {
	case alone && value.Is("null"):
		return c.literal(p, oid, pgtype.TextFormatCode, nil)
	case alone && value.Kind == parse.StringToken:
		return c.literal(p, oid, pgtype.TextFormatCode, []byte(textOf(scanned, value)))
	case alone && value.Kind == parse.NumberToken:
		// One that is not of the type, as 1.5 is no integer, is left to the cast.
		if sql, err := c.literal(p, oid, pgtype.TextFormatCode, []byte(value.Value)); err == nil {
			return sql, nil
		}
	}
	switch name := pgvalue.Named(oid); {
	case p.member == isIn:
		return "= ANY (" + expression + "\n)", nil
	case p.member == notIn:
		return "<> ALL (" + expression + "\n)", nil
	case name == "" || oid == pgtype.NumericOID:
		return "(" + expression + "\n)", nil
	default:
		return "CAST((" + expression + "\n) AS " + name + ")", nil
	}
}

func (c *conn) deallocateCommand(_ context.Context, s *parse.Statement) (string, error) {
	cursor := s.Cursor()
	cursor.Next()
	cursor.Take("prepare")
	if cursor.Take("all") {
		c.statements, c.heldBytes = map[string]*statement{}, 0
		return "DEALLOCATE ALL", nil
	}
	name := nameOf(cursor.Next())
	_, err := c.statement(name)
	c.deallocate(name)
	return "DEALLOCATE", err
}
