package dialect

import (
	"strings"

	"github.com/stratad/stratad/internal/sql/parse"
)

func (t *translator) primary() expr {
	switch next := t.peek(); {
	case next.Kind == parse.NumberToken:
		return number(t.next().Value)
	case next.Kind == parse.StringToken:
		return stringLiteral(t.next().Value)
	case t.seesSubquery():
		q := t.subquery(nested)
		first := q.first()
		return expr{sql: q.sql, typ: first.typ, name: first.name}
	case t.take("("):
		items := t.list()
		t.expect(")")
		if len(items) == 1 {
			return items[0]
		}
		return expr{sql: "(" + join(items) + ")", typ: typeOf(record), items: items, name: "row"}
	case next.Is("["):
		return t.array()
	case next.Is("{"):
		return expr{sql: t.copyOne()}
	case next.Is("$"):
		return expr{sql: t.copyUntil(t.at + 2), typ: typeOf(untyped)}
	case next.Is("#"):
		return expr{sql: t.copyUntil(t.at + 2)}
	case !next.IsName():
		t.unexpected()
	}
	if e, ok := t.keyword(); ok {
		return e
	}
	if e, ok := t.typedLiteral(); ok {
		return e
	}
	start := t.at
	path := t.path()
	if t.sees("(") {
		return t.call(path, t.written(start, t.at))
	}
	if first := t.token(start); first.Kind == parse.Word && reserved[first.Value] {
		t.at = start
		t.unexpected()
	}
	return t.reference(path, t.written(start, t.at))
}

func (q query) first() column {
	if len(q.list) == 0 || q.open {
		return column{}
	}
	return q.list[0]
}

// keyword reads an expression that starts with a word of the grammar.
func (t *translator) keyword() (expr, bool) {
	if t.peek().Kind != parse.Word {
		return expr{}, false
	}
	word := t.next().Value
	switch {
	case word == "null":
		return expr{sql: "NULL", typ: typeOf(untyped)}, true
	case word == "true", word == "false":
		return expr{sql: word, typ: typeOf(boolean), constant: true, value: word}, true
	case word == "case":
		return t.caseExpression(), true
	case word == "cast", word == "try_cast" && t.sees("("):
		return t.castCall(word), true
	case word == "exists" && t.seesSubquery():
		return expr{sql: "EXISTS " + t.subquery(nested).sql, typ: typeOf(boolean), name: word, level: signed}, true
	case word == "array" && t.seesSubquery():
		q := t.subquery(nested)
		return expr{sql: "ARRAY" + q.sql, typ: q.first().typ.arrayOf(), name: word}, true
	case word == "array":
		return t.array(), true
	case word == "map" && t.sees("{"), word == "columns" && t.sees("("):
		return expr{sql: word + " " + t.copyOne()}, true
	case word == "interval" && (t.peek().Kind == parse.NumberToken || t.sees("(")) && t.countsUnits():
		return expr{sql: "INTERVAL " + t.copyOne() + " " + t.copyOne(), typ: typeOf(interval), name: word}, true
	case word == "n" && t.peek().Kind == parse.StringToken:
		return textLiteral(t.next().Value), true
	case (word == "b" || word == "x") && t.peek().Kind == parse.StringToken:
		t.unsupported("bit strings")
	case word == "u" && t.sees("&") && t.token(t.at+1).Kind == parse.StringToken:
		t.unsupported("U& literals; write E'\\u...'")
	case bareFunctions[word]:
		return t.bareFunction(word), true
	}
	t.at--
	return expr{}, false
}

// countsUnits tells DuckDB's INTERVAL 3 DAY and INTERVAL (n) DAY from PostgreSQL's INTERVAL (3) '1 day'.
func (t *translator) countsUnits() bool {
	return t.token(max(t.at, t.peek().closing)+1).Kind == parse.Word
}

// bareFunctions are called with no brackets.
var bareFunctions = setOf(`current_date current_time current_timestamp localtime localtimestamp current_user
	current_role session_user user current_schema current_catalog`)

func (t *translator) bareFunction(word string) expr {
	if _, isColumn := t.scope.resolve([]string{word}); word == "user" && (isColumn || t.sees(".")) {
		t.at--
		start := t.at
		return t.reference(t.path(), t.written(start, t.at))
	}
	e := t.builtIn(word)
	if t.take("(") {
		if !t.sees(")") {
			e = t.roundedTime(e, t.modifier())
		}
		t.expect(")")
	}
	return named(e, word)
}

func (t *translator) caseExpression() expr {
	sql := []string{"CASE"}
	var subject *expr
	if !t.sees("when") {
		e := t.expression()
		subject, sql = &e, append(sql, e.sql)
	}
	var conditions, results []expr
	for t.take("when") {
		if subject == nil {
			conditions = append(conditions, t.condition())
		} else {
			conditions = append(conditions, t.coerce(t.expression(), subject.typ))
		}
		t.expect("then")
		results = append(results, t.expression())
	}
	e := expr{name: "case", weak: true}
	if t.take("else") {
		otherwise := t.expression()
		results = append(results, otherwise)
		if otherwise.name != "" && !otherwise.weak {
			e = named(e, otherwise.name)
		}
	}
	t.expect("end")
	e.typ = t.unify(results)
	for i, result := range results {
		if i < len(conditions) {
			sql = append(sql, "WHEN", conditions[i].sql, "THEN", result.sql)
		} else {
			sql = append(sql, "ELSE", result.sql)
		}
	}
	e.sql = strings.Join(sql, " ") + " END"
	return e
}

func (t *translator) castCall(word string) expr {
	t.expect("(")
	e := t.expression()
	t.expect("as")
	to := t.target()
	t.expect(")")
	if word == "try_cast" {
		return expr{sql: "TRY_CAST(" + e.sql + " AS " + to.engine() + ")", typ: to.Type, name: e.name}
	}
	return t.namedCast(e, to)
}

// typedLiteral reads one such as DATE '2001-01-01'.
func (t *translator) typedLiteral() (expr, bool) {
	start := t.at
	first := t.peek()
	_, known := kinds[first.Value]
	if first.Kind != parse.Word || (!known && t.token(start+1).Kind != parse.StringToken) || !t.typeThenString() {
		return expr{}, false
	}
	to := t.target()
	e := stringLiteral(t.next().Value)
	if to.is(interval) {
		to.fields = t.intervalFields()
	}
	return t.namedCast(e, to), true
}

// typeThenString looks past the rest of a type's name.
func (t *translator) typeThenString() bool {
	i := t.at + 1
	for t.token(i).isOneOf("(", "with", "without", "time", "zone", "precision", "varying") {
		i = max(i, t.token(i).closing) + 1
	}
	return t.token(i).Kind == parse.StringToken && !reserved[t.peek().Value] && !t.sees("time", "zone")
}
