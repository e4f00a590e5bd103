package access

import (
	"crypto/tls"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// spareConnections are taken past the limit, to be told why they are refused or to cancel a query.
const spareConnections = 64

// Limit returns a listener that counts its connections, and whose writes give up on a client that stops reading.
func (g *Gate) Limit(l net.Listener) net.Listener { return &listener{Listener: l, gate: g} }

type listener struct {
	net.Listener
	gate *Gate
	open atomic.Int64
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		socket, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		c := &conn{Conn: socket, gate: l.gate, release: sync.OnceFunc(func() { l.open.Add(-1) })}
		c.checkPeer = sync.OnceValue(func() error { return l.gate.checkPeer(socket) })
		open, limit := int(l.open.Add(1)), l.gate.policy.Load().MaxConnections
		if open > limit {
			c.refusal = fmt.Errorf("this listener has its limit of %d connections; close some, or raise router.max_connections", limit)
		}
		if open <= limit+spareConnections {
			return c, nil
		}
		_ = c.Close() // nothing was written
	}
}

type conn struct {
	net.Conn
	gate    *Gate
	release func()
	refusal error
	// checkPeer looks the client up when it is first asked.
	checkPeer func() error
}

func (c *conn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.gate.IdleTimeout())); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (c *conn) Close() error {
	c.release()
	return c.Conn.Close()
}

// OverLimit returns what to tell the client of a connection that Limit took past the limit, and otherwise nil.
func OverLimit(socket net.Conn) error {
	if c, ok := limited(socket); ok {
		return c.refusal
	}
	return nil
}

// limited returns the connection as Limit took it.
func limited(socket net.Conn) (*conn, bool) {
	if secure, ok := socket.(*tls.Conn); ok {
		socket = secure.NetConn()
	}
	c, ok := socket.(*conn)
	return c, ok
}
