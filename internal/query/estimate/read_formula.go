package estimate

import (
	"math"
	"regexp"
	"strconv"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/plan"
)

var (
	binaryOperations = map[string]operation{
		"+": opAdd, "-": opSubtract, "*": opMultiply, "/": opDivide,
		"nullif": opNullIf, "coalesce": opCoalesce, "ifnull": opCoalesce,
		"pow": opPower, "power": opPower, "^": opPower, "**": opPower, "greatest": opGreatest, "least": opLeast,
	}
	roundings = map[string]func(float64) float64{
		"round": math.Round, "round_even": math.RoundToEven,
		"floor": math.Floor, "ceil": math.Ceil, "ceiling": math.Ceil, "trunc": math.Trunc,
	}
	// comparisons are of the left side less the right. None holds for NULL.
	comparisons = map[string]func(float64) bool{
		"=": func(d float64) bool { return d == 0 }, "<>": func(d float64) bool { return d < 0 || d > 0 },
		"<": func(d float64) bool { return d < 0 }, "<=": func(d float64) bool { return d <= 0 },
		">": func(d float64) bool { return d > 0 }, ">=": func(d float64) bool { return d >= 0 },
	}
	logBases     = map[string]float64{"ln": math.E, "log": 10, "log10": 10, "log2": 2}
	integerType  = regexp.MustCompile(`^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|INT2|INT64)$`)
	decimalScale = regexp.MustCompile(`^DECIMAL\(\d+(?:,(\d+))?\)$`)
)

func constant(v float64) *Formula { return &Formula{op: opConstant, number: v} }

func apply(op operation, args ...*Formula) *Formula { return &Formula{op: op, args: args} }

// maxFormulaDepth bounds the work of an interval, which linearises each divisor again.
const maxFormulaDepth = 10

// IsFormula reports whether an expression of a block's groups is arithmetic that can be bounded.
func IsFormula(e *ast.Expr) bool { return readFormula(e, maxFormulaDepth) != nil }

// readFormula returns nil for an expression that is no formula.
func readFormula(e *ast.Expr, depth int) *Formula {
	if i, ok := plan.AggregateOf(e); ok {
		return &Formula{op: opAggregate, aggregate: i}
	}
	switch v, err := strconv.ParseFloat(e.Name, 64); {
	case e.Kind == ast.Number && err == nil:
		return constant(v)
	case e.Equal(ast.Null):
		return constant(math.NaN())
	case depth <= 0:
		return nil
	case e.Kind == ast.Case:
		return readCase(e.Args, depth)
	}
	switch args := readAll(e.Args, depth); len(args) {
	case 1:
		return readUnary(e, args[0])
	case 2:
		return readBinary(e, args[0], args[1])
	}
	return nil
}

// readAll returns nil unless each expression is a formula.
func readAll(exprs []*ast.Expr, depth int) []*Formula {
	formulas := make([]*Formula, len(exprs))
	for i, e := range exprs {
		if formulas[i] = readFormula(e, depth-1); formulas[i] == nil {
			return nil
		}
	}
	return formulas
}

// readCase reads a CASE whose conditions are comparisons, such as the guard against a zero divisor.
func readCase(parts []*ast.Expr, depth int) *Formula {
	if len(parts) == 1 {
		return readFormula(parts[0], depth-1)
	}
	holds := comparisons[parts[0].Name]
	if parts[0].Kind != ast.Infix || holds == nil || depth <= 0 {
		return nil
	}
	sides := readAll(parts[0].Args, depth)
	then, otherwise := readFormula(parts[1], depth-1), readCase(parts[2:], depth-1)
	if sides == nil || then == nil || otherwise == nil {
		return nil
	}
	return &Formula{op: opCase, args: []*Formula{then, otherwise}, test: apply(opSubtract, sides...), holds: holds}
}

func readBinary(e *ast.Expr, x, y *Formula) *Formula {
	switch op, ok := binaryOperations[e.Name]; {
	case roundings[e.Name] != nil && y.op == opConstant:
		return rounded(x, e.Name, y.number)
	case e.Is(ast.Infix, "//") && e.Args[0].Is(ast.Cast, "DOUBLE"):
		return apply(opDivide, x, y)
	case e.Is(ast.Infix, "//"):
		// It drops the fraction or not, by the types.
		return &Formula{op: opRound, args: []*Formula{apply(opDivide, x, y), constant(0)}, number: 1}
	case op == opGreatest || op == opLeast:
		return &Formula{op: op, args: []*Formula{x, y}, test: apply(opSubtract, x, y)}
	case ok && (y.op == opConstant || op <= opDivide):
		return apply(op, x, y)
	}
	return nil
}

func readUnary(e *ast.Expr, x *Formula) *Formula {
	switch {
	case e.Kind == ast.Cast:
		return readCast(e.Name, x)
	case e.Is(ast.Prefix, "+"):
		return x
	case e.Is(ast.Prefix, "-"):
		return apply(opMultiply, x, constant(-1))
	case e.Kind != ast.Call:
	case roundings[e.Name] != nil:
		return rounded(x, e.Name, 0)
	case logBases[e.Name] != 0:
		return apply(opLog, x, constant(logBases[e.Name]))
	case e.Name == "sqrt":
		return apply(opPower, x, constant(0.5))
	case e.Name == "exp":
		return &Formula{op: opExp, args: []*Formula{x, constant(0)}, rising: math.Exp}
	case e.Name == "abs":
		return apply(opAbs, x, constant(0))
	}
	return nil
}

func readCast(typ string, x *Formula) *Formula {
	switch scale := decimalScale.FindStringSubmatch(typ); {
	case typ == "DOUBLE" || typ == "FLOAT":
		return x
	case integerType.MatchString(typ):
		return rounded(x, "round", 0)
	case typ == "DECIMAL":
		return rounded(x, "round", 3)
	case scale != nil:
		places, _ := strconv.Atoi(scale[1]) // 0 where the type names no scale
		return rounded(x, "round", float64(places))
	}
	return nil
}

func rounded(x *Formula, how string, places float64) *Formula {
	unit := math.Pow(10, places)
	f := &Formula{op: opRound, args: []*Formula{x, constant(places)}, number: 1 / unit}
	f.rising = func(v float64) float64 { return roundings[how](v*unit) / unit }
	if how == "round" || how == "round_even" {
		f.number /= 2
	}
	if x.op == opConstant {
		return constant(f.rising(x.number))
	}
	return f
}
