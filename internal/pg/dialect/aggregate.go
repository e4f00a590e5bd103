package dialect

import (
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

func (t *translator) filterAndWindow() (sql string) {
	if t.take("filter", "(") {
		t.take("where")
		sql = " FILTER (WHERE " + t.condition().sql + ")"
		t.expect(")")
	}
	switch {
	case t.sees("over", "("):
		t.at++
		sql += " OVER " + t.window()
	case t.sees("over") && t.token(t.at+1).IsName() && !t.token(t.at+1).Is("from"):
		t.at++
		sql += " OVER " + ast.Ident(t.name())
	}
	return sql
}

var frameWords = []string{
	"rows", "range", "groups", "between", "and", "unbounded", "preceding", "following", "current", "row", "exclude",
	"group", "ties", "no", "others",
}

func (t *translator) window() string {
	t.expect("(")
	var parts []string
	if t.peek().IsName() && !t.peek().isOneOf("partition", "order", "rows", "range", "groups") {
		parts = append(parts, ast.Ident(t.name()))
	}
	if t.take("partition", "by") {
		parts = append(parts, "PARTITION BY "+join(t.list()))
	}
	if t.take("order", "by") {
		parts = append(parts, "ORDER BY "+t.sortKeys(t.expression))
	}
	for !t.take(")") {
		if t.peek().isOneOf(frameWords...) {
			parts = append(parts, t.next().Value)
			continue
		}
		offset := t.operand(operated)
		if offset.isString() && !numberText.MatchString(offset.value) {
			offset = t.coerce(offset, typeOf(interval))
		}
		parts = append(parts, offset.within(signed))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

// orderedSet reads WITHIN GROUP. The engine would interpolate a DECIMAL at its own scale.
func (t *translator) orderedSet(c invocation) expr {
	t.aggregates++
	t.expect("within", "group", "(", "order", "by")
	var key expr
	order := t.sortKeys(func() expr {
		key = t.expression()
		if c.name == "percentile_cont" && key.typ.is(numeric) && !key.typ.double {
			key = engineCast(key, typeOf(float8))
		}
		return key
	})
	t.expect(")")
	typ := key.typ
	switch c.name {
	case "percentile_cont":
		if typ.isNumber() {
			typ = typeOf(float8)
		}
	case "percentile_disc", "mode":
	default:
		t.unsupported("%s with WITHIN GROUP", c.name)
	}
	if slices.ContainsFunc(c.args, func(e expr) bool { return e.typ.array }) {
		typ = typ.arrayOf()
	}
	filter := t.filterAndWindow()
	if c.name == "percentile_cont" && typ.is(interval) && len(c.args) == 1 {
		return interpolated(expr{sql: "list(" + key.sql + " ORDER BY " + order + ")" + filter}, c.args[0])
	}
	return expr{sql: c.sql() + " WITHIN GROUP (ORDER BY " + order + ")" + filter, typ: typ}
}

// interpolated is percentile_cont of a sorted list of intervals, which the engine lacks.
func interpolated(sorted, share expr) expr {
	values := fill(Type{}, `list_filter($1, lambda "#value": "#value" IS NOT NULL)`, sorted)
	place := fill(Type{}, "(1 + CAST($2 AS DOUBLE) * (len($1) - 1))", values, share)
	low := fill(Type{}, "$1[CAST(floor($2) AS BIGINT)]", values, place)
	high := fill(Type{}, "$1[CAST(ceil($2) AS BIGINT)]", values, place)
	return fill(typeOf(interval), "($1 + ($2 - $1) * ($3 - floor($3)))", low, high, place)
}
