package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// Block is one aggregation of a table's rows, and the unit of routing. Its result has a row for each
// group, with the columns that GroupColumn and AggregateColumn name.
type Block struct {
	Table      []string
	Filter     *ast.Expr
	Groups     []*ast.Expr
	Aggregates []*ast.Expr
	// Joins has what its ast.Joined columns are read from. A join's keys depend only on those before it.
	Joins []*Join
}

// Aggregation is a block and the outer query over its groups.
type Aggregation struct {
	Block
	Steps   []Step
	Outputs []*ast.Expr
}

// Step filters, orders and cuts the groups, in that order. Any part may be absent.
type Step struct {
	Filter        *ast.Expr
	OrderBy       []ast.Order
	Limit, Offset *ast.Expr
}

// Unplannable says why a query is not an aggregation that we know.
type Unplannable string

func (u Unplannable) Error() string { return string(u) }

const aggregatePrefix = "#aggregate"

// GroupColumn names the column that holds the value of Groups[i].
func GroupColumn(i int) string { return "#group" + strconv.Itoa(i) }

// AggregateColumn names the column that holds the value of Aggregates[i].
func AggregateColumn(i int) string { return aggregatePrefix + strconv.Itoa(i) }

// AggregateOf returns the index of the aggregate that e refers to, if it is such a reference.
func AggregateOf(e *ast.Expr) (int, bool) {
	number, ok := strings.CutPrefix(e.Name, aggregatePrefix)
	i, err := strconv.Atoi(number)
	return i, ok && err == nil && e.Kind == ast.Column
}

// HasAggregate reports whether an expression of the groups depends on an aggregate.
func HasAggregate(e *ast.Expr) bool {
	return e.Find(func(part *ast.Expr) bool {
		_, ok := AggregateOf(part)
		return ok
	}) != nil
}

// QCS returns the expressions that the query groups and filters rows by.
func (a *Block) QCS() []*ast.Expr {
	return append(slices.Clone(a.Groups), a.Filter.Conjuncts()...)
}

// Spell writes an expression of the groups as the query's author would know it.
func (a *Block) Spell(e *ast.Expr) string {
	return strings.ReplaceAll(e.Replace(func(part *ast.Expr) *ast.Expr {
		if i, ok := AggregateOf(part); ok {
			return a.Aggregates[i]
		}
		for i, group := range a.Groups {
			if part.Is(ast.Column, GroupColumn(i)) {
				return group
			}
		}
		return nil
	}).String(), "count_star()", "count(*)")
}

// GroupSQL returns a relation with a row for each group of the rows of from that pass the filter.
// groups and aggregates stand for the aggregation's own, over from's columns.
func GroupSQL(from string, filter *ast.Expr, groups, aggregates []*ast.Expr) string {
	var items, ordinals []string
	for i, e := range groups {
		items, ordinals = append(items, e.SQL()+" AS "+ast.Ident(GroupColumn(i))), append(ordinals, strconv.Itoa(i+1))
	}
	for i, e := range aggregates {
		items = append(items, e.SQL()+" AS "+ast.Ident(AggregateColumn(i)))
	}
	if ordinals == nil {
		ordinals = []string{"()"}
	}
	return fmt.Sprintf("(SELECT %s FROM %s WHERE %s GROUP BY %s)",
		strings.Join(items, ", "), from, filter.SQL(), strings.Join(ordinals, ", "))
}

// FinishSQL returns the query that applies the steps to a relation of the groups, and gives the outputs.
func FinishSQL(groups string, steps []Step, outputs []*ast.Expr) string {
	for _, step := range steps[:len(steps)-1] {
		groups = "(SELECT * FROM " + groups + step.sql() + ")"
	}
	return "SELECT " + ast.List(outputs) + " FROM " + groups + steps[len(steps)-1].sql()
}

func (s Step) sql() string {
	var b strings.Builder
	if s.Filter != nil {
		b.WriteString(" WHERE " + s.Filter.SQL())
	}
	separator := " ORDER BY "
	for _, order := range s.OrderBy {
		b.WriteString(separator + order.SQL())
		separator = ", "
	}
	if s.Limit != nil {
		b.WriteString(" LIMIT " + s.Limit.SQL())
	}
	if s.Offset != nil {
		b.WriteString(" OFFSET " + s.Offset.SQL())
	}
	return b.String()
}

// Map returns the step with its filter and sort keys rewritten.
func (s Step) Map(rewrite func(*ast.Expr) *ast.Expr) Step {
	s.Filter, s.OrderBy = rewrite(s.Filter), slices.Clone(s.OrderBy)
	for i := range s.OrderBy {
		s.OrderBy[i].Expr = rewrite(s.OrderBy[i].Expr)
	}
	return s
}

// Cuts reports whether the step keeps only some of the groups in order.
func (s Step) Cuts() bool { return s.Limit != nil || s.Offset != nil }
