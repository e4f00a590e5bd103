// Package api holds the shapes of the HTTP API, and a client for it.
package api

import "time"

// Status is the body of GET /v1/status.
type Status struct {
	Tables  []TableStatus  `json:"tables"`
	Samples []SampleStatus `json:"samples"`
	Rollups []RollupStatus `json:"rollups"`
	Jobs    []JobStatus    `json:"jobs"`
	// Reload is nil until the first SIGHUP.
	Reload *ReloadStatus `json:"reload,omitempty"`
}

// TableStatus is how a table's ingest stands.
type TableStatus struct {
	Name     string `json:"name"`
	State    string `json:"state"`
	Reason   string `json:"reason,omitempty"`
	Rows     int64  `json:"rows"`
	Rejected int64  `json:"rejected"`
	// The lag is nil while Kafka cannot tell it.
	LagMessages *int64   `json:"lag_messages"`
	LagSeconds  *float64 `json:"lag_seconds"`
	// AsOfTime is when the batch that queries see was committed.
	AsOfTime time.Time `json:"as_of_time,omitzero"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Lags reports whether the lag is known to be so many messages.
func (t TableStatus) Lags(messages int64) bool {
	return t.LagMessages != nil && *t.LagMessages == messages
}

// SynopsisStatus is what samples and rollups both report.
type SynopsisStatus struct {
	Name     string `json:"name"`
	Table    string `json:"table"`
	State    string `json:"state"`
	Reason   string `json:"reason,omitempty"`
	AsOfRows int64  `json:"as_of_rows"`
	// Builds counts the builds and refills from the base table since the daemon started.
	Builds int64 `json:"builds"`
	// Auto is true if the daemon has chosen it. SavedSeconds is then the time of the scans that it has spared, less its own.
	Auto         bool    `json:"auto"`
	SavedSeconds float64 `json:"saved_seconds"`
}

// SampleStatus is how a sample stands.
type SampleStatus struct {
	SynopsisStatus
	QCS      []string `json:"qcs"`
	Fraction float64  `json:"fraction"`
	Measures []string `json:"measures"`
	Rows     int64    `json:"rows"`
	Budget   int64    `json:"budget"`
	Strata   int      `json:"strata"`
	Bytes    int64    `json:"bytes"`
	Warnings []string `json:"warnings"`
	// Audit is nil until the audit job has checked the sample.
	Audit *AuditStatus `json:"audit,omitempty"`
}

// RollupStatus is how a rollup stands.
type RollupStatus struct {
	SynopsisStatus
	GroupBy []string `json:"group_by"`
	Groups  int64    `json:"groups"`
	// OutlivedGroups counts those among the groups whose rows have expired.
	OutlivedGroups int64 `json:"outlived_groups"`
	Bytes          int64 `json:"bytes"`
	MemoryLimit    int64 `json:"memory_limit"`
	// TimesSmaller is the size of the table's values over Bytes, or 0 if that is not known.
	TimesSmaller float64  `json:"times_smaller"`
	Warnings     []string `json:"warnings"`
}

// JobStatus is how a maintenance job stands.
type JobStatus struct {
	Name string `json:"name"`
	// Schedule is empty for a job that runs only when asked.
	Schedule string    `json:"schedule"`
	Running  bool      `json:"running"`
	Next     time.Time `json:"next,omitzero"`
	LastRun  time.Time `json:"last_run,omitzero"`
	// Error is the last run's.
	Error string `json:"error,omitempty"`
}

// Verification is the body of POST /v1/verify.
type Verification struct {
	Reports []Report `json:"reports"`
}

// Report says how one sample or rollup differs from its base table.
type Report struct {
	Name        string   `json:"name"`
	Table       string   `json:"table"`
	AsOfRows    int64    `json:"as_of_rows"`
	Differences []string `json:"differences"`
}
