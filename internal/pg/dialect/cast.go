package dialect

import (
	"strings"
)

func (t *translator) namedCast(e expr, to target) expr {
	cast := t.cast(e, to)
	cast.name, cast.weak, cast.column = e.name, e.weak, nil
	if e.name == "" || e.weak {
		cast.name, cast.weak = to.name, true
	}
	return cast
}

func engineCast(e expr, typ Type) expr {
	return expr{sql: "CAST(" + e.sql + " AS " + typ.engine() + ")", typ: typ}
}

func (t *translator) cast(e expr, to target) expr {
	plain := func(e expr) expr { return expr{sql: "CAST(" + e.sql + " AS " + to.engine() + ")", typ: to.Type} }
	switch {
	case to.written != "", e.isNull():
		return plain(e)
	case to.array:
		return t.castArray(e, to)
	case to.isObject():
		return t.objectNumber(e, to.Type)
	case to.is(text):
		return t.castToText(e, to)
	case to.is(interval) && (e.isString() || to.fields != ""):
		return t.castToInterval(e, to.fields)
	case e.isString():
		e = t.read(e.value, to.Type)
	case e.typ.is(untyped):
		return plain(e)
	}
	switch {
	case to.is(numeric) && to.modifiers == nil:
		return castToNumeric(e)
	case to.is(numeric) && e.typ.double:
		return plain(snapped(e, to.scale))
	case to.isInteger() && e.typ.is(numeric) && e.typ.double:
		return plain(snapped(e, 0))
	case to.isInteger() && e.typ.is(text):
		// The engine would round a fraction, which PostgreSQL refuses.
		return plain(fill(e.typ, "replace($1, '.', '..')", e))
	case to.isMoment() || to.is(clock):
		return t.castToTime(e, to)
	case e.typ == to.Type && to.modifiers == nil && !e.constant:
		return e
	}
	return plain(e)
}

// snapped turns a DOUBLE into a DECIMAL that can be rounded to so many digits. The digits
// that it drops are the noise by which 1.005 is held as 1.00499999999999989.
func snapped(e expr, scale int) expr {
	const guardDigits = 6
	return engineCast(e, Type{kind: numeric, scale: min(max(scale, 0)+guardDigits, maxDigits-10)})
}

// castToNumeric keeps all the digits, where the engine's bare DECIMAL keeps three.
func castToNumeric(e expr) expr {
	switch {
	case e.typ.is(numeric):
		return e
	case e.typ.is(int2, int4):
		return expr{sql: "CAST(" + e.sql + " AS DECIMAL(19,0))", typ: typeOf(numeric)}
	case e.typ.is(bigint):
		return engineCast(e, typeOf(numeric))
	case e.typ.is(float4):
		return fill(quotient, "CAST(printf('%.6g', $1) AS DOUBLE)", e)
	case !e.typ.double:
		return engineCast(e, quotient)
	}
	e.typ = quotient
	e.typ.drift = allValues
	return e
}

func (t *translator) castToTime(e expr, to target) expr {
	switch {
	case e.local != nil && !to.is(timestamptz):
		e = *e.local
	case e.typ.is(text) && to.is(timestamp):
		// PostgreSQL ignores an offset here.
		e = fill(e.typ, `regexp_replace($1, '(:\d\d(?:\.\d+)?) ?[-+]\d\d(:?\d\d)?$', '\1')`, e)
	}
	cast := e
	if e.typ != to.Type {
		cast = engineCast(e, to.Type)
	}
	// A stored timestamp is in UTC, so the clocks of another zone show another time at it.
	onSessionClock := e.typ.is(date) || (e.typ.is(timestamp) && (e.constant || t.inUTC()))
	if to.is(timestamptz) && onSessionClock {
		cast.local = &e
	}
	if to.modifiers != nil {
		return t.roundedTime(cast, to.modifiers[0])
	}
	return cast
}

// objectNumber casts to regclass or its kin. Only the catalog's engine has the functions that it calls.
func (t *translator) objectNumber(e expr, typ Type) expr {
	if e.typ.is(untyped, text) {
		return call(typ, "to_"+spellings[typ.kind].short, engineCast(e, typeOf(text)))
	}
	return engineCast(e, typ)
}

// coerce gives an untyped value the type that its place asks for.
func (t *translator) coerce(e expr, typ Type) expr {
	switch {
	case !e.typ.is(untyped) || typ.kind == other || typ.is(untyped, record) || e.isNull():
		return e
	case strings.HasPrefix(e.sql, "$"):
		// The engine tells a client the type of a parameter from this.
		return engineCast(e, typ)
	case typ.is(text):
		e.typ = typeOf(text)
		if typ.width > 0 {
			return textLiteral(strings.TrimRight(e.value, " "))
		}
		return e
	case typ.array || typ.isObject() || typ.is(interval):
		return t.cast(e, target{Type: typ})
	}
	return t.read(e.value, typ)
}
