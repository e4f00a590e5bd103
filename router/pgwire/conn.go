package pgwire

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"
	_ "time/tzdata" // the engine has its own zones, so a host with none must not change how times are shown

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/access"
	pgvalue "github.com/stratad/stratad/internal/pg/value"
	"github.com/stratad/stratad/internal/query/activity"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/router"
)

// maxMessageBytes is that of an HTTP request too.
const maxMessageBytes = 2 << 20

// maxUnflushed counts messages whose replies wait to be sent.
const maxUnflushed = 16

// conn is one client. Only key, cancelQuery and terminate are touched from other goroutines.
type conn struct {
	server      *server
	key         pgproto3.BackendKeyData
	cancelQuery atomic.Pointer[context.CancelFunc]
	terminate   context.CancelCauseFunc

	socket  net.Conn
	backend *pgproto3.Backend
	codec   *pgvalue.Codec
	user    access.User
	session *router.Session
	// client is nil until the login.
	client *activity.Client
	// reported holds the settings as the client last heard of them.
	reported map[string]string

	statements map[string]*statement
	portals    map[string]*portal
	lastPortal int
	// heldBytes counts the text of the statements.
	heldBytes int
	// transaction is nil outside one.
	transaction *transaction
	// skipping is true from an error in the extended protocol until the next Sync.
	skipping bool
	// inScript is true while a query of several statements runs, which cursors take for a transaction.
	inScript bool
}

func newConn(s *server, socket net.Conn, terminate context.CancelCauseFunc) *conn {
	return &conn{
		terminate: terminate,
		server:    s, socket: socket, codec: pgvalue.NewCodec(), session: s.router.PostgresSession(),
		reported: map[string]string{}, statements: map[string]*statement{}, portals: map[string]*portal{},
	}
}

// serve returns why the connection ended, and tells the client if it may not know.
func (c *conn) serve(ctx context.Context) error {
	ctx, done := context.WithCancel(c.server.router.Bounded(ctx))
	defer done()
	defer c.closePortalsAfter(0)
	err := c.start(ctx)
	if err == nil {
		err = c.converse(ctx)
	}
	if large, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		err = answer.TooLarge.Fail("the message has %d bytes and the limit is %d; shorten it", large.ActualBodyLen, large.MaxExpectedBodyLen)
	}
	if errors.As(err, new(*answer.Failure)) {
		c.backend.Send(response("FATAL", err))
		return errors.Join(err, c.backend.Flush())
	}
	return err
}

func (c *conn) converse(ctx context.Context) error {
	in, ctx := newInbox(ctx, c.socket, c.server.gate)
	// A deadline ends a write that is under way, which closing a TLS connection would wait for.
	c.session.Disconnect = func() { _ = c.socket.SetDeadline(time.Now()) }
	c.backend = pgproto3.NewBackend(in, c.socket)
	c.backend.SetMaxBodyLen(maxMessageBytes)
	for ended, unflushed := true, 0; ; unflushed++ {
		if in.stopping = nil; ended {
			c.ready()
			in.stopping = c.server.stopping.Done()
		}
		// A client that never asks for its replies must not pile them up here.
		if ended || unflushed >= maxUnflushed {
			if err := c.backend.Flush(); err != nil {
				return err
			}
			unflushed = 0
		}
		message, err := c.backend.Receive()
		if _, leaving := message.(*pgproto3.Terminate); leaving || err != nil {
			return err
		}
		if ended && c.server.stopping.Err() != nil {
			return errShutdown
		}
		if err := c.renewUser(); err != nil {
			return err
		}
		if ended, err = c.handle(ctx, message); ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if errors.As(err, new(lostError)) {
			return err
		}
		if err != nil {
			c.backend.Send(response("ERROR", err))
			if c.skipping = !ended; c.transaction != nil {
				c.transaction.failed = true
			}
			unflushed = maxUnflushed // the client may be waiting on a Flush that is now skipped
		}
	}
}

// signal stops the connection's statement, or the connection.
func (c *conn) signal(signal activity.Signal) {
	if signal == activity.Terminate {
		c.terminate(errTerminated)
	} else if cancel := c.cancelQuery.Load(); cancel != nil {
		(*cancel)()
	}
}

// renewUser lets a reload take effect on a connection that is already open.
func (c *conn) renewUser() error {
	user, valid := c.server.gate.Renew(c.user)
	if !valid {
		return badLogin.Fail("the login of %s has changed; connect again", c.user.Name)
	}
	c.session.SetUser(user)
	return nil
}

// lostError is a failure to write, after which nothing more can be said.
type lostError struct{ error }

func (c *conn) flush() error {
	if err := c.backend.Flush(); err != nil {
		return lostError{err}
	}
	return nil
}

// handle serves one message, and reports whether that ends an exchange.
func (c *conn) handle(ctx context.Context, message pgproto3.FrontendMessage) (ended bool, err error) {
	if _, ended = message.(*pgproto3.Sync); ended || c.skipping {
		c.skipping = !ended
		return ended, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.cancelQuery.Store(&cancel)
	switch m := message.(type) {
	case *pgproto3.Query:
		c.client.Run(m.String)
		return true, c.query(ctx, m.String)
	case *pgproto3.Parse:
		return false, c.parse(ctx, m)
	case *pgproto3.Bind:
		return false, c.bind(m)
	case *pgproto3.Describe:
		return false, c.describe(ctx, m)
	case *pgproto3.Execute:
		return false, c.execute(ctx, m)
	case *pgproto3.Close:
		c.close(m)
		return false, nil
	case *pgproto3.Flush:
		return false, c.flush()
	}
	return true, answer.CannotAnswer.Fail("COPY FROM and function calls are not served; send a query")
}

// reportedSettings are those that PostgreSQL tells a client of whenever they change.
var reportedSettings = []string{
	"application_name", "client_encoding", "DateStyle", "default_transaction_read_only", "in_hot_standby", "integer_datetimes",
	"IntervalStyle", "is_superuser", "server_encoding", "server_version", "session_authorization", "standard_conforming_strings", "TimeZone",
}

func (c *conn) ready() {
	for _, name := range reportedSettings {
		if value, told := c.reported[name]; !told || value != c.session.Setting(name) {
			c.reported[name] = c.session.Setting(name)
			c.backend.Send(&pgproto3.ParameterStatus{Name: name, Value: c.reported[name]})
		}
	}
	status, state := byte('T'), activity.InTransaction
	switch {
	case c.transaction == nil:
		status, state = 'I', activity.Idle
		c.closeUnheldPortals()
	case c.transaction.failed:
		status, state = 'E', activity.InFailedTransaction
	}
	c.client.Rest(state, c.reported["application_name"])
	c.backend.Send(&pgproto3.ReadyForQuery{TxStatus: status})
}

// followZone has times shown in the session's zone.
func (c *conn) followZone() {
	if name := c.session.Setting("timezone"); name != c.codec.Zone.String() {
		c.codec.Zone = pgvalue.Location(name)
	}
}
