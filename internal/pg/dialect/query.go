package dialect

import (
	"fmt"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// query is a translated query.
type query struct {
	sql string
	columns
	// scope is that of its SELECT, in which ORDER BY is read. It is nil for a set operation.
	scope *scope
}

// role says who reads a query's rows.
type role struct {
	// client is true of the outermost query, whose names and values are shown.
	client bool
	// recursive is told the columns once the first term is read, since the second may name them.
	recursive func(columns)
}

var (
	outermost = role{client: true}
	nested    = role{}
)

// startsQuery tells a query from an expression or a join, any of which may start with brackets.
func (t *translator) startsQuery(i int) bool {
	first := t.token(i)
	if !first.Is("(") {
		return first.isOneOf("select", "with", "from", "table") || (first.Is("values") && t.token(i+1).Is("("))
	}
	after := t.token(first.closing + 1)
	ends := after.isOneOf(")", "union", "intersect", "except", "order", "limit", "offset", "fetch", "with")
	return (ends || after.Kind == parse.End) && t.startsQuery(i+1)
}

func (t *translator) seesSubquery() bool { return t.sees("(") && t.startsQuery(t.at+1) }

// subquery reads a query in brackets, and keeps them.
func (t *translator) subquery(r role) query {
	if t.token(t.at+1).isOneOf("pivot", "unpivot", "describe", "summarize", "show") {
		return query{sql: t.copyOne(), columns: columns{open: true}}
	}
	t.expect("(")
	if t.peek().isOneOf("insert", "update", "delete") {
		panic(refusal{t.statement.Mistake(parse.NotAllowed, t.peek().From, "queries are read-only: send one SELECT")})
	}
	q := t.query(r)
	t.expect(")")
	q.sql = "(" + q.sql + ")"
	return q
}

func (t *translator) query(r role) query {
	defer t.enter()()
	var sql strings.Builder
	sql.WriteString(t.with())
	q := t.setOperation(r)
	sql.WriteString(q.sql)
	if q.scope != nil {
		around := t.scope
		t.scope = q.scope
		defer func() { t.scope = around }()
	}
	if t.take("order", "by") {
		sql.WriteString(" ORDER BY " + t.sortKeys(func() expr { return t.outputOrExpr(q.columns) }))
	}
	sql.WriteString(t.limits())
	q.sql = sql.String()
	for i, c := range q.list {
		if c.typ.is(untyped) {
			q.list[i].typ = typeOf(text)
		}
	}
	return q
}

func (t *translator) with() string {
	if !t.take("with") {
		return ""
	}
	sql, recursive := "WITH ", t.take("recursive")
	if recursive {
		sql += "RECURSIVE "
	}
	t.scope.ctes = map[string]*columns{}
	var ctes []string
	for more := true; more; more = t.take(",") {
		name, names := t.name(), t.names()
		start := t.at
		if t.take("using", "key") {
			t.copyOne()
		}
		t.expect("as")
		t.take("not")
		t.take("materialized")
		head := ast.Ident(name) + nameList(names) + " " + t.written(start, t.at) + " "
		define := func(c columns) { t.defineCTE(name, c.renamed(names)) }
		r := nested
		if recursive {
			r.recursive = define
		}
		body := t.subquery(r)
		define(body.columns)
		if t.peek().isOneOf("search", "cycle") {
			t.unsupported("%s in a recursive query", strings.ToUpper(t.peek().Value))
		}
		ctes = append(ctes, head+body.sql)
	}
	return sql + strings.Join(ctes, ", ") + " "
}

func (t *translator) defineCTE(name string, c columns) {
	if t.scope.ctes == nil {
		t.scope.ctes = map[string]*columns{}
	}
	t.scope.ctes[ast.FoldName(name)] = &c
}

func nameList(names []string) string {
	if names == nil {
		return ""
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = ast.Ident(name)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

func (t *translator) term(r role) query {
	switch {
	case t.sees("("):
		return t.subquery(role{client: r.client})
	case t.take("values"):
		return t.values()
	case t.peek().isOneOf("pivot", "unpivot", "insert", "update", "delete"):
		end := t.find(func(i int) bool { return t.token(i).Is("with") && t.token(i+1).Is("error") })
		return query{sql: t.copyUntil(end), columns: columns{open: true}}
	}
	return t.selection(r)
}

func (t *translator) values() query {
	var rows [][]expr
	for more := true; more; more = t.take(",") {
		t.expect("(")
		rows = append(rows, t.list())
		if len(rows[len(rows)-1]) != len(rows[0]) {
			t.unexpected()
		}
		t.expect(")")
	}
	var q query
	var names []string
	for k := range rows[0] {
		down := make([]expr, len(rows))
		for i, row := range rows {
			down[i] = row[k]
		}
		name := fmt.Sprintf("column%d", k+1)
		names = append(names, name)
		q.list = append(q.list, column{name: name, held: name, typ: t.unify(down)})
		for i, row := range rows {
			row[k] = down[i]
		}
	}
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = "(" + join(row) + ")"
	}
	q.sql = "SELECT * FROM (VALUES " + strings.Join(texts, ",") + `) AS "values"` + nameList(names)
	return q
}
