package estimate

import (
	"math"
	"slices"
	"sync"

	"github.com/stratad/stratad/internal/query/contract"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
)

// model is the contract.Model of one reading of a sample, or of a rollup's sketches.
type model struct {
	*grouping
	leaves   []*leaf
	hideouts [][]hideout // by family, as they are needed
}

// Given returns the partial of groups of which none is missing, and whose aggregates come with bounds of their own.
// rows counts each group's rows. own is by aggregate and then by group, and is nil for an exact aggregate.
func Given(groups *row.Batch, rows []float64, own [][]contract.Estimate) *contract.Partial {
	n := len(rows)
	m := &model{grouping: &grouping{Query: &Query{}, family: make([]int32, n), seen: n}}
	for i, estimates := range own {
		l := &leaf{grouping: m.grouping, values: make([]float64, n), own: estimates}
		l.exact, l.thick = make([]bool, n), make([]bool, n)
		column := groups.Column(plan.AggregateColumn(i))
		for group := range n {
			l.values[group] = math.NaN()
			if column.Type.Numeric() && !column.IsNull(group) {
				l.values[group] = column.Float(group)
			}
			l.exact[group] = estimates == nil || estimates[group].Certainty == contract.Exact
			l.thick[group] = true
		}
		m.leaves = append(m.leaves, l)
	}
	standings := make([]contract.Standing, n)
	for group := range standings {
		standings[group].Rows = rows[group]
	}
	return contract.EstimatedPartial(groups, len(groups.Columns)-len(own), standings, m)
}

// Exact implements contract.Model. Only the promise has a use for the gaps' values.
func (m *model) Exact(e *ast.Expr) bool {
	groups := m.seen
	if m.promise {
		groups = len(m.family)
	}
	return e.Find(func(part *ast.Expr) bool {
		i, ok := plan.AggregateOf(part)
		return ok && slices.Contains(m.leaves[i].exact[:groups], false)
	}) == nil
}

// Estimates implements contract.Model.
func (m *model) Estimates(e *ast.Expr) ([]contract.Estimate, bool) {
	f := readFormula(e, maxFormulaDepth)
	if f == nil {
		return nil, false
	}
	estimates := make([]contract.Estimate, len(m.family))
	line := &line{model: m}
	for line.group = range estimates {
		estimates[line.group] = line.estimate(f)
	}
	return estimates, true
}

// orCoarse returns an estimate with, at each rung, the tighter of its own bounds and the coarse ones.
func (m *model) orCoarse(e contract.Estimate, f *Formula, group int) contract.Estimate {
	// Most groups are settled by their own bounds, and never need the pass over their rows that this takes.
	coarse, own := sync.OnceValue(func() func(int) contract.Reach { return m.coarseReach(f, group) }), e
	e.Reach = func(rung int) contract.Reach {
		reach := own.At(rung)
		if max(reach.Below, reach.Above) < math.Abs(own.Value)/2 || coarse() == nil {
			return reach
		}
		other := coarse()(rung)
		return contract.Reach{Below: min(reach.Below, other.Below), Above: min(reach.Above, other.Above)}
	}
	return e
}
