package pgwire

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

// transaction holds no snapshot and no lock: each query reads the latest batch. Only settings roll back.
type transaction struct {
	// savepoints starts with the transaction's own beginning.
	savepoints []savepoint
	// lasting holds the settings as COMMIT will leave them, which is without SET LOCAL.
	lasting map[string]string
	failed  bool
}

type savepoint struct {
	name              string
	settings, lasting map[string]string
}

const maxSavepoints = 1000

// connectionCommand returns what runs a statement that is about the connection, by its first word. That returns the command's tag.
func connectionCommand(word string) func(*conn, context.Context, *parse.Statement) (string, error) {
	switch word {
	case "begin", "start":
		return (*conn).begin
	case "commit", "end", "rollback", "abort":
		return (*conn).end
	case "savepoint", "release":
		return (*conn).savepoint
	case "set", "reset":
		return (*conn).set
	case "deallocate":
		return (*conn).deallocateCommand
	case "discard":
		return (*conn).discard
	case "copy", "declare", "fetch", "prepare", "execute", "listen":
		return func(*conn, context.Context, *parse.Statement) (string, error) {
			return "", answer.CannotAnswer.Fail("%s is not served: queries are read-only; send one SELECT, with parameters if you like", strings.ToUpper(word))
		}
	}
	return nil
}

func endsTransaction(word string) bool {
	return slices.Contains([]string{"commit", "end", "rollback", "abort"}, word)
}

func nameOf(t parse.Token) string {
	if t.Kind == parse.Word {
		return strings.ToLower(t.Value)
	}
	return t.Value
}

func (c *conn) begin(_ context.Context, s *parse.Statement) (string, error) {
	c.warnOfIsolation(s)
	if c.transaction != nil {
		c.notice("WARNING", "a transaction has already begun")
	} else {
		c.transaction = &transaction{lasting: c.session.Settings()}
		c.transaction.savepoints = []savepoint{{settings: c.session.Settings(), lasting: c.session.Settings()}}
	}
	return "BEGIN", nil
}

func (c *conn) warnOfIsolation(s *parse.Statement) {
	if slices.ContainsFunc(s.Tokens, func(t parse.Token) bool { return t.Is("repeatable") || t.Is("serializable") }) {
		c.notice("WARNING", "transactions are READ COMMITTED: each query reads the latest batch")
	}
}

func (c *conn) end(ctx context.Context, s *parse.Statement) (string, error) {
	cursor := s.Cursor()
	commit := cursor.Take("commit") || cursor.Take("end")
	_ = commit || cursor.Take("rollback") || cursor.Take("abort")
	_ = cursor.Take("work") || cursor.Take("transaction")
	if !commit && cursor.Take("to") {
		return "ROLLBACK", c.rollBackTo(ctx, cursor)
	}
	if cursor.Peek().Kind != parse.End {
		return "", cursor.Expected("the end of the statement")
	}
	t := c.transaction
	if t == nil {
		c.notice("WARNING", "no transaction has begun")
		t = &transaction{savepoints: []savepoint{{}}}
	}
	c.transaction = nil
	c.closePortals()
	if commit && !t.failed {
		return "COMMIT", c.session.Restore(ctx, t.lasting)
	}
	return "ROLLBACK", c.session.Restore(ctx, t.savepoints[0].settings)
}

// findSavepoint returns the index of the latest one that has the name which comes next.
func (c *conn) findSavepoint(cursor *parse.Cursor) (int, error) {
	if c.transaction == nil {
		return 0, noTransaction.Fail("savepoints need a transaction; send BEGIN")
	}
	cursor.Take("savepoint")
	name := nameOf(cursor.Next())
	for i := len(c.transaction.savepoints) - 1; i > 0; i-- {
		if c.transaction.savepoints[i].name == name {
			return i, nil
		}
	}
	return 0, unknownSavepoint.Fail("no savepoint %q", name)
}

func (c *conn) rollBackTo(ctx context.Context, cursor *parse.Cursor) error {
	i, err := c.findSavepoint(cursor)
	if err != nil {
		return err
	}
	t := c.transaction
	t.savepoints, t.lasting, t.failed = t.savepoints[:i+1], maps.Clone(t.savepoints[i].lasting), false
	return c.session.Restore(ctx, t.savepoints[i].settings)
}

func (c *conn) savepoint(_ context.Context, s *parse.Statement) (string, error) {
	cursor, t := s.Cursor(), c.transaction
	if cursor.Take("release") || t == nil {
		i, err := c.findSavepoint(cursor)
		if err == nil {
			t.savepoints = t.savepoints[:i]
		}
		return "RELEASE", err
	}
	cursor.Next()
	name := cursor.Peek()
	switch {
	case !name.IsName() || len(name.Value) > 63:
		return "", cursor.Expected("a name of up to 63 bytes")
	case len(t.savepoints) > maxSavepoints:
		return "", answer.TooLarge.Fail("a transaction may have %d savepoints; release some", maxSavepoints)
	}
	t.savepoints = append(t.savepoints, savepoint{strings.Clone(nameOf(name)), c.session.Settings(), maps.Clone(t.lasting)})
	return "SAVEPOINT", nil
}

// set has the router run SET or RESET, and sees to how long that lasts.
func (c *conn) set(ctx context.Context, s *parse.Statement) (string, error) {
	if s.Cursor().Take("set", "transaction") || s.Cursor().Take("set", "session", "characteristics") {
		c.warnOfIsolation(s)
		return "SET", nil
	}
	local := s.Cursor().Take("set", "local")
	if local && c.transaction == nil {
		c.notice("WARNING", "SET LOCAL does nothing outside a transaction")
		return "SET", nil
	}
	t, before := c.transaction, c.session.Settings()
	if t != nil && !local {
		// It also applies to the settings that COMMIT will leave, which SET LOCAL may have hidden.
		err := c.session.Restore(ctx, t.lasting)
		if err == nil {
			_, err = c.session.Execute(ctx, s.Source)
		}
		hidden := !maps.Equal(before, t.lasting)
		if t.lasting = c.session.Settings(); err != nil || !hidden {
			return strings.ToUpper(firstWord(s)), err
		}
		if err := c.session.Restore(ctx, before); err != nil {
			return "", err
		}
	}
	_, err := c.session.Execute(ctx, s.Source)
	return strings.ToUpper(firstWord(s)), err
}

// discard is what a pool sends before it lends the connection again.
func (c *conn) discard(ctx context.Context, s *parse.Statement) (string, error) {
	if !s.Cursor().Take("discard", "all") {
		return "DISCARD", nil
	}
	c.statements, c.heldBytes = map[string]*statement{}, 0
	_, err := c.session.Execute(ctx, "RESET ALL")
	return "DISCARD ALL", err
}
