package daemon

import (
	"fmt"
	"strings"

	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/rollup"
)

// overLimit is the state of a rollup that has outgrown its memory limit.
const overLimit = "over_limit"

func (d *Daemon) rollupDefinitions(table config.Table) (defs []synopsis.Definition) {
	for _, r := range d.current.Load().Rollups {
		if r.Table == table.Name {
			def := &rollup.Definition{Config: r, Table: table, Engine: d.compute, Base: d.store.Engine()}
			// Files are slow to stream, and their groups are not known beforehand.
			def.FewGroups = table.Files != nil && len(r.Distinct)+len(r.Quantiles) == 0
			defs = append(defs, def)
		}
	}
	return defs
}

func rollupStatus(common api.SynopsisStatus, def *rollup.Definition, view synopsis.View) api.RollupStatus {
	status := api.RollupStatus{SynopsisStatus: common, GroupBy: def.Config.GroupBy.Names(), MemoryLimit: def.Config.MemoryLimit, Warnings: []string{}}
	v, ok := view.(*rollup.View)
	switch {
	case !ok:
		return status
	case v.Over:
		status.State, status.Reason = overLimit, v.Unusable()
	case v.Unusable() != "":
		status.Warnings = append(status.Warnings, v.Unusable())
	}
	if v.Lost > 0 {
		status.Warnings = append(status.Warnings, fmt.Sprintf("its outlived buckets lack %d expired rows, on which its where or group_by failed", v.Lost))
	}
	status.Groups, status.OutlivedGroups, status.Bytes, status.TimesSmaller = int64(v.Groups-v.Empty), int64(v.Outlived), v.Bytes, v.Reduction(common.AsOfRows)
	return status
}

func (d *Daemon) rollupsView() *catalog.View {
	type item = api.RollupStatus
	return catalog.ViewOf("rollups", func() []item { return d.Status().Rollups },
		catalog.Text("rollup_name", func(r item) string { return r.Name }),
		catalog.Text("table_name", func(r item) string { return r.Table }),
		catalog.Text("group_by", func(r item) string { return strings.Join(r.GroupBy, ", ") }),
		catalog.Text("state", func(r item) string { return r.State }),
		catalog.Text("reason", func(r item) string { return r.Reason }),
		catalog.Int("base_rows", func(r item) int64 { return r.AsOfRows }),
		catalog.Int("groups", func(r item) int64 { return r.Groups }),
		catalog.Int("outlived_groups", func(r item) int64 { return r.OutlivedGroups }),
		catalog.Int("bytes", func(r item) int64 { return r.Bytes }),
		catalog.Int("memory_limit", func(r item) int64 { return r.MemoryLimit }),
		catalog.Float("times_smaller", func(r item) float64 { return r.TimesSmaller }),
		catalog.Text("warnings", func(r item) string { return strings.Join(r.Warnings, "\n") }),
		catalog.Bool("auto", func(r item) bool { return r.Auto }),
		catalog.Float("saved_seconds", func(r item) float64 { return r.SavedSeconds }),
	)
}
