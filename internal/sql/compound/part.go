package compound

import (
	"math"
	"reflect"
	"slices"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/bound"
	"github.com/stratad/stratad/internal/sql/plan"
)

// Part is a block and the simple steps above it: a query that the router can answer by itself.
type Part struct {
	Query   *plan.Query
	Columns []row.Type

	bit partSet
	// aggregated is by column, and true of those that could be estimates.
	aggregated []bool
	// sorted is true if aggregates order its rows. Estimates could put the wrong ones first.
	sorted bool
	// places has those of the expressions that it was planned from.
	places map[int]bool
}

// partSet has a bit for each part. Any further blocks of a statement scan.
type partSet uint64

const maxParts = 64

func (s *Statement) findParts(op *bound.Operator) {
	var steps []*bound.Operator
	for isStep(op) {
		steps, op = append(steps, op), op.Children[0]
	}
	switch {
	case hasGroupingSets(op):
		s.findSets(op)
	case op.Type == "LOGICAL_AGGREGATE_AND_GROUP_BY" || op.Type == "LOGICAL_DISTINCT":
		s.findHighest(append(steps, op))
	}
	for _, child := range op.Children {
		s.findParts(child)
	}
}

func isStep(op *bound.Operator) bool {
	return slices.Contains([]string{"LOGICAL_PROJECTION", "LOGICAL_FILTER", "LOGICAL_ORDER_BY", "LOGICAL_LIMIT"}, op.Type)
}

// findHighest makes a part of as much as it can of a chain, which ends in the aggregation.
func (s *Statement) findHighest(chain []*bound.Operator) {
	// A few tries are enough for a select list or a sort key that the planner cannot read.
	const tries = 4
	if len(chain) > tries {
		chain = append(chain[:tries-1], chain[len(chain)-1])
	}
	for _, top := range chain {
		if p := s.part(top); p != nil {
			s.tops[top] = []*Part{p}
			return
		}
	}
}

// part adds the part that ends at an operator, or returns nil if the planner does not take it.
func (s *Statement) part(top *bound.Operator) *Part {
	p := &Part{bit: 1 << len(s.parts), places: map[int]bool{}}
	for _, t := range typesOf(top) {
		if t.Row().Kind == row.Invalid || t.Info.Alias != "" || t.Info.Collation != "" {
			return nil
		}
		p.Columns = append(p.Columns, t.Row())
	}
	root := s.withCTEs(top)
	if root == nil || p.Columns == nil || raises(root) || len(s.parts) == maxParts {
		return nil
	}
	p.Query = plan.Build(root, s.zoned)
	aggregation, why := p.Query.At(plan.Values{})
	if why != nil {
		return nil
	}
	// A macro such as nullif repeats its argument, which may be a subquery.
	same := func(other *Part) bool { return reflect.DeepEqual(other.Query, p.Query) }
	if at := slices.IndexFunc(s.parts, same); at >= 0 {
		s.parts[at].notePlaces(root)
		return s.parts[at]
	}
	for i, output := range aggregation.Outputs {
		p.aggregated = append(p.aggregated, plan.HasAggregate(output) && p.Columns[i].Numeric())
	}
	for _, step := range aggregation.Steps {
		for _, order := range step.OrderBy {
			p.sorted = p.sorted || plan.HasAggregate(order.Expr)
		}
	}
	p.notePlaces(root)
	s.parts = append(s.parts, p)
	return p
}

// raises reports whether a tree has a call of error() that the binder did not add. A synopsis may lack its rows.
func raises(root *bound.Operator) (found bool) {
	root.Walk(func(op *bound.Operator) {
		op.WalkExpressions(func(e *bound.Expression) {
			found = found || (e.Qname.Last() == "error" && e.Offset < math.MaxInt32)
		})
	})
	return found
}

func (p *Part) notePlaces(root *bound.Operator) {
	root.Walk(func(op *bound.Operator) {
		op.WalkExpressions(func(e *bound.Expression) {
			if e.Offset < math.MaxInt32 {
				p.places[int(e.Offset)+1] = true
			}
		})
	})
}

// typesOf returns the types of the columns of a chain's operator, or nil if they are not known.
func typesOf(op *bound.Operator) (types []bound.Type) {
	switch {
	case op.Type == "LOGICAL_PROJECTION" || op.Type == "LOGICAL_AGGREGATE_AND_GROUP_BY":
		for _, e := range slices.Concat(op.Groups, op.Expressions) {
			types = append(types, e.ReturnType)
		}
	case isStep(op) || op.Type == "LOGICAL_DISTINCT":
		return typesOf(op.Children[0])
	}
	return types
}

// withCTEs returns a tree under the CTEs that it reads. It returns nil if one is a recursion's own rows.
func (s *Statement) withCTEs(top *bound.Operator) *bound.Operator {
	defined := map[uint64]bool{}
	root := top
	for pending := []*bound.Operator{top}; len(pending) > 0 && root != nil; pending = pending[1:] {
		pending[0].Walk(func(op *bound.Operator) {
			switch {
			case op.Type == "LOGICAL_MATERIALIZED_CTE":
				defined[op.TableIndex] = true
			case op.Type != "LOGICAL_CTE_REF" || defined[op.CTEIndex] || root == nil:
			case s.ctes[op.CTEIndex] == nil:
				root = nil
			default:
				definition := s.ctes[op.CTEIndex]
				defined[op.CTEIndex], pending = true, append(pending, definition)
				root = &bound.Operator{
					Type: "LOGICAL_MATERIALIZED_CTE", TableIndex: op.CTEIndex, Children: []*bound.Operator{definition, root},
				}
			}
		})
	}
	return root
}
