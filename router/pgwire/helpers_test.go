package pgwire_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// estimated is a query that only a sample or the base table can answer.
const estimated = "SELECT avg(delay) FROM flights WHERE distance > 500"

type client struct {
	*pgx.Conn
	t       *testing.T
	notices []string
}

func connect(t *testing.T, dsn string) *client {
	config, err := pgx.ParseConfig(dsn)
	require.NoError(t, err)
	c := &client{t: t}
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { c.notices = append(c.notices, n.Message) }
	c.Conn, err = pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.Close(context.WithoutCancel(t.Context())) })
	return c
}

// refusal returns the SQLSTATE with which a connection is turned away, or nothing if it is not.
func refusal(t *testing.T, dsn string) string {
	conn, err := pgconn.Connect(t.Context(), dsn)
	if err == nil {
		err = conn.Close(t.Context())
	}
	return stateOf(err)
}

// stateOf returns an error's SQLSTATE, or else its text.
func stateOf(err error) string {
	if reported, ok := errors.AsType[*pgconn.PgError](err); ok {
		return reported.Code
	} else if err != nil {
		return err.Error()
	}
	return ""
}

// text runs a script in the simple protocol, and returns its rows as psql -At does, or its SQLSTATE.
func (c *client) text(script string) string {
	c.notices = nil
	results, err := c.PgConn().Exec(c.t.Context(), script).ReadAll()
	if err != nil {
		return stateOf(err)
	}
	var lines []string
	for _, result := range results {
		for _, values := range result.Rows {
			var line []string
			for _, value := range values {
				line = append(line, string(value))
			}
			lines = append(lines, strings.Join(line, "|"))
		}
	}
	return strings.Join(lines, "\n")
}

// values runs a query in the extended protocol.
func (c *client) values(sql string, args ...any) [][]any {
	c.t.Helper()
	c.notices = nil
	rows, _ := c.Query(c.t.Context(), sql, args...) // CollectRows reports it
	values, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
	require.NoError(c.t, err, sql)
	return values
}

// background starts a query, and returns what waits for its text.
func (c *client) background(sql string) func() string {
	result := make(chan string, 1)
	go func() { result <- c.text(sql) }()
	return func() string { return <-result }
}
