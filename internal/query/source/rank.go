package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stratad/stratad/qcs"
)

// ranked is a sample, and how well it suits a query.
type ranked struct {
	*sample.View
	// set is its QCS as this query may read it.
	set   qcs.Set
	match qcs.Match
	// banded counts the aggregated columns and expressions that it bands.
	banded int
}

// rank returns the samples, best first.
func (q *Query) rank(views []*sample.View) []ranked {
	var aggregated []string
	for _, call := range q.Aggregates {
		for _, arg := range call.Args {
			aggregated = append(aggregated, arg.Columns()...)
		}
	}
	var samples []ranked
	for _, v := range views {
		// The rows are stratified by the QCS whether or not its keys can be trusted.
		s := ranked{View: v, set: v.QCS(), match: v.Definition.Config.QCS.Match(q.QCS())}
		if q.Zoned {
			s.set = s.set.Zoned()
		}
		for _, measure := range v.Measures() {
			if slices.Contains(aggregated, measure) {
				s.banded++
			}
		}
		for _, call := range q.Aggregates {
			if call.Find(func(e *ast.Expr) bool { _, banded := v.BandOf(e); return banded }) != nil {
				s.banded++
			}
		}
		samples = append(samples, s)
	}
	slices.SortStableFunc(samples, func(a, b ranked) int {
		order, _ := a.compare(b)
		return order
	})
	return samples
}

// compare orders the better sample first, and says what makes it so.
func (s ranked) compare(o ranked) (order int, rule string) {
	switch {
	case s.match.Fit != o.match.Fit:
		return cmp.Compare(s.match.Fit, o.match.Fit), "fits better"
	case s.match.Common != o.match.Common:
		return cmp.Compare(o.match.Common, s.match.Common), "has more expressions in common"
	case s.banded != o.banded:
		return cmp.Compare(o.banded, s.banded), "fits as well and bands the aggregated column"
	case s.Kept != o.Kept:
		return cmp.Compare(o.Kept, s.Kept), "fits as well and is larger"
	}
	return 0, "is as good and is defined first"
}

var fitPhrases = map[qcs.Fit]string{
	qcs.Equal: "equals", qcs.Superset: "is a superset of", qcs.Subset: "is a subset of", qcs.Overlap: "overlaps",
	qcs.Uniform: "is uniform, and the query's is", qcs.Disjoint: "shares nothing with",
}

// fit says how the sample's QCS relates to the query's.
func (s ranked) fit() string {
	return fmt.Sprintf("QCS %s %s (%s)", s.Definition.Config.QCS, fitPhrases[s.match.Fit], strings.Join(s.match.Wanted, ", "))
}
