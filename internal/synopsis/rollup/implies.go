package rollup

import (
	"math/big"
	"slices"

	"github.com/stratad/stratad/internal/sql/ast"
)

// residual returns what is left of a query's filter for rows that have passed the
// rollup's. It returns a part of the rollup's instead if the query does not imply that.
func residual(query, rollup *ast.Expr) (left []*ast.Expr, unmet *ast.Expr) {
	for _, needed := range rollup.Conjuncts() {
		if query == nil || !implies(query, needed) {
			return nil, needed
		}
	}
	return slices.DeleteFunc(query.Conjuncts(), func(part *ast.Expr) bool { return rollup != nil && implies(rollup, part) }), nil
}

// implies reports whether b is surely true of every row of which a is.
func implies(a, b *ast.Expr) bool {
	each := func(args []*ast.Expr, holds func(*ast.Expr) bool) bool {
		return !slices.ContainsFunc(args, func(arg *ast.Expr) bool { return !holds(arg) })
	}
	fromPart := func(part *ast.Expr) bool { return implies(part, b) }
	toPart := func(part *ast.Expr) bool { return implies(a, part) }
	switch {
	case a.Equal(b):
		return true
	case b.Is(ast.Infix, "AND"):
		return each(b.Args, toPart)
	case a.Is(ast.Infix, "OR"):
		return each(a.Args, fromPart)
	case a.Is(ast.Infix, "AND"):
		return slices.ContainsFunc(a.Args, fromPart)
	case a.Kind == ast.In:
		return each(equalities(a), fromPart)
	case b.Is(ast.Infix, "OR"):
		return slices.ContainsFunc(b.Args, toPart)
	case b.Kind == ast.In:
		return slices.ContainsFunc(equalities(b), toPart)
	}
	given, ok := readComparison(a)
	if b.Is(ast.Postfix, "IS NOT NULL") {
		return ok && given.subject.Equal(b.Args[0])
	}
	needed, both := readComparison(b)
	return ok && both && given.implies(needed)
}

func equalities(in *ast.Expr) []*ast.Expr {
	var all []*ast.Expr
	for _, value := range in.Args[1:] {
		all = append(all, ast.Op("=", in.Args[0], value))
	}
	return all
}

// comparison sets an expression against a constant, and passes the values below it, at it or above it.
type comparison struct {
	subject, constant *ast.Expr
	below, at, above  bool
}

var comparisons = map[string]comparison{
	"<": {below: true}, "<=": {below: true, at: true}, "=": {at: true},
	">": {above: true}, ">=": {above: true, at: true}, "<>": {below: true, above: true},
}

func readComparison(e *ast.Expr) (comparison, bool) {
	c, ok := comparisons[e.Name]
	if !ok || e.Kind != ast.Infix {
		return c, false
	}
	if c.subject, c.constant = e.Args[0], e.Args[1]; c.subject.Columns() == nil {
		c.subject, c.constant, c.below, c.above = c.constant, c.subject, c.above, c.below
	}
	return c, c.constant.Columns() == nil
}

func (c comparison) implies(o comparison) bool {
	if !c.subject.Equal(o.subject) {
		return false
	}
	order, known := compareConstants(c.constant, o.constant)
	switch {
	case !known:
		return false
	case order < 0:
		return !c.above && o.below
	case order > 0:
		return !c.below && o.above
	}
	return (o.below || !c.below) && (o.at || !c.at) && (o.above || !c.above)
}

// compareConstants knows the order of numbers, unless rounding to the column's type could make them equal.
func compareConstants(a, b *ast.Expr) (order int, known bool) {
	x, y := number(a), number(b)
	if x == nil || y == nil {
		return 0, a.Equal(b)
	}
	roughX, _ := x.Float32()
	roughY, _ := y.Float32()
	return x.Cmp(y), x.Cmp(y) == 0 || roughX != roughY
}

func number(e *ast.Expr) *big.Float {
	if e.Is(ast.Prefix, "-") {
		if n := number(e.Args[0]); n != nil {
			return n.Neg(n)
		}
	}
	if e.Kind != ast.Number {
		return nil
	}
	n, _, _ := big.ParseFloat(e.Name, 10, 256, big.ToNearestEven) // nil if it cannot be read
	return n
}
