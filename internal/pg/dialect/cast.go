package dialect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/stratad/stratad/internal/sql/parse"
)

// target is a type as a cast writes it.
type target struct {
	Type
	// name is what a column that holds the cast is called.
	name string
	// modifiers holds the numbers in brackets, and fields the last unit of one such as INTERVAL DAY TO HOUR.
	modifiers []int
	fields    string
	// written is the text of a type that only DuckDB has.
	written string
}

func (to target) engine() string {
	switch {
	case to.written != "":
		return to.written
	case to.is(numeric) && to.modifiers != nil:
		return fmt.Sprintf("DECIMAL(%d,%d)", min(to.modifiers[0], maxDigits), to.scale)
	}
	return to.Type.engine()
}

// maxDigits is the most that the engine's DECIMAL holds.
const maxDigits = 38

// lacking holds PostgreSQL's types for which the engine has none that means the same.
var lacking = setOf(`money inet cidr macaddr bit varbit xml point line lseg box path polygon circle tsvector tsquery
	int4range int8range numrange tsrange tstzrange daterange timetz`)

func (t *translator) target() target {
	start := t.at
	t.take("pg_catalog", ".")
	if t.take("information_schema", ".") {
		return t.standardDomain()
	}
	quoted := t.peek().Kind == parse.QuotedName
	word := t.name()
	if t.take("varying") {
		word = "varchar"
	}
	t.take("precision")
	k, known := kinds[word]
	switch {
	case lacking[word]:
		t.unsupported("the type %s", word)
	case !known:
		for t.sees("(") || t.sees("[") {
			t.copyOne()
		}
		written := t.written(start, t.at)
		return target{Type: engineType(t.env.TypeOf("CAST(NULL AS " + written + ")")), name: word, written: written}
	}
	to := target{Type: typeOf(k), name: spellings[k].short}
	if k == interval {
		to.fields = t.intervalFields()
	}
	if t.take("(") {
		for more := true; more; more = t.take(",") {
			to.modifiers = append(to.modifiers, t.modifier())
		}
		t.expect(")")
	}
	if t.take("with", "time", "zone") {
		if k == clock {
			t.unsupported("the type time with time zone")
		}
		to.kind, to.name = timestamptz, "timestamptz"
	}
	t.take("without", "time", "zone")
	to.refine(word, quoted)
	for t.take("array") || t.sees("[") {
		if to.array = true; t.sees("[") {
			t.copyOne()
		}
	}
	return to
}

// standardDomain reads one of the types of information_schema.
func (t *translator) standardDomain() target {
	name := t.name()
	if name == "cardinal_number" {
		return target{Type: typeOf(int4), name: name}
	}
	return target{Type: typeOf(text), name: name}
}

// refine applies what a type's name and modifiers say beyond its kind.
func (to *target) refine(word string, quoted bool) {
	switch {
	case word == "float" && (to.modifiers == nil || to.modifiers[0] > 24):
		to.Type, to.name = typeOf(float8), "float8"
	case word == "char" && quoted:
		to.name, to.modifiers = word, []int{1}
	case word == "char" || word == "character":
		if to.modifiers == nil {
			to.modifiers = []int{1}
		}
		to.name, to.width = "bpchar", to.modifiers[0]
	case word == "varchar", word == "name", word == "oid", word == "jsonb", word == "bpchar":
		to.name = word
	case to.kind == numeric && len(to.modifiers) > 1:
		to.scale = to.modifiers[1]
	}
}

func (t *translator) modifier() int {
	n, err := strconv.Atoi(t.peek().Value)
	if err != nil || t.peek().Kind != parse.NumberToken {
		t.unexpected()
	}
	t.at++
	return n
}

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
	case e.typ.is(int8):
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
	if to.is(timestamptz) && e.typ.is(date, timestamp) {
		cast.local = &e
	}
	if to.modifiers != nil {
		return t.roundedTime(cast, to.modifiers[0])
	}
	return cast
}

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
