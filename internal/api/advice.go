package api

import (
	"context"
	"net/http"
	"time"
)

// AuditStatus adds up what the latest runs of the audit job found of one sample.
type AuditStatus struct {
	LastRun time.Time `json:"last_run"`
	Queries int64     `json:"queries"`
	// Estimates counts the values that had bounds, and Covered those whose bounds held the truth.
	Estimates int64   `json:"estimates"`
	Covered   int64   `json:"covered"`
	Coverage  float64 `json:"coverage"`
	// Confidence is the coverage that the intervals claimed.
	Confidence float64 `json:"confidence"`
	// Promised counts the queries that were answered under the promise, and Broken those of them that were wrong.
	Promised int64 `json:"promised"`
	Broken   int64 `json:"broken"`
	// Barred has the IDs of the wrong answers whose kind of query the sample no longer estimates.
	Barred []int64 `json:"barred"`
}

// Advice is the body of POST /v1/advise.
type Advice struct {
	// Queries counts the logged aggregations that read a base table, and Seconds is the time that they took.
	Queries   int              `json:"queries"`
	Seconds   float64          `json:"seconds"`
	Proposals []Proposal       `json:"proposals"`
	Rollups   []RollupProposal `json:"rollups"`
}

// Proposal is a sample, and the logged queries that it is for.
type Proposal struct {
	Name     string   `json:"name"`
	Table    string   `json:"table"`
	QCS      []string `json:"qcs"`
	Fraction float64  `json:"fraction"`
	// Measures is empty: the daemon chooses them.
	Measures          []string `json:"measures"`
	MinRows           int64    `json:"min_rows"`
	MaxRows           int64    `json:"max_rows"`
	MinRowsPerStratum int64    `json:"min_rows_per_stratum"`

	Rows    int64   `json:"rows"`
	Strata  int     `json:"strata"`
	Queries int     `json:"queries"`
	Seconds float64 `json:"seconds"`
}

// RollupProposal is a rollup, and the logged queries that it is for.
type RollupProposal struct {
	Name      string   `json:"name"`
	Table     string   `json:"table"`
	GroupBy   []string `json:"group_by"`
	Totals    []string `json:"totals"`
	Distinct  []string `json:"distinct"`
	Quantiles []string `json:"quantiles"`

	Groups  int64   `json:"groups"`
	Bytes   int64   `json:"bytes"`
	Queries int     `json:"queries"`
	Seconds float64 `json:"seconds"`
}

// Advise has samples and rollups proposed from the query log.
func (c *Client) Advise(ctx context.Context) (Advice, error) {
	return call[Advice](ctx, c, http.MethodPost, "/v1/advise", struct{}{})
}
