package httpapi_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stratad/stratad/router/httpapi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const count = `{"sql": "SELECT count(*) FROM flights"}`

type caller struct {
	t              *testing.T
	base           string
	tls            *tls.Config
	user, password string
}

// send takes a route such as "GET /", and headers as names and values in turn.
func (c caller) send(route, body string, headers ...string) (status int, reply string) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.base+path, strings.NewReader(body))
	require.NoError(c.t, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if request.Host = request.Header.Get("Host"); c.user != "" {
		request.SetBasicAuth(c.user, c.password)
	}
	transport := &http.Transport{TLSClientConfig: c.tls}
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	assert.Empty(c.t, response.Header.Get("Access-Control-Allow-Origin"))
	return response.StatusCode, string(text)
}

func (c caller) expect(want int, route, body string, headers ...string) string {
	c.t.Helper()
	status, reply := c.send(route, body, headers...)
	assert.Equal(c.t, want, status, "%s %v as %q: %.200s", route, headers, c.user, reply)
	return reply
}

func TestAnotherOriginCannotDriveTheAPI(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "")
	c := caller{t: t, base: "http://" + s.HTTP}
	c.expect(http.StatusOK, "POST /v1/query", count, "Origin", c.base, "Content-Type", "Application/JSON; charset=utf-8")
	c.expect(http.StatusOK, "POST /v1/query", count, "Host", "LOCALHOST:8460")
	for _, route := range []string{"POST /v1/query", "POST /v1/jobs/resample", "POST /v1/tables/flights/resume"} {
		for _, kind := range []string{"", "text/plain", "application/x-www-form-urlencoded", "text/plain; application/json"} {
			c.expect(http.StatusBadRequest, route, "{}", "Content-Type", kind)
		}
		for _, origin := range []string{"https://other.example", "http://127.0.0.1:1", "null"} {
			c.expect(http.StatusForbidden, route, "{}", "Origin", origin)
		}
		c.expect(http.StatusForbidden, route, "{}", "Sec-Fetch-Site", "same-site")
		c.expect(http.StatusForbidden, route, "{}", "Host", "other.example", "Origin", "http://other.example", "Sec-Fetch-Site", "same-origin")
	}
	c.expect(http.StatusForbidden, "GET /v1/status", "", "Host", "localhost.other.example")
	c.expect(http.StatusNotFound, "OPTIONS /v1/query", "", "Origin", "https://other.example")
	c.expect(http.StatusOK, "GET /healthz", "", "Host", "other.example")
	_, err := api.NewClient("https://" + s.HTTP).Status(t.Context())
	require.ErrorContains(t, err, "has no TLS")
}

func TestLimitsOnARequest(t *testing.T) {
	t.Parallel()
	c := caller{t: t, base: "http://" + testbed.Serve(t, "").HTTP}
	query := func(sql string) string { return `{"sql": "SELECT ` + sql + `"}` }
	nested := func(depth int) string { return query(strings.Repeat("(", depth) + "1" + strings.Repeat(")", depth)) }
	c.expect(http.StatusOK, "POST /v1/query", nested(100))
	for body, words := range map[string]string{
		query(strings.Repeat(" ", 2<<20)): "request is over 2097152 bytes", query(strings.Repeat(" ", 256<<10)): "the limit is 262144", nested(101): "deeper than 100",
	} {
		assert.Contains(t, c.expect(http.StatusRequestEntityTooLarge, "POST /v1/query", body), words)
	}
	// These nest with no brackets.
	for _, sql := range []string{strings.Repeat("NOT ", 50000) + "true", strings.Repeat("1+", 100000) + "1", strings.Repeat("CASE WHEN true THEN ", 9000) + "1" + strings.Repeat(" END", 9000)} {
		status, reply := c.send("POST /v1/query", query(sql))
		assert.Contains(t, []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge}, status, "%.200s", reply)
	}
	c.expect(http.StatusBadRequest, "POST /v1/query", `{"query": "SELECT 1"}`)
	c.expect(http.StatusBadRequest, "POST /v1/query", count+"\n"+count)
	c.expect(http.StatusOK, "POST /v1/query", count+"\r\n")
}

func TestTheLimitOnConnections(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "max_connections: 1")
	ctx, leave := context.WithCancel(t.Context())
	go func() { _, _ = api.NewClient(s.HTTP).Query(ctx, testbed.SlowQuery) }()
	s.AwaitRunning(1)
	c := caller{t: t, base: "http://" + s.HTTP}
	assert.Contains(t, c.expect(http.StatusServiceUnavailable, "POST /v1/query", count), "too_many_connections")
	c.expect(http.StatusOK, "GET /healthz", "")
	leave()
	s.AwaitRunning(0)
	testbed.Await(t, "the place to be free", func() bool {
		status, _ := c.send("POST /v1/query", count)
		return status == http.StatusOK
	})
}

func TestLoginsAndRoles(t *testing.T) {
	t.Parallel()
	secured, certFile := testbed.Secured(t)
	s := testbed.Serve(t, secured)
	certificate, err := os.ReadFile(certFile)
	require.NoError(t, err)
	settings := &tls.Config{RootCAs: x509.NewCertPool()}
	settings.RootCAs.AppendCertsFromPEM(certificate)
	as := func(user, password string) caller { return caller{t, "https://" + s.HTTP, settings, user, password} }
	admin, reader := as("ada", "ada-secret"), as("rex", "rex-secret")

	caller{t: t, base: "http://" + s.HTTP}.expect(http.StatusBadRequest, "GET /healthz", "")
	for address, remedy := range map[string]string{s.HTTP: "--addr https://", "https://" + s.HTTP: "--ca-file"} {
		_, err := api.NewClient(address).Status(t.Context())
		require.ErrorContains(t, err, remedy)
	}
	as("", "").expect(http.StatusOK, "GET /healthz", "")
	reader.expect(http.StatusOK, "GET /v1/status", "")
	admin.expect(http.StatusOK, "POST /v1/jobs/resample", "{}")
	for _, route := range []string{"GET /", "GET /v1/status", "GET /metrics", "POST /v1/query"} {
		as("", "").expect(http.StatusUnauthorized, route, count)
	}
	assert.Equal(t, as("ada", "rex-secret").expect(http.StatusUnauthorized, "POST /v1/query", count), as("nobody", "x").expect(http.StatusUnauthorized, "POST /v1/query", count))
	assert.Contains(t, reader.expect(http.StatusOK, "POST /v1/query", count), "[[20000]]")
	reader.expect(http.StatusForbidden, "POST /v1/query", `{"sql": "FROM stratad.rejects"}`)
	reader.expect(http.StatusForbidden, "GET /console/rejects", "")
	admin.expect(http.StatusOK, "POST /v1/query", `{"sql": "SELECT count(*) FROM flights WHERE origin = 'private'"}`)
	assert.Contains(t, admin.expect(http.StatusOK, "GET /console/workload", ""), "private")
	assert.NotContains(t, reader.expect(http.StatusOK, "GET /console/workload", ""), "private")
	for _, path := range []string{"jobs/resample", "verify", "advise", "tables/flights/pause", "tables/flights/resume", "tables/flights/replay", "tables/flights/delete", "backup"} {
		reader.expect(http.StatusForbidden, "POST /v1/"+path, "{}")
	}

	// With no space after the colon, the password is part of an unknown key.
	require.Error(t, s.Reload(t.Context(), func() (*config.Config, error) {
		return config.Parse("/stratad.yaml", []byte("kafka: {sasl: {password:hunter2}}"))
	}))
	for _, route := range []string{"GET /v1/status", "GET /console/overview"} {
		reply := reader.expect(http.StatusOK, route, "")
		assert.Contains(t, reply, "only admins can read the cause")
		assert.NotContains(t, reply, "hunter2")
		assert.Contains(t, admin.expect(http.StatusOK, route, ""), "hunter2")
	}
}

func TestOtherHostsNeedUsersAndTLS(t *testing.T) {
	t.Parallel()
	secured, _ := testbed.Secured(t)
	onlyTLS, users, _ := strings.Cut(secured, ", users")
	// These are only read: nothing listens.
	parse := func(router string) (*config.Config, error) {
		return config.Parse("/stratad.yaml", []byte("kafka: {brokers: [127.0.0.1:9092]}\ntables: ["+testbed.Flights+"]\nrouter: {"+router+"}"))
	}
	c, err := parse("")
	require.NoError(t, err)
	assert.Equal(t, []string{"127.0.0.1:8460", "", "-rw-rw----"}, []string{c.Router.HTTP, c.Router.Postgres, c.Router.SocketMode.String()})
	for _, listener := range []string{"http: '0.0.0.0:8460'", "http: ':8460'", "postgres: '[::]:5433'", "postgres: 'db.example:5433'"} {
		for more, missing := range map[string]string{"": "add router.users and router.tls", onlyTLS: "add router.users,", "users" + users: "add router.tls"} {
			_, err := parse(listener + ", " + more)
			require.ErrorContains(t, err, missing)
		}
		_, err := parse(listener + ", " + secured)
		require.NoError(t, err)
	}
	_, err = parse("users: [{name: ada, password_hash: ada-secret}]")
	require.ErrorContains(t, err, "stratad hash-password")
	assert.NotContains(t, err.Error(), "ada-secret")
}

func TestShutdownCutsALongQueryShort(t *testing.T) {
	t.Parallel()
	s := testbed.Serve(t, "")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served, asked := make(chan error, 1), make(chan error, 1)
	gate := access.NewGate(access.Policy{MaxConnections: 10, IdleTimeout: time.Hour})
	go func() {
		served <- httpapi.Serve(ctx, listener, httpapi.Handler(s.Router(), s.Daemon), gate, time.Millisecond, testbed.Log(t))
	}()
	go func() {
		_, err := api.NewClient(listener.Addr().String()).Query(t.Context(), testbed.SlowQuery)
		asked <- err
	}()
	s.AwaitRunning(1)
	stop()
	require.EqualError(t, <-asked, "stratad is shutting down")
	require.NoError(t, <-served)
}
