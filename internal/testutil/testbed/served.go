package testbed

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/daemon"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Served is a bed that clients can connect to, on loopback.
type Served struct {
	*Bed
	daemon.Addresses
}

const servedTables = `
tables: [` + Flights + `]
samples:
  - {name: by_origin, table: flights, qcs: [origin], fraction: 0.1, min_rows: 0, measures: []}
  - {name: by_hour, table: flights, qcs: ["date_trunc('hour', date)"], fraction: 0.2, min_rows: 0, measures: []}
rollups:
  - {name: hourly, table: flights, group_by: ["date_trunc('hour', date) AS hour", destination], totals: [delay]}`

// ServedRows is the number of flights that Serve loads. They are ten seconds apart, from the start of 2001.
const ServedRows = 20000

// SlowQuery runs until it is stopped.
const SlowQuery = "SELECT sum(hash(i, delay)) FROM flights, range(100000000000) AS t(i)"

// Serve serves made-up flights, with two samples and a rollup. The YAML is more keys of the router, in flow style.
func Serve(t testing.TB, router string) *Served { return ServeWith(t, "", router) }

// ServeWith is Serve with more sections of YAML.
func ServeWith(t testing.TB, sections, router string) *Served {
	flights := fmt.Sprintf(`SELECT TIMESTAMP '2001-01-01' + to_seconds(10 * i) AS date,
		10 + hash(i, 1) %% 40 AS delay, 100 + hash(i, 2) %% 2000 AS distance,
		['ORD', 'DFW', 'ATL', 'O''Hare'][1 + i %% 4] AS origin,
		['LAX', 'JFK', 'SEA'][1 + i %% 3] AS destination FROM range(%d) AS t(i)`, ServedRows)
	return ServeTables(t, router, servedTables+"\n"+sections, map[string]string{"flights": flights})
}

// ServeTables is Serve for the tables and synopses that some YAML defines. rows has a query for each table.
func ServeTables(t testing.TB, router, tables string, rows map[string]string) *Served {
	broker, err := devbroker.Start("127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(broker.Close)
	const start = "kafka: {brokers: [%q]}\nrouter: {http: '127.0.0.1:0', postgres: '127.0.0.1:0', %s}%s"
	s := &Served{Bed: New(t, fmt.Sprintf(start, broker.ListenAddrs()[0], router, tables))}
	for table, query := range rows {
		s.Load(table, query)
		// The broker has never seen these rows.
		_, err = s.Pause(t.Context(), table)
		require.NoError(t, err)
	}
	s.Settle()
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	ready, ended := make(chan daemon.Addresses), make(chan error, 1)
	go func() { ended <- s.Serve(ctx, func(a daemon.Addresses) { ready <- a }) }()
	t.Cleanup(stop)
	select {
	case s.Addresses = <-ready:
	case err := <-ended:
		require.FailNow(t, "the daemon did not serve", "%v", err)
	}
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-ended)
	})
	return s
}

// DSN returns how libpq and pgx reach the Unix socket.
func (s *Served) DSN() string { return "host=" + filepath.Dir(s.Socket) + " port=5433 dbname=stratad" }

// AwaitRunning waits until so many queries run.
func (b *Bed) AwaitRunning(queries int) {
	Await(b.T, fmt.Sprintf("%d queries to be running", queries), func() bool {
		base, quick := b.Router().Load()
		return base.Running+quick.Running == queries
	})
}

// Secured returns keys of the router for TLS and for two users, the admin ada and the reader rex, whose passwords
// are their names and "-secret". The certificate, which signs itself, is for 127.0.0.1.
func Secured(t testing.TB) (router, certFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	template.Subject.CommonName = "127.0.0.1"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	certFile, keyFile := filepath.Join(t.TempDir(), "server.crt"), filepath.Join(t.TempDir(), "server.key")
	require.NoError(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	hash := func(name string) access.Hash {
		h, err := access.HashPassword(name + "-secret")
		require.NoError(t, err)
		return h
	}
	return fmt.Sprintf("tls: {cert_file: %q, key_file: %q}, users: [{name: ada, role: admin, password_hash: %q}, {name: rex, password_hash: %q}]",
		certFile, keyFile, hash("ada"), hash("rex")), certFile
}
