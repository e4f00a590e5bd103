package dialect

import (
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

func (t *translator) expression() expr { return t.operand(disjoined) }

func (t *translator) condition() expr { return t.coerce(t.expression(), typeOf(boolean)) }

func (t *translator) list() (items []expr) {
	for more := true; more; more = t.take(",") {
		items = append(items, t.expression())
	}
	return items
}

// operand reads an expression whose operators bind at least as tightly as a level.
func (t *translator) operand(loosest level) expr {
	defer func(depth int) { t.depth = depth }(t.depth)
	t.depth++
	t.bounded(expr{})
	aggregates := t.aggregates
	left := t.prefixed()
	for {
		left.aggregated = t.aggregates > aggregates
		l := t.nextLevel()
		if l == atom || l > loosest {
			return t.bounded(left)
		}
		t.depth++
		left = t.bounded(t.operation(left, l))
	}
}

var levels = map[string]level{
	"or": disjoined, "and": conjoined, "is": tested, "isnull": tested, "notnull": tested,
	"=": compared, "==": compared, "<>": compared, "!=": compared, "<": compared, ">": compared, "<=": compared,
	">=": compared, "between": matched, "in": matched, "like": matched, "ilike": matched, "similar": matched,
	"glob": matched, "overlaps": matched, "+": sum, "-": sum, "*": product, "/": product, "%": product, "//": product,
	"^": raised, "**": raised,
}

// nextLevel returns the level of the operator that comes next, or atom if none does.
func (t *translator) nextLevel() level {
	switch next := t.peek(); {
	case next.Kind != parse.Word && next.Kind != parse.Symbol:
		return atom
	case next.Is("not") && levels[t.token(t.at+1).Value] == matched:
		return matched
	case t.sees("at", "time", "zone"):
		return zoned
	case levels[next.Value] != atom:
		return levels[next.Value]
	case t.sees("operator", "("), next.Kind == parse.Symbol && strings.ContainsAny(next.Value[:1], "|&#~!@<>?-^"):
		return operated
	}
	return atom
}

func (t *translator) operation(left expr, l level) expr {
	switch l {
	case disjoined, conjoined:
		word, parts := t.peek().Value, []expr{t.coerce(left, typeOf(boolean))}
		for t.take(word) {
			parts = append(parts, t.coerce(t.operand(l-1), typeOf(boolean)))
		}
		return connect(l, parts)
	case tested:
		return t.test(left)
	case matched:
		return t.match(left)
	case zoned:
		t.expect("at", "time", "zone")
		return named(t.atTimeZone(left, t.operand(signed)), "timezone")
	}
	operator := t.next().Value
	if operator == "operator" {
		t.expect("(")
		t.take("pg_catalog", ".")
		operator = t.next().Value
		t.expect(")")
	}
	return t.applied(left, l, operator, func(left, right expr) expr { return t.binary(left, operator, right) })
}

func named(e expr, name string) expr {
	e.name, e.weak = name, false
	return e
}

func (t *translator) prefixed() expr {
	switch t.takeOneOf("not", "-", "+", "~", "@", "|/", "||/") {
	case "not":
		return not(t.coerce(t.operand(negated), typeOf(boolean)))
	case "-":
		e := t.operand(signed)
		if e.constant && e.typ.isNumber() && !e.typ.is(float4, float8) && e.sql == e.value && e.value[0] != '-' {
			return number("-" + e.value)
		}
		return expr{sql: "-" + e.within(atom), typ: e.typ, level: signed}
	case "+":
		return named(t.operand(signed), "")
	case "~":
		e := t.operand(sum)
		return fill(e.typ, "(~$1)", e)
	case "@":
		return t.builtIn("abs", t.operand(sum))
	case "|/":
		return t.builtIn("sqrt", t.cast(t.operand(sum), target{Type: typeOf(float8)}))
	case "||/":
		return t.builtIn("cbrt", t.operand(sum))
	}
	return t.postfixed(t.primary())
}

func (t *translator) postfixed(e expr) expr {
	for start := t.depth; ; t.depth++ {
		switch e = t.bounded(e); {
		case t.take("::"):
			e = t.namedCast(e, t.target())
		case t.sees("["):
			e = t.subscript(e)
		case t.take(".", "*"):
			e = expr{sql: e.within(atom) + ".*"}
		case t.take("."):
			name := t.name()
			e = expr{sql: "(" + e.sql + ")." + ast.Ident(name), name: name}
			if t.sees("(") {
				e.sql += t.copyOne()
			}
		case t.take("collate"):
			e = t.collated(e)
		default:
			t.depth = start
			return e
		}
	}
}

// bytewise holds the collations that sort as the engine does. Any other is the engine's to know or refuse.
var bytewise = setOf("C POSIX default ucs_basic C.utf8 C.UTF-8")

func (t *translator) collated(e expr) expr {
	start := t.at
	if path := t.path(); bytewise[path[len(path)-1]] {
		return e
	}
	return expr{sql: "(" + e.within(atom) + " COLLATE " + t.written(start, t.at) + ")", typ: e.typ, name: e.name}
}
