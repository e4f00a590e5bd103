package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stratad/stratad/internal/api"
)

// collector turns a reading into series, so those of a dropped table or sample go with it.
type collector func() (Reading, error)

// Describe leaves the collector unchecked.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (read collector) Collect(out chan<- prometheus.Metric) {
	r, err := read()
	if err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
		return
	}
	s := subject{out: out}
	s.with("version", api.Version()).gauge("build_info", "Always 1.", 1)
	s.gauge("data_bytes", "Size of the data folder.", float64(r.Disk.Used))
	s.gauge("disk_free_bytes", "Free space on the data folder's disk.", float64(r.Disk.Free))
	s.gauge("disk_min_free_bytes", "The free space at which ingest stops: storage.min_free.", float64(r.Disk.MinFree))
	s.gauge("engine_memory_limit_bytes", "The setting engine.memory_limit.", float64(r.MemoryLimit))
	s.gauge("reload_failed", "1 if the last reload was refused.", flag(r.Reload != nil && r.Reload.Error != ""))
	for _, t := range r.Tables {
		s.with("table", t.Name).table(t)
	}
	for _, m := range r.Samples {
		s.with("table", m.Table).with("sample", m.Name).sample(m)
	}
	for _, m := range r.Rollups {
		rollup := s.with("table", m.Table).with("rollup", m.Name)
		rollup.synopsis("rollup", m.SynopsisStatus)
		rollup.gauge("rollup_groups", "Groups that the rollup holds.", float64(m.Groups))
		rollup.gauge("rollup_bytes", "Memory that the rollup takes.", float64(m.Bytes))
		rollup.gauge("rollup_memory_limit_bytes", "Memory that the rollup may take.", float64(m.MemoryLimit))
	}
	for _, j := range r.Jobs {
		// Prometheus keeps the label "job" for itself.
		job := s.with("name", j.Name)
		job.gauge("job_failed", "1 if the job's last run failed.", flag(j.Error != ""))
		job.moment("job_last_run_timestamp_seconds", "When the job last started.", j.LastRun)
	}
}

func (s subject) table(t api.TableStatus) {
	s.states("table_state", t.State, "running", "paused", "stopped")
	s.gauge("table_rows", "Rows in the base table.", float64(t.Rows))
	s.gauge("table_rejected_messages", "Rejected messages that are not yet replayed.", float64(t.Rejected))
	if t.LagMessages != nil {
		s.gauge("table_lag_messages", "Offsets in Kafka that are still to be stored.", float64(*t.LagMessages))
		s.gauge("table_lag_seconds", "How long the next message to be stored may have waited.", *t.LagSeconds)
	}
	s.moment("table_last_commit_timestamp_seconds", "When the batch that queries see was committed.", t.AsOfTime)
}

func (s subject) sample(m api.SampleStatus) {
	s.synopsis("sample", m.SynopsisStatus)
	s.gauge("sample_rows", "Rows that the sample keeps.", float64(m.Rows))
	s.gauge("sample_budget_rows", "Rows that the sample may keep.", float64(m.Budget))
	s.gauge("sample_strata", "The sample's strata.", float64(m.Strata))
	s.gauge("sample_warnings", "Warnings that status gives for the sample.", float64(len(m.Warnings)))
	if a := m.Audit; a != nil && a.Estimates > 0 {
		s.gauge("audit_coverage_ratio", "Share of the audited intervals that held the truth.", a.Coverage)
		s.gauge("audit_confidence_ratio", "Share that those intervals claimed.", a.Confidence)
		s.gauge("audit_estimates", "Intervals that the coverage is taken over.", float64(a.Estimates))
		s.gauge("audit_bars", "Kinds of query that the sample no longer estimates, since the audit found one wrong.", float64(len(a.Barred)))
		s.moment("audit_last_run_timestamp_seconds", "When the sample was last audited.", a.LastRun)
	}
}

func (s subject) synopsis(kind string, m api.SynopsisStatus) {
	s.states(kind+"_state", m.State, "building", "ready", "refilling", "over_limit")
	s.send(prometheus.CounterValue, kind+"_builds_total", "Builds and refills from the base table.", float64(m.Builds))
}

// subject is what some series are about.
type subject struct {
	out           chan<- prometheus.Metric
	names, values []string
}

func (s subject) with(name, value string) subject {
	n := len(s.names)
	return subject{s.out, append(s.names[:n:n], name), append(s.values[:n:n], value)}
}

func (s subject) send(kind prometheus.ValueType, name, help string, value float64) {
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc("stratad_"+name, help, s.names, nil), kind, value, s.values...)
}

func (s subject) gauge(name, help string, value float64) {
	s.send(prometheus.GaugeValue, name, help, value)
}

// moment gives no series for what has not happened yet.
func (s subject) moment(name, help string, t time.Time) {
	if !t.IsZero() {
		s.gauge(name, help, float64(t.UnixMilli())/1000)
	}
}

func (s subject) states(name, present string, all ...string) {
	for _, state := range all {
		s.with("state", state).gauge(name, "1 for the present state, and 0 for the others.", flag(state == present))
	}
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
