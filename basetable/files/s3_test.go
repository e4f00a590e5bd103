package files

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var object = bytes.Repeat([]byte("0123456789"), 1000)

// shortWriter hangs up after so many bytes of the body.
type shortWriter struct {
	http.ResponseWriter
	left int
}

func (w *shortWriter) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p[:min(len(p), w.left)])
	if w.left -= n; n < len(p) {
		_ = http.NewResponseController(w.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

// serveS3 has the objects a and b, and lists one on each page.
func serveS3(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	const page = "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>a</NextContinuationToken>" +
		"<Contents><Key>%s</Key><Size>1</Size></Contents></ListBucketResult>"
	switch {
	case !query.Has("list-type"):
		w.Header().Set("ETag", `"v1"`)
		http.ServeContent(w, r, "", time.Now(), bytes.NewReader(object))
	case query.Get("continuation-token")+query.Get("start-after") == "":
		fmt.Fprintf(w, page, true, "a")
	default:
		fmt.Fprintf(w, page, false, "b")
	}
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%[1]s</Message></Error>", code)
}

// troubled returns a store whose requests, which count from 1, go to a handler.
func troubled(t *testing.T, handle func(n int64, w http.ResponseWriter, r *http.Request)) *bucketStore {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handle(requests.Add(1), w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("LAKE_SECRET", "made-up")
	s, err := connect(config.S3{
		Endpoint: server.URL, Region: "here", AccessKeyID: "tester", SecretAccessKey: config.Secret{Env: "LAKE_SECRET"},
	}, Options{})
	require.NoError(t, err)
	return s
}

func download(t *testing.T, s *bucketStore) (string, error) {
	var got strings.Builder
	err := s.fetch(t.Context(), file{Path: "s3://lake/a", Version: "v1"}, span{5, int64(len(object))}, &got)
	return got.String(), err
}

func TestS3IsAskedAgain(t *testing.T) {
	for name, handle := range map[string]func(int64, http.ResponseWriter, *http.Request){
		"it cuts bodies short": func(n int64, w http.ResponseWriter, r *http.Request) {
			left := 3000
			if n == 2 {
				left = 40
			}
			serveS3(&shortWriter{w, left}, r)
		},
		"it says SlowDown": func(n int64, w http.ResponseWriter, r *http.Request) {
			if n >= 2 && n <= 5 || n == 7 {
				refuse(w, http.StatusServiceUnavailable, "SlowDown")
			} else {
				serveS3(w, r)
			}
		},
	} {
		s := troubled(t, handle)
		var listed []string
		p := &places{s3: func() (*bucketStore, error) { return s, nil }}
		require.NoError(t, p.listRemote(t.Context(), "s3://lake", "*", func(name string, _ int64, _ string) error {
			listed = append(listed, name)
			return nil
		}), name)
		assert.Equal(t, []string{"a", "b"}, listed, name)
		got, err := download(t, s)
		require.NoError(t, err, name)
		assert.Equal(t, string(object[5:]), got, name)
	}
}

func TestS3IsNamedWhenItKeepsFailing(t *testing.T) {
	s := troubled(t, func(_ int64, w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusServiceUnavailable, "SlowDown")
	})
	s.retryTime = 0
	_, err := download(t, s)
	require.ErrorIs(t, err, basetable.ErrS3Down)
	throughEngine := &engine.Error{Message: "Invalid Input Error: " + err.Error()}
	assert.Equal(t, answer.Unreachable, answer.Classify(throughEngine).Code)
	assert.ErrorContains(t, err, s.client.EndpointURL().Host)
}

func TestARefusalByS3IsNotRepeated(t *testing.T) {
	_, err := download(t, troubled(t, func(n int64, w http.ResponseWriter, _ *http.Request) {
		assert.EqualValues(t, 1, n)
		refuse(w, http.StatusForbidden, "AccessDenied")
	}))
	assert.ErrorContains(t, err, "S3 refused (AccessDenied)")
}
