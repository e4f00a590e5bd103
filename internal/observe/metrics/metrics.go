// Package metrics shows the daemon to Prometheus. docs/monitoring.md lists what it exports.
//
// Label values come from the configuration or from fixed sets, never from rows or queries, so series stay few.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stratad/stratad/internal/api"
)

// Reading is the daemon at one moment.
type Reading struct {
	api.Status
	Disk        Disk
	MemoryLimit int64
}

// Disk is in bytes. Used is what the data folder holds.
type Disk struct {
	Used    int64 `json:"used"`
	Free    int64 `json:"free"`
	MinFree int64 `json:"min_free"`
}

// Handler serves the queries' counts, and a new reading at each scrape.
func Handler(queries *Queries, read func() (Reading, error)) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		queries.seconds, queries.misses, queries.failures, collector(read))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}
