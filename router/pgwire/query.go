package pgwire

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

// query serves the simple protocol: it runs each statement of a script until one fails.
func (c *conn) query(ctx context.Context, script string) error {
	spans := parse.Split(script)
	if spans == nil {
		c.backend.Send(&pgproto3.EmptyQueryResponse{})
	}
	c.inScript = len(spans) > 1
	defer func() { c.inScript = false }()
	for i, span := range spans {
		if i > 0 {
			if err := c.flush(); err != nil {
				return err
			}
		}
		if err := c.answer(ctx, script[span.From:span.To]); err != nil {
			return shifted(err, script[:span.From])
		}
	}
	return nil
}

// shifted moves a failure's position from a part of a text to the whole, given what comes before the part.
func shifted(err error, before string) error {
	if err == nil {
		return nil
	}
	if f := *answer.Classify(err); f.Position > 0 {
		f.Position += utf8.RuneCountInString(before)
		return &f
	}
	return err
}

// answer runs one statement and sends all that it gives.
func (c *conn) answer(ctx context.Context, sql string) error {
	ctx, cancel := c.timed(ctx)
	defer cancel()
	o, err := c.run(ctx, sql)
	if err != nil {
		return err
	}
	defer o.close()
	fields := fieldsOf(o.columns)
	if fields != nil {
		for i := 0; o.cursor.binary && i < len(fields); i++ {
			fields[i].Format = pgtype.BinaryFormatCode
		}
		c.backend.Send(&pgproto3.RowDescription{Fields: fields})
	}
	return c.send(ctx, o, fields, everyRow)
}

// timed applies statement_timeout.
func (c *conn) timed(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := c.session.Timeout()
	if limit == 0 {
		return ctx, func() {}
	}
	late := answer.Canceled.Fail("the query ran past statement_timeout, which is %s", limit)
	return context.WithTimeoutCause(ctx, limit, late)
}

// run starts one statement. Its output must be closed.
func (c *conn) run(ctx context.Context, sql string) (*output, error) {
	scanned, err := parse.Scan(sql)
	if err != nil {
		return nil, err
	}
	word := firstWord(scanned)
	if err := c.checkTransaction(word); err != nil {
		return nil, err
	}
	if command := connectionCommand(word); command != nil {
		tag, err := command(c, ctx, scanned)
		return done(tag), err
	}
	switch word {
	case "copy":
		return c.copy(ctx, scanned)
	case "fetch":
		return c.fetch(ctx, scanned)
	case "execute":
		return c.executePrepared(ctx, scanned)
	}
	if call := readSetConfig(scanned); call != nil {
		return call.run(ctx, c)
	}
	return c.open(ctx, scanned, false)
}

// open has the router start a query, and sends the notice of an approximate answer.
func (c *conn) open(ctx context.Context, query *parse.Statement, rewinds bool) (*output, error) {
	result, err := c.session.Open(ctx, c.withArrayLiterals(query), rewinds)
	if err != nil {
		return nil, err
	}
	if !result.Exact {
		c.notice("NOTICE", result.Summary())
	}
	return outputOf(result), nil
}

// openPart is open for a query that is part of a statement.
func (c *conn) openPart(ctx context.Context, s *parse.Statement, part parse.Span, rewinds bool) (*output, error) {
	query, err := queryIn(s, part)
	if err != nil {
		return nil, err
	}
	o, err := c.open(ctx, query, rewinds)
	return o, shifted(err, s.Source[:part.From])
}

// queryIn returns a part of a statement, which must be a query.
func queryIn(s *parse.Statement, part parse.Span) (*parse.Statement, error) {
	query, err := parse.Scan(s.Source[part.From:max(part.From, part.To)])
	if err != nil {
		return nil, shifted(err, s.Source[:part.From])
	}
	switch first := query.Cursor().Peek(); firstWord(query) {
	case "select", "with", "values", "table", "from", "pivot", "unpivot":
	default:
		if !first.Is("(") {
			return nil, s.Mistake(parse.Syntax, part.From+first.From, "expected a query, such as SELECT")
		}
	}
	return query, nil
}

func firstWord(s *parse.Statement) string {
	if first := s.Cursor().Peek(); first.Kind == parse.Word {
		return strings.ToLower(first.Value)
	}
	return ""
}

// expectEnd fails unless the cursor has passed the whole statement.
func expectEnd(cursor *parse.Cursor) error {
	if cursor.Peek().Kind != parse.End {
		return cursor.Expected("the end of the statement")
	}
	return nil
}

// readName reads the name of a cursor, a statement or a column.
func readName(cursor *parse.Cursor) (string, error) {
	if !cursor.Peek().IsName() {
		return "", cursor.Expected("a name")
	}
	return strings.Clone(nameOf(cursor.Next())), nil
}

// readList reads a bracketed list, and returns the span inside the brackets and that of each item.
func readList(cursor *parse.Cursor) (inside parse.Span, items []parse.Span, err error) {
	inside.From = cursor.Peek().To
	if !cursor.Take("(") {
		return inside, nil, cursor.Expected("(")
	}
	from := inside.From
	for depth := 0; cursor.Peek().Kind != parse.End; {
		switch t := cursor.Next(); {
		case t.Is(")") && depth == 0:
			inside.To = t.From
			return inside, append(items, parse.Span{From: from, To: t.From}), nil
		case t.Is(",") && depth == 0:
			items = append(items, parse.Span{From: from, To: t.From})
			from = t.To
		case t.Is("("), t.Is("["), t.Is("{"):
			depth++
		case t.Is(")"), t.Is("]"), t.Is("}"):
			depth--
		}
	}
	return inside, nil, cursor.Expected(")")
}
