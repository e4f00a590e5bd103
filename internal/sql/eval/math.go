package eval

import (
	"math"

	"github.com/stratad/stratad/internal/row"
)

func (c *compiler) arithmetic(operator string, args []*node) *node {
	if !args[0].typ.Numeric() || !args[1].typ.Numeric() {
		return nil
	}
	if operator == "/" {
		args = []*node{c.convert(args[0], row.Float64.Type()), c.convert(args[1], row.Float64.Type())}
	} else {
		args = c.unify(args, false)
	}
	switch {
	case args == nil || args[0] == nil || args[1] == nil:
	case args[0].typ.Float() && operator != "%": // a zero divisor is declined, so // is /
		return floatArithmetic(operator, args[0], args[1])
	case args[0].typ.Integer() && args[0].typ.Kind >= row.Int32:
		return intArithmetic(operator, args[0], args[1])
	}
	return nil
}

func floatArithmetic(operator string, left, right *node) *node {
	var floats []float64
	var nulls []bool
	return &node{typ: left.typ, run: func(c *chunk) vector {
		l, r, out := left.run(c), right.run(c), sized(&floats, c)
		a, b := l.floats[:len(out)], r.floats[:len(out)]
		for i := range out {
			switch operator[0] {
			case '+':
				out[i] = a[i] + b[i]
			case '-':
				out[i] = a[i] - b[i]
			case '*':
				out[i] = a[i] * b[i]
			default:
				out[i] = a[i] / b[i]
			}
		}
		v := vector{floats: out, nulls: either(&nulls, c, l.nulls, r.nulls)}
		for i, null := range v.nulls {
			if null {
				out[i] = 0
			}
		}
		c.finite(out)
		return v
	}}
}

// intArithmetic declines early: its operands are too small to overflow 64 bits.
func intArithmetic(operator string, left, right *node) *node {
	var ints []int64
	var nulls []bool
	return &node{typ: left.typ, run: func(c *chunk) vector {
		l, r, out := left.run(c), right.run(c), sized(&ints, c)
		a, b, v := l.ints[:len(out)], r.ints[:len(out)], vector{ints: out, nulls: either(&nulls, c, l.nulls, r.nulls)}
		c.within(a, math.MaxInt64/2)
		c.within(b, math.MaxInt64/2)
		for i := range out {
			switch op := operator[0]; {
			case op == '+':
				out[i] = a[i] + b[i]
			case op == '-':
				out[i] = a[i] - b[i]
			case op == '*':
				out[i] = a[i] * b[i]
				c.declined = c.declined || math.Abs(float64(a[i])*float64(b[i])) > math.MaxInt64/2
			case b[i] == 0 || b[i] == -1: // the least integer over -1 overflows, even for its remainder
				out[i], c.declined = 0, c.declined || !v.null(i)
			case op == '/':
				out[i] = a[i] / b[i]
			default:
				out[i] = a[i] % b[i]
			}
		}
		c.within(out, mostOf(left.typ))
		return v
	}}
}

func negative[T int64 | float64](v T) T { return -v }

var floatFunctions = map[string]func(float64) float64{"-": negative[float64], "abs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "round": math.Round}

// numeric compiles the functions of one number.
func (c *compiler) numeric(name string, args []*node) *node {
	n, f := args[0], floatFunctions[name]
	switch {
	case name == "round" && len(args) == 2 && n.typ.Float() && args[1].fixed && args[1].typ.Kind == row.Int32:
		places, _ := once(args[1])
		if places.null(0) || places.ints[0] < 0 || places.ints[0] > 15 {
			return nil
		}
		unit := math.Pow10(int(places.ints[0]))
		return mapFloats(n, func(v float64) float64 { return math.Round(v*unit) / unit })
	case len(args) != 1:
	case n.typ.Float():
		return mapFloats(n, f)
	case n.typ.Integer() && name == "-" && !n.fixed: // the parser may fold the sign into a literal, and narrow its type
		return mapInts(n, n.typ, mostOf(n.typ), negative[int64])
	case n.typ.Integer() && name == "abs":
		return mapInts(n, n.typ, mostOf(n.typ), func(v int64) int64 { return max(v, -v) })
	}
	return nil
}

func mapFloats(n *node, f func(float64) float64) *node {
	var buffer []float64
	return &node{typ: n.typ, run: func(c *chunk) vector {
		in, out := n.run(c), sized(&buffer, c)
		for i, v := range in.floats {
			out[i] = f(v)
		}
		c.finite(out)
		return vector{floats: out, nulls: in.nulls}
	}}
}
