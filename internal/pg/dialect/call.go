package dialect

import (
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
