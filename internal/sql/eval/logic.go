package eval

import (
	"slices"

	"github.com/stratad/stratad/internal/row"
)

func boolean(run func(*chunk) vector) *node { return &node{typ: row.Bool.Type(), run: run} }

// byValue chooses among the instances of a generic kernel.
func byValue[F any](t row.Type, ints, floats, texts F) F {
	switch t.Kind {
	case row.Float64:
		return floats
	case row.String:
		return texts
	}
	return ints
}

func (c *compiler) logic(name string, args []*node) *node {
	if args = c.unify(args, false); args == nil || !allOf(args, row.Bool) {
		return nil
	}
	var ints []int64
	var nullBuffer []bool
	if name == "NOT" {
		return boolean(func(c *chunk) vector {
			in, out := args[0].run(c), sized(&ints, c)
			for i, v := range in.ints {
				out[i] = 1 - v
			}
			return vector{ints: out, nulls: in.nulls}.falseIfNull()
		})
	}
	// One false settles an AND, and one true an OR, whatever else is NULL.
	settling := truth(name == "OR")
	return boolean(func(c *chunk) vector {
		out := vector{ints: sized(&ints, c)}
		clear(out.ints)
		for _, arg := range args {
			in := arg.run(c)
			out.nulls = either(&nullBuffer, c, out.nulls, in.nulls)
			for i, v := range in.ints {
				out.ints[i] |= (v ^ settling ^ 1) &^ truth(in.null(i))
			}
		}
		open := out.nulls
		if open != nil {
			out.nulls = sized(&nullBuffer, c)
		}
		for i, settled := range out.ints {
			if out.ints[i] = settled ^ settling ^ 1; open != nil {
				out.nulls[i] = open[i] && settled == 0
			}
		}
		return out.falseIfNull()
	})
}

func (c *compiler) isNull(name string, args []*node) *node {
	var ints []int64
	return boolean(func(c *chunk) vector {
		in, out, wanted := args[0].run(c), sized(&ints, c), name == "IS NULL"
		for i := range out {
			out[i] = truth(in.null(i) == wanted)
		}
		return vector{ints: out}
	})
}

func (c *compiler) compare(operator string, args []*node) *node {
	if args = c.unify(args, true); args == nil {
		return nil
	}
	if operator == ">" || operator == ">=" {
		operator = "<" + operator[1:]
		slices.Reverse(args)
	}
	n := byValue(args[0].typ, compare[int64], compare[float64], compare[string])(operator, args[0], args[1])
	n.sieve = rangeSieve(operator, args[0], args[1])
	return n
}

func compare[T value](operator string, left, right *node) *node {
	var ints []int64
	var nulls []bool
	var l, r vector
	return boolean(func(c *chunk) vector {
		l, r = left.run(c), right.run(c)
		out := sized(&ints, c)
		switch a, b := (*values[T](&l))[:len(out)], (*values[T](&r))[:len(out)]; operator {
		case "<":
			for i := range out {
				out[i] = truth(a[i] < b[i])
			}
		case "<=":
			for i := range out {
				out[i] = truth(a[i] <= b[i])
			}
		default:
			differs := truth(operator == "<>")
			for i := range out {
				out[i] = truth(a[i] == b[i]) ^ differs
			}
		}
		return vector{ints: out, nulls: either(&nulls, c, l.nulls, r.nulls)}.falseIfNull()
	})
}

// in takes a list of constants.
func (c *compiler) in(_ string, args []*node) *node {
	if args = c.unify(args, true); args == nil || slices.ContainsFunc(args[1:], func(n *node) bool { return !n.fixed }) {
		return nil
	}
	return byValue(args[0].typ, in[int64], in[float64], in[string])(args[0], args[1:])
}

func in[T value](sought *node, list []*node) *node {
	set := map[T]int64{}
	for _, item := range list {
		v, _ := once(item)
		if v.null(0) {
			return nil
		}
		set[(*values[T](&v))[0]] = 1
	}
	var ints []int64
	var v vector
	return boolean(func(c *chunk) vector {
		v = sought.run(c)
		out := sized(&ints, c)
		for i, x := range *values[T](&v) {
			out[i] = set[x]
		}
		return vector{ints: out, nulls: v.nulls}.falseIfNull()
	})
}

// choose compiles a CASE. Every branch is worked out for every row.
func (c *compiler) choose(_ string, args []*node) *node {
	var conditions, results []*node
	for i, arg := range args {
		if i%2 == 0 && i < len(args)-1 {
			conditions = append(conditions, arg)
		} else {
			results = append(results, arg)
		}
	}
	if results = c.unify(results, false); results == nil || !allOf(conditions, row.Bool) {
		return nil
	}
	out := results[len(conditions)]
	for i, condition := range slices.Backward(conditions) {
		out = merge(results[i], out, func(c *chunk, _, _ vector) []int64 { return condition.run(c).ints })
	}
	return out
}

// pick compiles coalesce, greatest and least, which all pass over NULLs.
func (c *compiler) pick(name string, args []*node) *node {
	if args = c.unify(args, false); args == nil {
		return nil
	}
	out := &node{typ: args[0].typ, run: args[0].run}
	for _, next := range args[1:] {
		out = merge(out, next, byValue(out.typ, prefer[int64], prefer[float64], prefer[string])(name))
	}
	return out
}

// chooser marks the rows that take their value from a.
type chooser func(c *chunk, a, b vector) []int64

func prefer[T value](name string) chooser {
	var buffer []int64
	var l, r vector
	return func(c *chunk, a, b vector) []int64 {
		l, r = a, b
		out, x, y := sized(&buffer, c), *values[T](&l), *values[T](&r)
		if name == "least" {
			x, y = y, x
		}
		first := truth(name == "coalesce")
		for i := range out {
			out[i] = truth(x[i] >= y[i]) | first
		}
		for i, null := range b.nulls {
			out[i] |= truth(null)
		}
		for i, null := range a.nulls {
			out[i] &^= truth(null)
		}
		return out
	}
}

func merge(a, b *node, choose chooser) *node {
	var out vector
	var nulls []bool
	return &node{typ: a.typ, run: func(c *chunk) vector {
		x, y := a.run(c), b.run(c)
		first := choose(c, x, y)
		switch a.typ.Kind {
		case row.Float64:
			blend(sized(&out.floats, c), first, x.floats, y.floats)
		case row.String:
			blend(sized(&out.texts, c), first, x.texts, y.texts)
		default:
			blend(sized(&out.ints, c), first, x.ints, y.ints)
		}
		if out.nulls = nil; x.nulls != nil || y.nulls != nil {
			out.nulls = sized(&nulls, c)
			for i, f := range first {
				out.nulls[i] = [2]bool{y.null(i), x.null(i)}[f&1]
			}
		}
		return out
	}}
}

func blend[T value](out []T, first []int64, x, y []T) {
	for i := range out {
		out[i] = [2]T{y[i], x[i]}[first[i]&1]
	}
}
