// Package pgwire serves the router over PostgreSQL's protocol.
//
// The package serves stratad's own packages: its signatures use internal types.
package pgwire

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/answer"
	"github.com/stratad/stratad/internal/sqlast"
	"github.com/stratad/stratad/router"
	"go.uber.org/zap"
)

// Serve takes connections until ctx ends, and then closes them and the listener.
func Serve(ctx context.Context, listener net.Listener, r *router.Router, gate *access.Gate, _ time.Duration, log *zap.Logger) error {
	var open sync.WaitGroup
	defer open.Wait()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	for {
		socket, err := listener.Accept()
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		open.Go(func() {
			defer socket.Close()
			if !gate.Open() {
				return // this protocol cannot ask for a password yet
			}
			defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
			c := &conn{socket: socket, backend: pgproto3.NewBackend(socket, socket), session: r.Session()}
			if err := c.serve(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, io.ErrUnexpectedEOF) {
				log.Debug("a connection failed", zap.Error(err))
			}
		})
	}
}

type conn struct {
	socket  net.Conn
	backend *pgproto3.Backend
	session *router.Session
}

func (c *conn) serve(ctx context.Context) error {
	c.backend.SetMaxBodyLen(4 * sqlast.MaxLength)
	if err := c.start(); err != nil {
		return err
	}
	for {
		c.backend.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
		if err := c.backend.Flush(); err != nil {
			return err
		}
		message, err := c.backend.Receive()
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.Query:
			if err := c.query(ctx, message.String); err != nil {
				return err
			}
		case *pgproto3.Terminate:
			return nil
		default:
			c.fail(answer.CannotAnswer.Fail("only the simple query protocol is served"))
			return c.backend.Flush()
		}
	}
}

var parameters = map[string]string{
	"server_version": "15.0", "server_encoding": "UTF8", "client_encoding": "UTF8", "DateStyle": "ISO, MDY",
	"TimeZone": "UTC", "integer_datetimes": "on", "standard_conforming_strings": "on",
}

func (c *conn) start() error {
	for {
		message, err := c.backend.ReceiveStartupMessage()
		if err != nil {
			return err
		}
		switch message.(type) {
		case *pgproto3.StartupMessage:
			c.backend.Send(&pgproto3.AuthenticationOk{})
			for name, value := range parameters {
				c.backend.Send(&pgproto3.ParameterStatus{Name: name, Value: value})
			}
			return nil
		case *pgproto3.SSLRequest, *pgproto3.GSSEncRequest:
			if _, err := c.socket.Write([]byte{'N'}); err != nil {
				return err
			}
		default:
			return io.ErrUnexpectedEOF
		}
	}
}

func (c *conn) fail(err error) {
	f := answer.Classify(err)
	c.backend.Send(&pgproto3.ErrorResponse{Severity: "ERROR", SeverityUnlocalized: "ERROR", Code: f.SQLState, Message: f.Message, Position: int32(f.Position)})
}
