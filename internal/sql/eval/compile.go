package eval

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

// node is a compiled expression. A nil one stands for an expression that is declined.
type node struct {
	typ row.Type
	run func(*chunk) vector
	// untyped marks a bare NULL, and text a string literal. Both take their type from what they meet.
	untyped bool
	text    *ast.Expr
	// fixed marks a constant.
	fixed bool
	// column is set where the values are those of a column as they lie, and sieve for some conditions on such.
	column func(*chunk) *row.Column
	sieve  sieve
}

type compiler struct {
	*Evaluator
	schema row.Schema
	// folding is true inside a constant, which goes to the engine whole or not at all.
	folding bool
}

func (c *compiler) compileAll(exprs []*ast.Expr) []*node {
	nodes := make([]*node, len(exprs))
	for i, e := range exprs {
		if nodes[i] = c.compile(e); nodes[i] == nil {
			return nil
		}
	}
	return nodes
}

func (c *compiler) compile(e *ast.Expr) *node {
	switch e.Kind {
	case ast.Column:
		at, r := c.schema.Index(e.Name), &reader{}
		if at < 0 || !holdable(c.schema[at].Type) {
			return nil
		}
		column := func(c *chunk) *row.Column { return &c.batch.Columns[at] }
		return &node{typ: c.schema[at].Type, column: column, run: func(c *chunk) vector { return r.read(column(c), c) }}
	case ast.Number:
		return number(e.Name)
	case ast.String:
		n := constant(row.String.Type(), vector{texts: []string{e.Name}})
		n.text = e
		return n
	case ast.Unknown:
		return nil
	case ast.Keyword:
		return keyword(e)
	}
	if c.folding || e.Find(func(part *ast.Expr) bool { return part.Kind == ast.Column || part.Kind == ast.Unknown }) != nil {
		return c.operation(e)
	}
	c.folding = true
	n := c.operation(e)
	c.folding = false
	if n != nil {
		return settle(n)
	}
	return c.fold(e)
}

func (c *compiler) operation(e *ast.Expr) *node {
	if rewritten := expand(e); rewritten != nil {
		return c.compile(rewritten)
	}
	build := builder(e)
	if build == nil || len(e.Args) == 0 || e.Filter != nil || e.Distinct {
		return nil
	}
	if args := c.compileAll(e.Args); args != nil {
		return build(c, e.Name, args)
	}
	return nil
}

// builder returns what compiles an expression of this form from its arguments, or nil.
func builder(e *ast.Expr) func(c *compiler, name string, args []*node) *node {
	switch {
	case e.Is(ast.Infix, "AND", "OR"), e.Is(ast.Prefix, "NOT"):
		return (*compiler).logic
	case e.Is(ast.Infix, "=", "<>", "<", "<=", ">", ">=") && len(e.Args) == 2:
		return (*compiler).compare
	case e.Is(ast.Infix, "+", "-", "*", "/", "//", "%") && len(e.Args) == 2:
		return (*compiler).arithmetic
	case e.Is(ast.Postfix, "IS NULL", "IS NOT NULL"):
		return (*compiler).isNull
	case e.Kind == ast.In:
		return (*compiler).in
	case e.Kind == ast.Case:
		return (*compiler).choose
	case e.Kind == ast.Cast:
		return (*compiler).cast
	case e.Is(ast.Call, "coalesce", "greatest", "least"):
		return (*compiler).pick
	case e.Is(ast.Call, "abs", "floor", "ceil", "round"), e.Is(ast.Prefix, "-"):
		return (*compiler).numeric
	case e.Is(ast.Call, "date_trunc", "epoch"), e.Kind == ast.Call && timeParts[e.Name] != nil:
		return (*compiler).time
	}
	return nil
}

// expand writes out the engine's macros: nullif, and those for the error of an exact value.
func expand(e *ast.Expr) *ast.Expr {
	switch {
	case e.Is(ast.Call, "nullif") && len(e.Args) == 2:
		return &ast.Expr{Kind: ast.Case, Args: []*ast.Expr{ast.Op("=", e.Args...), ast.Null, e.Args[0]}}
	case len(e.Args) != 1:
	case e.Is(ast.Call, "lower_bound", "upper_bound"):
		return ast.CastTo(e.Args[0], "DOUBLE")
	case e.Is(ast.Call, "absolute_error", "relative_error"):
		return ast.When(&ast.Expr{Kind: ast.Postfix, Name: "IS NOT NULL", Args: e.Args}, &ast.Expr{Kind: ast.Number, Name: "0e0"})
	}
	return nil
}

// constant repeats the one value of a vector.
func constant(typ row.Type, one vector) *node {
	all, size := one, 1
	return &node{typ: typ, fixed: true, run: func(c *chunk) vector {
		n := len(c.rows)
		if n > size {
			all, size = vector{repeat(one.ints, c), repeat(one.floats, c), repeat(one.texts, c), repeat(one.nulls, c)}, n
		}
		out := vector{ints: all.ints[:n*len(one.ints)], floats: all.floats[:n*len(one.floats)], texts: all.texts[:n*len(one.texts)]}
		if one.null(0) {
			out.nulls = all.nulls[:n]
		}
		return out
	}}
}

// repeat gives each of a chunk's rows the one value, if there is one.
func repeat[T value | bool](one []T, c *chunk) (all []T) {
	if len(one) > 0 {
		for i := range sized(&all, c) {
			all[i] = one[0]
		}
	}
	return all
}

// once runs a node that reads no column.
func once(n *node) (v vector, ok bool) {
	c := &chunk{rows: []int32{0}}
	v = n.run(c)
	return v, !c.declined
}

// settle works out, once, a node that reads no column.
func settle(n *node) *node {
	if v, ok := once(n); ok {
		return constant(n.typ, v)
	}
	return nil
}

// fold has the engine work out a constant, such as a time less an interval.
func (c *compiler) fold(e *ast.Expr) *node {
	// Asked for an IN alone, the engine stops at the first match. Within a query it may go on to a bad literal.
	if e.Find(func(part *ast.Expr) bool { return part.Kind == ast.In }) != nil {
		return nil
	}
	sql := e.SQL()
	if _, asked := c.folded[sql]; !asked && len(c.folded) < maxFolds {
		c.folded[sql] = nil
		if b, err := c.db.Query(c.ctx, "SELECT "+sql); err == nil && b.Len() == 1 {
			c.folded[sql] = &b.Columns[0]
		}
	}
	// The type of a NULL in a result may not be the one that it had in the expression.
	column := c.folded[sql]
	if column == nil || column.IsNull(0) || !holdable(column.Type) {
		return nil
	}
	return settle(&node{typ: column.Type, run: func(c *chunk) vector { return new(reader).read(column, c) }})
}

// maxFolds is the number of statements past which the engine is quicker at the whole job.
const maxFolds = 4

func null(typ row.Type) *node {
	one := byValue(typ, vector{ints: []int64{0}}, vector{floats: []float64{0}}, vector{texts: []string{""}})
	one.nulls = []bool{true}
	return constant(typ, one)
}

func integer(typ row.Type, v int64) *node { return constant(typ, vector{ints: []int64{v}}) }

func keyword(e *ast.Expr) *node {
	switch e.Name {
	case ast.True.Name, ast.False.Name:
		return integer(row.Bool.Type(), truth(e.Name == ast.True.Name))
	case ast.Null.Name:
		n := null(row.Type{})
		n.untyped = true
		return n
	}
	return nil
}

var plainNumber = regexp.MustCompile(`^-?(\d*)(\.\d*)?([eE][-+]?\d+)?$`)

func number(text string) *node {
	parts := plainNumber.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	if parts[3] != "" {
		v, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil
		}
		return constant(row.Float64.Type(), vector{floats: []float64{v}})
	}
	v, err := strconv.ParseInt(strings.Replace(text, ".", "", 1), 10, 64)
	switch {
	case err != nil || len(text) > 18:
		return nil
	case parts[2] != "":
		return integer(row.Type{Kind: row.Decimal, Precision: uint8(len(parts[1]) + len(parts[2]) - 1), Scale: uint8(len(parts[2]) - 1)}, v)
	case v < math.MinInt32 || v > math.MaxInt32:
		return integer(row.Int64.Type(), v)
	}
	return integer(row.Int32.Type(), v)
}

func allOf(nodes []*node, kind row.Kind) bool {
	return !slices.ContainsFunc(nodes, func(n *node) bool { return n.typ.Kind != kind })
}
