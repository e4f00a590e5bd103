package estimate

import (
	"math"
	"regexp"
	"strconv"

	"github.com/stratad/stratad/internal/plan"
	"github.com/stratad/stratad/internal/sqlast"
)

// Formula is arithmetic over aggregates, of the kind that can be given an interval.
type Formula struct {
	op   operation
	args []*Formula
	// aggregate is for opAggregate, and number for opConstant. The other operations have two arguments.
	aggregate int
	number    float64
}

type operation uint8

const (
	opConstant operation = iota
	opAggregate
	opAdd
	opSubtract
	opMultiply
	opDivide
	opPower
	opLog
	opAbs
	opRound
	opNullIf
	opCoalesce
)

var (
	binaryOperations = map[string]operation{
		"+": opAdd, "-": opSubtract, "*": opMultiply, "/": opDivide, "nullif": opNullIf, "coalesce": opCoalesce, "ifnull": opCoalesce,
		"pow": opPower, "power": opPower, "^": opPower, "**": opPower,
	}
	decimalScale = regexp.MustCompile(`^DECIMAL\(\d+,(\d+)\)$`)
)

func constant(v float64) *Formula { return &Formula{op: opConstant, number: v} }

// maxFormulaDepth bounds the work of an interval, which linearises each divisor again.
const maxFormulaDepth = 10

// ReadFormula reads an expression of an aggregation's groups, or returns nil if it is no formula.
func ReadFormula(e *sqlast.Expr) *Formula { return readFormula(e, maxFormulaDepth) }

func readFormula(e *sqlast.Expr, depth int) *Formula {
	if depth < 0 {
		return nil
	}
	if i, ok := plan.AggregateOf(e); ok {
		return &Formula{op: opAggregate, aggregate: i}
	}
	if v, err := strconv.ParseFloat(e.Name, 64); e.Kind == sqlast.Number && err == nil {
		return constant(v)
	}
	args := make([]*Formula, len(e.Args))
	for i, arg := range e.Args {
		if args[i] = readFormula(arg, depth-1); args[i] == nil {
			return nil
		}
	}
	switch len(args) {
	case 1:
		return readUnary(e, args[0])
	case 2:
		op, ok := binaryOperations[e.Name]
		switch fixed := args[1].op == opConstant; {
		case e.Is(sqlast.Call, "round") && fixed:
			return rounded(args[0], args[1].number)
		case ok && (fixed || op <= opDivide):
			return &Formula{op: op, args: args}
		}
	}
	return nil
}

func readUnary(e *sqlast.Expr, arg *Formula) *Formula {
	with := func(op operation, v float64) *Formula { return &Formula{op: op, args: []*Formula{arg, constant(v)}} }
	switch scale := decimalScale.FindStringSubmatch(e.Name); {
	case e.Is(sqlast.Cast, "DOUBLE", "FLOAT"), e.Is(sqlast.Prefix, "+"):
		return arg
	case e.Is(sqlast.Cast, "INTEGER", "BIGINT", "HUGEINT"), e.Is(sqlast.Call, "round"):
		return rounded(arg, 0)
	case e.Is(sqlast.Cast, "DECIMAL"):
		return rounded(arg, 3)
	case e.Kind == sqlast.Cast && scale != nil:
		places, _ := strconv.Atoi(scale[1])
		return rounded(arg, float64(places))
	case e.Is(sqlast.Prefix, "-"):
		return with(opMultiply, -1)
	case e.Is(sqlast.Call, "sqrt"):
		return with(opPower, 0.5)
	case e.Is(sqlast.Call, "ln"):
		return with(opLog, math.E)
	case e.Is(sqlast.Call, "log", "log10"):
		return with(opLog, 10)
	case e.Is(sqlast.Call, "abs"):
		return with(opAbs, 0)
	}
	return nil
}

func rounded(f *Formula, places float64) *Formula {
	if f.op == opConstant {
		return constant(roundTo(f.number, places))
	}
	return &Formula{op: opRound, args: []*Formula{f, constant(places)}}
}

func roundTo(v, places float64) float64 {
	unit := math.Pow(10, places)
	return math.Round(v*unit) / unit
}

// value returns the formula for a group with no rounding, and NULL as NaN.
func (f *Formula) value(leaves []*leaf, group int) float64 {
	switch f.op {
	case opConstant:
		return f.number
	case opAggregate:
		return leaves[f.aggregate].values[group]
	}
	x, y := f.args[0].value(leaves, group), f.args[1].value(leaves, group)
	switch {
	case f.op == opAdd:
		return x + y
	case f.op == opSubtract:
		return x - y
	case f.op == opMultiply:
		return x * y
	case f.op == opDivide:
		return x / y
	case f.op == opPower:
		return math.Pow(x, y)
	case f.op == opLog:
		return math.Log(x) / math.Log(y)
	case f.op == opAbs:
		return math.Abs(x)
	case f.op == opNullIf && x == y:
		return math.NaN()
	case f.op == opCoalesce && math.IsNaN(x):
		return y
	}
	return x
}

// slopes returns how fast the formula changes with each of its two arguments, at their values.
func (f *Formula) slopes(x, y float64) (dx, dy float64) {
	switch f.op {
	case opAdd:
		return 1, 1
	case opSubtract:
		return 1, -1
	case opMultiply:
		return y, x
	case opDivide:
		return 1 / y, -x / (y * y)
	case opPower:
		return y * math.Pow(x, y-1), 0
	case opLog:
		return 1 / (x * math.Log(y)), 0
	case opAbs:
		return math.Copysign(1, x), 0
	}
	return 1, 0
}

// curved returns the argument near whose zero the formula is far from a straight line, or nil.
func (f *Formula) curved() *Formula {
	switch f.op {
	case opDivide:
		return f.args[1]
	case opPower, opLog, opAbs:
		return f.args[0]
	}
	return nil
}
