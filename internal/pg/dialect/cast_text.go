package dialect

import "strconv"

func (t *translator) castToText(e expr, to target) expr {
	e = t.asText(e)
	if to.modifiers != nil {
		e = fill(e.typ, "left($1, "+strconv.Itoa(to.modifiers[0])+")", e)
	}
	if to.width > 0 {
		e = fill(to.Type, "rtrim($1, ' ')", e)
	}
	return e
}

// The engine writes 100.0, inf and 1 month, where PostgreSQL writes 100, Infinity and 1 mon.
const (
	floatText = `replace(replace(regexp_replace(CASE WHEN abs($1) >= 1e15 AND abs($1) < 1e16
		THEN printf('%.15e', CAST($1 AS DOUBLE)) ELSE CAST($1 AS VARCHAR) END, '\.0$|\.?0+(e.15)$', '\1'),
		'inf', 'Infinity'), 'nan', 'NaN')`
	intervalText = `regexp_replace(regexp_replace(replace(CAST($1 AS VARCHAR), 'month', 'mon'),
		'-1 (year|mon|day)\b', '-1 \1s', 'g'), '(-\d+ [a-z]+ )(\d)', '\1+\2', 'g')`
)

// asText is a cast to text.
func (t *translator) asText(e expr) expr {
	typ := typeOf(text)
	switch {
	case e.isString(), e.typ.is(text):
		e.typ = typ
		return e
	case e.typ.array:
		return t.arrayText(e)
	case e.typ.isObject():
		return call(typ, spellings[e.typ.kind].short+"_name", e)
	case e.typ.is(numeric) && e.typ.scale == anyScale:
		t.unsupported("turning a numeric with no fixed scale, such as a quotient, into text; round it first")
	case e.typ.is(numeric) && e.typ.double:
		e = engineCast(e, Type{kind: numeric, scale: e.typ.scale})
	case e.typ.is(float4, float8):
		return fill(typ, floatText, e)
	case e.typ.is(interval):
		return fill(typ, intervalText, e)
	case e.typ.is(bytea):
		return fill(typ, `concat('\x', lower(hex($1)))`, e)
	case e.typ.is(record):
		t.unsupported("turning a row into text")
	}
	return engineCast(e, typ)
}

// printed is a value as concat and format write it.
func (t *translator) printed(e expr) expr {
	if e.typ.is(boolean) {
		return fill(typeOf(text), "left(CAST($1 AS VARCHAR), 1)", e)
	}
	return t.asText(t.shown(e))
}

// shown is a value as a client gets it.
func (t *translator) shown(e expr) expr {
	switch {
	case e.typ.isObject():
		return t.asText(e)
	case e.typ.is(text) && e.typ.width > 0:
		return fill(typeOf(text), "rpad($1, "+strconv.Itoa(e.typ.width)+", ' ')", e)
	case e.typ.is(record):
		t.unsupported("a row as a column of the answer; select its fields")
	}
	return e
}
