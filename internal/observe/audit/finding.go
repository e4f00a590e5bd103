package audit

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/query/catalog"
	"github.com/stratad/stratad/internal/synopsis"
)

// Finding is what one run found of one sample. It is stored as JSON.
type Finding struct {
	Time       time.Time `json:"time"`
	Sample     string    `json:"sample"`
	Definition uint32    `json:"definition"`
	Table      string    `json:"table"`
	Queries    int64     `json:"queries"`
	Estimates  int64     `json:"estimates"`
	Covered    int64     `json:"covered"`
	// Expected is how many the intervals claimed to cover: the sum of their confidences.
	Expected   float64 `json:"expected"`
	WorstError float64 `json:"worst_error"`
	WorstQuery int64   `json:"worst_query"`
	// Promised counts the queries that were answered under the promise, and Broken those of them that were wrong.
	Promised int64 `json:"promised"`
	Broken   int64 `json:"broken"`
	// Bars has all that are on the sample after the run.
	Bars []Bar `json:"bars,omitempty"`
}

func (f *Finding) add(c *claim, v verdict) {
	if !v.checked {
		return
	}
	f.Queries, f.Estimates, f.Covered = f.Queries+1, f.Estimates+v.estimates, f.Covered+v.covered
	f.Expected += c.question.Contract.Confidence * float64(v.estimates)
	if v.worst >= f.WorstError {
		f.WorstError, f.WorstQuery = v.worst, c.id
	}
	if c.whole {
		f.Promised++
	}
	if !v.broken {
		return
	}
	f.Broken++
	bar := barOf(&c.aggregation.Block)
	bar.Query, bar.question = c.id, new(c.question)
	bar.question.Contract = c.asked
	f.Bars = append(f.Bars, bar)
}

// confidence is rounded, so that the mean of many times 0.95 is 0.95.
func (f *Finding) confidence() float64 {
	return math.Round(1e6*f.Expected/float64(max(f.Estimates, 1))) / 1e6
}

func (f *Finding) coverage() float64 { return float64(f.Covered) / float64(max(f.Estimates, 1)) }

// pooledRuns is how many of a sample's latest findings its status adds up.
const pooledRuns = 24

// Status returns what the latest runs found of a sample as it is now defined, or nil.
func (a *Auditor) Status(def synopsis.Definition) *api.AuditStatus {
	sample, runs := keyOf(def), 0
	var pooled Finding
	for _, f := range slices.Backward(a.findings.Records()) {
		if (sampleKey{f.Sample, f.Definition}) != sample {
			continue
		}
		if runs == 0 {
			pooled.Time = f.Time
		}
		pooled.Queries, pooled.Estimates = pooled.Queries+f.Queries, pooled.Estimates+f.Estimates
		pooled.Covered, pooled.Expected = pooled.Covered+f.Covered, pooled.Expected+f.Expected
		pooled.Promised, pooled.Broken = pooled.Promised+f.Promised, pooled.Broken+f.Broken
		if runs++; runs == pooledRuns {
			break
		}
	}
	if runs == 0 {
		return nil
	}
	barred := []int64{}
	for _, bar := range a.barsOn(sample) {
		barred = append(barred, bar.Query)
	}
	return &api.AuditStatus{
		LastRun: pooled.Time.UTC(), Queries: pooled.Queries, Estimates: pooled.Estimates, Covered: pooled.Covered,
		Coverage: pooled.coverage(), Confidence: pooled.confidence(),
		Promised: pooled.Promised, Broken: pooled.Broken, Barred: barred,
	}
}

// Warnings tells of bars, and of coverage that is lower than chance explains.
func Warnings(s *api.AuditStatus) (warnings []string) {
	if s == nil {
		return nil
	}
	const remedy = "add the skewed columns that queries aggregate to measures, or raise the fraction"
	if len(s.Barred) > 0 {
		warnings = append(warnings, fmt.Sprintf("the audit found wrong answers to the queries %v of stratad.queries, "+
			"so those like them go to the base table until it is mended; %s", s.Barred, remedy))
	}
	// Estimates from one sample err together, so 5 points are allowed beyond three standard errors.
	const fewest, allowance = 30, 0.05
	standardError := math.Sqrt(s.Confidence * (1 - s.Confidence) / float64(s.Estimates))
	if s.Estimates >= fewest && s.Coverage < s.Confidence-allowance-3*standardError {
		warnings = append(warnings, fmt.Sprintf("the audit found the truth inside %.0f%% of %d intervals that claimed %.0f%%; %s",
			100*s.Coverage, s.Estimates, 100*s.Confidence, remedy))
	}
	return warnings
}

// View returns stratad.audits.
func (a *Auditor) View() *catalog.View {
	return catalog.ViewOf("audits", a.findings.Records,
		catalog.Time("audited_at", func(f Finding) time.Time { return f.Time }),
		catalog.Text("sample_name", func(f Finding) string { return f.Sample }),
		catalog.Text("table_name", func(f Finding) string { return f.Table }),
		catalog.Int("queries", func(f Finding) int64 { return f.Queries }),
		catalog.Int("estimates", func(f Finding) int64 { return f.Estimates }),
		catalog.Int("covered", func(f Finding) int64 { return f.Covered }),
		catalog.Float("coverage", func(f Finding) float64 { return f.coverage() }),
		catalog.Float("confidence", func(f Finding) float64 { return f.confidence() }),
		catalog.Float("worst_error", func(f Finding) float64 { return f.WorstError }),
		catalog.Int("worst_query_id", func(f Finding) int64 { return f.WorstQuery }),
		catalog.Int("promised", func(f Finding) int64 { return f.Promised }),
		catalog.Int("broken", func(f Finding) int64 { return f.Broken }),
		catalog.Int("bars", func(f Finding) int64 { return int64(len(f.Bars)) }),
	)
}
