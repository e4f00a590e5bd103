package httpapi

import (
	"io"
	"net/http"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/observe/console"
	"github.com/stratad/stratad/internal/observe/metrics"
	"github.com/stratad/stratad/internal/synopsis/sample"
)

// monitored is what probes, metrics and the console ask of the daemon.
type monitored interface {
	Ready() bool
	Status() api.Status
	Reading() (metrics.Reading, error)
	Queries() *metrics.Queries
	Strata(name string) ([]sample.Stratum, error)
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
	mux.Handle("GET /{$}", forReaders(http.HandlerFunc(console.ServeFile)))
	mux.Handle("GET /console/{file}", forReaders(http.HandlerFunc(console.ServeFile)))
	mux.Handle("GET /console/overview", forReaders(handler(func(w http.ResponseWriter, request *http.Request) error {
		r, err := d.Reading()
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, console.Overview{
			Status: visibleStatus(request, r.Status), Version: api.Version(), Disk: r.Disk, Traffic: d.Queries().Traffic(),
		})
	})))
	mux.Handle("GET /console/strata/{sample}", forReaders(handler(func(w http.ResponseWriter, request *http.Request) error {
		if err := checkSample(request, d.Status(), request.PathValue("sample")); err != nil {
			return err
		}
		strata, err := d.Strata(request.PathValue("sample"))
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, console.Chart(strata))
	})))
}
