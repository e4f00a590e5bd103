package compound

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
	"github.com/stratad/stratad/internal/sql/plan"
)

// Statement is a query's parts and what lies above them. It never changes.
type Statement struct {
	// Gain is about how many times the parts' relative error grows on its way to the output.
	Gain float64
	// Estimable counts the parts that may be estimated.
	Estimable int
	// Decides is true if estimates would choose rows or labels, and not only give values.
	Decides bool
	// Expands is true if it can make any number of rows from few, as a series or a recursion does.
	Expands bool
	// Size counts the expressions that it keeps.
	Size int

	root      *bound.Operator
	zoned     bool
	ctes      map[uint64]*bound.Operator
	parts     []*Part
	estimable partSet
	// tops has the parts by the operator that they stand for. Only one with grouping sets may have several.
	tops map[*bound.Operator][]*Part
}

// Build plans a bound query. It returns nil where there is no part, and says why if there is one that cannot be used.
func Build(root *bound.Operator, zoned bool) (*Statement, plan.Unplannable) {
	s := &Statement{root: root, zoned: zoned, ctes: map[uint64]*bound.Operator{}, tops: map[*bound.Operator][]*Part{}}
	root.Walk(func(op *bound.Operator) {
		op.WalkExpressions(func(*bound.Expression) { s.Size++ })
		switch op.Type {
		case "LOGICAL_MATERIALIZED_CTE":
			s.ctes[op.TableIndex] = op.Children[0]
		case "LOGICAL_RECURSIVE_CTE", "LOGICAL_UNNEST":
			s.Expands = true
		case "LOGICAL_GET":
			s.Expands = s.Expands || op.FunctionData.Table == ""
		}
	})
	s.findParts(root)
	if s.parts == nil {
		return nil, ""
	}
	return s.tried()
}

// For returns the statement without the parts that the tables' sizes rule out: those that join a subquery of a larger
// table. That subquery's own parts then stand directly under the statement, and so may be estimated.
func (s *Statement) For(values plan.Values) *Statement {
	ruledOut := func(p *Part) bool {
		if !p.Query.Nested {
			return false
		}
		_, why := p.Query.At(values)
		return why != nil
	}
	if !slices.ContainsFunc(s.parts, ruledOut) {
		return s
	}
	rest := *s
	rest.tops = maps.Clone(s.tops)
	maps.DeleteFunc(rest.tops, func(_ *bound.Operator, parts []*Part) bool { return slices.ContainsFunc(parts, ruledOut) })
	tried, _ := rest.tried() // if it cannot be written, Write will say why
	return cmp.Or(tried, s)
}

// MayEstimate reports whether the statement can carry the error of a part's estimates.
func (s *Statement) MayEstimate(p *Part) bool { return s.estimable&p.bit != 0 }

// tried finds which parts the error can be carried from, by a trial in which all are estimated.
func (s *Statement) tried() (*Statement, plan.Unplannable) {
	trial := &supposed{answers: true}
	w := s.writer(trial, nil)
	w.statement()
	if w.failure != "" {
		return nil, w.failure
	}
	s.estimable = trial.asked &^ w.refused
	s.Gain, s.Estimable, s.Decides = max(w.gain, 1), bits.OnesCount64(uint64(s.estimable)), w.deciding&s.estimable != 0
	return s, ""
}

// Sources gives what a statement reads, as items of a FROM clause.
type Sources interface {
	// Parts returns the rows of each, or nil if they must all be computed from their tables, in one scan.
	Parts(...*Part) []*Rows
	Table(path []string) string
}

// Rows is a part's result.
type Rows struct {
	SQL string
	// Estimated is by column. After all the values come the Ends of each column that is.
	Estimated []bool
}

// Ends counts the DOUBLE columns of an estimate's intervals. They are the low and high ends of the one that
// holds together with all others, and then those of the one that is shown. All four are the value where it is exact.
const Ends = 4

// Write returns the statement's SQL. Its error is a plan.Unplannable.
func (s *Statement) Write(sources Sources, values plan.Values) (*Rows, error) {
	w := s.writer(sources, &values)
	rows := w.statement()
	if w.refused != 0 {
		w.fail("an estimate whose error cannot be carried to the output")
	}
	if w.failure != "" {
		return nil, w.failure
	}
	return rows, nil
}

// Liftable is plan.Query.Liftable for the whole statement. A literal must be so however its part is answered.
func (s *Statement) Liftable() map[int]*ast.Expr {
	w := s.writer(&supposed{}, nil)
	w.statement()
	if w.failure != "" {
		return nil
	}
	liftable := plan.LiftableIn(w.read)
	for _, p := range s.parts {
		own := p.Query.Liftable()
		maps.DeleteFunc(liftable, func(place int, _ *ast.Expr) bool { return p.places[place] && own[place] == nil })
	}
	return liftable
}

// supposed is the sources of a trial, whose SQL is never run. It answers all parts, with estimates, or none.
type supposed struct {
	answers bool
	asked   partSet
}

func (*supposed) Table([]string) string { return "t" }

func (s *supposed) Parts(parts ...*Part) (all []*Rows) {
	if !s.answers {
		return nil
	}
	for _, p := range parts {
		rows := &Rows{SQL: "t"}
		if !p.sorted {
			s.asked, rows.Estimated = s.asked|p.bit, p.aggregated
		}
		all = append(all, rows)
	}
	return all
}
