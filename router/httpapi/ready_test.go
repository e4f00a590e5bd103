package httpapi

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stratad/stratad/internal/observe/metrics"
	"github.com/stretchr/testify/assert"
)

// readiness stands in for a daemon, whose first build is too short to catch.
type readiness struct {
	monitored
	ready bool
}

func (r readiness) Ready() bool                     { return r.ready }
func (readiness) Queries() *metrics.Queries         { return metrics.NewQueries() }
func (readiness) Reading() (metrics.Reading, error) { return metrics.Reading{}, nil }

func TestReadyzFailsWhileBuilding(t *testing.T) {
	for ready, status := range map[bool]int{false: http.StatusServiceUnavailable, true: http.StatusOK} {
		mux, reply := http.NewServeMux(), httptest.NewRecorder()
		handleMonitoring(mux, readiness{ready: ready})
		mux.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/readyz", nil))
		assert.Equal(t, status, reply.Code)
	}
}
