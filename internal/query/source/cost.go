package source

import (
	"time"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/sql/ast"
)

// A query must never cost much more than the base table alone would have. These rough costs decide how far a
// sample is read, and whether unfinished groups are looked up. They choose among right answers only.

// sampledRow is what one costs to filter, group and bound, in one goroutine. droppedRow is for one that fails.
const sampledRow, droppedRow = 25 * time.Nanosecond, 8 * time.Nanosecond

// What DuckDB spends on a row of a table, in nanoseconds of one thread.
const (
	scanRow      = 1.0
	testRow      = 2.0 // for each condition
	keyRow       = 2.0 // for each group column
	groupRow     = 2.5
	aggregateRow = 1.2
	holisticRow  = 30.0
	// A joined table's rows are hashed, and each of the fact's is sought among them.
	joinedRow, joinRow = 10.0, 5.0
	// A list of keys costs so much for each, until it is long enough to be hashed.
	listedKeyRow, listRow = 1.5, 6.5
	statement             = 400 * time.Microsecond
)

// Holistic lists the aggregates that keep all their values.
var Holistic = []string{"median", "quantile_cont", "quantile_disc", "mad", "mode", "list", "array_agg", "string_agg"}

// unnoticed is extra time that no client would mind.
const unnoticed = time.Millisecond

// scan estimates the base table's work on the block.
type scan struct {
	// rows are read, at perRow each. The matching ones among them are grouped, at perMatch, of which aggregating is a part.
	rows, matching                float64
	perRow, perMatch, aggregating float64
	// joining is for the joined tables' rows.
	joining, threads float64
}

func (q *Query) scanOf(matching float64) scan {
	s := scan{rows: float64(q.Snapshot.Rows), matching: matching, threads: float64(q.BaseEngine.Threads())}
	if q.timesTested() != nil {
		s.rows = min(s.rows, matching+q.disorder*s.rows)
	}
	s.perRow = scanRow + testRow*float64(len(q.Filter.Conjuncts()))
	s.aggregating = groupRow * float64(len(q.Groups))
	for _, call := range q.Aggregates {
		s.aggregating += aggregateRow
		if call.Distinct || call.Is(ast.Call, Holistic...) {
			s.aggregating += holisticRow
		}
	}
	s.perMatch = s.aggregating + keyRow*float64(len(q.Groups)) + joinRow*float64(len(q.Joins))
	if q.Joined != nil {
		s.joining = joinedRow * float64(q.Joined.Rows())
	}
	return s
}

func (s scan) whole() time.Duration {
	return statement + time.Duration((s.joining+s.rows*s.perRow+s.matching*s.perMatch)/s.threads)
}

// lookUp returns the time to aggregate only a box's rows, which number inside.
// Testing each row's key can take longer than aggregating the row would have.
func (s scan) lookUp(keys []*ast.Expr, box contract.Box, inside float64, narrowing estimate.Narrowing) time.Duration {
	var testing float64
	for i, values := range box {
		if keys[i].Kind != ast.Column {
			testing += listedKeyRow
		}
		if keys[i].Kind != ast.Column || values.Len() > 1 {
			testing += min(listedKeyRow*float64(values.Len()), listRow)
		}
	}
	rows, reaching := s.rows*narrowing.Share, s.matching*narrowing.Share
	tested := rows
	if narrowing.Tight {
		tested, reaching = inside, inside
	}
	return statement + time.Duration((s.joining+rows*s.perRow+tested*testing+reaching*(s.perMatch-s.aggregating)+inside*s.aggregating)/s.threads)
}

// worthLookingUp reports whether a look-up leaves any group to the estimates, and takes no longer than a whole scan.
func (s scan) worthLookingUp(cost time.Duration, inside float64) bool {
	return inside < s.matching && cost <= s.whole()+s.whole()/50+unnoticed
}

// allowance returns how long samples may be read for. That is short unless they are likely to spare the scan.
func (s scan) allowance(likely bool) time.Duration {
	if likely {
		return s.whole()/3 + 2*unnoticed
	}
	return s.whole()/14 + unnoticed
}
