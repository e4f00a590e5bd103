package dialect

import (
	"fmt"
	"slices"
	"strings"
)

func (t *translator) binary(left expr, operator string, right expr) expr {
	switch operator {
	case "=", "==", "<>", "!=", "<", ">", "<=", ">=":
		return t.compare(left, operator, right)
	case "+", "-", "*", "/", "%":
		return t.arithmetic(left, operator, right)
	case "^":
		return named(t.builtIn("power", left, right), "")
	case "||":
		return t.concatenate(left, right)
	case "~", "~*", "!~", "!~*":
		return t.regexMatch(left, operator, right)
	case "~~", "!~~":
		return t.like(left, "like", operator[0] == '!', right, nil)
	case "~~*", "!~~*":
		return t.like(left, "ilike", operator[0] == '!', right, nil)
	case "#":
		return call(common(left.typ, right.typ), "xor", left, right)
	case "->", "->>", "#>", "#>>", "?":
		return t.jsonOperator(left, operator, right)
	case "@>", "<@", "&&", "^@":
		if left.typ.is(json) || right.typ.is(json) {
			t.unsupported("the operator %s on json", operator)
		}
		left, right = t.comparable(left, right)
		return fill(typeOf(boolean), "($1 "+operator+" $2)", left, right)
	case "**":
		return fill(typeOf(float8), "($1 ** $2)", left, right)
	case "//":
		if typ := common(left.typ, right.typ); typ.isInteger() {
			return infix(typ, product, left, operator, right)
		}
		return infix(Type{}, product, left, operator, right)
	}
	return fill(left.typ, "($1 "+operator+" $2)", left, right)
}

func (t *translator) arithmetic(left expr, operator string, right expr) expr {
	l := product
	if operator == "+" || operator == "-" {
		l = sum
	}
	if left.typ.isMoment() || right.typ.isMoment() || left.typ.is(clock, interval) || right.typ.is(clock, interval) {
		return t.timeArithmetic(left, l, operator, right)
	}
	left, right = t.beside(left, right.typ), t.beside(right, left.typ)
	typ := common(left.typ, right.typ)
	switch {
	case !typ.isNumber():
		return infix(Type{}, l, left, operator, right)
	case typ.is(float4) && left.typ.kind != right.typ.kind:
		typ = typeOf(float8)
	case left.typ.is(int2) != right.typ.is(int2) && typ.isInteger():
		// The engine would narrow a literal to the smallint's type, and overflow.
		left, right = widened(left), widened(right)
	}
	if operator == "/" {
		return t.divide(typ, left, right)
	}
	if operator == "%" {
		left, right = widenedTo(left, typ), widenedTo(right, typ)
	}
	if typ.is(numeric) {
		typ.scale = resultScale(left.typ.scale, operator, right.typ.scale)
		typ.mostDigits = 0
		if typ.scale == anyScale && !typ.double {
			typ.mostDigits = resultScale(left.typ.digits(), operator, right.typ.digits())
		}
		if typ.double && typ.scale != 0 {
			typ.drift = allValues
		}
	}
	return infix(typ, l, left, operator, right)
}

func widened(e expr) expr {
	if e.typ.is(int2) {
		return engineCast(e, typeOf(int4))
	}
	return e
}

func resultScale(left int, operator string, right int) int {
	switch {
	case left == anyScale || right == anyScale:
		return anyScale
	case operator == "*":
		return left + right
	}
	return max(left, right)
}

// divide picks between the engine's two divisions. Its / gives a DOUBLE, and infinity for a zero divisor.
// Its // truncates integers, is / for other numbers, and fails on a zero divisor as PostgreSQL does.
func (t *translator) divide(typ Type, left, right expr) expr {
	if typ.isInteger() {
		return infix(typ, product, left, "//", right)
	}
	if typ.is(numeric) {
		typ = quotient
		typ.drift = quotientDrift(left, right)
	}
	typ.double = !typ.is(float4)
	plain := infix(typ, product, left, "/", right)
	if right.isNonZero() || t.isDeclared(plain) {
		return plain
	}
	operator := "//"
	if right.avoidsZero {
		operator = "/"
	}
	if typ.drift != noValues && left.typ.isExact() && right.typ.isExact() && !left.aggregated && !right.aggregated {
		// Of whole numbers the quotient is the nearest DOUBLE, so that 15.30 / 6 and 7.65 / 3 fall in one group.
		whole := fmt.Sprintf("round(CAST($1 AS DOUBLE) * 1e%d)", max(left.typ.digits(), right.typ.digits()))
		typ, left, right = quotient, fill(quotient, whole, left), fill(quotient, whole, right)
	}
	if operator == "//" && !typ.is(float4) && !left.typ.double {
		left = engineCast(left, typeOf(float8))
	}
	return infix(typ, product, left, operator, right)
}

func quotientDrift(left, right expr) drift {
	switch {
	case left.typ.drift == allValues, right.typ.scale != 0 && !right.isWhole():
		return allValues
	case left.typ.scale != 0:
		return fractions
	}
	return noValues
}

var squeeze = strings.NewReplacer(" ", "", `"`, "", "(", "", ")", "")

// isDeclared reports whether a synopsis is defined on an expression. It must then stay as it is, to be matched.
func (t *translator) isDeclared(e expr) bool {
	if t.declared == nil {
		return false
	}
	wanted := squeeze.Replace(strings.ToLower(e.sql))
	return slices.ContainsFunc(t.declared, func(declared string) bool {
		return strings.Contains(squeeze.Replace(strings.ToLower(declared)), wanted)
	})
}

func (t *translator) timeArithmetic(left expr, l level, operator string, right expr) expr {
	left, right = t.timeOperand(left, operator, right.typ), t.timeOperand(right, operator, left.typ)
	if operator == "+" && (right.typ.isMoment() || right.typ.is(clock)) && !left.typ.isMoment() {
		left, right = right, left
	}
	result := func(k kind) expr { return infix(typeOf(k), l, left, operator, right) }
	switch {
	case l == product && right.typ.is(interval):
		left, right = right, left
		fallthrough
	case l == product && left.typ.is(interval):
		return t.scaleInterval(left, operator, right)
	case left.typ.is(date) && right.typ.isInteger():
		if !right.constant {
			right = engineCast(right, typeOf(int4))
		}
		return result(date)
	case left.typ.is(date) && right.typ.is(date):
		return result(int4)
	case left.typ.isMoment() && right.typ.isMoment():
		return t.elapsed(left, right)
	case left.typ.is(date) && right.typ.is(interval, clock):
		return result(timestamp)
	case left.typ.is(clock) && right.typ.is(clock) && operator == "-":
		return fill(typeOf(interval), "to_microseconds(date_diff('microsecond', $2, $1))", left, right)
	case left.local != nil && right.typ.is(interval) && t.inUTC():
		return instantAt(infix(typeOf(timestamp), l, *left.local, operator, right))
	case right.typ.is(interval):
		return result(left.typ.kind)
	}
	return result(other)
}

// timeOperand types a literal beside a time.
func (t *translator) timeOperand(e expr, operator string, beside Type) expr {
	switch {
	case !e.typ.is(untyped):
		return e
	case e.isNull() && beside.is(interval) && operator != "+" && operator != "-":
		return engineCast(e, typeOf(float8))
	case e.isNull():
		return engineCast(e, typeOf(interval))
	case operator == "*" || operator == "/":
		return t.coerce(e, typeOf(float8))
	case operator == "-" && (beside.is(date) || isoDate.MatchString(e.value)):
		return t.coerce(e, beside)
	}
	return t.coerce(e, typeOf(interval))
}

// elapsed subtracts two times. The days of the result are 24 hours long, whatever the session's zone.
func (t *translator) elapsed(left, right expr) expr {
	typ := common(left.typ, right.typ)
	left, right = t.cast(left, target{Type: typ}), t.cast(right, target{Type: typ})
	if typ.is(timestamptz) && !t.inUTC() {
		left, right = inUTC(left), inUTC(right)
	}
	return infix(typeOf(interval), sum, left, "-", right)
}

func (t *translator) scaleInterval(e expr, operator string, factor expr) expr {
	if operator == "/" && !factor.isNonZero() {
		factor = fill(factor.typ, "CASE WHEN $1 = 0 THEN error('division by zero') ELSE $1 END", factor)
	}
	if !factor.typ.is(int2, int4) && !factor.typ.double {
		factor = engineCast(factor, typeOf(float8))
	}
	return infix(typeOf(interval), product, e, operator, factor)
}

func (t *translator) concatenate(left, right expr) expr {
	switch {
	case left.typ.array || right.typ.array:
		return t.concatenateArrays(left, right)
	case left.typ.is(json) && right.typ.is(json, untyped):
		t.unsupported("the operator || on json")
	case left.typ.kind == other || right.typ.kind == other, left.typ.is(bytea):
		return fill(common(left.typ, right.typ), "($1 || $2)", left, t.coerce(right, left.typ))
	}
	left, right = t.asText(left), t.asText(right)
	if left.level != operated {
		left.sql = left.within(atom)
	}
	return expr{sql: left.sql + " || " + right.within(atom), typ: typeOf(text), level: operated}
}
