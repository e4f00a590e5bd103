package dialect

import (
	"fmt"
	"strconv"
	"strings"
)

// kind is one of PostgreSQL's types. Numbers and times are in the order in which they widen.
type kind uint8

const (
	// other is a type that only DuckDB has, or one that is not known.
	other kind = iota
	// untyped is a string literal, NULL or a parameter, which takes the type that its place asks for.
	untyped
	boolean
	int2
	int4
	bigint
	numeric
	float4
	float8
	text
	date
	timestamp
	timestamptz
	clock
	interval
	bytea
	uuid
	json
	record
	// These are numbers of objects in the catalog, which are shown as their names.
	regclass
	regtype
	regproc
	regnamespace
)

// spellings gives each kind's name in PostgreSQL's catalog, in its messages, and in the engine.
var spellings = map[kind]struct{ short, long, engine string }{
	untyped: {"unknown", "unknown", "VARCHAR"}, boolean: {"bool", "boolean", "BOOLEAN"},
	int2: {"int2", "smallint", "SMALLINT"}, int4: {"int4", "integer", "INTEGER"},
	bigint:  {"int8", "bigint", "BIGINT"},
	numeric: {"numeric", "numeric", "DOUBLE"}, float4: {"float4", "real", "FLOAT"},
	float8: {"float8", "double precision", "DOUBLE"}, text: {"text", "text", "VARCHAR"}, date: {"date", "date", "DATE"},
	timestamp:   {"timestamp", "timestamp without time zone", "TIMESTAMP"},
	timestamptz: {"timestamptz", "timestamp with time zone", "TIMESTAMPTZ"},
	clock:       {"time", "time without time zone", "TIME"}, interval: {"interval", "interval", "INTERVAL"},
	bytea: {"bytea", "bytea", "BLOB"}, uuid: {"uuid", "uuid", "UUID"}, json: {"json", "json", "JSON"},
	record: {"record", "record", ""}, regclass: {"regclass", "regclass", "BIGINT"},
	regtype: {"regtype", "regtype", "BIGINT"}, regproc: {"regproc", "regproc", "BIGINT"},
	regnamespace: {"regnamespace", "regnamespace", "BIGINT"},
}

// kinds is by any name of a type in either dialect, in lower case.
var kinds = func() map[string]kind {
	named := map[string]kind{
		"int": int4, "oid": bigint, "xid": bigint, "decimal": numeric, "dec": numeric, "name": text, "bpchar": text,
		"char": text, "character": text, "character varying": text, "jsonb": json, "varchar": text, "double": float8,
		"float": float4, "blob": bytea,
	}
	for k, names := range spellings {
		named[names.short], named[names.long] = k, k
	}
	return named
}()

// anyScale is the scale of a numeric whose digits after the point differ from value to value.
const anyScale = -1

// Type is PostgreSQL's type for a value, and what is known of how the engine holds it.
type Type struct {
	kind  kind
	array bool
	// scale counts a numeric's digits after the point. Where it is anyScale, a DECIMAL holds mostDigits.
	scale, mostDigits int
	// double is true where the engine holds a DOUBLE.
	double bool
	drift  drift
	// width is that of a char(n), which is held without its padding.
	width int
}

// drift says which values of a numeric may not be held as the nearest DOUBLE, as 29 may be 28.999999999999996.
type drift uint8

const (
	noValues drift = iota
	fractions
	allValues
)

func typeOf(k kind) Type { return Type{kind: k, double: k == float8} }

// quotient is the type of a numeric that has no exact form in the engine.
var quotient = Type{kind: numeric, scale: anyScale, double: true}

// engineType reads the engine's name for a type.
func engineType(name string) Type {
	if element, isList := strings.CutSuffix(name, "[]"); isList {
		return engineType(element).arrayOf()
	}
	base, modifier, _ := strings.Cut(strings.ToLower(name), "(")
	switch base {
	case "decimal":
		_, digits, _ := strings.Cut(strings.TrimSuffix(modifier, ")"), ",")
		scale, _ := strconv.Atoi(digits)
		return Type{kind: numeric, scale: scale}
	case "tinyint", "utinyint":
		return typeOf(int2)
	case "usmallint":
		return typeOf(int4)
	case "uinteger":
		return typeOf(bigint)
	case "hugeint", "ubigint", "uhugeint":
		return typeOf(numeric)
	}
	return typeOf(kinds[base])
}

func (t Type) is(kinds ...kind) bool {
	for _, k := range kinds {
		if t.kind == k && !t.array {
			return true
		}
	}
	return false
}

func (t Type) isInteger() bool { return t.is(int2, int4, bigint) }
func (t Type) isNumber() bool  { return t.isInteger() || t.is(numeric, float4, float8) }
func (t Type) isExact() bool   { return !t.double }
func (t Type) isMoment() bool  { return t.is(date, timestamp, timestamptz) }
func (t Type) isObject() bool  { return t.is(regclass, regtype, regproc, regnamespace) }

// digits returns the scale of the DECIMAL that holds the values.
func (t Type) digits() int { return max(t.scale, t.mostDigits) }

// losesDigits reports whether the engine could cut a wider type's digits to fit beside this one's.
func (t Type) losesDigits(wider Type) bool {
	return t.is(numeric) && wider.is(numeric) && !wider.double && t.digits() < wider.digits()
}

func (t Type) arrayOf() Type {
	if t.is(untyped) {
		t.kind = text
	}
	t.array = true
	return t
}

func (t Type) element() Type {
	if !t.array {
		return Type{}
	}
	t.array = false
	return t
}

// String returns the name in PostgreSQL's messages.
func (t Type) String() string {
	switch {
	case t.kind == other:
		return "a type of DuckDB's own"
	case t.array:
		return t.element().String() + "[]"
	}
	return spellings[t.kind].long
}

// engine returns a type of the engine's that holds the values, or "".
func (t Type) engine() string {
	switch {
	case t.kind == other || t.kind == record:
		return ""
	case t.array:
		return t.element().engine() + "[]"
	case t.kind == numeric && !t.double:
		return fmt.Sprintf("DECIMAL(38,%d)", t.digits())
	}
	return spellings[t.kind].engine
}

// common returns the type that two values take where either may stand, as in CASE or UNION.
func common(a, b Type) Type {
	switch {
	case a.is(untyped):
		return b
	case b.is(untyped):
		return a
	case a.array && b.array:
		return common(a.element(), b.element()).arrayOf()
	case a.isNumber() && b.isNumber():
		wider := Type{kind: max(a.kind, b.kind), scale: a.scale, double: a.double || b.double}
		wider.drift = max(a.drift, b.drift)
		if a.scale != b.scale {
			wider.scale = anyScale
		}
		if wider.scale == anyScale && !wider.double {
			wider.mostDigits = max(a.digits(), b.digits())
		}
		return wider
	case a.isMoment() && b.isMoment(), a.kind == b.kind && a.array == b.array:
		return Type{kind: max(a.kind, b.kind), array: a.array}
	case a.isObject() && b.isInteger():
		return a
	case a.isInteger() && b.isObject():
		return b
	}
	return Type{}
}

// unify gives untyped values the type that all have in common.
func (t *translator) unify(values []expr) Type {
	all := typeOf(untyped)
	for _, e := range values {
		all = common(all, e.typ)
	}
	if all.is(untyped) {
		return typeOf(text)
	}
	for i, e := range values {
		values[i] = t.coerce(e, all)
		if !e.isNull() {
			all = common(all, values[i].typ)
		}
	}
	for i, e := range values {
		values[i] = widenedTo(e, all)
	}
	return all
}

func widenedTo(e expr, wider Type) expr {
	if e.typ.losesDigits(wider) && !e.constant {
		return engineCast(e, wider)
	}
	return e
}
