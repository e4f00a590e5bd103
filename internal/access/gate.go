// Package access decides who may come in: users and their passwords, TLS, and the limits on connections.
//
// What a role may then do is decided beside the things done, in router and router/httpapi.
// Both give a reader only what is marked for readers.
package access

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stratad/stratad/internal/query/contract"
)

// User is one who may connect.
type User struct {
	Name  string
	Admin bool
	// Hash is zero for a caller who was let in with no password.
	Hash Hash
	// Tables names those that a reader may read. It is nil for all.
	Tables []string
	// Contract is the one that their sessions start with. It is nil for the router's.
	Contract *contract.Contract
}

// MayRead reports whether the user may read a table, with its samples and rollups.
func (u User) MayRead(table string) bool {
	return u.Tables == nil || slices.ContainsFunc(u.Tables, func(name string) bool { return strings.EqualFold(name, table) })
}

// Policy is the part of the configuration that a gate keeps.
type Policy struct {
	// With no Users, whoever can open the Unix socket at the path Socket is an admin, on every listener.
	Users  []User
	Socket string
	// Certificate is nil where TCP is in the clear.
	Certificate *tls.Certificate
	// MaxConnections is for each listener.
	MaxConnections int
	IdleTimeout    time.Duration
}

// Gate applies the present policy. It is safe for concurrent use.
type Gate struct {
	policy atomic.Pointer[Policy]
	// exposed is true if other hosts can reach a listener.
	exposed bool
	secret  []byte
	// hashing has one place, so that wrong passwords cannot take more than one core.
	hashing chan struct{}
	// proven maps a Hash to a keyed digest of its password: HTTP sends that with every request.
	proven sync.Map
}

// NewGate returns a gate for listeners on the given TCP addresses.
func NewGate(policy Policy, addresses ...string) *Gate {
	g := &Gate{secret: []byte(rand.Text()), hashing: make(chan struct{}, 1)}
	g.exposed = slices.ContainsFunc(addresses, Exposed)
	g.policy.Store(&policy)
	return g
}

// Loopback reports whether a host name or IP address can only mean this host.
func Loopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Exposed reports whether other hosts could reach a listener on the address, which is empty for none.
func Exposed(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return address != "" && !Loopback(host)
}

// Update takes a new policy, unless that needs the listeners to be opened anew.
func (g *Gate) Update(policy Policy) error {
	switch {
	case (policy.Certificate == nil) != (g.policy.Load().Certificate == nil):
		return errors.New("turning router.tls on or off needs a restart")
	case g.exposed && len(policy.Users) == 0:
		return errors.New("router.users cannot be empty while other hosts can connect; keep a user, or restart on loopback")
	}
	g.policy.Store(&policy)
	g.proven.Clear()
	return nil
}

// Open reports whether no password is asked for.
func (g *Gate) Open() bool { return len(g.policy.Load().Users) == 0 }

// IdleTimeout returns how long a connection may neither send nor read.
func (g *Gate) IdleTimeout() time.Duration { return g.policy.Load().IdleTimeout }

// TLS returns the settings for TCP listeners, or nil if they are in the clear.
func (g *Gate) TLS() *tls.Config {
	if g.policy.Load().Certificate == nil {
		return nil
	}
	return &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return g.policy.Load().Certificate, nil },
	}
}

// Find returns the user who has a name. For an unknown name it makes up one whom no
// password proves, so that a caller cannot tell a wrong name from a wrong password.
func (g *Gate) Find(name string) User {
	for _, u := range g.policy.Load().Users {
		if u.Name == name {
			return u
		}
	}
	return User{Name: name, Hash: Hash{hashRounds, g.digest("salt " + name)[:saltBytes], g.digest("stored key"), g.digest("server key")}}
}

// Renew returns a connected user with their present role. It reports false
// if they have been removed, their password has changed, or they gave none and now need one.
func (g *Gate) Renew(u User) (User, bool) {
	if g.Open() {
		return User{Name: u.Name, Admin: true}, u.Hash == Hash{}
	}
	now := g.Find(u.Name)
	return now, now.Hash == u.Hash
}

// Check returns the user, if that is their password.
func (g *Gate) Check(ctx context.Context, name, password string) (User, bool) {
	u, digest := g.Find(name), g.digest("password "+password)
	if known, ok := g.proven.Load(u.Hash); ok && hmac.Equal([]byte(known.(string)), []byte(digest)) {
		return u, true
	}
	select {
	case g.hashing <- struct{}{}:
		defer func() { <-g.hashing }()
	case <-ctx.Done():
		return User{}, false
	}
	if !u.Hash.matches(password) {
		return User{}, false
	}
	g.proven.Store(u.Hash, digest)
	return u, true
}

func (g *Gate) digest(text string) string {
	mac := hmac.New(sha256.New, g.secret)
	mac.Write([]byte(text))
	return string(mac.Sum(nil))
}
