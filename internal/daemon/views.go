package daemon

import (
	"context"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/ingest"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/synopsis/sample"
)

// views returns the relations of the stratad schema.
func (d *Daemon) views(ctx context.Context) ([]*catalog.View, error) {
	rejects, columns, err := d.store.Rejects(ctx)
	if d.remote != nil {
		rejects = d.remote.WithRejects(rejects, columns)
	}
	return []*catalog.View{
		d.samplesView(),
		d.strataView(),
		d.rollupsView(),
		d.partitionsView(),
		d.history.queries.View(),
		d.history.auditor.View(),
		{Name: "rejects", Columns: columns, Relation: rejects},
	}, err
}

func (d *Daemon) samplesView() *catalog.View {
	type item = api.SampleStatus
	return catalog.ViewOf("samples", func() []item { return d.Status().Samples },
		catalog.Text("sample_name", func(s item) string { return s.Name }),
		catalog.Text("table_name", func(s item) string { return s.Table }),
		catalog.Text("qcs", func(s item) string { return strings.Join(s.QCS, ", ") }),
		catalog.Float("fraction", func(s item) float64 { return s.Fraction }),
		catalog.Text("measures", func(s item) string { return strings.Join(s.Measures, ", ") }),
		catalog.Text("state", func(s item) string { return s.State }),
		catalog.Int("base_rows", func(s item) int64 { return s.AsOfRows }),
		catalog.Int("sampled_rows", func(s item) int64 { return s.Rows }),
		catalog.Int("budget", func(s item) int64 { return s.Budget }),
		catalog.Int("strata", func(s item) int64 { return int64(s.Strata) }),
		catalog.Text("warnings", func(s item) string { return strings.Join(s.Warnings, "\n") }),
		catalog.Int("bytes", func(s item) int64 { return s.Bytes }),
		catalog.Bool("auto", func(s item) bool { return s.Auto }),
		catalog.Float("saved_seconds", func(s item) float64 { return s.SavedSeconds }),
	)
}

func (d *Daemon) strataView() *catalog.View {
	type item struct {
		sample.Stratum
		sample string
	}
	items := func() (items []item) {
		for _, t := range d.allTables() {
			for _, m := range t.Keeper.Snapshot().Members {
				if v, ok := m.View.(*sample.View); ok {
					for _, s := range v.Strata() {
						items = append(items, item{s, v.Name()})
					}
				}
			}
		}
		return items
	}
	return catalog.ViewOf("strata", items,
		catalog.Text("sample_name", func(s item) string { return s.sample }),
		catalog.Text("stratum", func(s item) string { return s.Label }),
		catalog.Int("base_rows", func(s item) int64 { return s.Rows }),
		catalog.Int("sampled_rows", func(s item) int64 { return s.Kept }),
		catalog.Float("rate", func(s item) float64 { return float64(s.Kept) / float64(s.Rows) }),
	)
}

func (d *Daemon) partitionsView() *catalog.View {
	type item struct {
		ingest.Partition
		table *table
	}
	items := func() (items []item) {
		for _, t := range d.allTables() {
			if t.ingester == nil {
				continue
			}
			for _, p := range t.ingester.Status().Partitions {
				items = append(items, item{p, t})
			}
		}
		return items
	}
	known := func(p item) bool { return p.EndKnown }
	return catalog.ViewOf("partitions", items,
		catalog.Text("table_name", func(p item) string { return p.table.Config.Name }),
		catalog.Text("topic", func(p item) string { return p.table.Config.Topic }),
		catalog.Int("partition", func(p item) int64 { return int64(p.Partition.Partition) }),
		catalog.Int("next_offset", func(p item) int64 { return p.Next }),
		catalog.Int("end_offset", func(p item) int64 { return max(p.End, p.Next) }).Where(known),
		catalog.Int("lag_messages", item.LagMessages).Where(known),
		catalog.Float("lag_seconds", func(p item) float64 { return p.Lag().Seconds() }).Where(known),
		catalog.Int("tombstones", func(p item) int64 { return p.Tombstones }),
		catalog.Time("last_message_time", func(p item) time.Time { return p.LastTime }),
	)
}
