package dialect

import (
	"strconv"
	"strings"
)

// rounding translates round, trunc, floor and ceil. A numeric's halves go away from zero, and a float's to even.
func (t *translator) rounding(name string, args []expr) (expr, bool) {
	e := t.coerce(args[0], typeOf(numeric))
	switch {
	case !e.typ.isNumber() || len(args) > 2:
		return expr{}, false
	case len(args) == 2 && !e.typ.is(float4, float8):
		return t.roundedTo(name, e, t.passed(args[1], "int")), true
	case len(args) == 2:
		return expr{}, false // DuckDB's
	case e.typ.isInteger():
		return engineCast(e, typeOf(float8)), true
	case name == "round" && e.typ.is(numeric):
		return t.roundedTo(name, e, integer(0)), true
	case name == "round":
		return fill(typeOf(float8), "CAST(CAST($1 AS HUGEINT) AS DOUBLE)", e), true
	case !e.typ.is(numeric):
		return call(Type{kind: float8, double: e.typ.double}, name, e), true
	case e.typ.drift == allValues && !t.isDeclared(call(e.typ, name, e)):
		e = fill(e.typ, "round($1, 9)", e)
	}
	return call(Type{kind: numeric, double: e.typ.double}, name, e), true
}

func (t *translator) roundedTo(name string, e, digits expr) expr {
	scale, err := strconv.Atoi(digits.value)
	switch {
	case err != nil:
		// The engine needs a DECIMAL's scale beforehand.
		return call(quotient, name, engineCast(e, quotient), engineCast(digits, typeOf(int4)))
	case e.typ.double:
		e = snapped(e, scale)
	case e.typ.digits() < scale:
		return engineCast(e, Type{kind: numeric, scale: scale})
	}
	return call(Type{kind: numeric, scale: max(scale, 0)}, name, e, digits)
}

// domains gives, for the functions that lack a value for some arguments, the test for those and PostgreSQL's message.
var domains = map[string]struct{ outside, message string }{
	"sqrt":  {"$1 < 0", "cannot take square root of a negative number"},
	"ln":    {"$1 <= 0", "cannot take logarithm of zero or a negative number"},
	"log":   {"$1 <= 0", "cannot take logarithm of zero or a negative number"},
	"log10": {"$1 <= 0", "cannot take logarithm of zero or a negative number"},
	"exp":   {"$1 > 709.782712893384", "value out of range: overflow"},
	"asin":  {"abs($1) > 1", "input is out of range"},
	"acos":  {"abs($1) > 1", "input is out of range"},
}

// partial fails where PostgreSQL does, and where the engine would give NaN or an infinity.
func (t *translator) partial(c invocation) (expr, bool) {
	typ := typeOf(float8)
	for i, arg := range c.args {
		c.args[i] = t.coerce(arg, typ)
		if !c.args[i].typ.isNumber() && !arg.isNull() {
			return expr{}, false
		}
	}
	first, last := c.args[0], c.args[len(c.args)-1]
	isLogOfTwo := c.name == "log" && len(c.args) == 2
	if (common(first.typ, last.typ).is(numeric) || isLogOfTwo) && !strings.HasPrefix(c.name, "a") {
		typ = quotient
		typ.drift = allValues
	}
	plain := call(typ, c.name, c.args...)
	domain := domains[c.name]
	if strings.HasPrefix(c.name, "pow") {
		isTotal := (last.isWhole() && last.level != signed) || (first.isNonZero() && first.level != signed)
		if len(c.args) != 2 || isTotal {
			return plain, true
		}
		domain.outside = "$2 < 0 AND $1 <> floor($1) OR $2 = 0 AND $1 < 0"
		domain.message = "a negative number raised to a non-integer power, or zero to a negative one, is undefined"
	}
	// The planner must see through a function of estimates, and one on which a synopsis is defined.
	if first.aggregated || last.aggregated || t.isDeclared(plain) {
		return plain, true
	}
	guard := "CASE WHEN " + domain.outside + " THEN error('" + domain.message + "') ELSE $3 END"
	return fill(typ, guard, last, first, plain), true
}
