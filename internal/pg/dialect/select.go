package dialect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
	"github.com/stratad/stratad/internal/sql/parse"
)

// afterSelectList holds the words that end a select list.
var afterSelectList = setOf("from where group having window order limit offset fetch union intersect except into for")

// selection reads one SELECT, up to its ORDER BY.
func (t *translator) selection(r role) query {
	defer t.enter()()
	q := query{scope: t.scope}
	aggregates := t.aggregates
	var from fromClause
	var head string
	if t.takeOneOf("from", "table") != "" {
		from = t.from()
		if t.take("select") {
			head = t.selectList(r)
		} else {
			head = strings.Join(t.star("*", t.scope.visible, r, heldNames{}), ", ")
		}
	} else {
		t.expect("select")
		head, from = t.listThenFrom(r)
	}
	rest := t.clauses()
	q.columns = t.scope.outputs
	q.list = slices.Clone(q.list)
	q.sql = "SELECT " + head
	if from.browsed != "" && r.client && t.aggregates == aggregates && !strings.Contains(rest, " GROUP BY ") {
		from.sql = from.browsed
	}
	if from.sql != "" {
		q.sql += " FROM " + from.sql
	}
	q.sql += rest
	t.boundedSize(len(q.sql))
	return q
}

// listThenFrom reads FROM before the select list, which needs the types of its columns.
func (t *translator) listThenFrom(r role) (head string, from fromClause) {
	start := t.at
	end := t.find(func(i int) bool {
		word, before := t.token(i), t.token(i-1)
		isPart := before.isOneOf("as", ".", "within") || (before.Is("distinct") && i > start+1)
		return word.Kind == parse.Word && afterSelectList[word.Value] && !isPart
	})
	t.at = end
	if t.sees("into") {
		t.unsupported("SELECT INTO, since queries are read-only")
	}
	if !t.take("from") {
		t.at = start
		return t.selectList(r), from
	}
	from = t.from()
	after := t.at
	t.at = start
	head = t.selectList(r)
	if t.at != end {
		t.unexpected()
	}
	t.at = after
	return head, from
}

func (t *translator) selectList(r role) string {
	t.take("all")
	distinct, keysAt := "", 0
	if t.take("distinct") {
		distinct = "DISTINCT "
		if t.take("on") {
			keysAt = t.at
			t.copyOne()
		}
	}
	if t.sees("from") && !r.client {
		return "NULL"
	}
	var items []string
	held := heldNames{}
	for more := true; more; more = t.take(",") && !t.sees("from") {
		items = append(items, t.selectItem(r, held)...)
		t.boundedSize(len(t.scope.outputs.list))
	}
	if keysAt > 0 {
		distinct += "ON (" + t.distinctKeys(keysAt) + ") "
	}
	return distinct + strings.Join(items, ", ")
}

func (t *translator) distinctKeys(at int) string {
	defer func(after int) { t.at = after }(t.at)
	t.at = at
	t.expect("(")
	var keys []expr
	for more := true; more; more = t.take(",") {
		keys = append(keys, t.outputOrExpr(t.scope.outputs))
	}
	t.expect(")")
	return join(keys)
}

func (t *translator) selectItem(r role, held heldNames) []string {
	start := t.at
	if t.take("*") {
		return t.star("*", t.scope.visible, r, held)
	}
	if t.peek().IsName() {
		if path := t.path(); t.take(".", "*") {
			source, known := t.scope.sources[ast.FoldName(path[len(path)-1])]
			source.open = source.open || !known
			return t.star(t.written(start, t.at), source, r, held)
		}
		t.at = start
	}
	alias := ""
	if t.peek().IsName() && t.token(t.at+1).Is(":") {
		alias = t.name()
		t.at++
	}
	e := t.expression()
	alias = cmp.Or(alias, t.alias())
	if alias == "" && t.expands(start, t.at) {
		t.scope.outputs.open = true
		return []string{e.sql}
	}
	return []string{t.output(e, cmp.Or(alias, e.name, "?column?"), r, held)}
}

// expands reports whether some tokens hold DuckDB's COLUMNS(...) or (struct).*, which give many columns.
func (t *translator) expands(from, to int) bool {
	for i := from; i < to; i++ {
		if t.token(i).Is("columns") && t.token(i+1).Is("(") {
			return true
		}
	}
	return t.token(to-1).Is("*") && t.token(to-2).Is(".")
}

// maxNameBytes is where PostgreSQL cuts a name.
const maxNameBytes = 63

// output adds a column to the select list.
func (t *translator) output(e expr, name string, r role, held heldNames) string {
	c := column{name: name, held: name, typ: e.typ, isString: e.constant && e.typ.is(untyped)}
	if r.client {
		e, c.held = t.shown(e), strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "")
	} else {
		c.held = held.take(name)
	}
	t.scope.outputs.list = append(t.scope.outputs.list, c)
	if e.sql == ast.Ident(c.held) || (e.sql == c.held && e.typ == Type{}) {
		return e.sql
	}
	return e.sql + " AS " + ast.Ident(c.held)
}

// star leaves * as it is unless the engine would give other columns, names or values for it.
func (t *translator) star(written string, source columns, r role, held heldNames) []string {
	start := t.at
	for t.takeOneOf("exclude", "replace", "rename", "like", "ilike", "glob") != "" {
		t.copyOne()
	}
	differs := source.reordered || slices.ContainsFunc(source.list, func(c column) bool {
		return c.held != c.name || c.typ.isObject() || c.typ.width > 0
	})
	if t.at > start || source.open {
		t.scope.outputs.open = true
		t.scope.outputs.list = append(t.scope.outputs.list, source.list...)
		return []string{written + " " + t.written(start, t.at)}
	}
	var items []string
	for _, c := range source.list {
		items = append(items, t.output(expr{sql: c.qualified(), typ: c.typ}, c.name, r, held))
		last := t.scope.outputs.list[len(t.scope.outputs.list)-1]
		differs = differs || last.held != last.name
	}
	if differs {
		return items
	}
	return []string{written}
}

// alias reads the name of an output or of a FROM item, or returns "".
func (t *translator) alias() string {
	next := t.peek()
	switch {
	case t.take("as"):
		if t.peek().Kind == parse.StringToken {
			return t.next().Value
		}
		return t.name()
	case next.Kind == parse.QuotedName, next.Kind == parse.Word && !reserved[next.Value] && !t.seesAddition():
		return t.name()
	}
	return ""
}

// seesAddition reports whether the next word starts a clause that PostgreSQL lacks. There it could be an alias.
func (t *translator) seesAddition() bool {
	word, after := t.peek(), t.token(t.at+1)
	switch word.Value {
	case "sample":
		return after.Kind == parse.NumberToken || after.isOneOf("-", "$")
	case "asof", "positional", "semi", "anti":
		return after.isOneOf("join", "left", "right", "full", "inner")
	case "pivot", "unpivot":
		return after.isOneOf("(", "include", "exclude")
	case "qualify":
		return after.Kind != parse.End && !after.isOneOf(",", ")", "from", "where", "on", "join", "group", "order")
	}
	return false
}

// clauses reads those between FROM and ORDER BY.
func (t *translator) clauses() string {
	var sql strings.Builder
	for {
		switch {
		case t.peek().isOneOf("where", "having", "qualify"):
			sql.WriteString(" " + strings.ToUpper(t.next().Value) + " " + t.condition().sql)
		case t.take("group", "by"):
			sql.WriteString(" GROUP BY " + t.groupKeys())
		case t.take("window"):
			var windows []string
			for more := true; more; more = t.take(",") {
				name := ast.Ident(t.name())
				t.expect("as")
				windows = append(windows, name+" AS "+t.window())
			}
			sql.WriteString(" WINDOW " + strings.Join(windows, ", "))
		case t.sees("using", "sample"):
			sql.WriteString(" " + t.copyUntil(t.find(func(i int) bool {
				return i > t.at && t.token(i).Kind == parse.Word && reserved[t.token(i).Value]
			})))
		default:
			return sql.String()
		}
	}
}

func (t *translator) groupKeys() string {
	if t.sees("distinct") {
		t.unsupported("GROUP BY DISTINCT")
	}
	if t.take("all") && !t.peek().isOneOf("rollup", "cube", "grouping") {
		return "ALL"
	}
	var keys []string
	for more := true; more; more = t.take(",") {
		start := t.at
		switch {
		case t.take("(", ")"):
			keys = append(keys, "()")
		case t.take("rollup", "("), t.take("cube", "("), t.take("grouping", "sets", "("):
			keys = append(keys, t.written(start, t.at)+t.groupKeys()+")")
			t.expect(")")
		default:
			keys = append(keys, t.expression().sql)
		}
	}
	return strings.Join(keys, ", ")
}
