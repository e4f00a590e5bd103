package pgwire

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

// query serves the simple protocol: it runs each statement of a script until one fails.
func (c *conn) query(ctx context.Context, script string) error {
	spans := parse.Split(script)
	if spans == nil {
		c.backend.Send(&pgproto3.EmptyQueryResponse{})
	}
	for i, span := range spans {
		if i > 0 {
			if err := c.flush(); err != nil {
				return err
			}
		}
		a, err := c.run(ctx, script[span.From:span.To])
		if err != nil {
			if f := *answer.Classify(err); f.Position > 0 {
				f.Position += utf8.RuneCountInString(script[:span.From])
				return &f
			}
			return err
		}
		if err := c.sendWhole(ctx, a); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) sendWhole(ctx context.Context, a *answer.Answer) error {
	p := &portal{fields: fieldsOf(a.Columns)}
	if err := c.take(p, a); err != nil {
		return err
	}
	defer p.hold.Release()
	if a.Rows != nil {
		c.backend.Send(&pgproto3.RowDescription{Fields: p.fields})
	}
	return c.sendRows(ctx, p, 0)
}

// run runs one statement, and sends the notice of an approximate answer.
func (c *conn) run(ctx context.Context, sql string) (*answer.Answer, error) {
	scanned, err := parse.Scan(sql)
	if err != nil {
		return nil, err
	}
	word := firstWord(scanned)
	if c.transaction != nil && c.transaction.failed && !endsTransaction(word) {
		return nil, failedTransaction.Fail("an earlier statement of this transaction failed; send ROLLBACK")
	}
	if command := connectionCommand(word); command != nil {
		tag, err := command(c, ctx, scanned)
		return answer.Done(tag), err
	}
	if call := readSetConfig(scanned); call != nil {
		return call.run(ctx, c)
	}
	if limit := c.session.Timeout(); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, answer.Canceled.Fail("the query ran past statement_timeout, which is %s", limit))
		defer cancel()
	}
	a, err := c.session.Execute(ctx, c.withArrayLiterals(scanned))
	if err == nil && !a.Exact {
		c.notice("NOTICE", a.Summary())
	}
	return a, err
}

func firstWord(s *parse.Statement) string {
	if first := s.Cursor().Peek(); first.Kind == parse.Word {
		return strings.ToLower(first.Value)
	}
	return ""
}
