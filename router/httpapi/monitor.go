package httpapi

import (
	"io"
	"net/http"

	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/observe/metrics"
	"github.com/stratad/stratad/internal/observe/workload"
	"github.com/stratad/stratad/internal/synopsis/sample"
)

// monitored is what probes, metrics and the console ask of the daemon.
type monitored interface {
	Ready() bool
	Status() api.Status
	Reading() (metrics.Reading, error)
	Queries() *metrics.Queries
	Strata(name string) ([]sample.Stratum, error)
	Workload(access.User) workload.Report
}

func handleMonitoring(mux *http.ServeMux, d monitored) {
	mux.Handle("GET /readyz", forAnyone(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !d.Ready() {
			http.Error(w, "building", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	})))
	mux.Handle("GET /metrics", forScrapers(needsAllTables(metrics.Handler(d.Queries(), d.Reading))))
}
