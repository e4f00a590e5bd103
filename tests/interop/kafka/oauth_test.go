//go:build interop

package kafka

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/ingest/kafka"
	"github.com/stratad/stratad/internal/testutil/kafkatest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	tokenSeconds = 6
	// tokenHeader starts every token. The broker's built-in validator checks the claims of such unsigned ones.
	tokenHeader = "eyJhbGciOiJub25lIn0"
)

// tokenServer grants tokens for client credentials.
type tokenServer struct {
	*httptest.Server
	issued atomic.Int64
	// scoped is false while its tokens lack the scope that the broker wants.
	scoped atomic.Bool
}

func newTokenServer(t *testing.T, files kafkatest.Certificates) *tokenServer {
	s := &tokenServer{}
	s.Server = httptest.NewUnstartedServer(s)
	pair, err := tls.LoadX509KeyPair(files.Server, files.Server)
	require.NoError(t, err)
	s.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	s.StartTLS()
	t.Cleanup(s.Close)
	return s
}

func (s *tokenServer) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	id, secret, _ := request.BasicAuth()
	if id != kafkatest.User || secret != kafkatest.Password || request.FormValue("grant_type") != "client_credentials" {
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = fmt.Fprintf(w, `{"error": "invalid_client", "error_description": %q}`, request.FormValue("client_secret"))
		return
	}
	scope := "other"
	if s.scoped.Load() {
		scope = request.FormValue("scope")
	}
	s.issued.Add(1)
	claims := fmt.Appendf(nil, `{"sub": %q, "scope": %q, "exp": %.3f}`, id, scope, float64(time.Now().UnixMilli())/1000+tokenSeconds)
	_, _ = fmt.Fprintf(w, `{"access_token": "%s.%s.", "token_type": "Bearer", "expires_in": %d}`,
		tokenHeader, base64.RawURLEncoding.EncodeToString(claims), tokenSeconds)
}

func oauthBearer(t *testing.T, c *cluster, files kafkatest.Certificates) {
	server, r := newTokenServer(t, files), kafkatest.NewRig(t, c.Address(0))
	r.Create(1)
	r.Kafka = fmt.Sprintf(`{brokers: [%q], tls: {ca_file: %q}, sasl: {mechanism: oauthbearer, token_url: %q, client_id: %s, `+
		`client_secret_file: secret, scope: kafka, tls: {ca_file: %[2]q}, extensions: {logicalCluster: a}}}`,
		c.Secured(t).SASL, files.CA, server.URL, kafkatest.User)
	setSecret := func(secret string) {
		require.NoError(t, os.WriteFile(filepath.Join(r.Dir, "secret"), []byte(secret+"\n"), 0o600))
	}
	setSecret("wrong-" + kafkatest.Password)
	r.Start()
	shown := r.AwaitReason("paused", "401, invalid_client")
	setSecret(kafkatest.Password)
	shown += r.AwaitReason("paused", "the broker refuses the token")
	server.scoped.Store(true)
	r.Send(0, kafkatest.Numbers(1, 99)...)
	r.ExpectNumbers(1, 99)

	settings, err := config.LoadKafka(filepath.Join(r.Dir, "kafka.yaml"), []byte("kafka: "+r.Kafka))
	require.NoError(t, err)
	client := kafka.NewClient(settings, r.Topic)
	defer client.Reset()
	writer, err := client.NewWriter(t.Context(), r.Topic)
	require.NoError(t, err)
	defer writer.Close()
	require.NoError(t, writer.Write(t.Context(), [][]byte{[]byte(kafkatest.Numbers(100, 100)[0])}))
	r.ExpectNumbers(1, 100)
	for _, entry := range r.Logs.All() {
		shown += fmt.Sprint(entry.Message, entry.ContextMap())
	}
	assert.NotContains(t, shown, kafkatest.Password)
	assert.NotContains(t, shown, tokenHeader)
	r.Stop()

	// Nothing retries here, so a connection that was cut when its token ran out would show.
	partitions, err := client.Partitions(t.Context(), r.Topic)
	require.NoError(t, err)
	cursor, before := client.NewCursor(kafka.Position{LeaderEpoch: kafka.NoEpoch}), server.issued.Load()
	for end := time.Now().Add(2 * tokenSeconds * time.Second); time.Now().Before(end); {
		_, err := cursor.Fetch(t.Context(), partitions[0], 200*time.Millisecond, nil)
		require.NoError(t, err)
	}
	assert.GreaterOrEqual(t, server.issued.Load()-before, int64(2))
}
