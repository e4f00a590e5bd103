package pgwire

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/pg/copyformat"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

// copy starts COPY (query) TO STDOUT, or COPY table (columns) TO STDOUT.
func (c *conn) copy(ctx context.Context, s *parse.Statement) (*output, error) {
	cursor := s.Cursor()
	cursor.Next()
	var options []copyformat.Option
	if cursor.Take("binary") {
		options = append(options, copyformat.Option{Name: "format", Values: []string{"binary"}})
	}
	open, err := c.readCopySource(s, cursor)
	if err != nil {
		return nil, err
	}
	switch {
	case cursor.Take("to", "stdout"):
	case cursor.Take("from"):
		return nil, answer.NotAllowed.Fail("COPY FROM is not served, since rows come from Kafka; use stratad produce")
	case cursor.Take("to"):
		return nil, answer.NotAllowed.Fail(`COPY cannot write a file; use TO STDOUT, or psql's \copy`)
	default:
		return nil, cursor.Expected("TO STDOUT")
	}
	more, err := readCopyOptions(s, cursor)
	if err != nil {
		return nil, err
	}
	format, err := copyformat.New(append(options, more...))
	if err != nil {
		return nil, err
	}
	o, err := open(ctx)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(o.columns))
	for i, column := range o.columns {
		names[i] = column.Name
	}
	if err := format.SetColumns(names); err != nil {
		o.close()
		return nil, err
	}
	o.tag, o.columns, o.copy = "COPY", nil, format
	return o, nil
}

// readCopySource returns what starts the query of the rows to copy.
func (c *conn) readCopySource(s *parse.Statement, cursor *parse.Cursor) (func(context.Context) (*output, error), error) {
	if cursor.Peek().Is("(") {
		query, _, err := readList(cursor)
		return func(ctx context.Context) (*output, error) { return c.openPart(ctx, s, query, false) }, err
	}
	table := cursor.Peek().Span
	for more := true; more; more = cursor.Take(".") {
		table.To = cursor.Peek().To
		if _, err := readName(cursor); err != nil {
			return nil, err
		}
	}
	columns := "*"
	if cursor.Peek().Is("(") {
		from := cursor.Next().To
		if _, err := readNames(cursor); err != nil {
			return nil, err
		}
		columns = s.Source[from:cursor.Peek().From]
		if !cursor.Take(")") {
			return nil, cursor.Expected(")")
		}
	}
	query, err := parse.Scan("SELECT " + columns + " FROM " + s.Source[table.From:table.To])
	return func(ctx context.Context) (*output, error) {
		o, err := c.open(ctx, query, false)
		return o, withoutPosition(err)
	}, err
}

// readNames reads names with commas between them.
func readNames(cursor *parse.Cursor) (names []string, err error) {
	for more := true; more; more = cursor.Take(",") {
		name, err := readName(cursor)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

// readCopyOptions reads the rest of the statement: (FORMAT csv, HEADER), or the older CSV HEADER.
func readCopyOptions(s *parse.Statement, cursor *parse.Cursor) (options []copyformat.Option, err error) {
	cursor.Take("with")
	if !cursor.Take("(") {
		return readOldCopyOptions(s, cursor)
	}
	for more := true; more; more = cursor.Take(",") {
		var option copyformat.Option
		if option.Name, err = readName(cursor); err != nil {
			return nil, err
		}
		switch next := cursor.Peek(); {
		case next.Is(","), next.Is(")"):
		case cursor.Take("("):
			if option.Values, err = readNames(cursor); err != nil {
				return nil, err
			}
			if !cursor.Take(")") {
				return nil, cursor.Expected(")")
			}
		default:
			option.Values = []string{textOf(s, cursor.Next())}
		}
		options = append(options, option)
	}
	if !cursor.Take(")") {
		return nil, cursor.Expected(")")
	}
	return options, expectEnd(cursor)
}

func readOldCopyOptions(s *parse.Statement, cursor *parse.Cursor) (options []copyformat.Option, err error) {
	for cursor.Peek().Kind != parse.End {
		option := copyformat.Option{Name: nameOf(cursor.Peek())}
		switch {
		case cursor.Take("binary"), cursor.Take("csv"):
			option = copyformat.Option{Name: "format", Values: []string{option.Name}}
		case cursor.Take("header"):
		case cursor.Take("force", "quote", "*"):
			option = copyformat.Option{Name: "force_quote", Values: []string{"*"}}
		case cursor.Take("force", "quote"):
			option.Name = "force_quote"
			if option.Values, err = readNames(cursor); err != nil {
				return nil, err
			}
		case slices.ContainsFunc([]string{"delimiter", "null", "quote", "escape", "encoding"}, cursor.Peek().Is):
			cursor.Next()
			cursor.Take("as")
			if cursor.Peek().Kind != parse.StringToken {
				return nil, cursor.Expected("a string")
			}
			option.Values = []string{textOf(s, cursor.Next())}
		default:
			return nil, cursor.Expected("an option, such as CSV or HEADER")
		}
		options = append(options, option)
	}
	return options, nil
}

// textOf returns a token's value. That of a word is in lower case, and that of E'...' has its escapes undone.
func textOf(s *parse.Statement, t parse.Token) string {
	if t.Kind != parse.StringToken || !strings.EqualFold(s.Source[t.From:t.From+1], "e") {
		return nameOf(t)
	}
	var text strings.Builder
	for rest := t.Value; rest != ""; {
		r, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil && len(rest) > 1 {
			// A backslash keeps any other character as it is.
			text.WriteByte(rest[1])
			rest = rest[2:]
			continue
		}
		text.WriteRune(r)
		rest = tail
	}
	return text.String()
}

// copyOut sends all of COPY's rows, one to a message.
func (c *conn) copyOut(ctx context.Context, o *output) (sent int64, err error) {
	if o.cursor.result == nil {
		return 0, cannotMove.Fail("the COPY has already run")
	}
	var code int16
	if o.copy.Binary() {
		code = binaryFormat
	}
	fields := fieldsOf(o.cursor.result.Columns)
	for i := range fields {
		fields[i].Format = code
	}
	codes := slices.Repeat([]uint16{uint16(code)}, len(fields))
	c.backend.Send(&pgproto3.CopyOutResponse{OverallFormat: byte(code), ColumnFormatCodes: codes})
	message := &pgproto3.CopyData{Data: o.copy.AppendHeader(nil)}
	send := func() {
		if len(message.Data) > 0 {
			c.backend.Send(message)
		}
		message.Data = message.Data[:0]
	}
	// Clients count on the binary header's sharing a message with what follows it, as in PostgreSQL.
	if !o.copy.Binary() {
		send()
	}
	sent, err = c.eachRow(ctx, o, fields, everyRow, func(values [][]byte) {
		message.Data = o.copy.AppendRow(message.Data, values)
		send()
	})
	if err != nil {
		return sent, err
	}
	message.Data = o.copy.AppendTrailer(message.Data)
	send()
	c.backend.Send(&pgproto3.CopyDone{})
	return sent, nil
}
