package estimate

import "math"

// Formula is arithmetic over aggregates, of the kind that can be given an interval.
type Formula struct {
	op   operation
	args []*Formula
	// aggregate is for opAggregate, and number for opConstant. The other operations have two arguments.
	// For opRound, number is the most that the rounding can move a value.
	aggregate int
	number    float64
	// rising is the operation itself, where it never falls as its first argument rises. It then maps bounds to bounds.
	rising func(float64) float64
	// test is a difference whose sign picks one of the arguments. For opCase, that is the first if it holds.
	test  *Formula
	holds func(float64) bool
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
	opExp
	opGreatest
	opLeast
	opCase
)

// value returns the formula for a group with no rounding, and NULL as NaN.
func (f *Formula) value(leaves []*leaf, group int) float64 {
	switch f.op {
	case opConstant:
		return f.number
	case opAggregate:
		return leaves[f.aggregate].values[group]
	}
	if f.test != nil {
		return f.picked(leaves, group).value(leaves, group)
	}
	x, y := f.args[0].value(leaves, group), f.args[1].value(leaves, group)
	switch {
	case f.op == opExp:
		return math.Exp(x)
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

// picked returns the argument that the test picks in a group.
func (f *Formula) picked(leaves []*leaf, group int) *Formula {
	var first bool
	switch d := f.test.value(leaves, group); {
	case f.op == opCase:
		first = f.holds(d)
	case math.IsNaN(d): // greatest and least pass over NULL
		first = !math.IsNaN(f.args[0].value(leaves, group))
	default:
		first = (d > 0) == (f.op == opGreatest)
	}
	if first {
		return f.args[0]
	}
	return f.args[1]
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
	case opExp:
		return math.Exp(x), 0
	case opAbs:
		return math.Copysign(1, x), 0
	}
	return 1, 0
}

// curved returns the part near whose zero the formula is far from a straight line, or nil.
func (f *Formula) curved() *Formula {
	switch f.op {
	case opDivide:
		return f.args[1]
	case opPower, opLog, opAbs:
		return f.args[0]
	case opNullIf:
		return apply(opSubtract, f.args...)
	}
	return f.test
}
