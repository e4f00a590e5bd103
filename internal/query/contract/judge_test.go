package contract_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"
)

var terms = contract.Contract{Error: 0.1, Confidence: 0.95, Behavior: contract.PartialRunOnBaseTable}

func normal(value, standardError float64) contract.Estimate {
	return contract.Estimate{Interval: contract.Interval{Certainty: contract.Bounded, Value: value}, Reach: func(rung int) contract.Reach {
		side := -standardError * distuv.UnitNormal.Quantile(contract.Tail(terms.Confidence, rung))
		return contract.Reach{Below: side, Above: side}
	}}
}

// fixed is a model that gives the same estimates for any expression.
type fixed []contract.Estimate

func (fixed) Exact(*ast.Expr) bool                              { return false }
func (f fixed) Estimates(*ast.Expr) ([]contract.Estimate, bool) { return f, true }

func keyed(keys ...int32) *row.Batch {
	b := &row.Batch{}
	b.Add("key", row.Of(row.Int32.Type(), keys))
	return b
}

// partialOf numbers the groups from 0. The last ones have the given presences.
func partialOf(values []contract.Estimate, gaps ...contract.Presence) *contract.Partial {
	standings := slices.Repeat([]contract.Standing{{Rows: 1}}, len(values))
	for i, presence := range gaps {
		standings[len(values)-len(gaps)+i] = contract.Standing{Presence: presence, Groups: 1000}
	}
	p := contract.EstimatedPartial(keyed(row.Sequence(len(values))...), 1, standings, fixed(values))
	p.Known = []bool{false}
	return p
}

func wanted(v contract.Verdict) []int32 {
	if v.Want == nil {
		return nil
	}
	return row.Values[int32](&v.Want.Keys.Columns[0])
}

func showing(values []contract.Estimate, stages ...contract.Stage) contract.Claims {
	return contract.Claims{Values: [][]contract.Estimate{values}, Stages: stages}
}

func TestValuesAreJudgedAllAtOnce(t *testing.T) {
	one := []contract.Estimate{normal(100, 3.5)}
	assert.Empty(t, wanted(terms.Judge(partialOf(one), showing(one))))
	many := slices.Repeat(one, 30)
	assert.NotEmpty(t, wanted(terms.Judge(partialOf(many), showing(many))), "each would pass alone")

	oneLoose := append(slices.Repeat([]contract.Estimate{normal(100, 2)}, 30), normal(100, 8))
	verdict := terms.Judge(partialOf(oneLoose), showing(oneLoose))
	assert.Equal(t, []int32{30}, wanted(verdict))
	assert.InDelta(t, 3, verdict.Want.Shortfalls[0], 0.5)
}

func TestAGroupThatMayExistIsWanted(t *testing.T) {
	values := []contract.Estimate{normal(100, 1), normal(0, 1)}
	assert.Equal(t, []int32{1}, wanted(terms.Judge(partialOf(values, contract.Unseen), showing(values))))
	assert.True(t, terms.Judge(partialOf(values, contract.Unlisted), showing(values)).Want.Unlisted)
}

func TestHavingWantsOnlyTheGroupsNearItsBar(t *testing.T) {
	const bar = 100
	values := []contract.Estimate{normal(200, 2), normal(106, 2), normal(95, 2), normal(10, 8), normal(0, 5)}
	var condition contract.Condition
	margins := slices.Clone(values)
	for i := range margins {
		margins[i].Value -= bar
		condition.Holds = append(condition.Holds, margins[i].Value > 0)
	}
	condition.Margins = [][]contract.Estimate{margins}
	claims := showing(values, contract.Stage{Conditions: []contract.Condition{condition}})
	assert.Equal(t, []int32{1, 2}, wanted(terms.Judge(partialOf(values, contract.Unlisted), claims)))
}

func TestALimitWantsOnlyTheGroupsThatCouldBeWellAboveTheCut(t *testing.T) {
	top := func(values []contract.Estimate, gaps ...contract.Presence) contract.Verdict {
		cut := &contract.Cut{Order: row.Sequence(len(values)), Ranks: make([]int32, len(values)), Contest: values, Descending: true, Limit: 2}
		return terms.Judge(partialOf(values, gaps...), showing(values, contract.Stage{Cut: cut}))
	}
	verdict := top([]contract.Estimate{normal(200, 2), normal(100, 1), normal(99, 1), normal(10, 9), normal(0, 9)}, contract.Unlisted)
	assert.Empty(t, wanted(verdict), "a near tie may go either way, and small groups may be rough")
	assert.Equal(t, []int32{0, 1}, verdict.Chosen)
	assert.False(t, verdict.Certain)

	assert.Equal(t, []int32{2}, wanted(top([]contract.Estimate{normal(200, 2), normal(100, 1), normal(80, 15)})))
	unknown := contract.Estimate{Interval: contract.Interval{Certainty: contract.Unbounded, Value: math.NaN()}}
	assert.Equal(t, []int32{2}, wanted(top([]contract.Estimate{normal(200, 2), normal(100, 1), unknown}, contract.Unseen)))
}

func TestAMergeReplacesWhatTheBetterPartialCovers(t *testing.T) {
	values := []contract.Estimate{normal(100, 1), normal(100, 9), normal(0, 1), normal(0, 1)}
	p := partialOf(values, contract.Unseen, contract.Unseen)
	want := terms.Judge(p, showing(values)).Want
	better := contract.ExactPartial(keyed(1, 3), 1) // there is no group 2
	better.Covers = want.Box
	merged := p.Merge(better)
	assert.Equal(t, []int32{0, 1, 3}, row.Values[int32](&merged.Groups.Columns[0]))
	estimates, ok := merged.Estimates(nil)
	require.True(t, ok)
	assert.Equal(t, contract.Exact, estimates[1].Certainty)
	assert.Empty(t, wanted(terms.Judge(merged, showing(estimates))))
}
