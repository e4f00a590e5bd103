package dialect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stratad/stratad/internal/sql/ast"
)

// setOperation reads one term, or several with UNION, INTERSECT or EXCEPT between them.
func (t *translator) setOperation(r role) query {
	first := t.term(r)
	if r.recursive != nil {
		r.recursive(first.columns)
	}
	if !t.peek().isOneOf("union", "intersect", "except") {
		return first
	}
	all := query{columns: columns{list: slices.Clone(first.list), open: first.open}}
	terms, operators := []query{first}, []string{""}
	for t.peek().isOneOf("union", "intersect", "except") {
		start := t.at
		t.at++
		t.takeOneOf("all", "distinct")
		all.open = t.take("by", "name") || all.open
		operators = append(operators, " "+t.written(start, t.at)+" ")
		next := t.term(role{client: r.client})
		for i := range min(len(all.list), len(next.list)) {
			all.list[i].typ = common(all.list[i].typ, next.list[i].typ)
		}
		terms = append(terms, next)
	}
	var sql strings.Builder
	for i, term := range terms {
		sql.WriteString(operators[i] + fitted(term, all.columns))
		t.boundedSize(sql.Len())
	}
	all.sql = sql.String()
	return all
}

// fitted casts the columns of a term for which the engine would choose another type than PostgreSQL does.
func fitted(term query, all columns) string {
	if all.open || term.open || len(term.list) != len(all.list) {
		return term.sql
	}
	items, differs := make([]string, len(term.list)), false
	for i, c := range term.list {
		e, typ := expr{sql: fmt.Sprintf("#%d", i+1)}, all.list[i].typ
		if c.typ.losesDigits(typ) || (c.isString && !typ.is(untyped, text) && typ.engine() != "") {
			e, differs = engineCast(e, typ), true
		}
		items[i] = e.sql + " AS " + ast.Ident(c.held)
	}
	if !differs {
		return term.sql
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM (" + term.sql + ")"
}
