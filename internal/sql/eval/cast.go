package eval

import (
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/stratad/stratad/internal/engine"
	"github.com/stratad/stratad/internal/row"
	"github.com/stratad/stratad/internal/sql/ast"
)

var castTargets = []row.Kind{row.Bool, row.Int8, row.Int16, row.Int32, row.Int64, row.HugeInt, row.Float64, row.Date, row.Timestamp, row.TimestampTZ, row.String}

func (c *compiler) cast(name string, args []*node) *node {
	for _, kind := range castTargets {
		if kind.Type().String() == name {
			return c.convert(args[0], kind.Type())
		}
	}
	return nil
}

// mostOf returns the magnitude up to which an integer type is known to hold a value.
func mostOf(t row.Type) int64 { return math.MaxInt64 >> (64 - 8*min(t.Width(), 8)) }

func isTime(t row.Type) bool { return t.Temporal() || t.Kind == row.TimestampTZ }

func (c *compiler) convert(n *node, to row.Type) *node {
	out := c.conversion(n, to)
	if out != nil && n.fixed {
		return settle(out)
	}
	return out
}

func (c *compiler) conversion(n *node, to row.Type) *node {
	switch from := n.typ; {
	case n.untyped:
		return null(to)
	case from == to:
		return n
	case n.text != nil && isTime(to):
		return c.timeLiteral(n.text, to)
	case to.Kind == row.Float64 && from.Numeric():
		return toDouble(n)
	case to.Integer() && (from.Integer() || from.Kind == row.Bool) && to.Width() >= from.Width():
		return &node{typ: to, run: n.run, column: n.column}
	case to.Integer() && from.Integer():
		return mapInts(n, to, mostOf(to), nil)
	case to.Kind == row.Decimal && (from.Integer() || from.Kind == row.Decimal) && to.Scale >= from.Scale && to.Scale <= 18:
		factor := int64(math.Pow10(int(to.Scale - from.Scale)))
		return mapInts(n, to, math.MaxInt64/factor, func(v int64) int64 { return v * factor })
	case !isTime(from) || !isTime(to), engine.Zoned(c.ctx) && (from.Kind == row.TimestampTZ || to.Kind == row.TimestampTZ):
		return nil
	case from.Kind == row.Date:
		return mapInts(n, to, mostMicros/day, func(days int64) int64 { return days * day })
	case to.Kind == row.Date:
		return mapInts(n, to, mostMicros, func(micros int64) int64 { return floorDiv(micros, day) })
	}
	return mapInts(n, to, mostMicros, nil)
}

// mapInts applies f, if there is one, to values of up to a magnitude.
func mapInts(n *node, typ row.Type, most int64, f func(int64) int64) *node {
	var buffer []int64
	return &node{typ: typ, run: func(c *chunk) vector {
		in := n.run(c)
		if c.within(in.ints, most); f == nil || c.declined {
			return in
		}
		out := sized(&buffer, c)
		for i, v := range in.ints {
			out[i] = f(v)
		}
		return vector{ints: out, nulls: in.nulls}
	}}
}

func toDouble(n *node) *node {
	unit := math.Pow10(int(n.typ.Scale))
	var buffer []float64
	return &node{typ: row.Float64.Type(), run: func(c *chunk) vector {
		in, out := n.run(c), sized(&buffer, c)
		if n.typ.Kind == row.Decimal || n.typ.Kind == row.HugeInt {
			c.within(in.ints, 1<<53-1) // past that, the engine rounds in two steps
		}
		for i, v := range in.ints {
			out[i] = float64(v) / unit
		}
		return vector{floats: out, nulls: in.nulls}
	}}
}

var plainTime = regexp.MustCompile(`^([12]\d{3}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d(?:\.\d{1,6})?)(?:Z|\+00)?)?$`)

func (c *compiler) timeLiteral(e *ast.Expr, to row.Type) *node {
	parts := plainTime.FindStringSubmatch(e.Name)
	switch {
	case to.Kind == row.Date && (parts == nil || parts[2] != ""):
		return nil // whether a time of day counts depends on where the literal stands
	case parts != nil && (to.Kind != row.TimestampTZ || !engine.Zoned(c.ctx)):
		text := strings.TrimSpace(parts[1] + " " + parts[2])
		t, err := time.Parse(time.DateTime[:min(len(text), len(time.DateTime))], text)
		if err != nil {
			return nil
		}
		if to.Kind == row.Date {
			return integer(to, floorDiv(t.UnixMicro(), day))
		}
		return integer(to, t.UnixMicro())
	}
	return c.fold(ast.CastTo(e, to.String()))
}

// unify converts nodes to the type that the engine would give them all, or returns nil.
// Where they are only compared, any type that keeps their order will do.
func (c *compiler) unify(nodes []*node, compared bool) []*node {
	var typ row.Type
	texts := false
	for _, n := range nodes {
		switch texts = texts || n.text != nil; {
		case n.untyped || n.text != nil:
		case typ.Kind == row.Invalid:
			typ = n.typ
		default:
			if typ = common(typ, n.typ, compared); typ.Kind == row.Invalid {
				return nil
			}
		}
	}
	if typ.Kind == row.Invalid && texts {
		typ = row.String.Type()
	}
	out := make([]*node, len(nodes))
	for i, n := range nodes {
		if out[i] = c.convert(n, typ); out[i] == nil || typ.Kind == row.Invalid {
			return nil
		}
	}
	return out
}

func common(a, b row.Type, compared bool) row.Type {
	if a.Kind < b.Kind {
		a, b = b, a
	}
	switch {
	case a == b, isTime(a) && isTime(b):
		return a
	case !a.Numeric() || !b.Numeric():
	case a.Float() || b.Float():
		return row.Float64.Type()
	case a.Integer() && (compared || b.Kind >= row.Int32): // beside a narrower type, a literal would narrow too
		return a
	case a.Kind == row.Decimal && compared && b.Kind != row.HugeInt:
		return row.Type{Kind: row.Decimal, Precision: 38, Scale: max(a.Scale, b.Scale)}
	}
	return row.Type{}
}
