package daemon

import (
	"slices"
	"time"

	"github.com/stratad/stratad/internal/access"
	"github.com/stratad/stratad/internal/observe/querylog"
	"github.com/stratad/stratad/internal/observe/workload"
)

// Workload sums up the logged queries that a user may see in stratad.queries.
func (d *Daemon) Workload(u access.User) workload.Report {
	var visible []querylog.Entry
	for _, e := range d.history.queries.Records() {
		if u.Admin || (e.User == u.Name && (e.Table == "" || u.MayRead(e.Table))) {
			visible = append(visible, e)
		}
	}
	built := d.tuner.list()
	newer := func(table string, than time.Time) bool {
		return slices.ContainsFunc(built, func(b selfBuilt) bool {
			return b.Table == table && (b.ready.IsZero() || b.ready.After(than))
		})
	}
	return workload.Summarize(visible, workload.Tuning{
		Tables: d.Status().Tables, Newer: newer, Off: d.current.Load().Auto.MemoryLimit == 0, LeastRows: leastRows,
	})
}
