package config

import (
	"fmt"
	"net"
	"path/filepath"

	"github.com/stratad/stratad/internal/sqlast"
)

// Router says where queries come in, and how wrong their answers may be.
type Router struct {
	// Socket and Postgres speak the PostgreSQL protocol. Postgres is empty unless set.
	Socket, Postgres string
	HTTP             string
	// Contract goes for queries that state none.
	Contract sqlast.Contract
}

// maxSocketPath is the shortest of the limits that Linux and macOS set.
const maxSocketPath = 103

func readRouter(s *section, dataDir string) Router {
	socket := s.get("socket")
	r := Router{
		Socket:   socket.path(filepath.Join(dataDir, ".s.PGSQL.5433")),
		Postgres: s.get("postgres").loopback(""),
		HTTP:     s.get("http").loopback(DefaultHTTP),
		Contract: sqlast.Contract{Error: 0.1, Confidence: 0.95, Behavior: sqlast.MostRows},
	}
	if len(r.Socket) > maxSocketPath {
		socket.fail(fmt.Sprintf("%s is longer than the %d bytes that a socket's path may have; set router.socket to a shorter one", r.Socket, maxSocketPath))
	}
	for _, part := range []string{"error", "absolute", "confidence", "behavior"} {
		if v := s.get(part); v.present() {
			if err := r.Contract.Set(part, v.text("")); err != nil {
				v.fail(err.Error())
			}
		}
	}
	return r
}

// loopback reads an address that only this host can reach, since the router does not ask who is calling.
func (v value) loopback(fallback string) string {
	address := v.address(fallback)
	if host, _, _ := net.SplitHostPort(address); address != "" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		v.fail(address + " would be open to other hosts with no password; use 127.0.0.1")
	}
	return address
}
