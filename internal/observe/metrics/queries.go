package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/stratad/stratad/internal/query/answer"
)

var kinds = []answer.Kind{answer.Totals, answer.Rollup, answer.Sample, answer.Mixed, answer.Base}

// What came of a query on which an estimate missed the contract.
const (
	returned = "returned"
	rerun    = "rerun"
	refused  = "refused"
)

var outcomes = []string{returned, rerun, refused}

// Queries counts statements since the start. It is safe for concurrent use.
type Queries struct {
	seconds          *prometheus.HistogramVec
	misses, failures *prometheus.CounterVec
}

// NewQueries returns counts of zero.
func NewQueries() *Queries {
	q := &Queries{
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "stratad_query_duration_seconds", Help: "Time to answer a query, by its route.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 15, 60, 300},
		}, []string{"route"}),
		misses: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "stratad_contract_misses_total", Help: "Queries on which an estimate missed the contract, by what came of them.",
		}, []string{"outcome"}),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "stratad_query_failures_total", Help: "Statements that failed, by error code.",
		}, []string{"code"}),
	}
	// A series that first appears at 1 shows Prometheus no increase.
	for _, kind := range kinds {
		q.seconds.WithLabelValues(string(kind))
	}
	for _, outcome := range outcomes {
		q.misses.WithLabelValues(outcome)
	}
	q.failures.WithLabelValues(answer.Internal.Name)
	q.failures.WithLabelValues(answer.OutOfMemory.Name)
	return q
}

// Observe is an answer.Observer.
func (q *Queries) Observe(e *answer.Event) {
	switch {
	case e.Failure != nil:
		if q.failures.WithLabelValues(e.Failure.Name).Inc(); e.Failure.Code == answer.ContractMissed {
			q.misses.WithLabelValues(refused).Inc()
		}
	case e.ReadsTable:
		kind := e.Answer.Route.Kind
		q.seconds.WithLabelValues(string(kind)).Observe(e.Elapsed.Seconds())
		if kind == answer.Mixed || e.Missed && kind == answer.Base {
			q.misses.WithLabelValues(rerun).Inc()
		} else if e.Answer.MissedGroups > 0 {
			q.misses.WithLabelValues(returned).Inc()
		}
	}
}

// Traffic sums the counts up.
type Traffic struct {
	Routes   []Route `json:"routes"`
	Misses   float64 `json:"misses"`
	Failures float64 `json:"failures"`
}

// Route is how many answers one kind of route has given, and in how long all told.
type Route struct {
	Kind    answer.Kind `json:"kind"`
	Answers uint64      `json:"answers"`
	Seconds float64     `json:"seconds"`
}

// Traffic returns the counts so far.
func (q *Queries) Traffic() Traffic {
	t := Traffic{Misses: total(q.misses), Failures: total(q.failures)}
	for _, kind := range kinds {
		h := read(q.seconds.WithLabelValues(string(kind)).(prometheus.Metric)).GetHistogram()
		t.Routes = append(t.Routes, Route{Kind: kind, Answers: h.GetSampleCount(), Seconds: h.GetSampleSum()})
	}
	return t
}

func total(counters *prometheus.CounterVec) (sum float64) {
	series := make(chan prometheus.Metric)
	go func() {
		defer close(series)
		counters.Collect(series)
	}()
	for m := range series {
		sum += read(m).GetCounter().GetValue()
	}
	return sum
}

func read(m prometheus.Metric) *dto.Metric {
	value := new(dto.Metric)
	_ = m.Write(value) // counters and histograms never fail
	return value
}
