package pgwire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/stratad/stratad/internal/sql/parse"
)

// declaration is a DECLARE statement.
type declaration struct {
	name                  string
	binary, scrolls, held bool
	query                 parse.Span
}

func readDeclaration(s *parse.Statement) (d declaration, err error) {
	cursor := s.Cursor()
	cursor.Next()
	if d.name, err = readName(cursor); err != nil {
		return d, err
	}
	d.scrolls = true
	for !cursor.Take("cursor") {
		switch {
		case cursor.Take("binary"):
			d.binary = true
		case cursor.Take("no", "scroll"):
			d.scrolls = false
		case cursor.Take("scroll"), cursor.Take("insensitive"), cursor.Take("asensitive"):
		default:
			return d, cursor.Expected("CURSOR")
		}
	}
	d.held = cursor.Take("with", "hold")
	cursor.Take("without", "hold")
	word := cursor.Peek()
	if !cursor.Take("for") {
		return d, cursor.Expected("FOR")
	}
	d.query = parse.Span{From: word.To, To: len(s.Source)}
	if last := s.Tokens[len(s.Tokens)-3:]; last[0].Is("for") && last[1].Is("read") && last[2].Is("only") {
		d.query.To = last[0].From
	}
	return d, nil
}

// declare starts the query at once, so the cursor's rows are those of this moment.
func (c *conn) declare(ctx context.Context, s *parse.Statement) (string, error) {
	d, err := readDeclaration(s)
	if err != nil {
		return "", err
	}
	if !d.held && c.transaction == nil && !c.inScript {
		return "", noTransaction.Fail("a cursor needs a transaction; send BEGIN, or declare it WITH HOLD")
	}
	if d.name == "" {
		return "", s.Mistake(parse.Syntax, s.Tokens[1].From, "a cursor's name cannot be empty")
	}
	if err := c.checkNewPortal(d.name); err != nil {
		return "", err
	}
	o, err := c.openPart(ctx, s, d.query, d.scrolls)
	if err != nil {
		return "", err
	}
	o.cursor.scrolls, o.cursor.binary = d.scrolls, d.binary
	p := &portal{statement: new(statement), output: o, held: d.held}
	if d.binary {
		p.formats = []int16{binaryFormat}
	}
	c.addPortal(d.name, p)
	return "DECLARE CURSOR", p.settle(fieldsOf(o.columns))
}

func (c *conn) closeCursor(_ context.Context, s *parse.Statement) (string, error) {
	cursor := s.Cursor()
	if cursor.Take("close", "all") {
		c.closePortalsAfter(0)
		return "CLOSE CURSOR ALL", expectEnd(cursor)
	}
	cursor.Next()
	name, err := readName(cursor)
	if err == nil {
		err = expectEnd(cursor)
	}
	if err == nil {
		_, err = c.portal(name)
		c.closePortal(name)
	}
	return "CLOSE CURSOR", err
}

// movement is what FETCH or MOVE asks for. A negative count goes back, or counts from the end.
type movement struct {
	kind  movementKind
	count int64
	name  string
}

type movementKind uint8

const (
	// through takes every row on its way. The others take the one row at which they stop.
	through movementKind = iota
	relative
	absolute
)

func readMovement(s *parse.Statement) (m movement, err error) {
	cursor := s.Cursor()
	cursor.Next()
	m.count = 1
	switch {
	case len(s.Tokens) == 2, cursor.Take("next"):
	case cursor.Take("prior"):
		m.count = -1
	case cursor.Take("first"):
		m.kind = absolute
	case cursor.Take("last"):
		m.kind, m.count = absolute, -1
	case cursor.Take("absolute"):
		m.kind = absolute
		m.count, err = readCount(cursor)
	case cursor.Take("relative"):
		m.kind = relative
		m.count, err = readCount(cursor)
	default:
		backward := cursor.Take("backward")
		cursor.Take("forward")
		if cursor.Take("all") {
			m.count = everyRow
		} else if !cursor.Peek().IsName() {
			m.count, err = readCount(cursor)
		}
		if backward {
			m.count = -m.count
		}
	}
	if err != nil {
		return m, err
	}
	_ = cursor.Take("from") || cursor.Take("in")
	if m.name, err = readName(cursor); err != nil {
		return m, err
	}
	return m, expectEnd(cursor)
}

func readCount(cursor *parse.Cursor) (int64, error) {
	cursor.Take("+")
	mistake := cursor.Expected("a whole number")
	t, _ := cursor.Value()
	count, err := strconv.ParseInt(t.Value, 10, 64)
	if err != nil || t.Kind != parse.NumberToken {
		return 0, mistake
	}
	return max(-everyRow, min(count, everyRow)), nil
}

// cursorFor returns what a FETCH or MOVE asks for, and the output of the portal that it names.
func (c *conn) cursorFor(ctx context.Context, s *parse.Statement) (movement, *output, error) {
	m, err := readMovement(s)
	if err != nil {
		return m, nil, err
	}
	p, err := c.portal(m.name)
	if err != nil {
		return m, nil, err
	}
	// A FETCH that named its own portal would never end.
	if p.output == nil && p.statement.word != "fetch" && p.statement.word != "move" {
		if err := c.startPortal(ctx, p); err != nil {
			return m, nil, err
		}
	}
	if p.output == nil || p.output.columns == nil {
		return m, nil, cannotMove.Fail("the portal %q has no rows to fetch", m.name)
	}
	return m, p.output, nil
}

func (c *conn) fetch(ctx context.Context, s *parse.Statement) (*output, error) {
	m, source, err := c.cursorFor(ctx, s)
	if err != nil {
		return nil, err
	}
	count, err := source.cursor.approach(ctx, m)
	return &output{
		tag: "FETCH", columns: source.columns,
		cursor: source.cursor, left: max(count, -count), backward: count < 0, borrowed: true,
	}, err
}

func (c *conn) move(ctx context.Context, s *parse.Statement) (string, error) {
	m, source, err := c.cursorFor(ctx, s)
	if err != nil {
		return "", err
	}
	cursor := source.cursor
	if m.count == 0 && m.kind != absolute {
		if cursor.onRow() {
			return "MOVE 1", nil
		}
		return "MOVE 0", nil
	}
	count, err := cursor.approach(ctx, m)
	from := cursor.position
	if err == nil {
		err = cursor.moveTo(ctx, from+count)
	}
	rows := max(cursor.position-from, from-cursor.position)
	if !cursor.onRow() {
		rows = max(0, rows-1) // the last step found none
	}
	return fmt.Sprint("MOVE ", rows), err
}

func (c *cursor) onRow() bool { return c.position > 0 && !c.afterEnd }

func (c *cursor) moveTo(ctx context.Context, position int64) error {
	if _, _, err := c.seek(ctx, position); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// approach moves next to the first row that a movement takes, and returns how many steps on take them all.
func (c *cursor) approach(ctx context.Context, m movement) (steps int64, err error) {
	target := c.position + m.count
	if m.kind == absolute {
		target = m.count
	}
	back := target < c.position || (target == c.position && c.onRow()) || m.count < 0
	switch {
	case back && !c.scrolls:
		return 0, cannotMove.Fail("the cursor can only move forward; declare it SCROLL")
	case m.kind == through && m.count != 0:
		return m.count, nil
	case c.afterEnd && target >= c.position:
		return 0, nil
	case m.kind == absolute && m.count < 0:
		err = c.moveTo(ctx, everyRow)
		target += c.position
	}
	if err != nil || target <= 0 {
		return 0, errors.Join(err, c.moveTo(ctx, 0))
	}
	return 1, c.moveTo(ctx, target-1)
}
