package pgwire

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/sql/parse"
)

// transaction holds no snapshot and no lock: each query reads the latest batch. Only settings and cursors roll back.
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
	// lastPortal is the number of the latest portal that came before it.
	lastPortal int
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
	case "declare":
		return (*conn).declare
	case "move":
		return (*conn).move
	case "close":
		return (*conn).closeCursor
	case "prepare":
		return (*conn).prepare
	case "unlisten":
		// Pools send it to reset a connection, and there is nothing to undo.
		return func(*conn, context.Context, *parse.Statement) (string, error) { return "UNLISTEN", nil }
	case "listen", "notify":
		return func(*conn, context.Context, *parse.Statement) (string, error) {
			return "", answer.CannotAnswer.Fail("%s is not served; send a query", strings.ToUpper(word))
		}
	}
	return nil
}

// checkTransaction lets a failed transaction run only what ends it, which it knows by the first word.
func (c *conn) checkTransaction(word string) error {
	ends := slices.Contains([]string{"commit", "end", "rollback", "abort"}, word)
	if c.transaction != nil && c.transaction.failed && !ends {
		return failedTransaction.Fail("an earlier statement of this transaction failed; send ROLLBACK")
	}
	return nil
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
		c.transaction.savepoints = []savepoint{{"", c.session.Settings(), c.session.Settings(), c.lastPortal}}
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
	if err := expectEnd(cursor); err != nil {
		return "", err
	}
	t := c.transaction
	if t == nil {
		c.notice("WARNING", "no transaction has begun")
		t = &transaction{savepoints: []savepoint{{lastPortal: c.lastPortal}}}
	}
	c.transaction = nil
	c.closeUnheldPortals()
	if commit && !t.failed {
		return "COMMIT", c.session.Restore(ctx, t.lasting)
	}
	c.closePortalsAfter(t.savepoints[0].lastPortal)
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
	c.closePortalsAfter(t.savepoints[i].lastPortal)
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
	point := savepoint{strings.Clone(nameOf(name)), c.session.Settings(), maps.Clone(t.lasting), c.lastPortal}
	t.savepoints = append(t.savepoints, point)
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
	cursor := s.Cursor()
	cursor.Next()
	switch {
	case cursor.Take("plans"):
		return "DISCARD PLANS", nil
	case cursor.Take("sequences"):
		return "DISCARD SEQUENCES", nil
	case cursor.Take("temp"), cursor.Take("temporary"):
		return "DISCARD TEMP", nil
	case !cursor.Take("all"):
		return "", cursor.Expected("ALL, PLANS, SEQUENCES or TEMP")
	}
	c.closePortalsAfter(0)
	c.statements, c.heldBytes = map[string]*statement{}, 0
	_, err := c.session.Execute(ctx, "RESET ALL")
	return "DISCARD ALL", err
}
