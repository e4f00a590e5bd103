package router

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/query/answer"
	"github.com/stratad/stratad/internal/query/estimate"
	"github.com/stratad/stratad/internal/synopsis"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stratad/stratad/qcs"
)

// ranked is a sample, and how well it suits a query.
type ranked struct {
	*sample.View
	// set is its QCS as this query may read it.
	set   qcs.Set
	match qcs.Match
	// banded counts the aggregated columns that it bands.
	banded int
}

// rankSamples returns the samples among the views, best first.
func (r *run) rankSamples(views []synopsis.View) []ranked {
	var aggregated []string
	for _, call := range r.aggregation.Aggregates {
		for _, arg := range call.Args {
			aggregated = append(aggregated, arg.Columns()...)
		}
	}
	var samples []ranked
	for _, view := range views {
		v, ok := view.(*sample.View)
		if !ok {
			continue
		}
		// The rows are stratified by the QCS whether or not its keys can be trusted.
		s := ranked{View: v, set: v.QCS(), match: v.Definition.Config.QCS.Match(r.aggregation.QCS())}
		if r.zoned {
			s.set = s.set.Zoned()
		}
		for _, measure := range v.Measures() {
			if slices.Contains(aggregated, measure) {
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

// sampleCandidates offers the best sample alone: where that misses the contract, a worse one would too.
func (r *run) sampleCandidates(samples []ranked) []candidate {
	unfit := estimate.Check(r.aggregation)
	if r.contract.Exact() && !r.target.Synopsis {
		unfit = errors.New("the contract allows no error, and no totals cover the query")
	}
	var candidates []candidate
	for i, s := range samples {
		c := candidate{Route: answer.Route{Kind: answer.Sample, Name: s.Name(), Reason: s.fit()}}
		switch _, rule := samples[0].compare(s); {
		case unfit != nil:
			c.try = func(context.Context) (*answer.Answer, error) { return nil, unfit }
		case i > 0:
			c.Reason += fmt.Sprintf("; %s %s", samples[0].Name(), rule)
		default:
			route := c.Route
			c.try = func(ctx context.Context) (*answer.Answer, error) { return r.fromSample(ctx, s, route) }
		}
		candidates = append(candidates, c)
	}
	return candidates
}
