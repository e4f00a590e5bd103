package config

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/query/contract"
)

// Router says where queries come in, from whom, and how wrong their answers may be.
type Router struct {
	// Socket and Postgres speak the PostgreSQL protocol. Postgres is empty unless set.
	Socket, Postgres string
	HTTP             string
	SocketMode       fs.FileMode
	// Contract goes for queries that state none.
	Contract contract.Contract
	// Dialect is that of the PostgreSQL protocol.
	Dialect string
	// With no Users, whoever can open Socket is an admin.
	Users []access.User
	// CertFile and KeyFile are empty where HTTP and Postgres are in the clear.
	CertFile, KeyFile string
	// MaxConnections is for each listener.
	MaxConnections int
	IdleTimeout    time.Duration
}

// The dialects of SQL.
const (
	PostgreSQL = "postgresql"
	DuckDB     = "duckdb"
)

// maxSocketPath is the shortest of the limits that Linux and macOS set.
const maxSocketPath = 103

func readRouter(s *section, dataDir string) Router {
	socket := s.get("socket")
	r := Router{
		Socket:         socket.path(filepath.Join(dataDir, ".s.PGSQL.5433")),
		SocketMode:     s.get("socket_mode").fileMode("0660"),
		Contract:       contract.Contract{Error: 0.1, Confidence: 0.95, Behavior: contract.PartialRunOnBaseTable},
		Dialect:        s.get("dialect").choice(PostgreSQL, PostgreSQL, DuckDB),
		MaxConnections: int(s.get("max_connections").integer(100, 1, 10_000)),
		IdleTimeout:    s.get("idle_timeout").duration(time.Hour, time.Second),
	}
	readContract(s, &r.Contract)
	r.Users = readUsers(s.get("users"), r.Contract)
	r.CertFile, r.KeyFile = readTLS(s.get("tls"))
	r.Postgres, r.HTTP = r.listenAddress(s.get("postgres"), ""), r.listenAddress(s.get("http"), DefaultHTTP)
	if len(r.Socket) > maxSocketPath {
		socket.fail(fmt.Sprintf("%s is longer than the %d bytes that a socket's path may have; set router.socket to a shorter one", r.Socket, maxSocketPath))
	}
	return r
}

// readContract changes the parts of a contract that a section gives, and reports whether it gives any.
func readContract(s *section, c *contract.Contract) (given bool) {
	for _, part := range []string{"error", "absolute", "confidence", "behavior"} {
		if v := s.get(part); v.present() {
			given = true
			if err := c.Set(part, v.text("")); err != nil {
				v.fail(err.Error())
			}
		}
	}
	return given
}

// listenAddress refuses one that other hosts can reach, unless they must give a password over TLS.
func (r Router) listenAddress(v value, fallback string) string {
	address := v.address(fallback)
	var missing []string
	if len(r.Users) == 0 {
		missing = append(missing, "router.users")
	}
	if r.CertFile == "" {
		missing = append(missing, "router.tls")
	}
	if access.Exposed(address) && missing != nil {
		v.fail(fmt.Sprintf("%s would be open to other hosts; add %s, or use 127.0.0.1", address, strings.Join(missing, " and ")))
	}
	return address
}

func (v value) fileMode(fallback string) fs.FileMode {
	text := v.text(fallback)
	mode, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 9)
	if err != nil {
		v.fail(text + " is not a file mode; write it in octal, such as 0660")
	}
	return fs.FileMode(mode)
}

func readUsers(list value, fallback contract.Contract) (users []access.User) {
	for _, item := range list.list() {
		s := item.section()
		name, hash := s.get("name").required("grafana"), s.get("password_hash").required("SCRAM-SHA-256$...")
		u := access.User{Name: name.text(""), Admin: s.get("role").choice("reader", "reader", "admin") == "admin"}
		switch {
		case !name.present():
		case u.Name == "" || len(u.Name) > 63 || strings.ContainsFunc(u.Name, func(r rune) bool { return r == ':' || unicode.IsControl(r) }):
			name.fail(fmt.Sprintf("%q cannot be a user's name; use 1 to 63 bytes, with no colon", u.Name))
		case slices.ContainsFunc(users, func(other access.User) bool { return other.Name == u.Name }):
			name.fail(fmt.Sprintf("%q is already a user; remove one", u.Name))
		}
		var err error
		if u.Hash, err = access.ParseHash(strings.TrimSpace(hash.text(""))); err != nil && hash.present() {
			hash.fail(err.Error())
		}
		own := fallback
		if readContract(s, &own) {
			u.Contract = &own
		}
		u.Tables = readableTables(s, u)
		users = append(users, u)
	}
	return users
}

// readableTables returns nil for all. Bind checks the names, once the tables are known.
func readableTables(s *section, u access.User) []string {
	v := s.get("tables")
	// A list whose last item has been taken out must not open every table.
	if !slices.ContainsFunc(s.entries, func(entry value) bool { return entry.key == v.key }) {
		return nil
	}
	if u.Admin {
		v.fail("an admin can read every table; remove tables, or make the user a reader")
	}
	names := []string{}
	for _, item := range v.list() {
		names = append(names, item.text(""))
		v.usersTables = append(v.usersTables, item)
	}
	return names
}

func readTLS(v value) (certFile, keyFile string) {
	if !v.present() {
		return "", ""
	}
	s := v.section()
	cert, key := s.get("cert_file").required("server.crt"), s.get("key_file").required("server.key")
	certFile, keyFile = cert.path(""), key.path("")
	switch _, err := tls.LoadX509KeyPair(certFile, keyFile); {
	case err == nil, !cert.present(), !key.present():
	case errors.Is(err, fs.ErrPermission):
		// No mistake, since client commands read this file too, and may not read the key.
		v.warn(err.Error() + "; the daemon's user must be able to read it")
	default:
		v.fail(err.Error() + "; give a certificate and its key, both as PEM")
	}
	return certFile, keyFile
}
