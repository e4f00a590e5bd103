package dialect

import (
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// array reads [a, b], which may follow ARRAY.
func (t *translator) array() expr {
	start := t.at
	t.expect("[")
	if t.token(t.find(func(i int) bool { return t.token(i).Is("for") })).Is("for") {
		t.at = start
		return expr{sql: t.copyOne()} // DuckDB's comprehension
	}
	var items []expr
	if !t.sees("]") {
		items = t.list()
	}
	t.expect("]")
	written := append([]expr{}, items...)
	e := arrayOf(t.unify(items), items)
	e.items = written // a cast or a comparison may give their literals another type
	return named(e, "array")
}

func arrayOf(element Type, items []expr) expr {
	if element.array {
		element = Type{}
	}
	return expr{sql: "[" + join(items) + "]", typ: element.arrayOf(), items: items}
}

func (t *translator) castArray(e expr, to target) expr {
	element := to
	element.array = false
	if e.isString() {
		e.items = t.readArray(e.value)
	}
	if len(e.items) == 0 && e.items != nil {
		return engineCast(expr{sql: "[]"}, to.Type)
	}
	if e.items == nil || e.items[0].typ.array {
		return engineCast(e, to.Type)
	}
	items := make([]expr, len(e.items))
	for i, item := range e.items {
		if item.isString() && element.modifiers == nil {
			items[i] = t.coerce(item, element.Type)
		} else {
			items[i] = t.cast(item, element)
		}
	}
	typ := t.unify(items)
	if typ.isInteger() || typ.is(text) {
		list := arrayOf(element.Type, items)
		list.sql = engineCast(list, list.typ).sql
		return list
	}
	return arrayOf(typ, items)
}

// readArray reads a literal such as {a,"b c",NULL}.
func (t *translator) readArray(value string) []expr {
	var array pgtype.Array[*string]
	if err := pgtype.NewMap().Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, []byte(value), &array); err != nil {
		t.fail(badText, "malformed array literal: %q", value)
	}
	if len(array.Dims) > 1 || (len(array.Dims) == 1 && array.Dims[0].LowerBound != 1) {
		t.unsupported("array literals with bounds or with more than one dimension")
	}
	items := []expr{}
	for _, item := range array.Elements {
		if item == nil {
			items = append(items, expr{sql: "NULL", typ: typeOf(untyped)})
		} else {
			items = append(items, stringLiteral(*item))
		}
	}
	return items
}

// subscript reads [i] or [i:j]. The engine counts a negative one from the end, where PostgreSQL finds nothing.
func (t *translator) subscript(e expr) expr {
	t.expect("[")
	bound := func() string {
		if t.peek().isOneOf(":", "]") {
			return ""
		}
		index := t.expression()
		if !e.typ.array || (index.constant && !strings.HasPrefix(index.value, "-")) {
			return index.sql
		}
		return fill(index.typ, "CASE WHEN $1 < 0 THEN 0 ELSE $1 END", index).sql
	}
	sql, typ := e.within(atom)+"["+bound(), e.typ.element()
	if e.typ.is(json) {
		t.unsupported("subscripts of json; use ->")
	}
	for t.take(":") {
		sql, typ = sql+":"+bound(), e.typ
	}
	t.expect("]")
	return expr{sql: sql + "]", typ: typ, name: e.name}
}

// concatenateArrays takes NULL for an empty array, and a value that is no array for an element.
func (t *translator) concatenateArrays(left, right expr) expr {
	left, right = t.coerce(left, right.typ), t.coerce(right, left.typ)
	for _, side := range []*expr{&left, &right} {
		if !side.typ.array && !side.isNull() && side.typ.kind != other {
			*side = arrayOf(side.typ, []expr{*side})
		}
	}
	const form = "CASE WHEN $1 IS NOT NULL OR $2 IS NOT NULL THEN list_concat($1, $2) END"
	return fill(common(left.typ, right.typ), form, left, right)
}

// printedElements gives an array of its elements' texts.
func (t *translator) printedElements(e expr) expr {
	element := t.printed(expr{sql: `"#element"`, typ: e.typ.element()})
	return fill(typeOf(text).arrayOf(), `list_transform($1, lambda "#element": $2)`, e, element)
}

func (t *translator) arrayText(e expr) expr {
	const form = `('{' || array_to_string(list_transform($1, lambda "#text": CASE WHEN "#text" IS NULL THEN 'NULL'
		WHEN regexp_matches("#text", '(?i)[{},"\\\s]|^(null)?$')
		THEN '"' || regexp_replace("#text", '["\\]', '\\\0', 'g') || '"' ELSE "#text" END), ',') || '}')`
	return fill(typeOf(text), form, t.printedElements(e))
}

// jsonOperator translates -> and its kin. The engine would take a key that starts with $ or / for a path.
func (t *translator) jsonOperator(left expr, operator string, right expr) expr {
	steps := []expr{right}
	if operator[0] == '#' {
		steps = t.coerce(right, typeOf(text).arrayOf()).items
	}
	return t.jsonPath(left, operator, steps)
}

func (t *translator) jsonPath(document expr, operator string, steps []expr) expr {
	path := "$"
	for _, step := range steps {
		_, err := strconv.Atoi(step.value)
		switch isIndex := err == nil && (step.typ.isInteger() || operator[0] == '#'); {
		case !step.constant:
			t.unsupported("a key of json that is not a literal")
		case isIndex && step.value[0] == '-':
			path += "[#" + step.value + "]"
		case isIndex:
			path += "[" + step.value + "]"
		default:
			path += `."` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(step.value) + `"`
		}
	}
	switch {
	case operator == "?":
		return call(typeOf(boolean), "json_exists", document, stringLiteral(path))
	case strings.HasSuffix(operator, ">>"):
		return call(typeOf(text), "json_extract_string", document, stringLiteral(path))
	}
	return call(typeOf(json), "json_extract", document, stringLiteral(path))
}
