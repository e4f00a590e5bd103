package kafka

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stratad/stratad/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const clientSecret = "open-sesame-5521"

func tokensFrom(t *testing.T, serve http.HandlerFunc) *tokens {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	t.Setenv("CLIENT_SECRET", clientSecret)
	return newTokens(config.OAuth{TokenURL: server.URL, ClientID: "a", ClientSecret: config.Secret{Env: "CLIENT_SECRET"}})
}

func TestATokenIsKeptForHalfItsLifeAndThroughAnOutage(t *testing.T) {
	var issued atomic.Int64
	var down atomic.Bool
	source := tokensFrom(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintf(w, `{"access_token": "t%d", "expires_in": 3600}`, issued.Add(1))
	})
	after := func(d time.Duration) (string, error) {
		source.askedAt, source.renewAt = source.askedAt.Add(-d), source.renewAt.Add(-d)
		if source.token != nil {
			source.token.Expiry = source.token.Expiry.Add(-d)
		}
		return source.get(t.Context())
	}
	gives := func(want string, d time.Duration) {
		t.Helper()
		token, err := after(d)
		require.NoError(t, err)
		assert.Equal(t, want, token)
	}
	gives("t1", 0)
	gives("t1", 25*time.Minute)
	gives("t2", 10*time.Minute)
	source.refused()
	gives("t3", time.Minute)
	down.Store(true)
	gives("t3", 40*time.Minute)
	_, err := after(40 * time.Minute)
	require.ErrorContains(t, err, "status 503")
	down.Store(false)
	gives("t4", time.Minute)
}

func TestATokenServersAnswerIsNotShownOrFollowed(t *testing.T) {
	for status, cause := range map[int]string{401: "401, invalid_client", 307: "status 307", 200: "holds none"} {
		source := tokensFrom(t, func(w http.ResponseWriter, request *http.Request) {
			assert.Equal(t, "/", request.URL.Path)
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			code := map[int]string{401: "invalid_client", 307: clientSecret}[status]
			_, _ = fmt.Fprintf(w, `{"error": %q, "error_description": %q}`, code, clientSecret)
		})
		_, err := source.get(t.Context())
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), clientSecret)
	}
}
