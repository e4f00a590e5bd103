package workload

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/observe/querylog"
	"github.com/stratad/stratad/internal/query/answer"
)

// Tuning is what decides whether the daemon builds a synopsis for a query.
type Tuning struct {
	Tables []api.TableStatus
	// Newer reports whether a table has a self-built synopsis that was not ready at a time.
	Newer func(table string, than time.Time) bool
	// Off is true under `auto: off`. LeastRows is the smallest table for which anything is built.
	Off       bool
	LeastRows int64
}

// Explanation is for people. Both parts are empty for a query that has never scanned or failed.
type Explanation struct {
	Why    string `json:"why"`
	Remedy string `json:"remedy"`
}

func explain(latest *querylog.Entry, cost Cost, tuning Tuning) Explanation {
	switch {
	case latest.Code != "":
		return Explanation{Why: "It failed: " + latest.Message}
	case latest.Route.Kind == answer.Mixed && latest.Scan.Cause == "":
		return Explanation{Why: "Part of it was ready in memory, and the rest was read from the table."}
	case latest.Route.ReadsBase():
		return Explanation{Why: whyItScanned(latest), Remedy: remedy(latest, cost, tuning)}
	case cost.Scans > 0:
		return Explanation{Why: fmt.Sprintf("It no longer scans: %s answers it.", latest.Route.Name)}
	}
	return Explanation{}
}

func whyItScanned(e *querylog.Entry) string {
	switch s := e.Scan; s.Cause {
	case querylog.Edges:
		return "A rollup gave most of it. The filter cuts through some of its buckets, whose rows were read from the table."
	case querylog.Thin:
		return "A sample gave some of its groups. It has too few rows of the others, which were read from the table."
	case querylog.Exact:
		return "It asks for an exact answer, and no rollup of " + s.Table + " holds one." + needs(s)
	case querylog.Missed:
		return "A sample could not give every value within the error allowed, so the table was read instead." + needs(s)
	case querylog.Uncovered:
		return "No sample or rollup of " + s.Table + " holds what it needs." + needs(s)
	}
	return "Samples and rollups cannot answer this form of query, so it reads the table: " +
		cmp.Or(e.Route.Reason, "the reason was erased after a delete") + "."
}

func needs(s querylog.Scan) string {
	if len(s.Keys) == 0 {
		return ""
	}
	return " It groups or filters by " + english.WordSeries(s.Keys, "and") + "."
}

func remedy(e *querylog.Entry, cost Cost, tuning Tuning) string {
	small := func(t api.TableStatus) bool { return t.Name == e.Scan.Table && t.Rows < tuning.LeastRows }
	switch {
	case e.Scan.Cause == "":
		return "A filter on a range of time usually makes it read less."
	case e.Scan.Cause == querylog.Edges:
		return "A range that starts and ends where the buckets do, such as at midnight, reads no rows."
	case slices.ContainsFunc(tuning.Tables, small):
		return fmt.Sprintf("The daemon builds nothing for a table of under %s rows, which is quick to scan.",
			humanize.Comma(tuning.LeastRows))
	case tuning.Newer(e.Scan.Table, e.Started):
		return "The daemon has a new rollup or sample of " + e.Scan.Table + ", which may answer it the next time."
	case tuning.Off:
		return "Self-building is off. Turn `auto` on, or declare what `stratad advise` prints."
	case cost.Scans < 2:
		return "If it comes again, the daemon builds a rollup or a sample for it, where one would pay."
	}
	return "Nothing that the daemon has built spares it yet. If it goes on scanning, a rollup or a sample would be " +
		"too large or save too little: group more coarsely, allow more error, or raise `auto.memory_limit`."
}
