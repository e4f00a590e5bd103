package plan

import (
	"slices"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/bound"
)

// IN and EXISTS are joins to the distinct keys of a subquery, of which only the match is read.

// mark returns the value of an IN or an EXISTS.
func (b *builder) mark(op *bound.Operator, left, right *relation) *ast.Expr {
	_, correlated := reads(right.Filter, right.inputs...)
	in, matched := b.match(left, right, b.conditions(op, left, right))
	tested := 0
	for _, c := range op.Conditions {
		if c.Comparison != notDistinct {
			tested++
		}
	}
	if tested == 0 || b.failure != "" {
		return matched
	}
	// With no match, an IN is NULL if a NULL could have been one.
	otherwise := &ast.Expr{Kind: ast.Unknown, Name: "a negated subquery that is matched by more than one equality"}
	if len(op.Conditions) == 1 && len(in.keys) == 1 && !correlated && !in.single {
		isNull := &ast.Expr{Kind: ast.Postfix, Name: "IS NULL", Args: []*ast.Expr{in.keys[0].Outer}}
		unknown := ast.Op("OR", in.column(HasNullColumn), ast.And(isNull, ast.Not(in.column(EmptyColumn))))
		otherwise = ast.When(ast.Not(unknown), ast.False)
	}
	value := &ast.Expr{Kind: ast.Case, Args: []*ast.Expr{matched, ast.True, otherwise}}
	b.matched[value] = matched
	return value
}

// match joins the right side to the left, and returns the condition that a row has any match there. That is never NULL.
func (b *builder) match(left, right *relation, on conditions) (*input, *ast.Expr) {
	pooled := conditions{ast.And(right.Filter, on.filter), slices.Concat(right.equalities, on.equalities)}
	keys, rest := pooled.keys(right.inputs)
	var own, outer []*ast.Expr
	for _, part := range rest.Conjuncts() {
		switch these, others := reads(part, right.inputs...); {
		case !others:
			own = append(own, part)
		case !these:
			outer = append(outer, isTrue(part))
		case right.alone():
			return right.inputs[0], attach(left, right, on) // the one row that the keys find is tested
		default:
			b.fail(tooCorrelated)
		}
	}
	if len(keys) == 0 {
		b.fail(tooCorrelated)
		return nil, nil
	}
	right.Filter = ast.And(own...)
	if !right.alone() || right.inputs[0].subquery == nil {
		right = b.distinctKeys(right, keys)
	}
	in := right.inputs[0]
	in.optional, in.repeats, in.keys, in.filter = true, true, keys, right.Filter
	left.inputs = append(slices.Clip(left.inputs), in)
	return in, ast.And(append(outer, in.found())...)
}

// distinctKeys returns a subquery that groups a relation by some keys, and points those at its columns.
func (b *builder) distinctKeys(r *relation, keys []Key) *relation {
	values := make([]bound.Value, len(keys))
	for i, key := range keys {
		values[i].Expr = key.Own
	}
	r.columns = r.groupBy(values)
	r = b.subquery(r)
	for i := range keys {
		keys[i].Own = r.columns[i].Expr
	}
	return r
}
