package workload_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/observe/querylog"
	"github.com/stratad/stratad/internal/observe/workload"
	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func scan(sql string, seconds int) querylog.Entry {
	return querylog.Entry{
		SQL: sql, Elapsed: time.Duration(seconds) * time.Second, ReadsTable: true,
		Scan:  querylog.Scan{Cause: querylog.Uncovered, Table: "t", Keys: []string{"a", "b"}},
		Route: answer.Route{Kind: answer.Base, Reason: "it has a window"},
	}
}

func tuning() workload.Tuning {
	return workload.Tuning{
		Tables: []api.TableStatus{{Name: "t", Rows: 5000}}, LeastRows: 1000,
		Newer: func(string, time.Time) bool { return false },
	}
}

func TestQueriesThatDifferInLiteralsAreOneShape(t *testing.T) {
	report := workload.Summarize([]querylog.Entry{
		scan("SELECT sum(y) FROM t", 5),
		scan("SELECT sum(x) FROM t WHERE a IN ('p') AND b > 1", 3),
		{SQL: "SELECT 1", Elapsed: time.Hour, Route: answer.Route{Kind: answer.Base}},
		scan("select SUM(x)\nfrom t /* again */ where a in ('q', 'r') and b > 2.5;", 4),
		scan("SELECT sum(x) FROM t WHERE a = 'cut sho", 1),
	}, tuning())
	assert.Equal(t, workload.Cost{Runs: 4, Scans: 4, Seconds: 13}, report.Cost)
	require.Len(t, report.Shapes, 3)
	assert.Equal(t, workload.Cost{Runs: 2, Scans: 2, Seconds: 7}, report.Shapes[0].Cost)
	assert.Contains(t, report.Shapes[0].SQL, "again")
	assert.Equal(t, "SELECT sum(y) FROM t", report.Shapes[1].SQL)
}

func TestTheCheapestShapesAreLeftOut(t *testing.T) {
	var entries []querylog.Entry
	for i := range 250 {
		entries = append(entries, scan(fmt.Sprintf("SELECT sum(c%d) FROM t", i), i))
	}
	report := workload.Summarize(entries, tuning())
	require.Len(t, report.Shapes, 200)
	assert.Equal(t, 50, report.Omitted)
	assert.Equal(t, "SELECT sum(c50) FROM t", report.Shapes[199].SQL)
}

func TestEachCauseOfAScanIsExplained(t *testing.T) {
	type (
		entry    = *querylog.Entry
		settings = *workload.Tuning
	)
	for want, change := range map[string]func(entry, settings){
		"what it needs.*by a and b. Nothing":       func(entry, settings) {},
		"form of query.*it has a window. A filter": func(e entry, _ settings) { e.Scan = querylog.Scan{} },
		"ready in memory":                          func(e entry, _ settings) { e.Scan, e.Route.Kind = querylog.Scan{}, answer.Mixed },
		"exact answer":                             func(e entry, _ settings) { e.Scan.Cause = querylog.Exact },
		"within the error":                         func(e entry, _ settings) { e.Scan.Cause = querylog.Missed },
		"its buckets.*midnight":                    func(e entry, _ settings) { e.Scan.Cause = querylog.Edges },
		"too few rows":                             func(e entry, _ settings) { e.Scan.Cause = querylog.Thin },
		"no longer scans: daily":                   func(e entry, _ settings) { e.Route = answer.Route{Kind: answer.Rollup, Name: "daily"} },
		"It failed: it timed out":                  func(e entry, _ settings) { e.Code, e.Message = "timed_out", "it timed out" },
		"If it comes again":                        func(e entry, _ settings) { e.SQL, e.Elapsed = "SELECT max(x) FROM t", time.Hour },
		"under 10,000 rows":                        func(_ entry, s settings) { s.LeastRows = 10_000 },
		"Self-building is off":                     func(_ entry, s settings) { s.Off = true },
		"has a new rollup":                         func(_ entry, s settings) { s.Newer = func(string, time.Time) bool { return true } },
	} {
		first, s := scan("SELECT sum(x) FROM t", 1), tuning()
		latest := first
		change(&latest, &s)
		shape := workload.Summarize([]querylog.Entry{first, latest}, s).Shapes[0]
		assert.Regexp(t, want, shape.Why+" "+shape.Remedy)
	}
}
