package plan

import (
	"slices"

	"github.com/stratad/stratad/internal/sql/ast"
)

// Factored is a block in two stages, for totals and rollups. They cannot keep sum(units * products.cost), since
// products may change. But the first stage can be sum(units) by the cost, and the second multiplies and adds up.
type Factored struct {
	// First has the block's groups, and then the factors.
	First Block
	// Second has each of the block's aggregates, as aggregates of First's result. A sum may have a wider type.
	Second []*ast.Expr
	// Doubts are conditions on that result. If a group meets one, NULLs keep the stages from giving the block.
	Doubts []*ast.Expr
}

// term is a product of the fact's own values and a factor that its keys settle. Either may be nil, for 1.
type term struct{ own, factor *ast.Expr }

// Factor returns nil unless an aggregate needs the two stages, and the others allow them.
func (a *Block) Factor() *Factored {
	if a.Joins == nil {
		return nil
	}
	f := &Factored{First: Block{Table: a.Table, Filter: a.Filter, Groups: slices.Clone(a.Groups), Joins: a.Joins}}
	needed := false
	for _, call := range a.Aggregates {
		if call.Distinct || len(call.Args) > 1 || !call.Is(ast.Call, "count_star", "count", "sum", "avg", "min", "max") {
			return nil
		}
		first := func(name string, args ...*ast.Expr) *ast.Expr {
			own := &ast.Expr{Kind: ast.Call, Name: name, Args: args, Filter: call.Filter}
			return ast.Col(AggregateColumn(intern(&f.First.Aggregates, own)))
		}
		var terms []term
		if call.Is(ast.Call, "sum", "avg") && call.Args[0].HasJoined() && readsOwn(call.Args[0]) {
			terms = expand(call.Args[0])
		}
		switch {
		case terms != nil:
			needed = true
			sum, count := f.stages(terms, first)
			f.Second = append(f.Second, second(call.Name, sum, count))
		case call.Name == "avg":
			f.Second = append(f.Second, second("avg", first("sum", call.Args...), first("count", call.Args...)))
		default:
			f.Second = append(f.Second, second(call.Name, first(call.Name, call.Args...), nil))
		}
	}
	if !needed {
		return nil
	}
	return f
}

// second returns an aggregate from its values in the first stage's groups. Those of an average are sums, with counts.
func second(name string, value, count *ast.Expr) *ast.Expr {
	switch name {
	case "count", "count_star":
		return ast.CastTo(ast.Fn("coalesce", ast.Fn("sum", value), &ast.Expr{Kind: ast.Number, Name: "0"}), "BIGINT")
	case "avg":
		return ast.Op("/", ast.CastTo(ast.Fn("sum", value), "DOUBLE"), ast.CastTo(ast.Fn("sum", count), "DOUBLE"))
	}
	return ast.Fn(name, value)
}

// stages returns the sum of some terms in a group of the first stage, and the count of its rows that have a value.
func (f *Factored) stages(terms []term, first func(name string, args ...*ast.Expr) *ast.Expr) (sum, count *ast.Expr) {
	var owns []*ast.Expr
	for _, t := range terms {
		if t.own != nil {
			intern(&owns, t.own)
		}
	}
	count = first("count", owns[0])
	// A NULL in one term drops its row from the others too.
	for i := 0; i < len(owns) && len(owns) > 1; i++ {
		f.Doubts = append(f.Doubts, ast.Op("<>", first("count", owns[i]), first("count_star")))
	}
	for _, t := range terms {
		value := count
		if t.own != nil {
			value = first("sum", t.own)
		}
		if t.factor != nil {
			value = ast.Op("*", value, ast.Col(GroupColumn(intern(&f.First.Groups, t.factor))))
		}
		sum = combine("+", sum, value)
	}
	return sum, ast.When(&ast.Expr{Kind: ast.Postfix, Name: "IS NOT NULL", Args: []*ast.Expr{sum}}, count)
}

// readsOwn reports whether an expression has a column of the fact, other than in a join's keys.
func readsOwn(e *ast.Expr) bool {
	return e.Kind == ast.Column || (e.Kind != ast.Joined && slices.ContainsFunc(e.Args, readsOwn))
}

// expand multiplies an expression out, or returns nil if it is no sum of a few terms.
func expand(e *ast.Expr) (terms []term) {
	const mostTerms = 8
	switch {
	case !readsOwn(e):
		return []term{{factor: e}}
	case !e.HasJoined():
		return []term{{own: e}}
	case e.Is(ast.Cast, "DOUBLE"):
		return scaled(expand(e.Args[0]), &ast.Expr{Kind: ast.Number, Name: "1e0"})
	case e.Is(ast.Prefix, "-"):
		return scaled(expand(e.Args[0]), minusOne)
	case !e.Is(ast.Infix, "+", "-", "*", "/") || len(e.Args) != 2:
		return nil
	}
	left, right := expand(e.Args[0]), expand(e.Args[1])
	switch {
	case left == nil || right == nil || len(left)*len(right) > mostTerms:
	case e.Name == "+":
		terms = slices.Concat(left, right)
	case e.Name == "-":
		terms = slices.Concat(left, scaled(right, minusOne))
	case e.Name == "*":
		for _, x := range left {
			for _, y := range right {
				terms = append(terms, term{combine("*", x.own, y.own), combine("*", x.factor, y.factor)})
			}
		}
	case !readsOwn(e.Args[1]):
		terms = scaled(left, ast.Op("/", &ast.Expr{Kind: ast.Number, Name: "1e0"}, e.Args[1]))
	}
	return terms
}

var minusOne = &ast.Expr{Kind: ast.Number, Name: "-1"}

func scaled(terms []term, by *ast.Expr) []term {
	for i := range terms {
		terms[i].factor = combine("*", terms[i].factor, by)
	}
	return terms
}

// combine applies an operator to those of its operands that are not nil.
func combine(operator string, x, y *ast.Expr) *ast.Expr {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return ast.Op(operator, x, y)
}
