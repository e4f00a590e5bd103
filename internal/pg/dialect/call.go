package dialect

import (
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// invocation is a call as it was written.
type invocation struct {
	name string
	args []expr
	// The rest are for aggregates and window functions. before is DISTINCT, inside what follows the
	// arguments within the brackets, and after is FILTER and OVER.
	before, inside, after string
}

func (t *translator) call(path []string, written string) expr {
	name := path[len(path)-1]
	switch schema := strings.Join(path[:len(path)-1], "."); schema {
	case "", "pg_catalog", "public":
		written = name
		if !plainName.MatchString(name) {
			written = ast.Ident(name)
		}
	case "information_schema":
		written = StandardSchema + "." + ast.Ident(name)
		fallthrough
	default:
		// DuckDB also writes f(x, y) as x.f(y).
		c := t.invocation(written)
		return expr{sql: c.sql(), name: name, foreign: true}
	}
	if e, ok := t.keywordCall(name); ok {
		return e
	}
	c := t.invocation(written)
	if c.inside == "" && t.sees("(") {
		// ClickHouse's quantile(0.5)(x)
		values := t.invocation("")
		return expr{sql: c.sql() + values.sql(), name: name}
	}
	if t.sees("within", "group") {
		return named(t.orderedSet(c), name)
	}
	return named(t.invoke(c), name)
}

// StandardSchema stands in for information_schema, a name that the engine keeps for itself.
const StandardSchema = "standard"

func (c invocation) sql() string {
	return c.name + "(" + c.before + join(c.args) + c.inside + ")" + c.after
}

func (t *translator) invocation(name string) invocation {
	c := invocation{name: name}
	t.expect("(")
	if t.takeOneOf("distinct", "all") == "distinct" {
		c.before = "DISTINCT "
	}
	if t.sees("variadic") {
		t.unsupported("VARIADIC")
	}
	for more := !t.sees(")"); more; more = t.take(",") {
		c.args = append(c.args, t.argument())
	}
	if t.take("order", "by") {
		c.inside = " ORDER BY " + t.sortKeys(t.expression)
	}
	if t.peek().isOneOf("ignore", "respect") {
		c.inside += " " + t.copyUntil(t.at+2)
	}
	t.expect(")")
	c.after = t.filterAndWindow()
	return c
}

func (t *translator) argument() expr {
	switch second := t.token(t.at + 1); {
	case t.sees("*"), t.sees("lambda") && second.IsName():
		return expr{sql: t.copyUntil(t.endOfArgument()), level: disjoined}
	case t.peek().IsName() && second.isOneOf("=>", ":="):
		label := t.name()
		t.at++
		e := t.expression()
		return expr{sql: ast.Ident(label) + " := " + e.sql, label: label, items: []expr{e}}
	}
	return t.expression()
}

// endOfArgument passes the commas between a lambda's parameters.
func (t *translator) endOfArgument() int {
	colon := t.at
	if t.sees("lambda") {
		colon = t.find(func(i int) bool { return t.token(i).Is(":") })
	}
	return t.find(func(i int) bool { return i > colon && t.token(i).Is(",") })
}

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
		if c.name == "percentile_cont" && key.typ.is(interval) {
			return fill(Type{}, "(TIMESTAMP '2000-01-01' + $1)", key)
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
	e := expr{sql: c.sql() + " WITHIN GROUP (ORDER BY " + order + ")" + t.filterAndWindow(), typ: typ}
	if c.name == "percentile_cont" && key.typ.is(interval) {
		// The engine interpolates times, and not intervals.
		return fill(typ, "($1 - TIMESTAMP '2000-01-01')", e)
	}
	return e
}

// foreign passes a call that is not PostgreSQL's to the engine, and asks that for its type.
func (t *translator) foreign(name string, args []expr) expr {
	return t.foreignCall(invocation{name: name, args: args})
}

func (t *translator) foreignCall(c invocation) expr {
	if parse.ClassOf(c.name) == ast.Aggregate {
		t.aggregates++
	}
	for i, arg := range c.args {
		if arg.constant && arg.typ.is(text) {
			c.args[i].sql = engineCast(arg, arg.typ).sql // a bare literal could stand for any type
		}
	}
	e := expr{sql: c.sql(), foreign: true}
	probe := invocation{name: c.name}
	if strings.Contains(c.after, " OVER ") {
		probe.after = " OVER ()"
	}
	for _, arg := range c.args {
		switch {
		case arg.constant || arg.isNull():
		case arg.typ.engine() == "" || arg.typ.is(untyped):
			return e
		default:
			arg = engineCast(expr{sql: "NULL"}, arg.typ)
		}
		probe.args = append(probe.args, arg)
	}
	e.typ = engineType(t.env.TypeOf(probe.sql()))
	return e
}

// keywordCall reads the calls whose arguments are set apart by words.
func (t *translator) keywordCall(name string) (e expr, ok bool) {
	start := t.at
	t.expect("(")
	hasKeyword := t.token(t.find(func(i int) bool {
		return t.token(i).isOneOf("from", "for", "in", "placing", "similar", "both", "leading", "trailing")
	})).Kind == parse.Word
	switch {
	case name == "trim":
		e = t.trim()
	case name == "extract" && hasKeyword:
		field := stringLiteral(t.next().Value)
		t.expect("from")
		e = named(t.extract(field, t.expression()), name)
	case name == "position" && hasKeyword:
		sought := t.operand(operated)
		t.expect("in")
		e = named(t.builtIn("strpos", t.operand(operated), sought), name)
	case (name == "substring" || name == "overlay") && hasKeyword:
		e = named(t.builtIn(name, t.keywordArguments()...), name)
	default:
		t.at = start
		return expr{}, false
	}
	t.expect(")")
	return e, true
}

func (t *translator) trim() expr {
	name := map[string]string{"": "btrim", "both": "btrim", "leading": "ltrim", "trailing": "rtrim"}[t.takeOneOf(
		"both", "leading", "trailing")]
	var args []expr
	if !t.sees("from") {
		args = t.list()
	}
	if t.take("from") {
		args = append(t.list(), args...)
	}
	return named(t.builtIn(name, args...), name)
}

// keywordArguments reads x PLACING y FROM i FOR n.
func (t *translator) keywordArguments() []expr {
	args := []expr{t.operand(operated)}
	if t.sees("similar") {
		t.unsupported("substring with SIMILAR")
	}
	if t.take("placing") {
		args = append(args, t.expression())
	}
	parts := map[string]expr{"from": integer(1)}
	for t.peek().isOneOf("from", "for") {
		word := t.next().Value
		parts[word] = t.expression()
	}
	args = append(args, parts["from"])
	if length, ok := parts["for"]; ok {
		args = append(args, length)
	}
	return args
}
