// Package pgwire serves the router over PostgreSQL's protocol.
//
// The engine never sees a parameter. Each value is written into the statement as a
// literal, so a query takes the same route however its values were sent.
//
// The package serves stratad's own packages: its signatures use internal types.
package pgwire

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/query/activity"
	"github.com/stratad/stratad/router"
	"go.uber.org/zap"
)

type server struct {
	router *router.Router
	gate   *access.Gate
	log    *zap.Logger
	// stopping ends when no new statement may start.
	stopping context.Context

	mu    sync.Mutex
	conns map[uint32]*conn
}

const (
	acceptPause = 100 * time.Millisecond
	// farewellTime is how long a connection whose query was cut short gets to say so.
	farewellTime = time.Second
)

// Serve takes connections until ctx ends. It then closes the listener and the idle
// connections, and gives the queries in flight the drain time to finish.
func Serve(ctx context.Context, listener net.Listener, r *router.Router, gate *access.Gate, drain time.Duration, log *zap.Logger) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{router: r, gate: gate, log: log, stopping: ctx, conns: map[uint32]*conn{}}
	working, cutShort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cutShort(nil)
	var open sync.WaitGroup
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	limited := gate.Limit(listener)
	var err error
	for !errors.Is(err, net.ErrClosed) {
		var socket net.Conn
		if socket, err = limited.Accept(); err == nil {
			open.Go(func() { s.serve(working, socket) })
		} else if ctx.Err() == nil {
			// Such as too many open files, which passes.
			log.Warn("cannot take a connection", zap.Error(err))
			time.Sleep(acceptPause)
		}
	}
	if ctx.Err() != nil {
		err = nil
	}
	stop()
	defer time.AfterFunc(drain, func() { cutShort(errShutdown) }).Stop()
	open.Wait()
	return err
}

func (s *server) serve(ctx context.Context, socket net.Conn) {
	defer socket.Close()
	ctx, terminate := context.WithCancelCause(ctx)
	defer terminate(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(farewellTime, func() { _ = socket.Close() }) })()
	defer func() {
		// One connection's fault must not take ingest down with it.
		if fault := recover(); fault != nil {
			s.log.Error("a connection panicked", zap.Any("panic", fault), zap.Stack("stack"))
		}
	}()
	c := newConn(s, socket, terminate)
	defer s.forget(c)
	if err := c.serve(ctx); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.log.Debug("a connection ended", zap.Error(err))
	}
}

// register gives a connection the key with which another can cancel its query.
func (s *server) register(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.key = pgproto3.BackendKeyData{ProcessID: uint32(c.client.ID()), SecretKey: make([]byte, 4)}
	_, _ = rand.Read(c.key.SecretKey) // never fails
	s.conns[c.key.ProcessID] = c
}

func (s *server) forget(c *conn) {
	if c.client != nil {
		c.client.Remove()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c.key.ProcessID)
}

func (s *server) cancel(request *pgproto3.CancelRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.conns[request.ProcessID]; c != nil && subtle.ConstantTimeCompare(c.key.SecretKey, request.SecretKey) == 1 {
		c.signal(activity.Cancel)
	}
}
