//go:build interop

package clickhouse_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/testutil/testbed"
	"github.com/stretchr/testify/require"
)

// chdb is the one adapter that all tests share, each with a database of its own.
var chdb struct {
	sync.Mutex
	url  string
	pid  int
	stop func()
}

func TestMain(m *testing.M) {
	code := m.Run()
	if chdb.stop != nil {
		chdb.stop()
	}
	os.Exit(code)
}

func currentEngine(t testing.TB) string {
	chdb.Lock()
	defer chdb.Unlock()
	if chdb.url != "" {
		return chdb.url
	}
	dir, err := os.MkdirTemp("", "chdb") //nolint:usetesting // it outlives the test
	require.NoError(t, err)
	adapter := exec.CommandContext(context.WithoutCancel(t.Context()), testbed.Tool(t, "python/bin/python"), "testdata/adapter.py", dir)
	adapter.Stderr = os.Stderr
	_, err = adapter.StdinPipe()
	require.NoError(t, err)
	out, err := adapter.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, adapter.Start())
	port, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	var stopping atomic.Bool
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		if err := adapter.Wait(); !stopping.Load() {
			testbed.Died("", fmt.Sprintf("chdb has died (%v); its output is above", err))
		}
	}()
	chdb.stop = func() {
		stopping.Store(true)
		_ = adapter.Process.Kill() // it may have exited
		<-exited
		_ = os.RemoveAll(dir) // it is temporary
	}
	chdb.pid = adapter.Process.Pid
	chdb.url = "http://127.0.0.1:" + strings.TrimSpace(port)
	return chdb.url
}

// request is one statement on its way to ClickHouse.
type request struct {
	parameters url.Values
	body       []byte
}

// inserts reports whether it adds rows to a table.
func (r request) inserts(table string) bool {
	return strings.Contains(r.parameters.Get("query"), ".`"+table+"` ")
}

// mishap sees each request first. If it returns true, the client's connection is cut. deliver passes the request on.
type mishap func(r request, deliver func()) (cut bool)

// front is the HTTPS address that a daemon is given. It checks the password, greets the client, and can lose or delay requests.
type front struct {
	*httptest.Server
	t                 testing.TB
	backend, database string
	dir, version      string
	mishap            atomic.Pointer[mishap]
	// adapt, if set, fits a request to the backend.
	adapt func(*request)
	// answered, if set, is called before a reply is passed back.
	answered func(request)
	// received counts the bytes of all answers, and inserting the nanoseconds of all inserts.
	received, inserting atomic.Int64
}

var databases atomic.Int64

const password = "it's s3cret"

func newFront(t testing.TB, backend string) *front {
	f := &front{t: t, backend: backend, database: fmt.Sprint("db", databases.Add(1)), dir: t.TempDir()}
	f.version = "26.11.1.1"
	f.Server = httptest.NewTLSServer(f)
	t.Cleanup(f.Close)
	require.NoError(t, os.WriteFile(filepath.Join(f.dir, "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.Certificate().Raw}), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(f.dir, "password"), []byte(password+"\n"), 0o600))
	return f
}

// section returns the configuration's, with more keys.
func (f *front) section(more string) string {
	return fmt.Sprintf("\nclickhouse: {url: %q, database: %s, user: ada, password_file: %s/password, tls: {ca_file: %[3]s/ca.pem}, %s}\n", f.URL, f.database, f.dir, more)
}

func (f *front) suffer(m mishap) { f.mishap.Store(&m) }

func (f *front) cutOff() { f.suffer(func(request, func()) bool { return true }) }

func (f *front) mend() { f.mishap.Store(nil) }

func (f *front) ServeHTTP(w http.ResponseWriter, in *http.Request) {
	body, err := io.ReadAll(in.Body)
	r := request{in.URL.Query(), body}
	if m := f.mishap.Load(); err != nil || (m != nil && (*m)(r, func() { f.forward(httptest.NewRecorder(), r) })) {
		panic(http.ErrAbortHandler)
	}
	switch {
	case in.Header.Get("X-ClickHouse-User") != "ada" || in.Header.Get("X-ClickHouse-Key") != password:
		w.Header().Set("X-ClickHouse-Exception-Code", "516")
		http.Error(w, "Code: 516. DB::Exception: ada: Authentication failed. (AUTHENTICATION_FAILED)", http.StatusForbidden)
	case bytes.HasPrefix(body, []byte("SELECT displayName()")):
		_, _ = w.Write(greeting(f.version))
	default:
		f.forward(w, r)
	}
}

func (f *front) forward(w http.ResponseWriter, r request) {
	if f.adapt != nil {
		f.adapt(&r)
	}
	// Like a real server's, the work goes on when the client has left.
	out, err := http.NewRequestWithContext(context.WithoutCancel(f.t.Context()), http.MethodPost, f.backend+"/?"+r.parameters.Encode(), bytes.NewReader(r.body))
	if err != nil {
		panic(err)
	}
	started := time.Now()
	reply, err := http.DefaultClient.Do(out)
	if r.parameters.Has("query") {
		f.inserting.Add(int64(time.Since(started)))
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	if f.answered != nil {
		f.answered(r)
	}
	if code := exceptionCode.FindSubmatch(body[:min(len(body), 200)]); reply.StatusCode != http.StatusOK && code != nil {
		w.Header().Set("X-ClickHouse-Exception-Code", string(code[1]))
	}
	w.WriteHeader(reply.StatusCode)
	_, _ = w.Write(body)
	f.received.Add(int64(len(body)))
}

// A current server also puts the code in a header, which neither backend does.
var exceptionCode = regexp.MustCompile(`Code: (\d+)`)

// ask runs ClickHouse's own SQL, in which $db is the database.
func (f *front) ask(sql string) string {
	f.t.Helper()
	reply := httptest.NewRecorder()
	f.forward(reply, request{url.Values{"default_format": {"TSV"}}, []byte(strings.ReplaceAll(sql, "$db", f.database))})
	require.Equal(f.t, http.StatusOK, reply.Code, "%s\n%s", sql, reply.Body)
	return strings.TrimSpace(reply.Body.String())
}

// greeting answers the client's first query, in the Native format of a server's protocol, which neither backend can write.
func greeting(version string) []byte {
	text := func(s string) string { return string(binary.AppendUvarint(nil, uint64(len(s)))) + s }
	block := "\x01\x00\x02\xff\xff\xff\xff\x00\x05\x01"
	for i, column := range [][2]string{
		{"String", text("front")}, {"String", text(version)}, {"UInt32", string(binary.LittleEndian.AppendUint32(nil, 54500))}, {"String", text("UTC")}, {"UInt8", "\x00"},
	} {
		block += text(fmt.Sprint("c", i)) + text(column[0]) + "\x00" + column[1]
	}
	return []byte(block)
}

func onClickHouse(yaml string) string {
	return strings.ReplaceAll(yaml, " topic:", " base: clickhouse, topic:")
}

// open is testbed.New with every table in ClickHouse.
func open(t testing.TB, yaml string) *testbed.Bed {
	return testbed.New(t, onClickHouse(yaml)+newFront(t, currentEngine(t)).section(""))
}
