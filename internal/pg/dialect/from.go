package dialect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// fromClause is a translated FROM clause, or a part of one.
type fromClause struct {
	sql string
	columns
	// browsed replaces sql in a query that only lists rows, unless it is empty.
	browsed string
}

func (t *translator) from() fromClause {
	all := t.joined()
	for t.take(",") {
		next := t.joined()
		all = fromClause{sql: all.sql + ", " + next.sql, columns: all.beside(next.columns)}
		t.boundedSize(len(all.sql))
	}
	t.scope.visible = all.columns
	return all
}

func (c columns) beside(next columns) columns {
	return columns{append(c.list, next.list...), c.open || next.open, c.reordered || next.reordered}
}

// merged returns the columns of a join with USING, which come first and once.
func (c columns) merged(next columns, names []string) columns {
	all := columns{open: c.open || next.open, reordered: true}
	for _, name := range names {
		left, _ := c.named(name)
		right, _ := next.named(name)
		all.list = append(all.list, column{name: name, held: name, typ: common(left.typ, right.typ)})
	}
	for _, each := range slices.Concat(c.list, next.list) {
		if !slices.Contains(names, each.name) {
			all.list = append(all.list, each)
		}
	}
	return all
}

var joinWords = []string{
	"natural", "inner", "left", "right", "full", "outer", "cross", "asof", "positional", "semi", "anti",
}

func (t *translator) joined() fromClause {
	left := t.fromItem()
	for t.sees("join") || t.peek().isOneOf(joinWords...) {
		start := t.at
		var words []string
		for t.peek().isOneOf(joinWords...) {
			words = append(words, t.next().Value)
		}
		t.expect("join")
		sql := left.sql + " " + t.written(start, t.at) + " "
		right := t.fromItem()
		sql += right.sql
		var shared []string
		switch {
		case slices.Contains(words, "natural"):
			for _, c := range left.list {
				if _, ok := right.named(c.name); ok {
					shared = append(shared, c.name)
				}
			}
		case t.take("on"):
			sql += " ON " + t.condition().sql
		case t.sees("using", "("):
			t.at++
			shared = t.names()
			sql += " USING " + nameList(shared)
		}
		switch {
		case slices.Contains(words, "semi") || slices.Contains(words, "anti"):
		case shared != nil:
			left.columns = left.merged(right.columns, shared)
		default:
			left.columns = left.beside(right.columns)
		}
		t.boundedSize(len(sql))
		left.sql, left.browsed = sql, ""
	}
	return left
}

func (t *translator) fromItem() (item fromClause) {
	lateral := t.take("lateral")
	switch {
	case t.seesSubquery(), t.sees("(") && t.token(t.at+1).isOneOf("pivot", "unpivot", "describe", "summarize", "show"):
		q := t.subquery(nested)
		item = t.aliased(q.sql, "", q.columns)
	case t.take("("):
		item = t.joined()
		t.expect(")")
		item.sql = "(" + item.sql + ")"
		if t.alias() != "" {
			t.unsupported("an alias for a join in brackets; use a subquery")
		}
	case t.sees("rows", "from"):
		t.unsupported("ROWS FROM")
	case t.take("values"):
		q := t.values()
		item = t.aliased("("+q.sql+")", "", q.columns)
	case t.peek().Kind == parse.StringToken:
		item = t.aliased(t.copyOne(), "", columns{open: true})
	default:
		item = t.tableOrFunction()
	}
	if lateral {
		item.sql = "LATERAL " + item.sql
	}
	for t.peek().isOneOf("pivot", "unpivot") {
		item.sql += " " + t.copyUntil(t.find(func(i int) bool { return t.token(i).Is("(") })) + t.copyOne()
		item = t.aliased(item.sql, "", columns{list: item.list, open: true})
	}
	return item
}

// aliased reads a FROM item's alias, and brings its columns into scope.
func (t *translator) aliased(sql, name string, c columns) fromClause {
	alias := t.alias()
	if alias != "" {
		names := t.names()
		sql, c = sql+" AS "+ast.Ident(alias)+nameList(names), c.renamed(names)
	}
	return fromClause{sql: sql, columns: t.scope.add(cmp.Or(alias, name), c)}
}

func (t *translator) tableOrFunction() fromClause {
	t.take("only")
	if t.peek().Kind == parse.Word && reserved[t.peek().Value] {
		t.unexpected()
	}
	start := t.at
	path := t.path()
	name := path[len(path)-1]
	if t.take("(", ")") {
		// The catalog holds some of PostgreSQL's functions as relations.
		if _, ok := t.env.Relation(path); ok {
			return t.table(path, t.written(start, t.at-2))
		}
		t.at -= 2
	}
	if t.sees("(") {
		t.at = start
		return t.functionInFrom(name)
	}
	if cte := t.scope.cte(name); cte != nil && len(path) == 1 {
		return t.sampled(t.aliased(ast.Ident(name), name, *cte))
	}
	return t.table(path, t.written(start, t.at))
}

func (t *translator) table(path []string, written string) fromClause {
	name := path[len(path)-1]
	relation, known := t.env.Relation(path)
	t.declared = append(t.declared, relation.Declared...)
	c := columns{open: !known, list: make([]column, len(relation.Columns))}
	for i, each := range relation.Columns {
		c.list[i] = column{name: each.Name, held: each.Name, typ: engineType(each.Type)}
	}
	item := t.aliased("", name, c)
	suffix := t.sampled(item).sql
	named := suffix
	if item.sql == "" {
		named = " AS " + ast.Ident(name) + suffix
	}
	item.sql = written + suffix
	if relation.SQL != "" {
		item.sql = relation.SQL + named
	}
	if relation.Browsed != "" {
		item.browsed = relation.Browsed + named
	}
	return item
}

// sampled reads TABLESAMPLE, or stratad's SAMPLE.
func (t *translator) sampled(item fromClause) fromClause {
	start := t.at
	switch {
	case t.take("sample"):
		for t.peek().Kind == parse.NumberToken || t.peek().isOneOf("-", "/", "%", "offset") {
			t.at++
		}
		item.sql += " " + t.written(start, t.at)
	case t.take("tablesample"):
		item.sql += " TABLESAMPLE " + t.tableSample()
		if t.take("repeatable") {
			item.sql += " REPEATABLE " + t.copyOne()
		}
	}
	return item
}

// tableSample takes rows one by one for SYSTEM too, since the engine's blocks are far larger than PostgreSQL's.
func (t *translator) tableSample() string {
	start := t.at
	hasMethod := t.takeOneOf("system", "bernoulli") != ""
	if hasMethod && t.sees("(") && !t.token(t.peek().closing-1).isOneOf("%", "percent", "rows") {
		t.expect("(")
		share := t.expression()
		t.expect(")")
		if !share.constant {
			t.unsupported("a TABLESAMPLE whose percentage is not a literal")
		}
		return "BERNOULLI (" + share.value + " PERCENT)"
	}
	t.at = start
	t.takeOneOf("system", "bernoulli", "reservoir")
	t.copyOne()
	t.takeOneOf("%", "percent", "rows")
	if t.sees("(") {
		t.copyOne()
	}
	return t.written(start, t.at)
}

// jsonEach has fewer columns than the engine's.
func (t *translator) jsonEach(name string, asText bool) fromClause {
	t.path()
	t.expect("(")
	document := t.expression()
	t.expect(")")
	value := expr{sql: `"value"`, typ: typeOf(json)}
	if asText {
		value = t.jsonPath(value, "->>", nil)
	}
	sql := `(SELECT "key", ` + value.sql + ` AS "value" FROM json_each(` + document.sql + "))"
	c := columns{list: []column{{typ: typeOf(text)}, {typ: value.typ}}}
	return t.aliased(sql, name, c.renamed([]string{"key", "value"}))
}

// functionInFrom reads a call whose one column takes the item's alias for its name.
func (t *translator) functionInFrom(name string) fromClause {
	if function := strings.Replace(name, "jsonb", "json", 1); function == "json_each" || function == "json_each_text" {
		return t.jsonEach(name, function == "json_each_text")
	}
	call := t.primary()
	ordinality := t.take("with", "ordinality")
	alias, names := t.alias(), t.names()
	sql, c := call.sql, columns{open: true}
	if strings.Contains(name, "_array_elements") && names == nil {
		names = []string{"value"}
	}
	if call.rows != "" || !call.foreign || strings.HasPrefix(name, "pg_") {
		sql = cmp.Or(call.rows, "unnest(["+call.sql+"])")
		c = columns{list: []column{{typ: call.typ}}}.renamed([]string{cmp.Or(alias, name)})
	}
	if ordinality {
		sql += " WITH ORDINALITY"
		c.list = append(c.list, column{name: "ordinality", held: "ordinality", typ: typeOf(bigint)})
	}
	c = c.renamed(names)
	if !c.open {
		names = nil
		for _, each := range c.list {
			names = append(names, each.held)
		}
	}
	alias = cmp.Or(alias, name)
	return fromClause{sql: sql + " AS " + ast.Ident(alias) + nameList(names), columns: t.scope.add(alias, c)}
}
