// Package activity knows what each client is doing, on either protocol, and lets one stop another.
// It is what pg_stat_activity shows and what pg_cancel_backend acts on.
//
// A protocol adds a [Client] for each connection or request, says when it starts and ends a statement, and removes it.
package activity

import (
	"cmp"
	"maps"
	"math"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stratad/stratad/internal/query/answer"
)

// State is what a client is doing, in PostgreSQL's words.
type State string

// The states.
const (
	Active              State = "active"
	Idle                State = "idle"
	InTransaction       State = "idle in transaction"
	InFailedTransaction State = "idle in transaction (aborted)"
)

// maxQueryBytes is how much of a statement is kept, as in PostgreSQL.
const maxQueryBytes = 1023

// Status is a client at one time.
type Status struct {
	// ID is what PostgreSQL calls the backend's process ID.
	ID                int32
	User, Application string
	// Address is nil on the Unix socket.
	Address *net.TCPAddr
	State   State
	// Query is the statement that runs, or else the last one.
	Query string
	// TransactionStart is zero while the client is Idle.
	Start, TransactionStart, QueryStart, StateChange time.Time
}

// Signal is a request to stop.
type Signal uint8

// The signals: stop the statement, or end the connection.
const (
	Cancel Signal = iota
	Terminate
)

// Client is one entry of a registry.
type Client struct {
	registry *Registry
	id       int32
	signal   func(Signal)

	mu     sync.Mutex
	status Status
}

// Registry is safe for concurrent use. Its zero value is ready.
type Registry struct {
	mu      sync.Mutex
	lastID  int32
	clients map[int32]*Client
}

// Add lists a client. signal is called from other goroutines, and must not block.
func (r *Registry) Add(user string, from net.Addr, signal func(Signal)) *Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.clients == nil {
		r.clients = map[int32]*Client{}
	}
	for taken := true; taken; taken = r.clients[r.lastID] != nil {
		r.lastID = r.lastID%math.MaxInt32 + 1
	}
	address, _ := from.(*net.TCPAddr)
	now := time.Now()
	status := Status{ID: r.lastID, User: user, Address: address, State: Idle, Start: now, StateChange: now}
	r.clients[r.lastID] = &Client{registry: r, id: r.lastID, signal: signal, status: status}
	return r.clients[r.lastID]
}

// Viewer is who looks at the clients. Only an admin sees or stops what other users do.
type Viewer struct {
	User  string
	Admin bool
}

// List returns every client by ID. Of one that the viewer may not see, it gives only the ID and the user.
func (r *Registry) List(v Viewer) []Status {
	r.mu.Lock()
	clients := slices.Collect(maps.Values(r.clients))
	r.mu.Unlock()
	statuses := make([]Status, len(clients))
	for i, c := range clients {
		s := c.current()
		if !v.Admin && s.User != v.User {
			s = Status{ID: s.ID, User: s.User, Query: "<insufficient privilege>"}
		}
		statuses[i] = s
	}
	slices.SortFunc(statuses, func(a, b Status) int { return cmp.Compare(a.ID, b.ID) })
	return statuses
}

// Send signals a client, and reports whether there is one with that ID.
func (r *Registry) Send(v Viewer, id int32, signal Signal) (found bool, err error) {
	r.mu.Lock()
	c := r.clients[id]
	r.mu.Unlock()
	switch {
	case c == nil:
		return false, nil
	case !v.Admin && c.current().User != v.User:
		return false, answer.NotAllowed.Fail("only an admin can stop another user's query, and %s is a reader", v.User)
	}
	c.signal(signal)
	return true, nil
}

func (c *Client) current() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// ID returns the client's number, which is 0 for a nil one.
func (c *Client) ID() int32 {
	if c == nil {
		return 0
	}
	return c.id
}

// Run notes the start of a statement.
func (c *Client) Run(sql string) {
	sql = strings.Clone(strings.ToValidUTF8(sql[:min(len(sql), maxQueryBytes)], ""))
	now := time.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.status.State == Idle {
		c.status.TransactionStart = now
	}
	c.status.State, c.status.Query, c.status.QueryStart, c.status.StateChange = Active, sql, now, now
}

// Rest notes that the client's statements have ended, and the name that it now goes by.
func (c *Client) Rest(state State, application string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if state == Idle {
		c.status.TransactionStart = time.Time{}
	}
	c.status.State, c.status.Application, c.status.StateChange = state, application, time.Now()
}

// Remove takes the client off the list.
func (c *Client) Remove() {
	c.registry.mu.Lock()
	defer c.registry.mu.Unlock()
	delete(c.registry.clients, c.id)
}
